"""Letting the process end while daemon threads are at work in the model libraries.

Python ends a daemon thread by unwinding its stack when it next asks for the interpreter. Through
C++ that aborts the process, so the exit waits for the calls under way and lets no more begin.
"""

import atexit
import threading
from collections.abc import Generator
from contextlib import contextmanager

_LONGEST_WAIT = 2.0  # seconds; a call usually has milliseconds left

_changed = threading.Condition()
_calls = 0
_exiting = False


@contextmanager
def native() -> Generator[None]:
    global _calls
    with _changed:
        if _exiting:
            raise SystemExit  # which ends a thread in silence
        _calls += 1
    try:
        yield
    finally:
        with _changed:
            _calls -= 1
            _changed.notify_all()


@atexit.register
def _wait_for_calls() -> None:
    global _exiting
    with _changed:
        _exiting = True
        _changed.wait_for(lambda: not _calls, _LONGEST_WAIT)
