"""What every kind of embedder shares."""

from collections.abc import Sequence

import numpy as np

from .cache import Card
from .protocols import Vectors


class Described:
    """The facts about an embedder, from its card."""

    def __init__(self, card: Card) -> None:
        self.card = card

    @property
    def fingerprint(self) -> str:
        return self.card.fingerprint

    @property
    def dimensions(self) -> int:
        return self.card.dimensions

    @property
    def floor(self) -> float:
        return self.card.floor

    def _average(self, rows: Sequence[Vectors], counts: Sequence[int]) -> Vectors:
        return average(rows, counts) if counts else np.empty((0, self.dimensions), np.float32)


def average(rows: Sequence[Vectors] | Vectors, counts: Sequence[int]) -> Vectors:
    """One vector for each text, given the rows of all parts and how many parts each text has."""
    starts = np.cumsum([0, *counts[:-1]])
    return _unit(np.add.reduceat(_unit(np.asarray(rows, np.float32)), starts))


def _unit(vectors: Vectors) -> Vectors:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-12))
