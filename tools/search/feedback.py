"""Pseudo-relevance feedback that cannot displace an answer.

Moving the query towards its best hits helps broad questions and hurts pointed ones. So the best hits
keep their places, and only those below them are drawn up by their likeness to them.
"""

from collections.abc import Sequence

import numpy as np

from ...models.protocols import Vectors
from .hit import Hit, reordered

_LEADERS = 3
_WEIGHT = 0.6


def with_feedback(hits: Sequence[Hit], keys: Sequence[int], vectors: Vectors) -> list[Hit]:
    """`vectors` holds a row for each of `keys`. Until every hit has one, nothing changes."""
    distinct = list(dict.fromkeys(hit.match.key for hit in hits))
    leaders = distinct[:_LEADERS]
    if len(keys) < len(distinct) or distinct == leaders:
        return list(hits)
    # What all the candidates share is the query's topic, which their scores have counted already.
    centred = vectors - vectors.mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6
    centre = centred[[keys.index(key) for key in leaders]].mean(axis=0)
    likeness = dict(zip(keys, np.vecdot(centred, centre).tolist(), strict=True))
    head = [hit for hit in hits if hit.match.key in leaders]
    tail = [hit for hit in hits if hit.match.key not in leaders]
    return head + reordered(tail, [hit.score + _WEIGHT * likeness[hit.match.key] for hit in tail])
