"""How surely a hit answers, on one scale for all queries, modes and settings.

The weights are rounded from logistic fits that tell a labelled set's own questions from those of
unrelated sets, over three languages, both profiles and folders of 10 to 5,000 files.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

from .hit import Hit

WEAK_BELOW = 0.5
_SLOPE = 0.5  # any steeper, and the good hits of a large folder all show as 1.00


def calibrated(hits: Sequence[Hit]) -> list[Hit]:
    """The order stands, so no hit scores above the one before it."""
    scores = accumulate((1 / (1 + math.exp(-_SLOPE * _evidence(hit))) for hit in hits), min)
    return [hit._replace(score=score) for hit, score in zip(hits, scores, strict=True)]


def _evidence(hit: Hit) -> float:
    semantic = 0.05 + 0.7 * hit.keyword if hit.semantic is None else hit.semantic
    if hit.logit is None:
        return 2.5 * hit.keyword + 8 * semantic - 4
    return 2 * hit.keyword + 5 * semantic + 0.3 * hit.logit - 1.6
