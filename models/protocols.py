"""What the other layers may ask of a model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..errors import FindwellError

Vectors = NDArray[np.float32]  # unit length along the last axis


class Refused(FindwellError):
    """The model works, but will not take one of these texts. The others may be sent again without it."""


class Embedder(Protocol):
    @property
    def fingerprint(self) -> str:
        """Names the vector space, in characters that are safe in a file name."""
        ...

    @property
    def dimensions(self) -> int: ...

    @property
    def floor(self) -> float:
        """The mean cosine of a question and an unrelated passage, which differs widely by model."""
        ...

    def embed_query(self, text: str) -> Vectors: ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """One row for each text. A text too long for the model is embedded in parts and averaged.

        Raises `Refused` if the fault lies with a text, and any other FindwellError if with the model.
        """
        ...


class Reranker(Protocol):
    def score(self, query: str, passages: Sequence[str]) -> list[float]:
        """One logit for each passage; above 0 it probably answers."""
        ...
