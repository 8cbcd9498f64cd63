"""The passages that a query may return, and the nearest among their vectors."""

import math
from functools import cached_property

import numpy as np

from ..models.protocols import Vectors
from .files.catalog import Catalog
from .keywords.index import Keywords, Scope
from .vectors.backlog import Backlog
from .vectors.cache import EXACT_ROWS, Keys, Matrix, Rows, among

_FEW = 5000  # passages, whose keys are listed in a few milliseconds
_KEYS_A_LOOKUP = 400  # that can be listed in the time that the keyword index takes to look one up
_SURPLUS = (1.25, 10)  # how many times the expected number are asked for, at each try


class Selection:
    def __init__(
        self, keywords: Keywords, catalog: Catalog, within: Scope, passages: int, holders: Keys | list[str]
    ) -> None:
        """`holders` are the ids of the sources, or else whole folders."""
        self.within, self.passages = within, passages
        self._keywords, self._catalog, self._holders = keywords, catalog, holders
        self._rows: tuple[Matrix, Rows] | None = None
        self._pending: tuple[Backlog, int] | None = None

    def pending(self, backlog: Backlog) -> int:
        """How many have no vector yet, and have not been refused by the embedder."""
        if isinstance(self._holders, list):
            return len(backlog)
        if not (known := self._pending) or known[0] is not backlog:
            known = self._pending = backlog, min(backlog.count_of(self._holders), self.passages)
        return known[1]

    def nearest(self, matrix: Matrix, vector: Vectors, wanted: int) -> list[int]:
        """Their keys. For a large selection, the nearest of all vectors are taken and the others dropped."""
        rows = matrix.shape.rows
        if self.passages > (EXACT_ROWS if 4 * self.passages < rows else _FEW):
            for surplus in _SURPLUS:
                asked = math.ceil(surplus * wanted * max(rows / self.passages, 1))
                keys = self._own(matrix.candidates(vector, asked))
                if len(keys) >= wanted or asked >= rows:
                    return matrix.nearest_among(vector, matrix.rows(keys), wanted).tolist()
        if not (known := self._rows) or known[0] is not matrix:
            is_own = np.zeros(rows + 1, np.bool_)  # the last stands for all keys without a vector
            is_own[matrix.rows(self._keys)] = True
            known = self._rows = matrix, np.flatnonzero(is_own[:-1])
        return matrix.nearest_among(vector, known[1], wanted).tolist()

    def _own(self, keys: Keys) -> Keys:
        """The keyword index looks each key up. For many keys, it is quicker to list the selection's own."""
        if self.passages < _KEYS_A_LOOKUP * len(keys) and not isinstance(self._holders, list):
            return np.unique(self._keys[among(self._keys, keys)])
        return np.array(self._keywords.present(keys.tolist(), self.within), np.int64)

    @cached_property
    def _keys(self) -> Keys:
        if isinstance(self._holders, list):
            return np.frombuffer(b"".join([row[4] for row in self._catalog.keyed(self._holders)]), np.int64)
        return np.frombuffer(self._catalog.keys(self._holders.tolist()), np.int64)
