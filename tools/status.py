"""The `status` tool: what is indexed, pending, skipped and ignored."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import PurePath
from urllib.parse import urlsplit

from ..errors import UsageError
from ..ingest.walk.listing import walk, why_ignored
from ..paths import absolute, expanded, for_disk, is_within
from ..store.filters import Filters
from ..store.folders import Absence, innermost, patiently
from ..store.keywords.terms import Terms
from ..store.path_filter import unaliased
from ..store.sync.progress import time_left
from ..text import printable
from .reading.locate import behind_links
from .results import MOST_BYTES, FolderStatus, SkippedFile, Status, fitting, size
from .settings import Settings
from .view import View

_EXAMPLES = 3  # of each reason
_MOST_REASONS = 25
_MOST_NAMED = 1500  # more than a result can hold


@dataclass(slots=True)
class _Findings:
    most: int  # paths to fetch of each reason
    skipped: dict[str, str] = field(default_factory=dict[str, str])  # some paths, each with its reason
    reasons: Counter[str] = field(default_factory=Counter[str])  # of all skipped files, by kind
    rules: Counter[str] = field(default_factory=Counter[str])
    notes: list[str] = field(default_factory=list[str])

    def skip(self, paths: Sequence[str], why: str, count: int = 1) -> None:
        """Where folders overlap, a file that is named again counts once."""
        self.reasons[_kind(why)] += count if self.skipped.keys().isdisjoint(paths) else 0
        self.skipped |= dict.fromkeys(paths, why)


def report(view: View, settings: Settings, path: str) -> Status:
    folders, found = view.snapshot.folders, _Findings(_MOST_NAMED if path else _EXAMPLES)
    starts = _starts(view, path) if path else {folder: folder for folder in folders}
    listed = [_folder(view, folder, start, found) for folder, start in sorted(starts.items())]
    skipped = _examples(found, everything=bool(path))
    reasons = Counter({why: count for why, count in found.reasons.items() if not why.startswith("ignored: ")})
    counts = dict(reasons.most_common(_MOST_REASONS))
    if rest := reasons.total() - sum(counts.values()):
        counts["other reasons"] = rest
    counts |= dict(found.rules.most_common())
    notes = [*found.notes, *view.notes(), *_destinations(settings)]
    if left := time_left(len(view.snapshot.backlog()), view.snapshot.vectors.shape.rate):
        notes.append(f"The missing vectors take {left}; searches work meanwhile.")
    skipped = skipped[: fitting(skipped, MOST_BYTES - size([listed, notes, counts]) - 300)]
    if len(skipped) < found.reasons.total():
        advice = "narrow `path`" if path else "give a `path` for all of them"
        notes.append(
            f"The list was cut to {len(skipped):,} of {found.reasons.total():,} skipped files; {advice}."
        )
    return Status(listed, sorted(skipped, key=lambda file: file.path), notes, counts)


def _examples(found: _Findings, *, everything: bool) -> list[SkippedFile]:
    """The rarest reasons go first, so that a thousand photos do not hide the one broken PDF."""
    by_kind: dict[str, list[SkippedFile]] = defaultdict(list)
    for each, why in sorted(found.skipped.items()):
        by_kind[_kind(why)].append(SkippedFile(printable(each), why))
    groups = [by_kind[kind] for kind in sorted(by_kind, key=found.reasons.__getitem__)]
    first = [file for group in groups[:_MOST_REASONS] for file in group[:_EXAMPLES]]
    rest = [
        file for number, group in enumerate(groups) for file in group[_EXAMPLES * (number < _MOST_REASONS) :]
    ]
    return first + rest * everything


@lru_cache(maxsize=1024)
def _kind(reason: str) -> str:
    """Without what differs from file to file: a parser's message, or a list of pages."""
    return re.sub(r"\b(pages?) \d[\d, –-]*(?:and \d+ )?", "some pages ", reason.partition(" (")[0])[
        :160
    ].strip()


