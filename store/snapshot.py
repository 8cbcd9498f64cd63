"""What one query reads: the passages of the served folders as of one commit, and their vectors."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from .files.catalog import Catalog
from .files.state import Derived
from .filters import EVERYTHING, Filters, select
from .folders import Folder
from .home import Home
from .keywords.index import Keywords, Scope
from .path_filter import Found
from .records import Passage, Source, digest
from .vectors.cache import Keys, Matrix

T = TypeVar("T")

_REMEMBERED = 4  # filters


class Selection:
    """The passages that a query may return."""

    def __init__(self, within: Scope, keys: bytes) -> None:
        self.within = within
        self.keys: Keys = np.frombuffer(
            keys, np.int64
        )  # with no filter, of the most recently changed files first
        self._covered: tuple[Matrix, NDArray[np.bool_], Keys] | None = None

    def allowed(self, matrix: Matrix) -> NDArray[np.bool_]:
        return self._cover(matrix)[1]

    def pending(self, matrix: Matrix) -> Keys:
        """The keys that have no vector yet, and that the embedder has not refused."""
        return self._cover(matrix)[2]

    def _cover(self, matrix: Matrix) -> tuple[Matrix, NDArray[np.bool_], Keys]:
        if not (covered := self._covered) or covered[0] is not matrix:
            ordered, order = self._sorted
            rows = np.empty(len(order), np.intp)
            rows[order] = matrix.rows(ordered)  # many times quicker than looking keys up at random
            allowed = np.zeros(matrix.shape.rows, np.bool_)
            allowed[rows[rows >= 0]] = True
            missing = self.keys[rows < 0]
            covered = self._covered = (
                matrix,
                allowed,
                missing[np.isin(missing, matrix.shape.refused, invert=True)],
            )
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
    _found: dict[Filters, Found] = field(default_factory=dict[Filters, Found])
    _selections: dict[Filters, Selection] = field(default_factory=dict[Filters, Selection])

    @staticmethod
    def open(home: Home, state: Derived, folders: Mapping[str, Folder], vectors: Matrix) -> "Snapshot":
        keywords = Keywords(state.keywords(home.path), writable=home.is_writable)
        # tantivy is written last, so if it is ahead of the state, the catalog has that commit too.
        commit = state.commits + (keywords.opstamp != state.opstamp)
        catalog = Catalog(state.catalog(home.path), commit, writable=home.is_writable)
        return Snapshot(state, folders, keywords, catalog, keywords.in_folders(folders), vectors)

    def found(self, filters: Filters = EVERYTHING) -> Found:
        return _remembered(self._found, filters, lambda: select(self.catalog, self.folders, filters))

    def sources(self, filters: Filters = EVERYTHING) -> list[Source]:
        return [source for source, _ in self.found(filters).values()]

    def select(self, filters: Filters = EVERYTHING) -> Selection:
        def selection() -> Selection:
            if not filters:
                return Selection(self.scope, self.catalog.keys(self.folders))
            sources = [source.id for source in self.sources(filters) if source.chunks]
            return Selection(self.keywords.in_sources(sources), self.catalog.keys_of(sources))

        return _remembered(self._selections, filters, selection)

    def passage(self, id: int) -> Passage | None:
        """None also for a passage of a folder that is not served."""
        found = self.catalog.passages([id]).get(id)
        return (
            found
            if found and self.catalog.folders_of(found.source.file) & {*map(digest, self.folders)}
            else None
        )


def _remembered(known: dict[Filters, T], filters: Filters, work: Callable[[], T]) -> T:
    if (value := known.get(filters)) is None:
        for old in [each for each in [*known] if each][:-_REMEMBERED]:
            known.pop(old, None)
        value = known[filters] = work()
    return value
