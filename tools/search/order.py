"""Orders the retrievers' hits: by fusion, and then by all the evidence that needs no text."""

from typing import NamedTuple

from .code import as_code, files_first, is_about_code
from .context import by_shape, in_context, one_a_page, surroundings
from .feedback import with_feedback
from .file_evidence import FileEvidence
from .fuse import fuse
from .hit import Hit, Request, best_first
from .quotations import below_originals
from .retrieve import Probe, Retriever


class Order(NamedTuple):
    hits: list[Hit]
    is_code: bool  # whether they were ranked as code


def order(found: list[Hit], probe: Probe, retriever: Retriever, request: Request, alpha: float) -> Order:
    snapshot, fusion = retriever.snapshot, request.settings.fusion
    sources = snapshot.catalog.sources_by_id({hit.match.source for hit in found})
    hits = fuse(found, fusion, alpha)
    is_code = is_about_code(hits, sources)
    evidence = probe.evidence.covering(sources)
    hits = _named(hits, evidence, is_code, alpha)
    if is_code and alpha < 1:
        hits = as_code(hits, sources, snapshot.folders, request.query, alpha)
    has_context = not is_code and 0 < alpha < 1 and not request.like
    if has_context and (
        near := {*snapshot.catalog.keys_near(surroundings(hits, sources))} - {hit.match.key for hit in found}
    ):
        # The leaders have chosen these, and a fusion by rank must now count them too.
        more = retriever.score(probe, near)
        sources |= snapshot.catalog.sources_by_id({hit.match.source for hit in more})
        hits = _named(fuse(found + more, fusion, alpha), evidence.covering(sources), is_code, alpha)
    hits = by_shape(hits, sources, request.query)
    if has_context:
        hits = with_feedback(in_context(hits, sources))
    hits = one_a_page(files_first(hits) if is_code else hits)
    return Order(below_originals(hits, snapshot.catalog), is_code)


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
