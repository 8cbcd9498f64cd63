"""A whole search, as the composition of its stages. The tools and the evaluation both run this."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from ...models.protocols import Reranker
from ..freshness import Freshness
from .calibrate import calibrated
from .collapse import collapse
from .doubt import missing_names
from .feedback import with_feedback
from .fuse import diversified, fuse
from .hit import Hit, Request
from .quotations import below_originals
from .rerank import rerank
from .retrieve import Retriever

_NEWEST_PLACES = 30  # hits among which the newest is looked for
_AS_GOOD = 0.25  # of the best score


@dataclass(frozen=True, slots=True)
class Ranking:
    hits: list[Hit]  # loaded, and with their confidence
    candidates: list[Hit]  # everything that the retrievers found, in fused order
    milliseconds: dict[str, float]  # by stage
    missing: Sequence[str] = ()  # the query's names and codes that occur nowhere


def rank(request: Request, retriever: Retriever, reranker: Reranker | None, freshness: Freshness) -> Ranking:
    settings, marks = request.settings, {"": time.perf_counter()}
    snapshot = retriever.snapshot
    alpha = settings.alpha if retriever.embedder else 0.0
    terms, found = retriever.retrieve(request)
    marks["retrieve"] = time.perf_counter()
    candidates = fuse(found, settings.fusion, alpha)
    if 0 < alpha < 1:
        candidates = with_feedback(candidates)
    candidates = below_originals(diversified(candidates), snapshot.catalog)
    marks["fuse"] = time.perf_counter()
    places = max(request.limit, settings.rerank_depth if reranker else 0, _NEWEST_PLACES * request.newest)
    hits = collapse(candidates, snapshot.catalog, freshness, places)
    marks["load"] = time.perf_counter()
    if reranker:
        hits = rerank(hits, request.query, terms.shares, reranker, settings.rerank_depth)
        marks["rerank"] = time.perf_counter()
    missing, is_doubtful = missing_names(request.query, snapshot)
    hits = calibrated(hits, is_doubtful=is_doubtful)
    hits = (_latest_leading(hits) if request.newest else hits)[: request.limit]
    times = list(marks.values())
    spent = {
        stage: round(1000 * (marks[stage] - began), 2)
        for stage, began in zip(list(marks)[1:], times, strict=False)
    }
    return Ranking(hits, candidates, spent, missing)


def _latest_leading(hits: list[Hit]) -> list[Hit]:
    """The hits that are about as good as the best come first, by their dates."""
    close = [hit for hit in hits if hit.score >= hits[0].score - _AS_GOOD * abs(hits[0].score)]
    return (
        sorted(close, key=lambda hit: (-hit.match.day, -hit.copies[0].source.stamp[1])) + hits[len(close) :]
    )
