"""What one query reads: the passages of the served folders as of one commit, and their vectors."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .files.catalog import Catalog, Entry
from .files.state import Derived
from .filters import EVERYTHING, Filters, select
from .home import Folder
from .keywords.index import Keywords, Scope
from .vectors.cache import Keys, Matrix


class Selection:
    """The passages that a query may return."""

    def __init__(self, within: Scope, keys: Keys) -> None:
        self.within = within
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


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Later commits change nothing in it, so the parts of an answer always agree."""

    state: Derived
    folders: Mapping[str, Folder]  # the served ones
    keywords: Keywords
    catalog: Catalog
    scope: Scope
    vectors: Matrix
    _selections: dict[Filters, Selection] = field(default_factory=dict[Filters, Selection])

    @staticmethod
    def open(home: Path, state: Derived, folders: Mapping[str, Folder], vectors: Matrix) -> "Snapshot":
        keywords = Keywords(state.keywords(home))
        # tantivy is written last, so if it is ahead of the state, the catalog has that commit too.
        catalog = Catalog(state.catalog(home), state.commits + (keywords.opstamp != state.opstamp))
        return Snapshot(state, folders, keywords, catalog, keywords.in_folders(folders), vectors)

    def entries(self, filters: Filters) -> list[Entry]:
        """Each selected file once."""
        return list({entry.id: entry for entry in select(self.catalog, [*self.folders], filters)}.values())

    def select(self, filters: Filters = EVERYTHING) -> Selection:
        if not (selection := self._selections.get(filters)):
            if len(self._selections) >= 8:
                self._selections.clear()
            files = [entry.id for entry in self.entries(filters)] if filters else None
            within = self.scope if files is None else self.keywords.in_files(files)
            keys = np.frombuffer(self.catalog.keys([*self.folders], files), np.int64)
            selection = self._selections[filters] = Selection(within, keys)
        return selection
