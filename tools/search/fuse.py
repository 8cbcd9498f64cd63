"""One order out of the two retrievers' scores."""

from collections.abc import Callable, Sequence
from statistics import fmean

from ..settings import Fusion
from .hit import Hit, best_first, rescored

_KEYWORD_SCALE = 0.9  # brings the two retrievers' scores to about the same spread
_RRF_DAMPING = 60
_NEIGHBOURS = 5


def fuse(hits: Sequence[Hit], fusion: Fusion, alpha: float) -> list[Hit]:
    hits = _with_guessed_semantics(hits) if alpha else hits
    scores = [(1 - alpha) * _KEYWORD_SCALE * hit.keyword + alpha * (hit.semantic or 0.0) for hit in hits]
    fused = [hit._replace(fused=score, score=score) for hit, score in zip(hits, scores, strict=True)]
    return rescored(fused, _reciprocal_ranks(hits, alpha)) if hits and fusion == "rrf" else best_first(fused)


def _reciprocal_ranks(hits: Sequence[Hit], alpha: float) -> list[float]:
    sides = (
        (1 - alpha, ranks(hits, lambda hit: hit.keyword or None)),
        (alpha, ranks(hits, lambda hit: hit.semantic)),
    )
    return [
        sum(weight / (_RRF_DAMPING + rank) for weight, side in sides if (rank := side.get(hit.match.key)))
        for hit in hits
    ]


def ranks(hits: Sequence[Hit], score: Callable[[Hit], float | None]) -> dict[int, int]:
    """Each key's rank from 1, among the hits that have this score."""
    scored = sorted((-value, hit.match.key) for hit in hits if (value := score(hit)) is not None)
    return {key: rank for rank, key in enumerate(dict.fromkeys(key for _, key in scored), 1)}


def _with_guessed_semantics(hits: Sequence[Hit]) -> Sequence[Hit]:
    """A passage with no vector yet is taken to be as close as those that match its keywords as well."""
    embedded = [hit for hit in hits if hit.semantic is not None]

    def guess(hit: Hit) -> float:
        alike = sorted(embedded, key=lambda other: abs(other.keyword - hit.keyword))[:_NEIGHBOURS]
        return max(min(hit.keyword, 1.0), fmean([other.semantic or 0.0 for other in alike] or [0.0]))

    return [hit._replace(semantic=guess(hit)) if hit.semantic is None else hit for hit in hits]