def _folder(view: View, folder: str, start: str, found: _Findings) -> FolderStatus:
    snapshot, facts, absent = view.snapshot, view.snapshot.folders[folder], view.freshness.absent
    catalog, rules = snapshot.catalog, Counter[str]()
    for reason in (reasons := catalog.reasons(folder, start, found.most)):
        if reason.ignored:
            rules[_rule(reason.why)] += reason.files
        else:
            found.skip(reason.paths, reason.why, reason.files)
    for closed, why in facts.unreadable.items():
        if is_within(closed, start):
            found.skip([closed], why)
    totals = snapshot.totals[folder] if start == folder else catalog.totals_below(folder, start)
    if start == folder:
        rules += Counter(facts.rules or {"ignored": facts.ignored})
    elif not innermost(start, absent):
        with suppress(TimeoutError):
            walked, rule, exists = patiently(start, partial(_look, folder, str(view.home), start))
            rules += walked
            if rule := next((each.why for each in reasons if each.ignored and start in each.paths), rule):
                found.skip([start], f"ignored: {printable(rule)}")
                rules = rules or Counter([printable(_kind(rule))])
            elif not (totals.files or reasons or exists):
                found.notes.append(f"{printable(start)} does not exist.")
    found.rules += rules
    files = None if start == folder else [entry.id for entry in catalog.entries(folder, start)]
    pending, refused = snapshot.backlog().in_folder(folder, files)
    if refused:
        found.notes.append(_refusal(view, refused))
    return FolderStatus(
        path=printable(folder),
        offline=absent.get(folder) in (Absence.OFFLINE, Absence.HUNG),
        files=totals.files,
        ignored=rules.total(),
        chunks=totals.chunks,
        pending=pending + view.progress.unread(folder),
    )


def _rule(reason: str) -> str:
    """The name of the rule by which a file was left out for its content."""
    return _kind(reason) if reason.startswith("minified") else "secret"


def _look(folder: str, home: str, start: str) -> tuple[Counter[str], str | None, bool]:
    return walk(folder, home, start).rules, why_ignored(folder, home, start), os.path.lexists(for_disk(start))


def _refusal(view: View, keys: Sequence[int]) -> str:
    snapshot = view.snapshot
    matches = snapshot.keywords.score(Terms(), snapshot.scope, keys[:20])
    names = sorted(
        {
            PurePath(each.path).name
            for each in snapshot.catalog.passages(match.id for match in matches).values()
        }
    )
    some = printable(", ".join(names[:5]))
    return f"The embedder refused {len(keys):,} of the passages, so only keywords find them: in {some}."


def _starts(view: View, path: str) -> dict[str, str]:
    """For each folder that the path concerns, the part of it. A path outside them is never looked at."""
    folders, given = view.snapshot.folders, expanded(behind_links(view, path))
    if not given.is_absolute():
        inside = {folder: full for folder in folders if is_within(full := absolute(folder / given), folder)}
        there = [
            full
            for folder, full in inside.items()
            if folder not in view.freshness.absent and os.path.lexists(for_disk(full))
        ]
        named = {source.path for source in view.snapshot.found(Filters((path,))).sources()}
        given = next(iter(there or (named if len(named) == 1 else [])), given)
    full = unaliased(absolute(given), folders)
    starts = {
        folder: max(folder, full, key=len)
        for folder in folders
        if is_within(full, folder) or is_within(folder, full)
    }
    if not starts:
        raise UsageError("`path` is not in an indexed folder; call `status` without it to list the folders.")
    return starts


def _destinations(settings: Settings) -> list[str]:
    """Where text leaves this machine for, by the person's own settings."""
    sent = {"Passages and queries": settings.models.base_url, "HyDE queries": settings.hyde.base_url}
    return [
        f"{what} are sent to {urlsplit(url).netloc.rpartition('@')[2]}." for what, url in sent.items() if url
    ]
