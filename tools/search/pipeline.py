"""A whole search, as the composition of its stages. The tools and the evaluation both run this."""

import time
from dataclasses import dataclass, field, replace

from ...models.protocols import Reranker
from ..freshness import Freshness
from .calibrate import calibrated
from .code import as_code, files_first, is_about_code
from .collapse import collapse
from .context import by_shape, in_context, one_a_page, surroundings
from .doubt import Doubt, doubt_of
from .feedback import with_feedback
from .file_evidence import FileEvidence
from .fuse import fuse
from .hit import Hit, Request, best_first
from .quotations import below_originals
from .rerank import rerank
from .retrieve import Probe, Retriever

_NEWEST_PLACES = 30  # hits among which the newest is looked for
# While vectors are missing, a query makes those of its best hits, with so many tokens in each round.
_EARLY_TOKENS = (4096, 4096)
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
    candidates = _ordered(found, probe, retriever, request, alpha)
    for tokens in _EARLY_TOKENS if alpha else ():
        if wanted := [hit for hit in candidates[:_EARLY_PLACES] if hit.vector is None]:
            found = retriever.embed_now(probe, found, wanted, tokens)
            candidates = _ordered(found, probe, retriever, request, alpha)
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


def _ordered(
    found: list[Hit], probe: Probe, retriever: Retriever, request: Request, alpha: float
) -> list[Hit]:
    """Fusion, and then all the evidence that needs no text."""
    snapshot, fusion = retriever.snapshot, request.settings.fusion
    sources = snapshot.catalog.sources_by_id({hit.match.source for hit in found})
    hits = fuse(found, fusion, alpha)
    is_code = is_about_code(hits, sources)
    hits = _named(hits, probe.evidence, is_code, alpha)
    if is_code and alpha < 1:
        hits = as_code(hits, sources, snapshot.folders, request.query, alpha)
    has_context = not is_code and 0 < alpha < 1 and not request.like
    if has_context and (
        near := {*snapshot.catalog.keys_near(surroundings(hits, sources))} - {hit.match.key for hit in found}
    ):
        # The leaders have chosen these, and a fusion by rank must now count them too.
        more = retriever.score(probe, near)
        sources |= snapshot.catalog.sources_by_id({hit.match.source for hit in more} - sources.keys())
        hits = _named(fuse(found + more, fusion, alpha), probe.evidence, is_code, alpha)
    hits = by_shape(hits, sources, request.query)
    if has_context:
        hits = with_feedback(in_context(hits, sources))
    return below_originals(one_a_page(files_first(hits) if is_code else hits), snapshot.catalog)


def _named(hits: list[Hit], evidence: FileEvidence, is_code: bool, alpha: float) -> list[Hit]:
    gains = (
        [evidence.of(hit.match, is_code=is_code) for hit in hits] if evidence.named or evidence.days else []
    )
    scale = max(2 * (1 - alpha), 1)  # keywords alone have twice the weight that they have in a fusion
    if not any(gains):
        return hits
    return best_first(
        [
            hit._replace(named=gain, score=hit.score + scale * gain)
            for hit, gain in zip(hits, gains, strict=True)
        ]
    )


def _latest_leading(hits: list[Hit]) -> list[Hit]:
    """The hits that are about as good as the best come first, by their dates."""
    best = max((hit.score for hit in hits), default=0.0)

    def place(hit: Hit) -> tuple[int, ...]:
        is_close = hit.score >= best - _AS_GOOD * abs(best)
        return (0, -hit.match.day, -hit.copies[0].source.stamp[1]) if is_close else (1,)

    return sorted(hits, key=place)
