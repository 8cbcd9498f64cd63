"""Reads files in worker processes, so that a parser that hangs or crashes costs one file."""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Self, cast

import psutil

from ...background import check_stopped, cores, in_background
from ...errors import FindwellError
from ...paths import for_disk
from ..document import Document, Skipped
from ..settings import ReadSettings
from .orders import Drawing

_TICK = 0.1  # seconds between looks at a worker's time and memory
_START_SECONDS = 120  # a virus scanner may hold a new process up for a while
# Small files are sent ahead, so that a worker never waits. The bytes bound what piles up unread.
_FILES_AHEAD = 32
_BYTES_AHEAD = 1_000_000


class _Worker:
    """One process, with a thread that takes its replies and a thread that holds it to its limits."""

    def __init__(self, limits: ReadSettings, replies: "_Replies") -> None:
        self.pending: deque[tuple[str, int]] = deque()  # paths and sizes, in the order of the replies
        self.pending_bytes = 0
        self.pid: int | None = None  # known once the process has started up
        self.fate = "crashed its reader"
        self._sent = self._answered = self._ticks = 0
        self._launched, self._ended = threading.Event(), threading.Event()
        self._process: subprocess.Popen[bytes] | None = None
        in_background(lambda: self._listen(replies))
        self._launched.wait()
        in_background(lambda: self._watch(limits))

    def has_room(self) -> bool:
        return len(self.pending) < _FILES_AHEAD and self.pending_bytes < _BYTES_AHEAD

    def send(self, path: str) -> None:
        size = 0
        with suppress(OSError, ValueError):  # the worker will say what is wrong
            size = Path(for_disk(os.fspath(path))).stat().st_size
        self.pending.append((path, size))
        self.pending_bytes += size
        self._sent += 1
        if self._process and self._process.stdin:
            with suppress(OSError, ValueError):  # it has died, and the listener will say so
                self._process.stdin.write(pickle.dumps(path))
                self._process.stdin.flush()

    def take(self) -> str:
        path, size = self.pending.popleft()
        self.pending_bytes -= size
        return path

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def _listen(self, replies: "_Replies") -> None:
        # Linux ends a worker with the thread that started it, so that must be this one.
        with (
            suppress(Exception),  # however the replies stop, the worker has ended
            subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # out of reach of Ctrl-C, even while it starts
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            ) as self._process,
        ):
            self._launched.set()
            assert self._process.stdout
            pid = pickle.load(self._process.stdout)
            self._ticks = 0
            self.pid = pid
            while True:
                reply = pickle.load(self._process.stdout)
                self._ticks = 0
                if reply is not None:  # None is a sign of life from a long job
                    self._answered += 1
                    replies.put((self, reply))
        self._launched.set()
        self._ended.set()
        replies.put((self, None))

    def _watch(self, limits: ReadSettings) -> None:
        # Ticks are counted in place of reading a clock, which would run on while the machine sleeps.
        while not self._ended.wait(_TICK):
            if self._answered == self._sent:
                continue
            self._ticks += 1
            with suppress(psutil.Error):
                if self.pid is None:
                    if self._ticks * _TICK > _START_SECONDS:
                        self.kill()
                elif self._ticks * _TICK > limits.seconds:
                    self.fate = f"took over the time limit of {limits.seconds:g} seconds to read"
                    self.kill()
                elif psutil.Process(self.pid).memory_info().rss > limits.memory_mb * 2**20:
                    self.fate = f"took over the memory limit of {limits.memory_mb} MB to read"
                    self.kill()


_Replies = SimpleQueue[tuple[_Worker, Document | Skipped | None]]  # None when the worker has ended


class ReaderPool:
    """Workers start when there is a file for them and end with the `read` that started them."""

    def __init__(self, limits: ReadSettings | None = None, workers: int | None = None) -> None:
        self._limits = limits or ReadSettings()
        self._size = workers or min(cores(), 4)
        self._lock = threading.Lock()
        self._workers: set[_Worker] = set()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Kill the workers, from any thread. A `read` under way ends, silent on its other files."""
        with self._lock:
            self._closed = True
            workers = list(self._workers)
        self._retire(workers)

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, Document | Skipped]]:
        """Each path with what came of it, in any order."""
        source = iter(paths)
        again: list[str] = []  # these were waiting behind a file that killed its worker
        crew: list[_Worker] = []
        replies: _Replies = SimpleQueue()
        try:
            while not self._closed:
                while len(crew) < self._size or any(worker.has_room() for worker in crew):
                    path = again.pop() if again else next(source, None)
                    if path is None:
                        break
                    self._least_busy(crew, replies).send(path)
                if not any(worker.pending for worker in crew):
                    return
                check_stopped()
                try:
                    worker, reply = replies.get(timeout=_TICK)
                except Empty:
                    continue
                if self._closed:
                    return
                if reply is not None:
                    yield worker.take(), reply
                    continue
                if worker.pid is None:
                    raise FindwellError(
                        f"Readers do not start: try again, or reinstall findwell for {sys.executable}."
                    )
                crew.remove(worker)
                self._retire([worker])
                if worker.pending:
                    yield worker.take(), Skipped(worker.fate, transient=True)
                    again.extend(path for path, _ in worker.pending)
        finally:
            self._retire(crew)

    def draw(self, drawing: Drawing) -> bytes | Skipped:
        """Under the same limits as reading. A worker takes a drawing wherever it takes a path."""
        ((_, reply),) = self.read([cast(str, drawing)])
        return cast(bytes | Skipped, reply)

    def _least_busy(self, crew: list[_Worker], replies: _Replies) -> _Worker:
        if len(crew) < self._size and all(worker.pending for worker in crew):
            crew.append(_Worker(self._limits, replies))
            with self._lock:
                self._workers.add(crew[-1])
                if self._closed:
                    crew[-1].kill()
        return min(crew, key=lambda worker: (not worker.has_room(), worker.pending_bytes))

    def _retire(self, workers: list[_Worker]) -> None:
        with self._lock:
            self._workers.difference_update(workers)
        for worker in workers:
            worker.kill()
