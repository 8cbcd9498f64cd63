"""Reports changes in the indexed directories, as the operating system sees them."""

import logging
import os
import platform
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePath
from typing import Any

from ...ingest.walk.rules import DECIDING_NAMES, IGNORE_FILES
from ...paths import is_within
from ...text import scrubbed
from ..folders import innermost
from .changes import Changes

_log = logging.getLogger(__name__)

_RETRY_SECONDS = (1.0, 600.0)
# Linux needs a watch for each directory, and the library's own descent would follow links and enter
# ignored folders. Elsewhere one watch covers a whole tree at no cost.
_BY_DIRECTORY = sys.platform == "linux"
# WSL does, on the drives of Windows.
_MISSES_EVENTS = sys.platform == "linux" and "microsoft" in platform.release().lower()

Events = set[tuple[Any, str]]
_NONE = Events()


class Watcher:
    """Calls `changed` with the paths to look at, and `missed` when events may have gone unseen."""

    def __init__(
        self,
        reachable: Callable[[], Iterable[str]],
        changed: Callable[[Iterable[str]], None],
        missed: Callable[[], None],
        stop: threading.Event,
    ) -> None:
        self._reachable, self._changed, self._missed, self._stop = reachable, changed, missed, stop
        self._lock = threading.Lock()
        self._directories: dict[str, set[str]] = {}  # by folder, those that its walk entered
        self._left_out: set[str] = set()  # files whose writes need no look
        self._watched: set[str] = set()
        self._is_outdated = threading.Event()
        self._is_standing = False

    @property
    def is_reliable(self) -> bool:
        return self._is_standing and not _MISSES_EVENTS

    def walked(self, folder: str, changes: Changes) -> None:
        with self._lock:
            before = self._directories.get(folder, set())
            starts = [start for start in changes.listings if start in before]
            after = {path for path in before if not innermost(path, starts)} if starts else {*before}
            if starts:
                self._left_out.clear()
            for start, listing in changes.listings.items():
                after.update(listing.directories)
                if listing.ignored and not listing.directories:
                    self._left_out.add(start)
            self._directories[folder] = after
        if after != before and (_BY_DIRECTORY or folder not in before):
            self._is_outdated.set()

    def run(self) -> None:
        pause = _RETRY_SECONDS[0]
        while not self._stop.is_set():
            try:
                self._watch()
            except Exception as error:  # no watches left, a name that is not UTF-8, a folder just gone
                _log.info("Cannot watch for changes (%s), so scanning more often.", type(error).__name__)
                pause = _RETRY_SECONDS[0] if self._is_standing else min(2 * pause, _RETRY_SECONDS[1])
                self._is_standing, self._watched = False, set()
                self._missed()
                self._stop.wait(pause)

    def _watch(self) -> None:
        batches: Iterator[Events] = iter(())
        while not self._stop.is_set():
            self._is_outdated.clear()
            paths, old = self._paths(), batches
            if not paths:
                self._is_outdated.wait(0.2)
                continue
            batches = _events(paths, self._stop)
            # The old watch ends only once the new one stands, so that nothing falls between them.
            events = next(batches, _NONE) | next(old, _NONE)
            del old
            new = paths - self._watched
            self._is_standing, self._watched = True, paths
            self._changed(path for path in new if str(PurePath(path).parent) not in new)
            while not self._stop.is_set() and not self._is_outdated.is_set():
                self._report(events)
                events = next(batches, _NONE)
            self._report(events)

    def _paths(self) -> set[str]:
        """Only what can be reached: the library holds Python's lock while it touches each path."""
        reachable = [*self._reachable()]
        with self._lock:
            paths = [
                path
                for folder in reachable
                for path in self._directories.get(folder, ())
                if _BY_DIRECTORY or path == folder
            ]
        return {path for path in paths if scrubbed(path) == path and os.path.isdir(path)}  # noqa: PTH112

    def _report(self, events: Events) -> None:
        starts: set[str] = set()
        for change, path in events:
            parent, name = os.path.split(path)
            is_written = change.name == "modified"
            if path in self._watched and not is_written:  # a watch stays with the old directory
                self._watched = {each for each in self._watched if not is_within(each, path)}
                self._is_outdated.set()
            elif not any(parent in own for own in [*self._directories.values()]):
                continue
            if name in IGNORE_FILES or (name in DECIDING_NAMES and not is_written):
                starts.add(parent)
            elif not (is_written and (path in self._left_out or path in self._watched)):
                starts.add(path)
        if starts:
            self._changed(starts)


def _events(paths: Iterable[str], stop: threading.Event) -> Iterator[Events]:
    import watchfiles

    # Never its polling, which would follow links as well. Our own rescans cover what events miss.
    return watchfiles.watch(  # pyright: ignore[reportUnknownMemberType]
        *paths, recursive=not _BY_DIRECTORY, force_polling=False, watch_filter=None, debounce=300, step=50,
        stop_event=stop, rust_timeout=250, yield_on_timeout=True, ignore_permission_denied=True,
        raise_interrupt=False,
    )  # fmt: skip
