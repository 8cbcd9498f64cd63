"""One process's way into a home, limited to the folders that it serves."""

import logging
import math
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakSet

import numpy as np

from ..background import check_stopped, in_background
from ..errors import NotReady
from ..models.protocols import Vectors
from .damage import Damaged
from .files.state import Derived
from .files.writer import Writer
from .folders import Folder
from .home import Home
from .snapshot import Snapshot
from .vectors.cache import Keys, Matrix, Shape, delete_old_copies, old_copies, vectors_root
from .vectors.early import EarlyVectors

if TYPE_CHECKING:
    from .vectors.table import VectorTable

T = TypeVar("T")
_ATTEMPTS = 8
_OTHERS_SECONDS = 3.0
_indexes: "WeakSet[Index]" = WeakSet()  # of this process
_registering = threading.Lock()
_log = logging.getLogger(__name__)


class Index:
    def __init__(self, home: Home, named: Mapping[str, str], fingerprint: Callable[[], str | None]) -> None:
        """`named` is what `Home.check` gives; with none, every indexed folder is served.

        `fingerprint` names the embedder in use.
        """
        self.home, self.named, self.fingerprint = home, named, fingerprint
        self.writer = Writer(home)
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._opening: Future[None] | None = None
        self._matrices: dict[str, Matrix] = {}
        self._tables: dict[str, VectorTable] = {}
        self._early: dict[str, EarlyVectors] = {}
        with _registering:
            _indexes.add(self)

    def folders(self) -> dict[str, Folder]:
        known = self.home.folders()
        return {path: known[path] for path in known if path in self.named or not self.named}

    def read(self, work: Callable[[Snapshot], T], patience: float = math.inf) -> T:
        """Run `work` on the latest snapshot, which is first opened or repaired if it must be.

        With `patience`, the work gets the last snapshot instead, or NotReady is raised: after that many
        seconds of this process's own rebuilding, or after a few of waiting for another process.
        """
        snapshot = self._latest(patience)
        try:
            return work(snapshot)
        except Damaged:
            return work(self._latest(patience, damaged=snapshot.state))

    def _latest(self, patience: float, damaged: Derived | None = None) -> Snapshot:
        started = time.monotonic()
        while True:
            folders, last = self.folders(), self._snapshot
            is_usable = last and last.state != damaged and [*last.folders] == [*folders]
            if is_usable and last and last.state == Derived.read(self.home.path):
                break
            # On another thread, as a process that is suspended may hold any lock for any time.
            with self._lock:
                if is_mine := not self._opening or self._opening.done():
                    self._opening = in_background(partial(self._open, folders, damaged))
                opening = self._opening
            while opening and not wait([opening], 0.05).done:
                check_stopped()
                is_ours = patience == math.inf or self.writer.is_rebuilding
                if time.monotonic() - started > (patience if is_ours else _OTHERS_SECONDS):
                    break
            if opening and opening.done():
                opening.result()
                # Another's may have begun before the commit that the caller expects to see.
                if not is_mine or not (last := self._snapshot):
                    continue
            elif not is_usable:
                raise NotReady(
                    "The index is being rebuilt or upgraded, or another process holds it; ask again soon."
                )
            break
        assert last
        return replace(last, folders=folders, vectors=self.matrix(self.fingerprint()))

    def _open(self, folders: dict[str, Folder], damaged: Derived | None) -> None:
        home = self.home.path
        for attempts_left in reversed(range(_ATTEMPTS)):
            state = Derived.read(home)
            if state and state == damaged:  # still in force, so no other process's rebuild was the cause
                _log.warning("Rebuilding the keyword index, which is damaged.")
            if not state or state == damaged:
                state = self.writer.repair(damaged)
            try:
                snapshot = Snapshot.open(
                    self.home, state, folders, self.matrix(None), None if damaged else self._snapshot
                )
                if Derived.read(home) != state and attempts_left:
                    continue
                found = len(snapshot.keywords), snapshot.keywords.opstamp
                if attempts_left and not state.dirty and found != (state.chunks, state.opstamp):
                    raise Damaged
            except Damaged:
                if not attempts_left:
                    raise
                damaged = state
            else:
                self._snapshot = snapshot
                return

    def let_go(self) -> None:
        """Close the files of generations that were replaced, which Windows cannot delete until then."""
        state, last = Derived.read(self.home.path), self._snapshot
        if last and state and last.state.generation != state.generation:
            self.read(lambda _: None)
        for fingerprint in [*self._matrices]:
            self.matrix(fingerprint)

    def close(self) -> None:
        """Hold no file open. The next call opens them again."""
        with self._lock:
            self._snapshot, self._matrices, self._tables = None, {}, {}
        self.forget_tables()

    def sweep(self) -> bool:
        """Delete what rebuilds could not, since it was still open. Returns whether all of it is gone."""
        with _registering:
            sharing = [index for index in _indexes if index.home.path == self.home.path]
        for index in sharing:
            index.let_go()
        is_clean = self.writer.sweep()
        for folder in vectors_root(self.home.path).glob("*/"):
            if old_copies(folder):
                with self.home.lock("embed"):
                    is_clean &= delete_old_copies(folder)
        return is_clean

    def forget_tables(self) -> None:
        """Give up what only writing needs. A table with an approximate index stays open for queries."""
        self.writer.forget_table()
        self._early.clear()
        self._tables = {name: own for name, own in self._tables.items() if self.matrix(name).shape.indexed}

    def vectors_folder(self, fingerprint: str) -> Path:
        return vectors_root(self.home.path) / fingerprint

    def matrix(self, fingerprint: str | None) -> Matrix:
        """The latest vectors of an embedder; none for one that has not been prepared yet."""
        folder = self.vectors_folder(fingerprint or "")
        with self._lock:
            shape = Shape.read(folder) if fingerprint else Shape()
            if not (matrix := self._matrices.get(folder.name)) or matrix.shape != shape:
                approximate = partial(self._approximate, folder.name)
                try:
                    matrix = Matrix(folder, shape, approximate, matrix)
                except FileNotFoundError:  # just replaced by a new generation
                    matrix = Matrix(folder, Shape.read(folder), approximate)
                self._matrices[folder.name] = matrix
            return matrix

    def early_vectors(self, fingerprint: str) -> EarlyVectors:
        return self._early.setdefault(fingerprint, EarlyVectors())

    def vector_table(self, fingerprint: str) -> "VectorTable":
        from .vectors.table import VectorTable

        return self._tables.setdefault(fingerprint, VectorTable(self.vectors_folder(fingerprint)))

    def _approximate(self, fingerprint: str, vector: Vectors, wanted: int) -> Keys:
        """No keys if another process has just deleted the version in use; the caller then compares all."""
        try:
            return self.vector_table(fingerprint).nearest(vector, wanted)
        except (Damaged, OSError, RuntimeError, ValueError):
            self._tables.pop(fingerprint, None)
            return np.empty(0, np.int64)
