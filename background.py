"""Every thread starts here. All are daemons, so that none holds up Ctrl-C or the end of the process."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from queue import SimpleQueue
from typing import TypeVar

T = TypeVar("T")
Item = TypeVar("Item")

# On Linux, Windows and macOS. The very lowest levels would starve a thread that may hold Python's lock.
_NICENESS = 10
_THREAD_PRIORITY_LOWEST = -2
_QOS_CLASS_UTILITY = 0x11

_allowed: int | None = None
_this_thread = threading.local()


def in_background(work: Callable[[], T], stop: threading.Event | None = None) -> Future[T]:
    """Once `stop` is set, the work ends at its next call of `check_stopped`."""
    future = Future[T]()

    def run() -> None:
        _this_thread.stop = stop
        _settle(future, work)

    threading.Thread(target=run, daemon=True).start()
    return future


def check_stopped() -> None:
    """Long loops and waits call this, wherever it is safe to break off."""
    if (stop := getattr(_this_thread, "stop", None)) and stop.is_set():
        raise CancelledError


def outcome(future: Future[T]) -> T:
    """Wait for the result, but not past this thread's `stop`."""
    while not wait([future], 0.05).done:
        check_stopped()
    return future.result()


def _settle(future: Future[T], work: Callable[[], T]) -> None:
    """Give the future the outcome of the work, unless it was cancelled first."""
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)


class Pool:
    """`in_background` for many small calls: up to `size` threads are started as needed, and reused."""

    def __init__(self, size: int, *, low_priority: bool = False) -> None:
        self._low_priority = low_priority
        self._room, self._idle = threading.Semaphore(size), threading.Semaphore(0)
        self._calls = SimpleQueue[Callable[[], None]]()

    def submit(self, work: Callable[[], T]) -> Future[T]:
        future = Future[T]()
        self._calls.put(partial(_settle, future, work))
        if not self._idle.acquire(blocking=False) and self._room.acquire(blocking=False):
            in_background(self._serve)
        return future

    def map(self, function: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
        futures = [self.submit(partial(function, item)) for item in items]
        try:
            # Waiting for the last first wakes this thread once, not once for each item.
            return [future.result() for future in reversed(futures)][::-1]
        finally:
            for future in futures:
                future.cancel()

    def _serve(self) -> None:
        if self._low_priority:
            _lower_priority()
        while True:
            self._calls.get()()
            self._idle.release()


def _lower_priority() -> None:
    """Of this thread alone, so that the person's own programs and our searches go first."""
    import ctypes

    with suppress(OSError):
        if sys.platform == "win32":
            kernel = ctypes.WinDLL("kernel32")
            kernel.GetCurrentThread.restype = ctypes.c_void_p
            kernel.SetThreadPriority(ctypes.c_void_p(kernel.GetCurrentThread()), _THREAD_PRIORITY_LOWEST)
        elif sys.platform == "darwin":
            ctypes.CDLL(None).pthread_set_qos_class_self_np(_QOS_CLASS_UTILITY, 0)
        elif sys.platform == "linux":
            os.nice(_NICENESS)


def cores() -> int:
    return _allowed or _available()


def use_cores(count: int) -> None:
    """Call this before any model is loaded."""
    global _allowed
    _allowed = count


@cache
def _available() -> int:
    """The cores that this process may use, which in a container is fewer than it sees."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        count = min(count, -(-int(quota) // int(period)))
    return count
