"""A whole search, as the composition of its stages. The tools and the evaluation both run this."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from ...models.protocols import Reranker
from ...store.records import Passage
from ..freshness import OnDisk
from .calibrate import calibrated
from .collapse import collapse
from .feedback import with_feedback
from .fuse import diversified, fuse
from .hit import Hit, Request
from .rerank import rerank
from .retrieve import Retriever


@dataclass(frozen=True, slots=True)
class Ranking:
    hits: list[Hit]  # loaded, and with their confidence
    candidates: list[Hit]  # everything that the retrievers found, in fused order
    milliseconds: dict[str, float]  # by stage


def rank(
    request: Request, retriever: Retriever, reranker: Reranker | None, check: Callable[[Passage], OnDisk]
) -> Ranking:
    settings, marks = request.settings, {"": time.perf_counter()}
    alpha = settings.alpha if retriever.embedder else 0.0
    terms, found = retriever.retrieve(request)
    marks["retrieve"] = time.perf_counter()
    candidates = fuse(found, settings.fusion, alpha)
    if 0 < alpha < 1:
        candidates = with_feedback(candidates)
    candidates = diversified(candidates)
    marks["fuse"] = time.perf_counter()
    places = max(request.limit, settings.rerank_depth if reranker else 0)
    hits = collapse(candidates, retriever.snapshot.keywords, check, places)
    marks["load"] = time.perf_counter()
    if reranker:
        hits = rerank(hits, request.query, terms.shares, reranker, settings.rerank_depth)
        marks["rerank"] = time.perf_counter()
    hits = calibrated(hits[: request.limit])
    times = list(marks.values())
    spent = {
        stage: round(1000 * (marks[stage] - began), 2)
        for stage, began in zip(list(marks)[1:], times, strict=False)
    }
    return Ranking(hits, candidates, spent)
