"""What one query reads: the passages of the served folders as of one commit, and their vectors."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tantivy import Query

from .files.catalog import Catalog, Entry
from .files.state import Derived
from .filters import Filters, select
from .keywords.index import Keywords, any_of
from .records import digest
from .vectors.cache import Keys, Matrix


class Selection:
    """The passages that a query may return."""

    def __init__(self, within: Query | None, keys: Keys) -> None:
        self.within = within  # None when that is every passage in the index
        self.keys = keys  # of the most recently changed files first
        self._covered: tuple[Matrix, NDArray[np.bool_], Keys] | None = None

    def allowed(self, matrix: Matrix) -> NDArray[np.bool_]:
        return self._cover(matrix)[1]

    def pending(self, matrix: Matrix) -> Keys:
        """The keys that have no vector yet."""
        return self._cover(matrix)[2]

    def _cover(self, matrix: Matrix) -> tuple[Matrix, NDArray[np.bool_], Keys]:
        if not (covered := self._covered) or covered[0] is not matrix:
            ordered, order = self._sorted
            rows = np.empty(len(order), np.intp)
            rows[order] = matrix.rows(ordered)  # many times quicker than looking keys up at random
            allowed = np.zeros(matrix.shape.rows, np.bool_)
            allowed[rows[rows >= 0]] = True
            covered = self._covered = matrix, allowed, self.keys[rows < 0]
        return covered

    @cached_property
    def _sorted(self) -> tuple[Keys, NDArray[np.intp]]:
        order = np.argsort(self.keys)
        return self.keys[order], order


class Snapshot:
    def __init__(self, home: Path, state: Derived, folders: Sequence[str]) -> None:
        self.state, self.folders = state, folders
        self.keywords = Keywords(state.keywords(home))
        self.catalog = Catalog(state.catalog(home))
        served = any_of("folder", [digest(folder) for folder in folders])
        self.scope = None if self.keywords.matching(served) == len(self.keywords) else served
        self._selections: dict[Filters, Selection] = {}

    def entries(self, filters: Filters) -> list[Entry]:
        """Each selected file once."""
        return list({entry.id: entry for entry in select(self.catalog, self.folders, filters)}.values())

    def select(self, filters: Filters) -> Selection:
        if not (selection := self._selections.get(filters)):
            if len(self._selections) >= 8:
                self._selections = {}
            files = [entry.id for entry in self.entries(filters)] if filters else None
            within = self.scope if files is None else any_of("file", files)
            keys = np.frombuffer(self.catalog.keys(self.folders, files), np.int64)
            selection = self._selections[filters] = Selection(within, keys)
        return selection
