"""Makes the vectors that are missing, and drops those that nothing uses."""

import shutil
import time
from functools import partial

import numpy as np

from ...background import in_background, outcome
from ...models.protocols import Embedder
from ..index import Index
from ..records import embedded_text
from ..snapshot import Snapshot
from ..vectors.cache import EXACT_ROWS, Keys, vectors_root
from .progress import Progress

_BATCH_SECONDS = 2.0  # the most work that a crash loses, and the longest that a new edit waits
_BATCH_SIZES = (16, 8192)
_SPARE_VECTORS = 200  # unused ones that may stay, in case a file or a git branch comes back
_SPARE_SHARE = 0.25
_UNUSED_EMBEDDER_SECONDS = 30 * 24 * 3600


def embed_pending(index: Index, embedder: Embedder, progress: Progress) -> None:
    """One process at a time picks a batch, embeds it and stores it, so nothing is embedded twice."""
    fingerprint, size, done = embedder.fingerprint, _BATCH_SIZES[0], 0

    def next_batch(snapshot: Snapshot) -> dict[int, str]:
        missing = snapshot.select().pending(index.matrix(fingerprint))
        progress.vectors = (done, done + len(missing))
        passages = snapshot.keywords.one_of_each(missing[:size].tolist())
        return {passage.key: embedded_text(passage.title, passage.chunk) for passage in passages}

    try:
        while True:
            with index.home.lock("embed"):
                table = index.vector_table(fingerprint, embedder.dimensions)
                shape = table.caught_up()
                if not (batch := index.read(next_batch)):
                    if shape.indexed and shape.rows - shape.indexed > EXACT_ROWS // 20:
                        table.settle()
                    return
                started = time.monotonic()
                vectors = outcome(in_background(partial(embedder.embed_passages, list(batch.values()))))
                affordable = len(batch) * _BATCH_SECONDS / max(time.monotonic() - started, 1e-3)
                table.add(np.fromiter(batch, np.int64), vectors)
            done += len(batch)
            size = int(np.clip(min(affordable, 4 * size), *_BATCH_SIZES))
    finally:
        progress.vectors = (0, 0)


def prune(index: Index, *, every: bool = False) -> None:
    """Drop unused vectors once they are many, or with `every` all of them, and long unused embedders."""
    root, in_use = vectors_root(index.home.path), index.fingerprint()
    if in_use and (root / in_use).exists():
        (root / in_use).touch()
    for folder in root.glob("*"):
        if folder.name != in_use and time.time() - folder.stat().st_mtime > _UNUSED_EMBEDDER_SECONDS:
            with index.home.lock("embed"):
                shutil.rmtree(folder, ignore_errors=True)
        elif every or _is_bloated(index, folder.name):
            _drop_unused(index, folder.name, every)


def _is_bloated(index: Index, fingerprint: str) -> bool:
    return _is_many(len(_unused(index, fingerprint)), index.matrix(fingerprint).shape.rows)


def _is_many(unused: int, rows: int) -> bool:
    return unused > max(_SPARE_VECTORS, _SPARE_SHARE * rows)


def _unused(index: Index, fingerprint: str) -> Keys:
    used = index.read(lambda snapshot: np.frombuffer(snapshot.catalog.keys(), np.int64))
    stored = index.matrix(fingerprint).keys
    return stored[np.isin(stored, used, invert=True)]


def _drop_unused(index: Index, fingerprint: str, every: bool) -> None:
    with index.home.lock("embed"):
        if not any((index.vectors_folder(fingerprint)).glob("*.lance/_versions/*.manifest")):
            return
        table = index.vector_table(fingerprint)
        rows = table.caught_up().rows
        unused = _unused(index, fingerprint)
        if len(unused) and (every or _is_many(len(unused), rows)):
            table.drop(unused)
