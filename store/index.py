"""One process's way into a home, limited to the folders that it serves."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ..models.protocols import Vectors
from .files.state import Derived, is_damage
from .files.writer import Writer
from .home import Folder, Home
from .snapshot import Snapshot
from .vectors.cache import Keys, Matrix, Shape, vectors_root

if TYPE_CHECKING:
    from .vectors.table import VectorTable

T = TypeVar("T")
_ATTEMPTS = 4
_log = logging.getLogger(__name__)


class Index:
    def __init__(self, home: Home, folders: Sequence[str], fingerprint: Callable[[], str | None]) -> None:
        """With no `folders`, every indexed folder is served. `fingerprint` names the embedder in use."""
        self.home, self.fingerprint = home, fingerprint
        self.writer = Writer(home)
        self.named = list(folders)
        self._lock = threading.RLock()
        self._snapshot: Snapshot | None = None
        self._matrices: dict[str, Matrix] = {}
        self._tables: dict[str, VectorTable] = {}

    def folders(self) -> dict[str, Folder]:
        return {
            path: folder
            for path, folder in self.home.folders().items()
            if path in self.named or not self.named
        }

    def read(self, work: Callable[[Snapshot], T]) -> T:
        """Run `work` on the latest snapshot, reopening or rebuilding the derived indexes if it must."""
        failed: Derived | None = None
        for _ in range(_ATTEMPTS):
            state = Derived.read(self.home.path)
            if state is None:
                self.writer.repair()
            elif state == failed:  # the files are still in force, so no other process's rebuild was the cause
                _log.warning("Rebuilding the keyword index, which is damaged.")
                self.writer.repair(damaged=state)
                break
            else:
                try:
                    return work(self._open(state))
                except BaseException as error:
                    if not is_damage(error):
                        raise
                    self._snapshot, failed = None, state
        return work(self._open(Derived.read(self.home.path) or self.writer.repair()))

    def _open(self, state: Derived) -> Snapshot:
        folders, vectors = self.folders(), self.matrix(self.fingerprint())
        with self._lock:
            if (last := self._snapshot) and last.state == state and [*last.folders] == [*folders]:
                return replace(last, folders=folders, vectors=vectors)
            snapshot = Snapshot.open(self.home.path, state, folders, vectors)
            if (latest := Derived.read(self.home.path)) and latest != state:
                return self._open(latest)
            if not state.dirty and (len(snapshot.keywords), snapshot.keywords.opstamp) != (
                state.chunks,
                state.opstamp,
            ):
                raise ValueError("the keyword index has lost passages")
            self._snapshot = snapshot
            return snapshot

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
                    matrix = Matrix(folder, shape, approximate)
                except FileNotFoundError:  # just replaced by a new generation
                    matrix = Matrix(folder, Shape.read(folder), approximate)
                self._matrices[folder.name] = matrix
            return matrix

    def vector_table(self, fingerprint: str, dimensions: int = 0) -> "VectorTable":
        from .vectors.table import VectorTable

        if fingerprint not in self._tables:
            self._tables[fingerprint] = VectorTable(self.vectors_folder(fingerprint), dimensions)
        return self._tables[fingerprint]

    def _approximate(self, fingerprint: str, vector: Vectors, wanted: int) -> Keys:
        """No keys if another process has just deleted the version in use; the caller then compares all."""
        try:
            return self.vector_table(fingerprint).nearest(vector, wanted)
        except (OSError, RuntimeError, ValueError):
            self._tables.pop(fingerprint, None)
            return np.empty(0, np.int64)
