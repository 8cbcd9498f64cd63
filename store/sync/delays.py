"""When a watch reads a file again that keeps failing or keeps growing."""

import threading
import time

from ...ingest.walk.listing import Stamp

_RETRY_SECONDS = (3.0, 6 * 3600.0)  # the first pause after a passing failure, and the longest
# A file is read again at no more than this rate, which takes about 2% of a core: 160 s for 20 MB.
_BYTES_A_SECOND = 125_000
_SETTLED = 1 / 16  # a file that has not changed for this share of its pause is read at once


class Delays:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._failures: dict[str, tuple[Stamp, float, float]] = {}  # what was tried, when, and the pause
        self._due: dict[str, float] = {}  # by time.monotonic

    def tried(self, path: str, stamp: Stamp, *, has_failed: bool) -> None:
        before = self._failures.pop(path, None)
        if not has_failed:
            return
        pause = min(4 * before[2], _RETRY_SECONDS[1]) if before and before[0] == stamp else _RETRY_SECONDS[0]
        self._failures[path] = stamp, time.monotonic(), pause
        self._put_off(path, pause)

    def must_wait(self, path: str, stored: Stamp | None, found: Stamp) -> bool:
        """If so, `take_due` names the file when its time has come."""
        if (failure := self._failures.get(path)) and failure[0] == found:
            return time.monotonic() < failure[1] + failure[2]
        if not stored or (pause := found[0] / _BYTES_A_SECOND) < 1:
            return False
        # The stored time of change tells every process alike about when the file was last read.
        read, written = (time.time() - stamp[1] / 1e9 for stamp in (stored, found))
        if is_busy := 0 <= read < pause and -1 < written < _SETTLED * pause:
            self._put_off(path, min(pause - read, _SETTLED * pause - written))
        return is_busy

    def take_due(self) -> list[str]:
        with self._lock:
            due = [path for path, moment in self._due.items() if moment <= time.monotonic()]
            for path in due:
                del self._due[path]
        return due

    def _put_off(self, path: str, seconds: float) -> None:
        with self._lock:
            self._due[path] = time.monotonic() + seconds
