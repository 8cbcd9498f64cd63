"""Makes the vectors that are missing."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial

import numpy as np

from ...background import in_background, outcome
from ...errors import FindwellError
from ...models.protocols import Embedder, Refused, Vectors
from ..index import Index
from ..records import FileRecord, embedded_text
from ..signature import signature
from ..snapshot import Snapshot
from ..vectors.cache import EXACT_ROWS, Matrix, Shape, vector_table_path
from .progress import Progress

_log = logging.getLogger(__name__)

_BATCH_SECONDS = 2.0  # the most work that a crash loses, and the longest that a new edit waits
_BATCH_SIZES = (16, 8192)

# Given the stored vectors and a number: up to that many texts that have none, and vectors that are made
# already, each by key.
Pick = Callable[[Matrix, int], tuple[Mapping[int, str], Mapping[int, Vectors]]]


def check_vectors(index: Index, *, thoroughly: bool = False) -> bool:
    """Mend the table or its copy if either is damaged, and return whether both were whole.

    Refused passages get another try.
    """
    if not (fingerprint := index.fingerprint()) or not (folder := index.vectors_folder(fingerprint)).exists():
        return True
    shape = Shape.read(folder)
    if not (thoroughly or shape.refused or shape.table_signature != signature(vector_table_path(folder))):
        return True
    with index.home.lock("embed"):
        generation = Shape.read(folder).generation
        shape = index.vector_table(fingerprint).caught_up(is_suspect=thoroughly)
        replace(shape, refused=()).save(folder)
    return shape.generation == generation


def embed_pending(index: Index, embedder: Embedder, progress: Progress) -> None:
    done, early = 0, index.early_vectors(embedder.fingerprint)

    def pick(matrix: Matrix, size: int, snapshot: Snapshot) -> tuple[dict[int, str], dict[int, Vectors]]:
        nonlocal done
        backlog = replace(snapshot, vectors=matrix).backlog()
        progress.vectors, progress.rate = (done, done + len(backlog)), matrix.shape.rate
        made = early.get(backlog.waiting(early.keys()))
        keys = [key for key in backlog.next(size) if key not in made]
        done += len(keys) + len(made)
        passages = snapshot.catalog.passages(snapshot.keywords.one_of_each(keys)).values()
        return {passage.key: embedded_text(passage.title, passage.chunk) for passage in passages}, made

    try:
        _embed(index, embedder, lambda matrix, size: index.read(partial(pick, matrix, size)))
    finally:
        progress.vectors = (0, 0)


def embed_records(index: Index, embedder: Embedder, records: Sequence[FileRecord]) -> None:
    """For files that are not stored yet."""
    texts = {
        each.key: embedded_text(each.title, each.chunk) for record in records for each in record.passages()
    }
    keys = np.fromiter(texts, np.int64)

    def pick(matrix: Matrix, size: int) -> tuple[dict[int, str], dict[int, Vectors]]:
        missing = keys[(matrix.rows(keys) < 0) & np.isin(keys, matrix.shape.refused, invert=True)]
        return {key: texts[key] for key in missing[:size].tolist()}, {}

    if pick(index.matrix(embedder.fingerprint), 1)[0]:
        _embed(index, embedder, pick)


def _embed(index: Index, embedder: Embedder, pick: Pick) -> None:
    """One process at a time picks a batch, embeds it and stores it, so nothing is embedded twice."""
    fingerprint, size = embedder.fingerprint, _BATCH_SIZES[0]
    folder, table = index.vectors_folder(fingerprint), index.vector_table(fingerprint)
    while True:
        with index.home.lock("embed"):
            shape = table.caught_up()
            batch, made = pick(index.matrix(fingerprint), size)
            if not batch and not made:
                if shape.indexed and shape.rows - shape.indexed > EXACT_ROWS // 20:
                    table.settle()
                return
            started = time.monotonic()
            # On another thread, so that a stop need not wait for it.
            vectors = {**made, **outcome(in_background(partial(vectors_of, embedder, [*batch.items()])))}
            rate = len(batch) / max(time.monotonic() - started, 1e-3)
            folder.mkdir(parents=True, exist_ok=True)
            if vectors:
                table.add(np.fromiter(vectors, np.int64), np.array([*vectors.values()]), rate)
            if refused := batch.keys() - vectors.keys():
                replace(Shape.read(folder), refused=[*shape.refused, *refused]).save(folder)
        size = int(np.clip(min(rate * _BATCH_SECONDS, 4 * size), *_BATCH_SIZES))


def vectors_of(embedder: Embedder, batch: Sequence[tuple[int, str]]) -> dict[int, Vectors]:
    """By key. A batch that fails for its content is halved, until the passage to blame can be left out."""
    if not batch:
        return {}
    try:
        return dict(
            zip((key for key, _ in batch), embedder.embed_passages([text for _, text in batch]), strict=True)
        )
    except (CancelledError, MemoryError):
        raise
    except Exception as error:
        if not isinstance(error, Refused):
            if isinstance(error, FindwellError):
                raise
            embedder.embed_passages(["A plain sentence."])  # raises if the model itself is broken
        if middle := len(batch) // 2:
            return vectors_of(embedder, batch[:middle]) | vectors_of(embedder, batch[middle:])
        _log.debug("The embedder refused a passage:", exc_info=error)
        return {}
