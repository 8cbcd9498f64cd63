"""How surely a hit answers, on one scale for all queries, modes and settings.

The weights are rounded from `benchmarks/calibration.py`, whose logistic fits tell a labelled set's own
questions from those of unrelated sets. The rare "keyword logit" is not fitted, but derived from the last
row by taking the semantic score as 0.05 + 0.7 times the keyword score. The last bias is 0.15 under
its fit, which left a tenth of one set's unrelated questions above the mark.
"""

import math
from collections.abc import Sequence
from itertools import accumulate

from .hit import Hit

WEAK_BELOW = 0.5
_SLOPE = 0.3  # any steeper, and the good hits of a large folder all show as 1.00
# By the evidence that a hit has: the weights of its keyword score, semantic score, logit and
# file's name, then the bias.
WEIGHTS = {
    "keyword": (12.0, 0.0, 0.0, 10.1, -5.25),
    "keyword logit": (15.6, 0.0, 0.55, 5.4, -2.9),
    "keyword semantic": (9.8, 13.8, 0.0, 4.8, -8.15),
    "keyword semantic logit": (7.3, 11.9, 0.55, 5.4, -3.65),
}


def calibrated(hits: Sequence[Hit], *, is_doubtful: bool = False) -> list[Hit]:
    """The order stands, so no hit's confidence is above that of the one before it.

    A query that `is_doubtful` names something that the folders lack, so all of its hits are weak.
    """
    most = 0.98 * WEAK_BELOW if is_doubtful else 1.0
    values = accumulate((most * confidence(hit) for hit in hits), min)
    return [hit._replace(confidence=value) for hit, value in zip(hits, values, strict=True)]


def evidence(hit: Hit) -> tuple[str, tuple[float, ...]]:
    """Which row of WEIGHTS applies, and what it multiplies."""
    kind = "keyword" + " semantic" * (hit.semantic is not None) + " logit" * (hit.logit is not None)
    return kind, (hit.keyword, hit.semantic or 0.0, hit.logit or 0.0, hit.named, 1.0)


def confidence(hit: Hit) -> float:
    kind, values = evidence(hit)
    log_odds = sum(weight * value for weight, value in zip(WEIGHTS[kind], values, strict=True))
    return 1 / (1 + math.exp(-_SLOPE * log_odds))
