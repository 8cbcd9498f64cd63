"""Keeps the served folders' index right: once on request, or from now on in the background."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, Future, wait
from functools import partial
from pathlib import PurePath

from ...background import check_stopped, in_background
from ...errors import explain
from ...models.protocols import Embedder
from ...paths import is_within
from ..damage import Damaged
from ..files.state import Derived
from ..folders import Absence, absences
from ..index import Index
from .delays import Delays
from .embed import check_vectors, embed_pending, embed_records
from .progress import Progress
from .prune import prune
from .reading import RecordReader
from .rest import Rest
from .scan import Scanner
from .watch import Watcher

_log = logging.getLogger(__name__)

_RESCAN_SECONDS = 10.0  # for what a watch misses: sleep, a network drive
_SOON_SECONDS = 1.0
_IDLE_TO_SCAN = 250  # a large folder is rescanned less often, to stay under 1% of a core
_TIDY_SECONDS = 10.0
_RETRY_SECONDS = 30.0
_STOP_SECONDS = 5.0  # for a commit under way to end; a hung mount is not waited for
_MOST_PATHS = 500  # with more events than this, a whole scan is quicker
_RENEWED_AT_ONCE = 100
_FEW_LOST = 0.02  # of the passages


class _Inbox:
    """The paths that a loop has still to look at."""

    def __init__(self) -> None:
        self.wake = threading.Event()
        self._lock, self._paths = threading.Lock(), set[str]()

    def put(self, paths: Iterable[str]) -> None:
        with self._lock:
            self._paths.update(paths)
            if self._paths:
                self.wake.set()

    def take(self) -> set[str]:
        """Waits a second at most."""
        self.wake.wait(1)
        check_stopped()
        with self._lock:
            self.wake.clear()
            paths, self._paths = self._paths, set[str]()
        return paths


class Indexer:
    """A loop for scans and one for vectors, which end once all is done.

    With `watch` they run until `stop`, and a third takes fresh edits past a long scan.
    """

    def __init__(
        self,
        index: Index,
        reader: RecordReader,
        embedder: Callable[[], Embedder],
        progress: Progress,
        *,
        watch: bool,
        is_remote: bool = False,
    ) -> None:
        """An embedder that `is_remote` is asked even with nothing to embed, as its model may have changed."""
        self._index, self._embedder, self._progress = index, embedder, progress
        self._watch, self._is_remote = watch, is_remote
        self._stop, self._wake_vectors = threading.Event(), threading.Event()
        self._bulk, self._edits, self._delays = _Inbox(), _Inbox(), Delays()
        self._watcher = Watcher(self._reachable, self.notice, self._rescan_soon, self._stop)
        delays = self._delays if watch else None
        self._scanner = Scanner(index, reader, progress, delays, self._watcher.walked, self._wake_vectors.set)
        self._rest = Rest(index, progress)
        self._renewed: set[str] = set()  # the folders that have had their first scan
        self._next_scan = self._last_scan = self._scan_cost = 0.0  # by time.monotonic
        self._pruned: Derived | None = None
        self._failures: dict[str, Exception] = {}  # by job
        self._loops: list[Future[None]] = []

    def start(self) -> None:
        scans = in_background(self._keep_files, self._stop)
        scans.add_done_callback(lambda _: self._wake_vectors.set())
        self._loops = [scans, in_background(partial(self._keep_vectors, scans), self._stop)]
        if self._watch:
            self._loops += [in_background(loop, self._stop) for loop in (self._keep_edits, self._watcher.run)]

    def wait(self) -> None:
        """Until all that can be done is done. Then the first failure is raised, if there was one."""
        wait(self._loops)
        for loop in self._loops:
            loop.result()
        for failure in self._failures.values():
            raise failure

    def stop(self) -> None:
        for event in (self._stop, self._bulk.wake, self._edits.wake, self._wake_vectors):
            event.set()
        wait(self._loops, _STOP_SECONDS)

    def notice(self, paths: Iterable[str]) -> None:
        """Have these paths looked at soon."""
        self._edits.put(path for path in paths if not is_within(path, str(self._index.home.path)))

    def scan(self, paths: set[str] | None = None) -> None:
        """Bring these paths up to date, or with None all the folders. No folder's failure stops another."""
        cost = 0.0
        if paths is None:
            self._attempt("home", self._mend_home)
        for folder in self._index.folders():

            def scan_one(folder: str = folder) -> None:
                nonlocal cost
                if starts := [folder] if paths is None else _starts(folder, paths):
                    cost += self._scanner.scan(
                        folder, starts, renew=paths is None and folder not in self._renewed
                    )

            if self._attempt(folder, scan_one) and paths is None and folder in self._scanner.outdated:
                self._renewed.add(folder)
        if paths is None:
            is_first, self._scan_cost = not self._last_scan, cost
            self._attempt("tidying", lambda: self._tidy(renew_tokens=is_first, purge=not self._watch))
            self._last_scan = time.monotonic()

    def _tidy(self, *, renew_tokens: bool, purge: bool) -> None:
        self._index.writer.tidy(renew_tokens=renew_tokens, purge=purge)
        self._index.sweep()

    def _mend_home(self) -> None:
        self._index.home.add(self._index.named)
        if not self._index.writer.is_sound():
            self._index.writer.repair()

    def _keep_files(self) -> None:
        self.scan()
        offset = time.time() - time.monotonic()
        while self._watch:
            self._progress.scanned.set()
            self._wake_vectors.set()
            self._next_scan = self._after_pause(_RESCAN_SECONDS)
            # The wall clock alone runs on while a laptop sleeps, so a jump in it calls for a scan.
            while abs(offset - (offset := time.time() - time.monotonic())) < _RESCAN_SECONDS:
                if not self._watcher.is_reliable:
                    self._rescan_soon()
                if time.monotonic() >= self._next_scan:
                    break
                if paths := self._bulk.take():
                    self.scan(paths)
            self.scan()

    def _after_pause(self, least: float) -> float:
        return self._last_scan + max(least, _IDLE_TO_SCAN * self._scan_cost)

    def _rescan_soon(self) -> None:
        self._next_scan = min(self._next_scan, self._after_pause(_SOON_SECONDS))

    def _keep_edits(self) -> None:
        next_tidy = time.monotonic() + _TIDY_SECONDS
        while True:
            paths = self._edits.take().union(self._delays.take_due())
            self._attempt("letting go", self._index.let_go)
            for folder in self._index.folders() if paths else ():
                if folder in (starts := _starts(folder, paths)):
                    self._bulk.put([folder])
                    starts = [path for path in paths if is_within(path, folder) and path != folder][
                        :_MOST_PATHS
                    ]
                if starts:
                    self._attempt(
                        "edits", lambda own=(folder, starts): self._bulk.put(self._scanner.scan_edits(*own))
                    )
            if time.monotonic() >= next_tidy:
                self._attempt("tidying", lambda: self._tidy(renew_tokens=False, purge=True))
                self._attempt("resting", self._rest.if_idle)
                next_tidy = time.monotonic() + _TIDY_SECONDS

    def _reachable(self) -> list[str]:
        absent = {path: absences(path, facts) for path, facts in self._index.folders().items()}
        return [path for path, own in absent.items() if path not in own and Absence.HUNG not in own.values()]

    def _keep_vectors(self, scans: Future[None]) -> None:
        self._attempt("checking", partial(check_vectors, self._index))
        is_last = False
        while not is_last:
            self._wake_vectors.wait()
            self._wake_vectors.clear()
            is_last = scans.done()
            check_stopped()
            if self._attempt("vectors", self._embed):
                if is_last or (self._watch and self._progress.files == (0, 0)):
                    self._attempt("pruning", self._prune)
            elif self._watch:
                self._stop.wait(_RETRY_SECONDS)
                self._wake_vectors.set()
            else:  # keyword search is worth having even so
                wait([scans])
                return

    def _embed(self) -> None:
        self._embed_pending()
        for folder, paths in [*self._scanner.outdated.items()]:
            while some := paths[-_RENEWED_AT_ONCE:]:
                self._scanner.renew(
                    folder, some, lambda records: embed_records(self._index, self._embedder(), records)
                )
                del paths[-len(some) :]
                self._progress.outdated[folder] = len(paths)
                self._embed_pending()  # a fresh edit goes first

    def _embed_pending(self) -> None:
        if self._is_remote:
            self._embedder()
        if self._index.read(lambda snapshot: len(snapshot.backlog())):
            embed_pending(self._index, self._embedder(), self._progress)

    def _prune(self) -> None:
        """It compares every key, so it waits until enough passages may have gone."""
        state, last = Derived.read(self._index.home.path), self._pruned
        if state and not (last and _has_lost_few(last, state)):
            prune(self._index)
            self._index.sweep()
            self._pruned = state

    def _attempt(self, job: str, work: Callable[[], object]) -> bool:
        """A job outlives a full disk or a failed download, and says why it is behind."""
        try:
            try:
                work()
            except Damaged:  # found in the midst of a commit, whose mark now leads to a repair
                work()
        except CancelledError:
            raise
        except Exception as error:
            problem = explain(error)
            if self._progress.problems.get(job) != problem:
                _log.log(logging.WARNING if self._watch else logging.DEBUG, "%s", problem)
                _log.debug("The cause:", exc_info=error)
            self._progress.problems[job], self._failures[job] = problem, error
            return False
        self._progress.problems.pop(job, None)
        self._failures.pop(job, None)
        return True


def _has_lost_few(before: Derived, after: Derived) -> bool:
    # tantivy's number goes up with each passage that is added.
    at_most = (after.opstamp - before.opstamp) - (after.chunks - before.chunks)
    return before.generation == after.generation and at_most <= _FEW_LOST * after.chunks


def _starts(folder: str, paths: set[str]) -> list[str]:
    """The paths in the folder that are below no other of them."""
    own = {path for path in paths if is_within(path, folder)}
    if len(own) > _MOST_PATHS:
        return [folder]
    return [path for path in own if own.isdisjoint(map(str, PurePath(path).parents))]
