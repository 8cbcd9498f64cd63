"""Whether the files on the disk still are as they were indexed."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from enum import Enum
from functools import cache, cached_property, partial

from ..ingest.walk.listing import Stamp, stamp_of
from ..paths import for_disk
from ..store.folders import Absence, Folder, absences, innermost, patiently
from ..store.records import Source


class OnDisk(Enum):
    SAME = "same"
    CHANGED = "changed"  # or out of reach
    DELETED = "deleted"


class Freshness:
    """For one call. It looks at each file once, and never waits long for a disk."""

    def __init__(self, folders: Mapping[str, Folder], notice: Callable[[Iterable[str]], None]) -> None:
        """`notice` is told of each file that differs."""
        self._folders, self._notice = folders, notice
        self._states: dict[str, OnDisk] = {}

    @cached_property
    def absent(self) -> dict[str, Absence]:
        return {
            place: why
            for path, facts in self._folders.items()
            for place, why in absences(path, facts).items()
        }

    def check(self, sources: Iterable[Source]) -> Mapping[str, OnDisk]:
        """By path, for these and all that were checked before."""
        places = [place for path, facts in self._folders.items() for place in (path, *facts.mounts)]
        by_place: dict[str, dict[str, Stamp]] = defaultdict(dict)

        @cache
        def place_of(directory: str) -> str | None:
            return None if innermost(directory, self.absent) else innermost(directory, places)

        for source in sources:
            if source.path not in self._states:
                self._states[source.path] = OnDisk.CHANGED
                if (place := place_of(source.path.rpartition(os.sep)[0] + os.sep)) is not None:
                    by_place[place][source.path] = source.stamp
        for place, stamps in by_place.items():
            with suppress(TimeoutError):
                self._states |= (states := patiently(place, partial(_look, stamps)))
                self._notice(path for path, state in states.items() if state is not OnDisk.SAME)
        return self._states


def _look(stamps: Mapping[str, Stamp]) -> dict[str, OnDisk]:
    return {path: _on_disk(path, stamp) for path, stamp in stamps.items()}


def _on_disk(path: str, stamp: Stamp) -> OnDisk:
    try:
        return OnDisk.SAME if stamp_of(os.lstat(for_disk(path))) == stamp else OnDisk.CHANGED
    except (FileNotFoundError, NotADirectoryError):
        return OnDisk.DELETED
    except OSError:
        return OnDisk.CHANGED
