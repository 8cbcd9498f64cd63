"""Files that outlast a power cut while several processes read them, and the locks that order writers."""

import errno
import json
import os
import time
from collections.abc import Callable, Generator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..background import check_stopped
from ..sharing import despite_sharing


def read_json(path: Path) -> Any:
    """Return None if the file is missing or not JSON."""
    try:
        return json.loads(despite_sharing(path.read_bytes))
    except (FileNotFoundError, ValueError):
        return None


def sync(path: Path) -> None:
    """Have a file's content, or a directory's names, reach the disk."""
    if path.is_dir() and os.name == "nt":  # Windows cannot open a directory, and journals its names
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some file systems cannot
            raise
    finally:
        os.close(descriptor)


def write_json(path: Path, value: object) -> None:
    """Replace the file in one step. The caller holds the lock that guards it."""
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        file.write(json.dumps(value).encode())
        file.flush()
        os.fsync(file.fileno())
    despite_sharing(lambda: draft.replace(path))
    sync(path.parent)


@contextmanager
def locked(path: Path, go_on: Callable[[float], bool] = lambda _: False) -> Generator[None]:
    """Hold a lock against other threads and processes. The system frees it when its holder dies.

    Whoever waits holds a second lock, the queue, so a busy writer cannot take the lock again and again.
    `go_on` is told the seconds waited so far. Once it returns True, the block runs without the lock.
    """
    from filelock import FileLock

    lock, queue, started = FileLock(path), FileLock(f"{path}.queue"), time.monotonic()
    with ExitStack() as held:
        with ExitStack() as queued:
            for each, stack in ((queue, queued), (lock, held)):
                while not each.is_locked and not go_on(time.monotonic() - started):
                    check_stopped()
                    with suppress(TimeoutError):
                        stack.enter_context(each.acquire(timeout=0.05, poll_interval=0.01))
        yield
