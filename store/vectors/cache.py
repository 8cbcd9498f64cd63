"""A flat copy of one embedder's vectors, mapped from the disk and shared by all processes.

It is derived from the LanceDB table of vectors. Up to some tens of thousands of rows, comparing
with every one of them is quicker than any index, and a start need not wait for LanceDB's import.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...models.protocols import Vectors
from ..disk import read_json, write_json

Keys = NDArray[np.int64]
Rows = NDArray[np.intp]

EXACT_ROWS = 40_000  # up to here there is no approximate index, and a filter's rows are all compared
_BLOCK_ROWS = 16_384
_FEW_ROWS = 2048
_SIEVE = (1 << 20) - 1
_NEW_ROWS = 32_768  # that are sorted apart from the older ones


@dataclass(frozen=True, slots=True)
class Shape:
    """How much of the copy's two files counts. They only ever grow, so readers need no lock."""

    generation: str = ""
    dimensions: int = 0
    rows: int = 0
    indexed: int = 0  # the approximate index covers the rows before this one
    trained: int = 0  # how many rows there were when its partitions were chosen
    table_version: int = 0
    table_signature: int = 0
    refused: Sequence[int] = ()  # the keys of passages that the embedder will not take
    rate: float = 0.0  # passages that were lately embedded in a second

    @staticmethod
    def read(folder: Path) -> "Shape":
        """An empty shape if the copy is missing or cut short."""
        try:
            shape = Shape(**read_json(folder / "shape.json"))
            keys, values = (path.stat().st_size if shape.generation else 0 for path in shape.files(folder))
        except (TypeError, OSError):
            return Shape()
        return shape if keys >= shape.rows * 8 and values >= shape.rows * shape.dimensions * 4 else Shape()

    def save(self, folder: Path) -> None:
        write_json(folder / "shape.json", asdict(self))

    def files(self, folder: Path) -> tuple[Path, Path]:
        return folder / f"{self.generation}.keys", folder / f"{self.generation}.values"


def among(hashes: Keys, wanted: Sequence[int] | Keys) -> NDArray[np.bool_]:
    """`np.isin`, which would sort all the hashes. Their lowest bits rule most of them out at a glance."""
    if not len(hashes) or not len(wanted):
        return np.zeros(len(hashes), np.bool_)
    sieve = np.zeros(_SIEVE + 1, np.bool_)
    sieve[np.asarray(wanted) & _SIEVE] = True
    found = sieve[hashes & _SIEVE]
    found[found] = np.isin(hashes[found], wanted)
    return found


def vector_table_path(folder: Path) -> Path:
    return folder / "vectors.lance"


def vectors_root(home: Path) -> Path:
    return home / "vectors"


def old_copies(folder: Path) -> list[Path]:
    current = Shape.read(folder).generation
    return [path for path in (*folder.glob("*.keys"), *folder.glob("*.values")) if path.stem != current]


def delete_old_copies(folder: Path) -> bool:
    """Return whether all are gone: Windows keeps a mapped file. The caller holds the "embed" lock."""
    for path in old_copies(folder):
        with suppress(PermissionError):
            path.unlink()
    return not old_copies(folder)


class Matrix:
    """One unchanging view of the copy."""

    def __init__(
        self,
        folder: Path,
        shape: Shape,
        approximate: Callable[[Vectors, int], Keys] | None = None,
        earlier: "Matrix | None" = None,
    ) -> None:
        """The rows that an `earlier` view has sorted need no sorting again."""
        self.shape, self.approximate = shape, approximate
        self._older: tuple[Keys, Rows] | None = None
        is_same = earlier and earlier.shape.generation == shape.generation
        if is_same and earlier and earlier._older and 0 <= shape.rows - len(earlier._older[0]) <= _NEW_ROWS:
            self._older = earlier._older
        self.keys: Keys = np.empty(0, np.int64)
        self._values: Vectors = np.empty((0, shape.dimensions), np.float32)
        if shape.rows:
            keys, self._file = shape.files(folder)
            self.keys = np.asarray(np.memmap(keys, np.int64, "r", shape=shape.rows))
            self._values = np.asarray(
                np.memmap(self._file, np.float32, "r", shape=(shape.rows, shape.dimensions))
            )

    @cached_property
    def _runs(self) -> list[tuple[Keys, Rows]]:
        """The keys in order with their rows: the older, and those that were added since."""
        older = self._older = self._older or self._sorted(0)
        return [run for run in (older, self._sorted(len(older[0]))) if len(run[0])]

    def _sorted(self, start: int) -> tuple[Keys, Rows]:
        order = start + np.argsort(self.keys[start:])
        return self.keys[order], order

    def rows(self, keys: Keys) -> Rows:
        """The row of each key, or -1 where it has no vector yet."""
        rows, by_key = np.full(len(keys), -1), np.argsort(keys)  # many times quicker than keys at random
        asked = keys[by_key]
        for ordered, order in self._runs:
            places = np.searchsorted(ordered, asked).clip(max=len(ordered) - 1)
            is_there = ordered[places] == asked
            rows[by_key[is_there]] = order[places[is_there]]
        return rows

    def vectors(self, rows: Rows) -> Vectors:
        if self.shape.rows <= EXACT_ROWS or len(rows) > _FEW_ROWS:
            return self._values[rows]
        # Touching scattered rows of a large mapping would pull most of it into this process's memory.
        found = np.empty((len(rows), self.shape.dimensions), np.float32)
        with self._file.open("rb", buffering=0) as file:
            for row, vector in zip(rows.tolist(), found, strict=True):
                file.seek(row * vector.nbytes)
                file.readinto(vector.data)
        return found

    def candidates(self, vector: Vectors, wanted: int) -> Keys:
        """Keys among which the `wanted` nearest most likely are. With no index, just those."""
        indexed = self.shape.indexed
        if self.approximate and indexed:
            rows = self.rows(self.approximate(vector, 2 * wanted))
            if len(rows := rows[(rows >= 0) & (rows < indexed)]) >= wanted:
                newer = self.nearest_among(vector, np.arange(indexed, len(self.keys)), wanted)
                return np.concatenate([newer, self.keys[rows]])
        return self.nearest_among(vector, np.arange(len(self.keys)), wanted)

    def nearest_among(self, vector: Vectors, rows: Rows, wanted: int) -> Keys:
        if not len(rows):
            return self.keys[:0]
        cosines = self._cosines(vector, rows)
        best = np.argpartition(-cosines, wanted)[:wanted] if len(rows) > wanted else np.arange(len(rows))
        return self.keys[rows[best[np.argsort(-cosines[best])]]]

    def _cosines(self, vector: Vectors, rows: Rows) -> Vectors:
        # vecdot stays on this thread, where a matrix product would wake BLAS's pool to fight the models'.
        if 3 * len(rows) > self.shape.rows:
            return np.vecdot(self._values, vector)[rows]
        blocks = np.array_split(rows, len(rows) // _BLOCK_ROWS + 1)
        return np.concatenate([np.vecdot(self.vectors(block), vector) for block in blocks])
