"""The two retrievers. Each names its best passages, and then both score all of them."""

from collections.abc import Set
from dataclasses import dataclass
from itertools import compress

import numpy as np

from ...background import Pool
from ...models.protocols import Embedder, Vectors
from ...store.keywords.terms import Terms
from ...store.records import Passage, embedded_text
from ...store.snapshot import Selection, Snapshot
from .code import add_definitions
from .file_evidence import FileEvidence, file_evidence
from .hit import Hit, Request
from .query_terms import passage_terms, query_terms

_IMAGINED_SHARE = 0.5  # of the keyword score
_keyword_threads = Pool(8)


@dataclass(frozen=True, slots=True)
class Probe:
    """A query in the forms that the retrievers take."""

    terms: Terms
    vector: Vectors | None
    evidence: FileEvidence


@dataclass(frozen=True, slots=True)
class Retriever:
    snapshot: Snapshot
    selection: Selection
    embedder: Embedder | None  # None: keywords alone

    def retrieve(self, request: Request) -> tuple[Probe, list[Hit]]:
        wanted, keywords = max(request.settings.candidates, 2 * request.limit), self.snapshot.keywords
        within, is_semantic = self.selection.within, self.embedder is not None and request.settings.alpha == 1

        def by_keyword() -> tuple[Terms, FileEvidence, list[int]]:
            terms = self._terms(request)
            if is_semantic:
                return terms, FileEvidence(), []
            evidence, best = (
                file_evidence(request.query, self.snapshot, within),
                keywords.best(terms, within, wanted),
            )
            if named := evidence.best_named():
                best += keywords.best(terms, keywords.in_sources(named), wanted // 2)
            if evidence.days:
                best += keywords.dated(evidence.days, terms, within, wanted)
            return terms, evidence, best

        matrix, vector, nearest = self.snapshot.vectors, None, list[int]()
        if self.embedder is None:
            terms, evidence, best = by_keyword()
        else:
            keyword_side = _keyword_threads.submit(by_keyword)
            vector = self._vector(request, self.embedder)
            nearest = matrix.nearest(vector, self.selection.allowed(matrix), wanted).tolist()
            terms, evidence, best = keyword_side.result()
            if named := evidence.best_named():
                rows = matrix.rows(np.frombuffer(self.snapshot.catalog.keys_of(named), np.int64))
                nearest += matrix.nearest_among(vector, rows[rows >= 0], wanted // 2).tolist()
        probe = Probe(terms, vector, evidence)
        return probe, self.score(
            probe, {key for key in (*best, *nearest) if not request.like or key != request.like.key}
        )

    def score(self, probe: Probe, distinct: Set[int]) -> list[Hit]:
        keys, matrix = [*distinct], self.snapshot.vectors
        matches = self.snapshot.keywords.score(probe.terms, self.selection.within, keys)
        if probe.vector is None or self.embedder is None:
            return [Hit(match, match.bm25) for match in matches]
        rows, floor = matrix.rows(np.array(keys, np.int64)), self.embedder.floor
        vectors = matrix.vectors(rows[rows >= 0])
        closeness = ((np.vecdot(vectors, probe.vector) - floor) / (1 - floor)).tolist()
        known = dict(zip(compress(keys, rows >= 0), zip(closeness, vectors, strict=True), strict=True))
        return [Hit(match, match.bm25, *known.get(match.key, (None, None))) for match in matches]

    def _terms(self, request: Request) -> Terms:
        keywords = self.snapshot.keywords
        if request.like:
            return passage_terms(_text(request.like), keywords)
        terms = query_terms(request.query, keywords)
        add_definitions(terms, request.query, keywords)
        if not request.hypotheticals:
            return terms
        imagined = passage_terms(" ".join(request.hypotheticals), keywords)
        return Terms(terms.presence).add(terms, 1 - _IMAGINED_SHARE).add(imagined, _IMAGINED_SHARE)

    def _vector(self, request: Request, embedder: Embedder) -> Vectors:
        if request.like:
            return embedder.embed_passages([_text(request.like)])[0]
        vector = embedder.embed_query(request.query)
        if not request.hypotheticals:
            return vector
        return _unit(vector + embedder.embed_passages(request.hypotheticals).sum(axis=0))


def _text(passage: Passage) -> str:
    return embedded_text(passage.title, passage.chunk)


def _unit(vector: Vectors) -> Vectors:
    return vector / np.float32(np.linalg.norm(vector))
