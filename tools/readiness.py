"""Models that load in the background, once, when they are first wanted."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

from ..background import in_background

T = TypeVar("T")

_RETRY_SECONDS = 20.0


class Lazy(Generic[T]):
    def __init__(self, load: Callable[[], T]) -> None:
        self._load = load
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
        return self.start().result()

    @property
    def is_loading(self) -> bool:
        return bool(self._future and not self._future.done())

    @property
    def is_loaded(self) -> bool:
        return bool(self._future and self._future.done() and not self._future.exception())
