"""What is indexed, pending, skipped and ignored."""

import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..errors import UsageError
from ..ingest.walk.listing import walk, why_ignored
from ..paths import expanded, is_within, resolved
from ..store.filters import Filters
from ..store.home import Folder, is_offline
from ..store.snapshot import Snapshot
from ..store.sync.progress import Progress
from ..text import printable
from .results import FolderStatus, SkippedFile, Status


def report(snapshot: Snapshot, progress: Progress, home: str, path: str) -> Status:
    folders, matrix = snapshot.folders, snapshot.vectors
    starts: Mapping[str, str | None] = _starts(snapshot, folders, path) if path else dict.fromkeys(folders)
    listed: list[FolderStatus] = []
    skipped: dict[str, str] = {}
    notes: list[str] = []
    for folder, start in starts.items():
        facts = folders[folder]
        entries = snapshot.catalog.entries(folder, start)
        files = [entry.id for entry in entries] if start else None
        keys = np.frombuffer(snapshot.catalog.keys([folder], files), np.int64)
        ignored = sum(entry.ignored for entry in entries)
        ignored += walk(folder, home, start).ignored if start else facts.ignored
        skipped |= {entry.path: entry.reason for entry in entries if entry.reason and not entry.ignored}
        skipped |= {
            closed: why for closed, why in facts.unreadable.items() if is_within(closed, start or folder)
        }
        if start:
            secret = next((entry.reason for entry in entries if entry.ignored and entry.path == start), None)
            if rule := secret or why_ignored(folder, home, start):
                skipped[start], ignored = f"ignored: {rule}", max(ignored, 1)
            elif not entries and not Path(start).exists():
                notes.append(f"{printable(start)} does not exist.")
        listed.append(
            FolderStatus(
                path=printable(folder),
                offline=is_offline(folder, facts),
                files=sum(1 for entry in entries if entry.chunks or not entry.reason),
                ignored=ignored,
                chunks=len(keys),
                pending=int(np.count_nonzero(matrix.rows(np.sort(keys)) < 0)) + progress.unread(folder),
            )
        )
    return Status(listed, [SkippedFile(printable(each), why) for each, why in sorted(skipped.items())], notes)


def _starts(snapshot: Snapshot, folders: Mapping[str, Folder], path: str) -> dict[str, str | None]:
    """For each folder that the path concerns, the part of it; None for all of it."""
    given = expanded(path)
    if not given.is_absolute():
        there = [Path(folder, given) for folder in folders if os.path.lexists(Path(folder, given))]
        named = [Path(entry.path) for entry in snapshot.entries(Filters(path))]
        given = next(iter(there or (named if len(named) == 1 else [])), given)
    # A link is asked about as itself, unless it leads to a folder's own place.
    for full in (
        str(Path(resolved(given.parent), given.name)) if given.name != ".." else "",
        resolved(given),
    ):
        starts = {
            folder: None if is_within(folder, full) else full
            for folder in folders
            if full and (is_within(full, folder) or is_within(folder, full))
        }
        if starts:
            return starts
    raise UsageError("`path` is not in an indexed folder; call `status` without it to list the folders.")
