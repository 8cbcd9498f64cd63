"""Measures of one ranking against graded labels, as trec_eval defines them, and of noise."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

DEPTH = 10


class Scores(NamedTuple):
    ndcg: float
    recall: float
    mrr: float


def score(ranked: Sequence[str], grades: Mapping[str, int]) -> Scores:
    """A file counts once, at its best hit. `grades` holds the relevant files alone."""
    gains = [grades.get(name, 0) for name in list(dict.fromkeys(ranked))[:DEPTH]]
    ideal = sorted(grades.values(), reverse=True)[:DEPTH]
    first = next((rank for rank, gain in enumerate(gains, 1) if gain), math.inf)
    return Scores(_dcg(gains) / _dcg(ideal), sum(map(bool, gains)) / len(grades), 1 / first)


def _dcg(gains: Sequence[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def gain_and_noise(before: Sequence[float], after: Sequence[float]) -> tuple[float, float]:
    """The mean paired difference, and two of its standard errors."""
    differences = [new - old for old, new in zip(before, after, strict=True)]
    return fmean(differences), 2 * stdev(differences) / math.sqrt(len(differences))
