"""Pseudo-relevance feedback that cannot displace an answer.

Moving the query towards its best hits helps broad questions and hurts pointed ones. So the best hits
keep their places, and the hits below them gain by their similarity to those. Among pages it is left out:
what is most like a page of a report is the same page of the other years' reports.
"""

from collections.abc import Sequence
from statistics import median

import numpy as np

from .hit import Hit, rescored

_LEADERS = 3
_WEIGHT = 0.6


def with_feedback(hits: Sequence[Hit]) -> list[Hit]:
    """A hit with no vector yet gains as little as the middle one."""
    vectors = {hit.match.key: hit.vector for hit in hits if hit.vector is not None}
    if len(vectors) <= _LEADERS or hits[0].match.page:
        return list(hits)
    # What all the candidates share is the query's topic, which their scores have counted already.
    centred = np.array([*vectors.values()])
    centred -= centred.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6
    similarity = dict(zip(vectors, np.vecdot(centred, centred[:_LEADERS].mean(axis=0)).tolist(), strict=True))
    cut = 1 + [hit.match.key for hit in hits].index([*vectors][_LEADERS - 1])
    head, tail, middle = list(hits[:cut]), hits[cut:], median(similarity.values())
    if not tail:
        return head
    return head + rescored(
        tail, [hit.score + _WEIGHT * similarity.get(hit.match.key, middle) for hit in tail]
    )
