"""Keeps the served folders' index right: once on request, or from now on in the background."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path

from ...background import check_stopped, in_background
from ...errors import explain
from ...ingest.settings import ChunkSettings, ReadSettings
from ...ingest.walk.rules import IGNORE_FILES
from ...models.protocols import Embedder
from ...paths import is_within
from ..files.state import Derived
from ..index import Index
from .embed import embed_pending, prune
from .progress import Progress
from .scan import Scanner
from .watch import Watcher

_log = logging.getLogger(__name__)

_RESCAN_SECONDS = 10.0  # for what a watch misses: sleep, a network drive
_SOON_SECONDS = 1.0
_IDLE_TO_SCAN = 250  # a large folder is rescanned less often, to stay under 1% of a core
_RETRY_SECONDS = 30.0
_MOST_PATHS = 500  # with more events than this, a whole scan is quicker


class Indexer:
    """Two loops, one for files and one for vectors. They end once all is done, or with `watch` at `stop`."""

    def __init__(
        self,
        index: Index,
        chunking: ChunkSettings,
        reading: ReadSettings,
        embedder: Callable[[], Embedder],
        progress: Progress,
        *,
        watch: bool,
    ) -> None:
        self._index, self._embedder, self._progress, self._watch = index, embedder, progress, watch
        self._stop, self._wake_scanner, self._wake_embedder = (threading.Event() for _ in range(3))
        self._scanner = Scanner(
            index,
            chunking,
            reading,
            lambda texts: embedder().embed_passages(texts),
            progress,
            self._wake_embedder.set,
        )
        self._watcher = Watcher(index.folders, self.notice, self._stop)
        self._lock = threading.Lock()
        self._noticed: set[str] | None = None  # None: anything may have changed
        self._pruned: tuple[str, int] | None = None
        self._is_new, self._scan_cost = True, 0.0
        self._loops: list[Future[None]] = []

    def start(self) -> None:
        files = in_background(self._keep_files, self._stop)
        files.add_done_callback(lambda _: self._wake_embedder.set())
        self._loops = [files, in_background(partial(self._keep_vectors, files), self._stop)]
        if self._watch:
            self._loops.append(in_background(self._watcher.run))

    def wait(self) -> None:
        """Until the loops end. Keyword search is worth having even where the vectors fail."""
        wait(self._loops)
        for loop in self._loops:
            loop.result()

    def stop(self) -> None:
        for event in (self._stop, self._wake_scanner, self._wake_embedder):
            event.set()
        wait(self._loops)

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
                self._attempt("reading", self.scan_all)
                due = self._next_scan(_RESCAN_SECONDS if self._watcher.is_watching else _SOON_SECONDS)
            elif paths:
                self._attempt("reading", partial(self.scan_some, paths))
                due = min(due, self._next_scan(_SOON_SECONDS))  # only a whole scan counts the ignored files
            if not self._watch:
                return
            self._progress.scanned.set()
            self._wake_embedder.set()
            while not self._wake_scanner.wait(1) and time.time() < due:
                pass

    def _next_scan(self, least: float) -> float:
        return time.time() + max(least, _IDLE_TO_SCAN * self._scan_cost)

    def _keep_vectors(self, files: Future[None]) -> None:
        is_last = False
        while not is_last:
            self._wake_embedder.wait()
            self._wake_embedder.clear()
            is_last = files.done()
            check_stopped()
            if not self._attempt("vectors", self._embed):
                self._stop.wait(_RETRY_SECONDS)
                self._wake_embedder.set()
            elif is_last or (self._watch and self._progress.files == (0, 0)):
                self._attempt("upkeep", self._prune)

    def _attempt(self, job: str, work: Callable[[], None]) -> bool:
        """A watch outlives a full disk or a failed download, and says why it is behind."""
        try:
            work()
        except Exception as error:
            if not self._watch or self._stop.is_set():
                raise
            problem = explain(error)
            if self._progress.problems.get(job) != problem:
                _log.warning("%s", problem)
            self._progress.problems[job] = problem
            return False
        self._progress.problems.pop(job, None)
        return True

    def scan_all(self) -> None:
        self._scan_cost = sum(
            self._scanner.scan(folder, renew=self._is_new) for folder in self._index.folders()
        )
        self._index.writer.tidy(renew_tokens=self._is_new)
        self._is_new = False

    def scan_some(self, paths: set[str]) -> None:
        starts = {str(Path(path).parent) if Path(path).name in IGNORE_FILES else path for path in paths}
        for folder in self._index.folders():
            if own := [start for start in starts if is_within(start, folder)]:
                self._scanner.scan(folder, own)
        self._index.writer.tidy(renew_tokens=False)

    def _embed(self) -> None:
        if self._index.read(lambda snapshot: len(snapshot.select().pending(snapshot.vectors))):
            embed_pending(self._index, self._embedder(), self._progress)

    def _prune(self) -> None:
        state = Derived.read(self._index.home.path)
        if state and self._pruned != (state.generation, state.commits):
            prune(self._index)
            self._pruned = state.generation, state.commits
