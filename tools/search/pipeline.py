"""A whole search, as the composition of its stages. The tools and the evaluation both run this."""

import time
from dataclasses import dataclass, field, replace

from ...models.protocols import Reranker
from ..freshness import Freshness
from .calibrate import calibrated
from .collapse import collapse
from .doubt import Doubt, doubt_of
from .hit import Hit, Request
from .order import order
from .rerank import rerank
from .retrieve import Retriever

_NEWEST_PLACES = 30  # hits among which the newest is looked for
# While vectors are missing, a query makes those of its best hits, with so many tokens in each round.
_EARLY_TOKENS = (4096, 4096)
_EARLY_TOKENS_IN_CODE = (2048,)  # names and definitions decide most of that ranking
_EARLY_PLACES = 40
_AS_GOOD = 0.25  # of the best score


@dataclass(frozen=True, slots=True)
class Ranking:
    hits: list[Hit]  # loaded, and with their confidence
    candidates: list[Hit]  # everything that the retrievers found, in fused order
    milliseconds: dict[str, float]  # by stage
    doubt: Doubt = field(default_factory=Doubt)


def rank(request: Request, retriever: Retriever, reranker: Reranker | None, freshness: Freshness) -> Ranking:
    settings, marks = request.settings, {"": time.perf_counter()}
    snapshot = retriever.snapshot
    alpha = settings.alpha if retriever.embedder else 0.0
    doubt = doubt_of(request.query, snapshot)
    request = replace(request, query=doubt.corrected(request.query))
    probe, found = retriever.retrieve(request)
    marks["retrieve"] = time.perf_counter()
    candidates, is_code = order(found, probe, retriever, request, alpha)
    for tokens in _EARLY_TOKENS_IN_CODE if is_code else _EARLY_TOKENS:
        if alpha and (wanted := [hit for hit in candidates[:_EARLY_PLACES] if hit.vector is None]):
            found = retriever.embed_now(probe, found, wanted, tokens)
            candidates = order(found, probe, retriever, request, alpha).hits
    marks["fuse"] = time.perf_counter()
    places = max(request.limit, settings.rerank_depth if reranker else 0, _NEWEST_PLACES * request.newest)
    hits = collapse(candidates, snapshot.catalog, freshness, places)
    marks["load"] = time.perf_counter()
    if reranker:
        hits = rerank(hits, request.query, probe.terms.shares, reranker, settings.rerank_depth)
        marks["rerank"] = time.perf_counter()
    hits = calibrated(hits, is_doubtful=doubt.is_grave)
    hits = (_latest_leading(hits) if request.newest else hits)[: request.limit]
    times = list(marks.values())
    spent = {
        stage: round(1000 * (marks[stage] - began), 2)
        for stage, began in zip(list(marks)[1:], times, strict=False)
    }
    return Ranking(hits, candidates, spent, doubt)


def _latest_leading(hits: list[Hit]) -> list[Hit]:
    """The hits that are about as good as the best come first, by their dates."""
    best = max((hit.score for hit in hits), default=0.0)

    def place(hit: Hit) -> tuple[int, ...]:
        is_close = hit.score >= best - _AS_GOOD * abs(best)
        return (0, -hit.match.day, -hit.copies[0].source.stamp[1]) if is_close else (1,)

    return sorted(hits, key=place)
