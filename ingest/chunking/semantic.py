"""Where a text changes its subject, by the vectors of its sentences."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .boundaries import SENTENCE_OR_LINE

Embed = Callable[[Sequence[str]], NDArray[np.float32]]

_SHORTEST = 20  # characters; less has no subject of its own
_LONGEST = 1000
_CONTEXT = 2  # sentences on each side of a boundary


def find_shifts(text: str, embed: Embed) -> dict[int, float]:
    """The offset of each sentence but the first, with how far it parts from those before it, 0 to 1."""
    starts = [0]
    for match in SENTENCE_OR_LINE.finditer(text):
        at = match.end()
        wrapped = match[0].strip(" \t") == "\n" and text[at : at + 1].islower()
        if not wrapped and starts[-1] + _SHORTEST <= at < len(text):
            starts.append(at)
    if len(starts) < 2:
        return {}
    vectors = embed([text[start:end][:_LONGEST].strip() for start, end in pairwise([*starts, len(text)])])
    padded = np.pad(vectors, ((_CONTEXT - 1, _CONTEXT - 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, _CONTEXT, axis=0).sum(axis=2)
    windows /= np.linalg.norm(windows, axis=1, keepdims=True) + 1e-9
    distances = 1 - (windows[:-_CONTEXT] * windows[_CONTEXT:]).sum(axis=1)
    # Each model has its own band of cosines, so only the spread within this text means anything.
    scaled = (distances - distances.min()) / (np.ptp(distances) + 1e-9)
    return dict(zip(starts[1:], scaled.tolist(), strict=True))
