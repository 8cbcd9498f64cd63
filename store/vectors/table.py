"""The LanceDB table of one embedder's vectors, with its approximate index and its flat copy.

Vectors are stored by the key of the embedded text, apart from the files, so a rename or a copy finds
them ready, and two embedders never mix. Every writing method needs the "embed" lock.
"""

import math
import os
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...models.protocols import Vectors
from ..lance import arrow, compact, durably, lance, last_good, open_table, rewrite
from ..signature import signature
from .cache import EXACT_ROWS, Keys, Matrix, Rows, Shape, delete_old_copies, vector_table_path

_FRAGMENT_ROWS = 16_384
_COMMITS_BETWEEN_COMPACTIONS = 32
_PROBES = 40
_MEMORY = 0.85  # the weight of the earlier batches in the rate


def _schema(dimensions: int) -> Any:
    return arrow.schema([("key", arrow.int64()), ("vector", arrow.list_(arrow.float16(), dimensions))])


def _rows(keys: Keys, vectors: Vectors) -> Any:
    column = arrow.FixedSizeListArray.from_arrays(vectors.astype(np.float16).ravel(), vectors.shape[1])
    return arrow.Table.from_arrays([arrow.array(keys), column], schema=_schema(vectors.shape[1]))


class VectorTable:
    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, vector_table_path(folder)
        self._open: tuple[int, Any] | None = None  # with its signature, since an open table caches its files

    @property
    def _table(self) -> Any:
        current = Shape.read(self._folder).table_signature
        if not self._open or self._open[0] != current:
            self._open = current, open_table(self._path)
        return self._open[1]

    def caught_up(self, *, is_suspect: bool = False) -> Shape:
        """Make the table and its flat copy agree. Whichever is lost or behind is made from the other."""
        shape = Shape.read(self._folder)
        if shape.table_signature == signature(self._path) and not is_suspect:
            return shape
        table = last_good(self._path)
        if table is None or table.version < shape.table_version:
            return self._rewrite(shape, np.arange(shape.rows))
        return self._publish(table, shape) if table.version == shape.table_version else self._copy(table)

    def add(self, keys: Keys, vectors: Vectors, rate: float = 0.0) -> None:
        """`rate` is how many of them were made in a second, if that is known."""
        if not (shape := self.caught_up()).rows:
            shape = self._copy(rewrite(self._path, _schema(vectors.shape[1]), ()), shape.refused)
        table, halves = self._table, vectors.astype(np.float16)  # the error in a cosine is under 0.0001
        with durably(self._path):
            table.add(_rows(keys, vectors))
        shape = self._append(shape, keys, halves)
        if rate:
            shape = replace(shape, rate=round(_MEMORY * (shape.rate or rate) + (1 - _MEMORY) * rate, 2))
        if shape.rows - shape.indexed > EXACT_ROWS or table.version % _COMMITS_BETWEEN_COMPACTIONS == 0:
            shape = self._optimise(table, shape)
        self._publish(table, shape)

    def settle(self) -> None:
        """Bring the newest rows into the approximate index, since a query compares with each of them."""
        shape = self.caught_up()
        self._publish(table := self._table, self._optimise(table, shape))

    def drop(self, keys: Keys) -> None:
        shape = self.caught_up()
        self._rewrite(shape, np.flatnonzero(np.isin(Matrix(self._folder, shape).keys, keys, invert=True)))

    def nearest(self, vector: Vectors, wanted: int) -> Keys:
        """Approximate, and among the indexed rows alone."""
        query = self._table.search(vector).distance_type("cosine").nprobes(_PROBES).fast_search()
        return query.select(["key", "_distance"]).limit(wanted).to_arrow()["key"].to_numpy()

    def _optimise(self, table: Any, shape: Shape) -> Shape:
        if shape.rows > max(EXACT_ROWS, 3 * shape.trained):
            index = lance.index.IvfSq("cosine", num_partitions=math.isqrt(shape.rows), sample_rate=64)
            with durably(self._path):
                table.create_index("vector", config=index, replace=True)
            shape = replace(shape, trained=shape.rows)
        compact(table, self._path, _FRAGMENT_ROWS)  # this also adds new rows to the index
        return replace(shape, indexed=shape.rows if shape.trained else 0)

    def _rewrite(self, shape: Shape, rows: Rows) -> Shape:
        """Make the table anew from these rows of the flat copy."""
        self._open = None
        if not shape.dimensions:
            shutil.rmtree(self._path, ignore_errors=True)
            return Shape(refused=shape.refused)
        matrix, parts = Matrix(self._folder, shape), np.array_split(rows, len(rows) // _FRAGMENT_ROWS + 1)
        batches = (_rows(matrix.keys[part], matrix.vectors(part)) for part in parts if len(part))
        return self._copy(rewrite(self._path, _schema(shape.dimensions), batches), shape.refused)

    def _copy(self, table: Any, refused: Sequence[int] = ()) -> Shape:
        """Make the flat copy anew from the table."""
        dimensions: int = table.schema.field("vector").type.list_size
        shape = Shape(secrets.token_hex(4), dimensions, refused=refused)
        for path in shape.files(self._folder):
            path.touch()
        for batch in table.search().limit(None).to_batches(_FRAGMENT_ROWS):
            halves = batch["vector"].flatten().to_numpy().reshape(-1, dimensions)
            shape = self._append(shape, batch["key"].to_numpy(), halves)
        shape = self._publish(table, self._optimise(table, shape) if shape.rows > EXACT_ROWS else shape)
        delete_old_copies(self._folder)
        return shape

    def _append(self, shape: Shape, keys: Keys, halves: Any) -> Shape:
        for path, rows in zip(shape.files(self._folder), (keys, halves.astype(np.float32)), strict=True):
            with path.open("r+b") as file:
                file.seek(shape.rows * (rows.nbytes // max(len(rows), 1)))
                file.write(rows.tobytes())
                file.flush()
                os.fsync(file.fileno())
        return replace(shape, rows=shape.rows + len(keys))

    def _publish(self, table: Any, shape: Shape) -> Shape:
        self._open = signature(self._path), table
        shape = replace(shape, table_version=table.version, table_signature=self._open[0])
        shape.save(self._folder)
        return shape
