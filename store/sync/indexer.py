"""Keeps the served folders' index right: once on request, or from now on in the background."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from ...background import in_background
from ...errors import FindwellError, explain
from ...ingest.settings import ChunkSettings, ReadSettings
from ...ingest.walk.rules import IGNORE_FILES
from ...models.protocols import Embedder
from ...paths import is_within
from ..files.state import Derived
from ..index import Index
from .embed import embed_pending, pending, prune
from .progress import Progress
from .scan import Scanner
from .watch import Watcher

_log = logging.getLogger(__name__)

_RESCAN_SECONDS = 10.0  # for what a watch misses: sleep, a network drive
_SOON_SECONDS = 1.0
_IDLE_TO_SCAN = 250  # a large folder is rescanned less often, to stay under 1% of a core
_RETRY_SECONDS = 30.0
_HEAD_START_SECONDS = 10.0  # for the first scan, which loading and embedding would slow down
_MOST_PATHS = 500  # with more events than this, a whole scan is quicker


class Keeper:
    def __init__(
        self,
        index: Index,
        chunking: ChunkSettings,
        reading: ReadSettings,
        embedder: Callable[[], Embedder],
        fingerprint: Callable[[], str | None],
    ) -> None:
        self.progress = Progress()
        self.scanned = threading.Event()  # the first scan in the background has ended
        self._index, self._embedder, self._fingerprint = index, embedder, fingerprint
        self._stop, self._wake_scanner, self._wake_embedder = (threading.Event() for _ in range(3))
        self._scanner = Scanner(
            index,
            chunking,
            reading,
            lambda texts: embedder().embed_passages(texts),
            self.progress,
            self._wake_embedder.set,
        )
        self._watcher = Watcher(index.folders, self.notice, self._stop)
        self._lock = threading.Lock()
        self._noticed: set[str] | None = set()  # None: anything may have changed
        self._pruned: tuple[str, int] | None = None
        self._is_new, self._scan_cost = True, 0.0
        self._threads: list[threading.Thread] = []

    def refresh(self, embedder: Callable[[], Embedder] | None = None) -> None:
        """Return once every file is read and every vector stored. The two overlap."""
        scan = in_background(self._scan_all)
        scan.add_done_callback(lambda _: self._wake_embedder.set())
        while not scan.done():
            self._wake_embedder.wait()
            self._wake_embedder.clear()
            try:
                self._embed(embedder or self._embedder, scan.done)
            except FindwellError:  # keyword search is worth having even so; the error comes again below
                break
        scan.result()
        self._embed(embedder or self._embedder, self._stop.is_set)
        self._prune()

    def start(self) -> None:
        for job in (self._keep_files, self._keep_vectors, self._watcher.run):
            self._threads.append(thread := threading.Thread(target=job, name=job.__name__, daemon=True))
            thread.start()

    @property
    def is_running(self) -> bool:
        return bool(self._threads) and not self._stop.is_set()

    def unread(self) -> dict[str, int]:
        """By folder, the files still to be read. Before a folder's first scan ends that is at least 1."""
        done, total = self.progress.files
        waiting = self.is_running and not self.scanned.is_set()
        least = dict.fromkeys(self._index.folders(), int(waiting))
        return least | {self.progress.folder: max(total - done, int(waiting))}

    def stop(self) -> None:
        for event in (self._stop, self._wake_scanner, self._wake_embedder):
            event.set()
        for thread in self._threads:
            thread.join()

    def notice(self, paths: Iterable[str] | None) -> None:
        """Have these paths looked at soon; with None, everything."""
        with self._lock:
            if paths is None or self._noticed is None:
                self._noticed = None
            else:
                home = str(self._index.home.path)
                self._noticed.update(path for path in paths if not is_within(path, home))
                if not self._noticed:
                    return
                if len(self._noticed) > _MOST_PATHS:
                    self._noticed = None
        self._wake_scanner.set()

    def _keep_files(self) -> None:
        due = 0.0  # by the wall clock, which runs on while a laptop sleeps
        while not self._stop.is_set():
            self._wake_scanner.clear()
            with self._lock:
                paths, self._noticed = self._noticed, set()
            if paths is None or time.time() >= due:
                self._attempt("reading", self._scan_all)
                due = self._next_scan(_RESCAN_SECONDS if self._watcher.is_watching else _SOON_SECONDS)
            elif paths:
                self._attempt("reading", partial(self._scan_some, paths))
                due = min(due, self._next_scan(_SOON_SECONDS))  # only a whole scan counts the ignored files
            self.scanned.set()
            self._wake_embedder.set()
            while not self._wake_scanner.wait(1) and time.time() < due:
                pass

    def _next_scan(self, least: float) -> float:
        return time.time() + max(least, _IDLE_TO_SCAN * self._scan_cost)

    def _keep_vectors(self) -> None:
        self.scanned.wait(_HEAD_START_SECONDS)
        while not self._stop.is_set():
            self._wake_embedder.wait()
            self._wake_embedder.clear()
            if not self._attempt("vectors", lambda: self._embed(self._embedder, self._stop.is_set)):
                self._stop.wait(_RETRY_SECONDS)
                self._wake_embedder.set()
            elif not self._stop.is_set() and self.progress.files == (0, 0):
                self._attempt("upkeep", self._prune)

    def _attempt(self, job: str, work: Callable[[], None]) -> bool:
        """A background job outlives a full disk or a failed download, and says why it is behind."""
        try:
            work()
        except Exception as error:
            problem = explain(error)
            if self.progress.problems.get(job) != problem:
                _log.warning("%s", problem)
            self.progress.problems[job] = problem
            return False
        self.progress.problems.pop(job, None)
        return True

    def _scan_all(self) -> None:
        self._scan_cost = sum(
            self._scanner.scan(folder, renew=self._is_new) for folder in self._index.folders()
        )
        self._index.writer.tidy(renew_tokens=self._is_new)
        self._is_new = False

    def _scan_some(self, paths: set[str]) -> None:
        starts = {str(Path(path).parent) if Path(path).name in IGNORE_FILES else path for path in paths}
        for folder in self._index.folders():
            if own := [start for start in starts if is_within(start, folder)]:
                self._scanner.scan(folder, own)
        self._index.writer.tidy(renew_tokens=False)

    def _embed(self, embedder: Callable[[], Embedder], stopped: Callable[[], bool]) -> None:
        if len(pending(self._index, self._fingerprint())):
            embed_pending(self._index, embedder(), self.progress, stopped)

    def _prune(self) -> None:
        state = Derived.read(self._index.home.path)
        if state and self._pruned != (state.generation, state.commits):
            prune(self._index, self._fingerprint())
            self._pruned = state.generation, state.commits
