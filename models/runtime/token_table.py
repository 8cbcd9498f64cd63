"""A model's table of token embeddings, kept out of its graph.

It is two thirds of a multilingual model, and a text needs a few scattered rows. In the graph, each session
would map it apart, and the system maps 64 kB around every row that is touched: 300 MB in the end.
"""

import mmap
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

TOKEN_TABLE = "token-table"  # the file: a row of 8-bit integers for each id
TOKEN_ROWS = "token_rows"  # the graph's input for a text's rows

_TOKENS_BETWEEN_RELEASES = 500  # about 15 MB; mapping them again adds under 1% to a run


class TokenTable:
    def __init__(self, folder: Path, width: int) -> None:
        with (folder / TOKEN_TABLE).open("rb") as file:
            self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._rows = np.frombuffer(self._mapping, np.int8).reshape(-1, width)
        self._looked_up = 0

    def rows(self, ids: Sequence[int]) -> NDArray[np.int8]:
        found = self._rows[ids]
        self._looked_up += len(ids)
        if self._looked_up > _TOKENS_BETWEEN_RELEASES and sys.platform != "win32":
            self._looked_up = 0
            self._mapping.madvise(mmap.MADV_DONTNEED)  # the pages stay in the system's cache
        return found
