"""The LanceDB table of one embedder's vectors, with its approximate index and its flat copy.

Vectors are stored by the key of the embedded text, apart from the files, so a rename or a copy finds
them ready, and two embedders never mix. Every writing method needs the "embed" lock.
"""

import math
import os
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...models.protocols import Vectors
from ..lance import among, arrow, compact, lance, open_table
from .cache import EXACT_ROWS, Keys, Shape

_FRAGMENT_ROWS = 16_384
_COMMITS_BETWEEN_COMPACTIONS = 32
_PROBES = 40


class VectorTable:
    def __init__(self, folder: Path, dimensions: int = 0) -> None:
        """Given `dimensions`, the table is made if it is missing."""
        self._folder = folder
        schema = arrow.schema([("key", arrow.int64()), ("vector", arrow.list_(arrow.float16(), dimensions))])
        self._table = open_table(folder, "vectors", schema if dimensions else None)
        self._schema = self._table.schema
        self._dimensions: int = self._schema.field("vector").type.list_size

    def caught_up(self) -> Shape:
        """Make the flat copy anew if it is lost, or a process died between the table and the copy."""
        shape = Shape.read(self._folder)
        return shape if shape.table_version == self._table.version else self._copy()

    def add(self, keys: Keys, vectors: Vectors) -> None:
        shape = self.caught_up()
        halves = vectors.astype(np.float16)  # the error in a cosine is under 0.0001
        column = arrow.FixedSizeListArray.from_arrays(halves.ravel(), self._dimensions)
        self._table.add(arrow.Table.from_arrays([arrow.array(keys), column], schema=self._schema))
        shape = self._append(shape, keys, halves)
        if shape.rows - shape.indexed > EXACT_ROWS or self._table.version % _COMMITS_BETWEEN_COMPACTIONS == 0:
            shape = self._optimise(shape)
        self._publish(shape)

    def settle(self) -> None:
        """Bring the newest rows into the approximate index, since a query compares with each of them."""
        self._publish(self._optimise(self.caught_up()))

    def drop(self, keys: Keys) -> None:
        for batch in np.array_split(keys, len(keys) // 20_000 + 1):
            self._table.delete(among("key", batch))
        compact(self._table, _FRAGMENT_ROWS, purge=True)
        self._copy()

    def nearest(self, vector: Vectors, wanted: int) -> Keys:
        """Approximate, and among the indexed rows alone."""
        query = self._table.search(vector).distance_type("cosine").nprobes(_PROBES).fast_search()
        return query.select(["key", "_distance"]).limit(wanted).to_arrow()["key"].to_numpy()

    def _optimise(self, shape: Shape) -> Shape:
        if shape.rows > max(EXACT_ROWS, 3 * shape.trained):
            index = lance.index.IvfSq("cosine", num_partitions=math.isqrt(shape.rows), sample_rate=64)
            self._table.create_index("vector", config=index, replace=True)
            shape = replace(shape, trained=shape.rows)
        compact(self._table, _FRAGMENT_ROWS)  # this also adds new rows to the index
        return replace(shape, indexed=shape.rows if shape.trained else 0)

    def _copy(self) -> Shape:
        shape = Shape(secrets.token_hex(4), self._dimensions)
        for path in shape.files(self._folder):
            path.touch()
        for batch in self._table.search().limit(None).to_batches(_FRAGMENT_ROWS):
            halves = batch["vector"].flatten().to_numpy().reshape(-1, self._dimensions)
            shape = self._append(shape, batch["key"].to_numpy(), halves)
        shape = self._publish(self._optimise(shape) if shape.rows > EXACT_ROWS else shape)
        for path in (*self._folder.glob("*.keys"), *self._folder.glob("*.values")):
            if path.stem != shape.generation:
                try:
                    path.unlink()
                except PermissionError:  # Windows keeps a mapped file until next time
                    continue
        return shape

    def _append(self, shape: Shape, keys: Keys, halves: Any) -> Shape:
        for path, rows in zip(shape.files(self._folder), (keys, halves.astype(np.float32)), strict=True):
            with path.open("r+b") as file:
                file.seek(shape.rows * (rows.nbytes // max(len(rows), 1)))
                file.write(rows.tobytes())
                file.flush()
                os.fsync(file.fileno())
        return replace(shape, rows=shape.rows + len(keys))

    def _publish(self, shape: Shape) -> Shape:
        shape = replace(shape, table_version=self._table.version)
        shape.save(self._folder)
        return shape
