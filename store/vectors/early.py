"""Vectors that queries have made ahead of the indexer. They stay in memory, so a search writes nothing."""

import threading
from collections.abc import Iterable, Mapping

import numpy as np

from ...models.protocols import Vectors

_MOST = 8192  # 13 MB with the default embedder


class EarlyVectors:
    """Of one embedder, by key."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._vectors: dict[int, Vectors] = {}

    def keep(self, vectors: Mapping[int, Vectors]) -> None:
        with self._lock:
            # Rounded as the table will round them, so that no ranking changes when they are stored.
            self._vectors |= {key: own.astype(np.float16).astype(np.float32) for key, own in vectors.items()}
            for key in [*self._vectors][:-_MOST]:
                del self._vectors[key]

    def get(self, keys: Iterable[int]) -> dict[int, Vectors]:
        with self._lock:
            return {key: self._vectors[key] for key in keys if key in self._vectors}

    def keys(self) -> list[int]:
        with self._lock:
            return [*self._vectors]
