"""Reports changes below the served folders, as the operating system sees them."""

import logging
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

_log = logging.getLogger(__name__)

_RETRY_SECONDS = (1.0, 600.0)


class Watcher:
    """Calls `changed` with paths, or with None when events may have been missed."""

    def __init__(
        self,
        folders: Callable[[], Iterable[str]],
        changed: Callable[[Iterable[str] | None], None],
        stop: threading.Event,
    ) -> None:
        self.is_watching = False
        self._folders, self._changed, self._stop = folders, changed, stop

    def run(self) -> None:
        pause = _RETRY_SECONDS[0]
        while not self._stop.is_set():
            try:
                self._watch()
            except Exception as error:  # no watches left, a name that is not UTF-8, a folder just gone
                _log.info("Cannot watch for changes (%s), so scanning more often.", type(error).__name__)
                pause = _RETRY_SECONDS[0] if self.is_watching else min(2 * pause, _RETRY_SECONDS[1])
                self.is_watching = False
                self._changed(None)
                self._stop.wait(pause)

    def _watch(self) -> None:
        """Return when a folder comes, goes or is replaced, since a watch stays with the old directory."""
        import watchfiles

        if not (roots := self._roots()):
            self._stop.wait(1)
            return
        batches = watchfiles.watch(  # pyright: ignore[reportUnknownMemberType]
            *roots, watch_filter=None, debounce=300, step=50, stop_event=self._stop, rust_timeout=1000,
            yield_on_timeout=True, ignore_permission_denied=True, raise_interrupt=False,
        )  # fmt: skip
        for number, batch in enumerate(batches):
            paths = {path for _, path in batch}
            if number == 0:  # the watch stands from here on; anything before went unseen
                self.is_watching = True
                self._changed(None)
            elif paths:
                self._changed(paths)
            if self._roots() != roots or paths & roots.keys():
                return

    def _roots(self) -> dict[str, tuple[int, int]]:
        roots: dict[str, tuple[int, int]] = {}
        for folder in self._folders():
            try:
                status = Path(folder).stat()
            except OSError:
                continue
            roots[folder] = status.st_dev, status.st_ino
        return roots
