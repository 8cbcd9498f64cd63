"""Pseudo-relevance feedback that cannot displace an answer.

Moving the query towards its best hits helps broad questions and hurts pointed ones. So the best hits
keep their places, and the hits below them gain by their similarity to those.
"""

from collections.abc import Sequence

import numpy as np

from .hit import Hit, rescored

_LEADERS = 3
_WEIGHT = 0.6


def with_feedback(hits: Sequence[Hit]) -> list[Hit]:
    """Until every hit has a vector, nothing changes."""
    vectors = {hit.match.key: hit.vector for hit in hits if hit.vector is not None}
    if len(vectors) <= _LEADERS or any(hit.vector is None for hit in hits):
        return list(hits)
    # What all the candidates share is the query's topic, which their scores have counted already.
    centred = np.array([*vectors.values()])
    centred -= centred.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6
    similarity = dict(zip(vectors, np.vecdot(centred, centred[:_LEADERS].mean(axis=0)).tolist(), strict=True))
    leaders = [*vectors][:_LEADERS]
    head = [hit for hit in hits if hit.match.key in leaders]
    tail = [hit for hit in hits if hit.match.key not in leaders]
    return head + rescored(tail, [hit.score + _WEIGHT * similarity[hit.match.key] for hit in tail])
