"""Small files that several processes read while one replaces them, and the locks that order writers."""

import json
import os
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..background import check_stopped


def read_json(path: Path) -> Any:
    """Return None if the file is missing or not JSON."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def write_json(path: Path, value: object) -> None:
    """Replace the file in one step. The caller holds the lock that guards it."""
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        file.write(json.dumps(value).encode())
        file.flush()
        os.fsync(file.fileno())
    for attempts_left in reversed(range(50)):
        try:
            draft.replace(path)
            return
        except PermissionError:  # Windows refuses for as long as a reader has the file open
            if not attempts_left:
                raise
            time.sleep(0.01)


@contextmanager
def locked(path: Path) -> Generator[None]:
    """Hold a lock against other threads and processes. The system frees it when its holder dies.

    Whoever waits holds a second lock, the queue, so a busy writer cannot take the lock again and again.
    """
    from filelock import FileLock

    def acquired(lock: FileLock) -> FileLock:
        while True:
            check_stopped()
            with suppress(TimeoutError):
                lock.acquire(timeout=0.05, poll_interval=0.01)
                return lock

    queue = acquired(FileLock(f"{path}.queue"))
    try:
        lock = acquired(FileLock(path))
    finally:
        queue.release()
    try:
        yield
    finally:
        lock.release()
