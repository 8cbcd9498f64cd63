"""The passages of the served folders that have no vector yet. A change updates it by that change alone."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..files.catalog import Catalog
from ..records import digest
from .cache import Keys, Matrix, among

_KEY, _SOURCE, _FILE, _FOLDER, _ORDER = range(5)


@dataclass(frozen=True)
class Backlog:
    _missing: NDArray[np.int64]  # a row for each of the five facts, and a column for each passage
    _covered: int  # the vectors' rows that are accounted for
    _refused: Sequence[int]

    @staticmethod
    def read(
        catalog: Catalog, folders: Iterable[str], matrix: Matrix, files: Collection[int] | None = None
    ) -> "Backlog":
        rows = catalog.keyed(folders, files)
        keys = np.frombuffer(b"".join([row[4] for row in rows]), np.int64)
        turns = np.frombuffer(b"".join([row[5] for row in rows]), np.uint8)
        missing = np.flatnonzero(matrix.rows(keys) < 0)
        owners = np.searchsorted(np.cumsum([len(row[5]) for row in rows]), missing, side="right")
        sources, own_files, own_folders, times = (
            np.array([row[:4] for row in rows], np.int64).reshape(-1, 4)[owners].T
        )
        # By their turns, and within a turn the most recently changed file first.
        order = (turns[missing].astype(np.int64) << 40) - times // 10**9
        facts = np.array([keys[missing], sources, own_files, own_folders, order])
        return Backlog(facts, matrix.shape.rows, matrix.shape.refused)

    def updated(
        self, catalog: Catalog, folders: Iterable[str], matrix: Matrix, files: Collection[int]
    ) -> "Backlog":
        """After a change to these files, and with the vectors that have been added since."""
        shape, missing = matrix.shape, self._missing
        if not files and (shape.rows, shape.refused) == (self._covered, self._refused):
            return self
        is_done = among(missing[_KEY], matrix.keys[self._covered :]) | among(missing[_FILE], [*files])
        added = Backlog.read(catalog, folders, matrix, files)._missing
        return Backlog(np.hstack([missing[:, ~is_done], added]), shape.rows, shape.refused)

    @cached_property
    def _pending(self) -> NDArray[np.int64]:
        """Without those that the embedder has refused."""
        return (
            self._missing[:, ~among(self._missing[_KEY], self._refused)] if self._refused else self._missing
        )

    def __len__(self) -> int:
        return self._pending.shape[1]

    def next(self, most: int) -> list[int]:
        """The keys that are most worth embedding now."""
        order = self._pending[_ORDER]
        first = np.argpartition(order, most)[:most] if most < len(order) else slice(None)
        return np.unique(self._pending[_KEY, first]).tolist()

    def waiting(self, keys: Sequence[int]) -> list[int]:
        return np.unique(self._pending[_KEY, among(self._pending[_KEY], keys)]).tolist()

    def count_of(self, sources: Keys) -> int:
        return int(among(self._pending[_SOURCE], sources).sum())

    def in_folder(self, folder: str, files: Sequence[int] | None) -> tuple[int, list[int]]:
        """How many are pending there or in these files of it, and the keys of those that were refused."""
        is_there = self._missing[_FOLDER] == digest(folder)
        if files is not None:
            is_there &= among(self._missing[_FILE], files)
        keys = self._missing[_KEY, is_there]
        refused = keys[among(keys, self._refused)]
        return len(keys) - len(refused), refused.tolist()
