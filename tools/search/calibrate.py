"""How surely a hit answers, on one scale for all queries, modes and settings.

The weights are rounded from logistic fits that tell a labelled set's own questions from those of
unrelated sets, over three languages, both profiles and folders of 10 to 5,000 files.
`benchmarks/calibration.py` fits them.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

from .hit import Hit

WEAK_BELOW = 0.5
_SLOPE = 0.5  # any steeper, and the good hits of a large folder all show as 1.00
# By the evidence that a hit has: the weights of its keyword score, semantic score and logit, then the bias.
WEIGHTS = {
    "keyword": (8.1, 0.0, 0.0, -3.6),
    "keyword logit": (5.5, 0.0, 0.3, -1.35),
    "keyword semantic": (2.5, 8.0, 0.0, -4.0),
    "keyword semantic logit": (2.0, 5.0, 0.3, -1.6),
}


def calibrated(hits: Sequence[Hit], *, is_doubtful: bool = False) -> list[Hit]:
    """The order stands, so no hit's confidence is above that of the one before it.

    A query that `is_doubtful` names something that the folders lack, so all of its hits are weak.
    """
    most = 0.98 * WEAK_BELOW if is_doubtful else 1.0
    values = accumulate((most / (1 + math.exp(-_SLOPE * _log_odds(hit))) for hit in hits), min)
    return [hit._replace(confidence=value) for hit, value in zip(hits, values, strict=True)]


def evidence(hit: Hit) -> tuple[str, tuple[float, ...]]:
    """Which row of WEIGHTS applies, and what it multiplies."""
    kind = "keyword" + " semantic" * (hit.semantic is not None) + " logit" * (hit.logit is not None)
    return kind, (hit.keyword, hit.semantic or 0.0, hit.logit or 0.0, 1.0)


def _log_odds(hit: Hit) -> float:
    kind, values = evidence(hit)
    return sum(weight * value for weight, value in zip(WEIGHTS[kind], values, strict=True))
