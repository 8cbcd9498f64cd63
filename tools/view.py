"""What one call sees: a snapshot of the index, the state of the disk, and what limits its answer."""

import math
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

from ..store.filters import Filters
from ..store.folders import Absence, innermost
from ..store.index import Index
from ..store.records import Source
from ..store.snapshot import Snapshot
from ..store.sync.progress import Progress
from ..text import printable
from .freshness import Freshness
from .readiness import Readiness

T = TypeVar("T")

# How long a call waits for this process's own rebuilding. A command has nothing better to do.
_PATIENCE_SECONDS = {"server": 20.0, "command": 24 * 3600.0}
_BLOCKED_SECONDS = 5.0
_LONG_GONE_DAYS = 14
_NAMED_FIELDS = 30
_ALLOW = (
    "allow the app that starts findwell under System Settings › Privacy & Security › Files and Folders"
    if sys.platform == "darwin"
    else "allow your user, and the app that starts findwell, to read it"
)


def _field_names(source: Source, _: Sequence[str]) -> tuple[str, ...]:
    return tuple(source.document.fields)


@dataclass(frozen=True, slots=True)
class View:
    snapshot: Snapshot
    freshness: Freshness
    progress: Progress
    home: Path
    is_blocked: bool  # another process has long held the lock for writing

    def notes(self) -> list[str]:
        snapshot, progress = self.snapshot, self.progress
        notes = self.absence_notes()
        done, total = progress.files
        if total or not progress.scanned.is_set():
            notes.append(
                f"Still reading files ({done:,} of {total:,})." if total else "Still looking for files."
            )
        elif not snapshot.folders:
            notes.append("The index is empty; add a folder with `findwell index FOLDER`.")
        elif not notes and not snapshot.passages:
            notes.append(
                "The index is empty: no file in the folders has text that could be read; see `status`."
            )
        if self.is_blocked:
            notes.append("Changes wait for another findwell process; resume or end it if it is suspended.")
        return notes + list(dict.fromkeys(map(printable, list(progress.problems.values()))))

    def absence_notes(self) -> list[str]:
        return [self._absence(place, why) for place, why in self.freshness.absent.items()]

    def filter_notes(self, filters: Filters) -> list[str]:
        """Why nothing passes the filters."""
        if not (everything := self.snapshot.found()):
            return []
        if filters.where:
            counts = Counter[str]()
            for names, count in everything.inventory.tally(_field_names, everything.rows).items():
                counts.update(dict.fromkeys(names, count))
            if unknown := [name for name, _ in filters.where if name not in counts]:
                known = ", ".join(name for name, _ in counts.most_common(_NAMED_FIELDS))
                return [
                    f"No document has the field {unknown[0]!r}; "
                    + (f"the fields are {known}." if known else "none has any.")
                ]
        given = [f"`{name.replace('paths', 'path')}`" for name, value in asdict(filters).items() if value]
        why = " `status` with a file's path says why it is left out." * bool(filters.paths)
        return [f"No indexed file passes the filters; loosen {' or '.join(given)}.{why}"] if given else []

    def _absence(self, place: str, why: Absence) -> str:
        name = printable(place)
        if why is Absence.DENIED:
            return f"findwell may not read {name}; {_ALLOW}."
        if why is Absence.HUNG:
            return f"{name} does not respond, so its passages are as they were last read."
        facts = self.snapshot.folders[folder := innermost(place, self.snapshot.folders)]
        days = int(time.time() // 86400) - facts.seen
        if place != folder or (facts.seen and days >= _LONG_GONE_DAYS):
            state = f"has been offline for {days} days" if place == folder else "is offline"
            return f"{name} {state}; if it is gone for good, `findwell remove` with that path forgets it."
        return f"{name} is offline, so its passages are as they were last read."


@dataclass(frozen=True, slots=True)
class Viewer:
    index: Index
    readiness: Readiness
    notice: Callable[[Iterable[str]], None]

    def __call__(self, work: Callable[[View], T]) -> T:
        """Raises NotReady rather than wait long for the index."""
        progress, home = self.readiness.progress, self.index.home
        patience = _PATIENCE_SECONDS["server" if progress.is_watching else "command"]
        self.readiness.wait_for_files(
            lambda: not self.index.read(lambda snapshot: snapshot.passages, patience)
        )

        def run(snapshot: Snapshot) -> T:
            is_blocked = time.monotonic() > (home.waiting_since or math.inf) + _BLOCKED_SECONDS
            return work(
                View(snapshot, Freshness(snapshot.folders, self.notice), progress, home.path, is_blocked)
            )

        return self.index.read(run, patience)
