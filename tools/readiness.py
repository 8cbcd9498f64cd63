"""What is ready to search with, and the order in which a starting process gets it ready."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

from ..background import in_background, outcome
from ..models.load import (
    load_embedder,
    load_reranker,
    prepared_fingerprint,
    reranker_is_light,
    reranker_prepared,
)
from ..models.protocols import Embedder
from ..models.settings import ModelSettings
from ..store.sync.progress import Progress

T = TypeVar("T")

_RETRY_SECONDS = 20.0
# After the start of a watch: how long a query waits for the first scan, and for anything at all to search.
_FIRST_SCAN_SECONDS = 3.0
_FIRST_FILES_SECONDS = 10.0


class Model(Generic[T]):
    """Loads in the background when it is first wanted. One that is not prepared is downloaded first."""

    def __init__(self, load: Callable[[], T], is_prepared: Callable[[], object]) -> None:
        self._load, self.is_prepared = load, is_prepared
        self._lock = threading.Lock()
        self._future: Future[T] | None = None
        self._started = 0.0

    def start(self) -> Future[T]:
        """A load that failed is tried again after a while, since the network may be back."""
        with self._lock:
            failed = self._future and self._future.done() and self._future.exception()
            if not self._future or (failed and time.monotonic() > self._started + _RETRY_SECONDS):
                self._future, self._started = in_background(self._load), time.monotonic()
            return self._future

    def get(self) -> T:
        return outcome(self.start())

    def if_at_hand(self) -> T | None:
        """None if it has to be downloaded, which then goes on in the background."""
        loading = self.start()
        while not wait([loading], 0.25).done:
            if not self.is_prepared():
                return None
        return loading.result()

    @property
    def is_loaded(self) -> bool:
        return bool(self._future and self._future.done() and not self._future.exception())

    @property
    def is_downloading(self) -> bool:
        return bool(self._future and not self._future.done() and not self.is_prepared())


class Readiness:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self.embedder = Model(lambda: load_embedder(settings), lambda: prepared_fingerprint(settings))
        self.reranker = Model(lambda: load_reranker(settings), lambda: reranker_prepared(settings))
        self.progress = Progress()
        self._started = 0.0

    def fingerprint(self) -> str | None:
        """Names the embedder's vectors, without loading it."""
        if self.embedder.is_loaded:
            return self.embedder.get().fingerprint
        return prepared_fingerprint(self._settings)

    def fetch_models(self) -> None:
        for model in (self.embedder, self.reranker):
            if not model.is_prepared():
                model.get()

    def get_ahead(self) -> None:
        """Start on the reranker, if it loads in native code and so holds up no other thread."""
        if reranker_is_light(self._settings):
            self.reranker.start()

    def begin_watch(self, *, has_vectors: bool) -> None:
        self._started, self.progress.is_watching = time.monotonic(), True
        self.progress.scanned.clear()
        if has_vectors:  # the first query needs both at once
            self.embedder.start()
            self.reranker.start()
        else:
            in_background(self.embedder_after_keywords).add_done_callback(lambda _: self.reranker.start())

    def end_watch(self) -> None:
        self.progress.is_watching = False
        self.progress.scanned.set()

    def embedder_after_keywords(self) -> Embedder:
        """Loading and embedding would slow the first scan down. A download need not wait."""
        if self.embedder.is_prepared():
            self._wait_for_scan(_FIRST_FILES_SECONDS)
        return self.embedder.get()

    def wait_for_files(self, is_empty: Callable[[], bool]) -> None:
        """A client asks as soon as it has started us, and would take an early miss for the answer."""
        self._wait_for_scan(_FIRST_SCAN_SECONDS)
        while not self._wait_for_scan(_FIRST_FILES_SECONDS, 0.05) and is_empty():
            pass

    def _wait_for_scan(self, seconds: float, at_most: float = _FIRST_FILES_SECONDS) -> bool:
        """Return whether the scan has ended, or that many seconds have passed since its start."""
        left = self._started + seconds - time.monotonic()
        return self.progress.scanned.wait(min(left, at_most)) or left <= at_most
