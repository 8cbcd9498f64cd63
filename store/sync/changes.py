"""Compares a folder with its rows in the catalog."""

import os
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import wait
from dataclasses import dataclass, field
from pathlib import PurePath

from ...background import check_stopped, in_background
from ...ingest.walk.listing import Listing, Stamp, walk
from ...paths import for_disk, is_within
from ..files.file_catalog import Entry
from ..folders import Absence, Folder, absences, innermost, mark_hung, mount_points
from ..index import Index

_HUNG_SECONDS = 30.0  # without a step of the walk


@dataclass(slots=True)
class Changes:
    listings: dict[str, Listing] = field(default_factory=dict[str, Listing])  # by where each starts
    known: dict[str, Entry] = field(default_factory=dict[str, Entry])
    files: dict[str, Stamp] = field(default_factory=dict[str, Stamp])
    asked_for: set[str] = field(default_factory=set[str])
    gone: list[str] = field(default_factory=list[str])
    mounts: list[str] = field(default_factory=list[str])
    is_offline: bool = False
    is_hiding: bool = False  # some of the gone files may have become ignored or secret
    seconds: float = 0.0  # of the processor

    def expected(self, paths: Sequence[str]) -> dict[str, int | None]:
        return {path: entry.revision if (entry := self.known.get(path)) else None for path in paths}


def compare(index: Index, folder: str, facts: Folder, starts: Sequence[str]) -> Changes | None:
    """Look at and below each of the `starts`. None if the folder cannot be reached."""
    absent = absences(folder, facts, "indexing")
    # A mount point is looked into even so, as its files may have moved onto the disk below it.
    may_look = folder not in absent or (absent[folder] is Absence.OFFLINE and folder in facts.mounts)
    if not may_look or Absence.HUNG in absent.values():
        return None
    changes, started = Changes(), time.thread_time()
    for start in starts:
        # Before the walk, or a file that another scan stores meanwhile would seem to be gone.
        entries = index.read(lambda snapshot, start=start: snapshot.catalog.entries(folder, start))
        changes.known.update((entry.path, entry) for entry in entries)
    if not _walk_all(changes, folder, str(index.home.path), starts):
        return None
    absent |= absences(folder, facts, "indexing")  # a drive may have gone during the walk
    if folder in absent and folder not in facts.mounts:
        return None
    offline = [place for place in absent if _is_still_away(place, changes, is_whole=folder in starts)]
    if offline:
        changes.files = {path: stamp for path, stamp in changes.files.items() if not innermost(path, offline)}
    closed = [*offline, *(path for listing in changes.listings.values() for path in listing.unreadable)]
    changes.gone = [
        path for path in changes.known.keys() - changes.files.keys() if not innermost(path, closed)
    ]
    kept = [mount for mount in facts.mounts if innermost(mount, closed) or not innermost(mount, starts)]
    changes.mounts = sorted(
        {*kept, *(each for listing in changes.listings.values() for each in _mounts(listing.directories))}
    )
    changes.is_offline, changes.is_hiding = folder in offline, _is_hiding(changes, facts, folder)
    changes.seconds += time.thread_time() - started
    return changes


def _walk_all(changes: Changes, folder: str, home: str, starts: Sequence[str]) -> bool:
    """On a thread that can be given up, since a network mount may hang halfway."""
    last_step, is_given_up = time.monotonic(), False

    def step() -> bool:
        nonlocal last_step
        last_step = time.monotonic()
        return is_given_up

    def walk_each() -> None:
        started = time.thread_time()
        for start in starts:
            listing = changes.listings[start] = walk(folder, home, start, step)
            changes.files |= listing.files
            changes.asked_for |= listing.asked_for
        changes.seconds = time.thread_time() - started

    walking = in_background(walk_each)
    try:
        while not wait([walking], 0.05).done:
            check_stopped()
            if time.monotonic() > last_step + _HUNG_SECONDS:
                mark_hung(folder, walking, last_step)
                return False
    finally:
        is_given_up = True
    walking.result()
    return True


def _is_hiding(changes: Changes, before: Folder, folder: str) -> bool:
    """A file is gone from the listing but still on the disk, or more is left out, as after a rename."""
    if not (had_text := [path for path in changes.gone if changes.known[path].chunks]):
        return False
    ignored = sum(listing.ignored for listing in changes.listings.values())
    return ignored > (before.ignored if folder in changes.listings else 0) or any(
        os.path.lexists(for_disk(path)) for path in had_text
    )


def _is_still_away(mount: str, changes: Changes, *, is_whole: bool) -> bool:
    """No longer once most of its files are there without the drive, or if it had none."""
    own = [path for path in changes.known if is_within(path, mount)]
    return not is_whole or (bool(own) and 2 * sum(path in changes.files for path in own) <= len(own))


def _mounts(devices: Mapping[str, int]) -> set[str]:
    """Which of these directories are mount points."""
    if not devices:
        return set()
    return (devices.keys() & mount_points()) | {
        path
        for path, device in devices.items()
        if (
            device != devices[parent]
            if (parent := str(PurePath(path).parent)) in devices
            else os.path.ismount(path)
        )
    }
