"""The two retrievers. Each names its best passages, and then both score all of them."""

from bisect import bisect_right
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ...background import Pool
from ...models.protocols import Embedder, Vectors
from ...store.keywords.terms import Terms
from ...store.records import Passage, embedded_text
from ...store.selection import Selection
from ...store.snapshot import Snapshot
from ...store.sync.embed import vectors_of
from ...store.vectors.early import EarlyVectors
from ...text import BYTES_PER_TOKEN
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
    early: EarlyVectors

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
            nearest = self.selection.nearest(matrix, vector, wanted)
            terms, evidence, best = keyword_side.result()
            if named := evidence.best_named():
                rows = matrix.rows(np.frombuffer(self.snapshot.catalog.keys(named), np.int64))
                nearest += matrix.nearest_among(vector, rows[rows >= 0], wanted // 2).tolist()
        probe = Probe(terms, vector, evidence)
        return probe, self.score(
            probe, {key for key in (*best, *nearest) if not request.like or key != request.like.key}
        )

    def score(self, probe: Probe, distinct: Set[int]) -> list[Hit]:
        matches = self.snapshot.keywords.score(probe.terms, self.selection.within, [*distinct])
        return self._with_vectors(probe, [Hit(match, match.bm25) for match in matches])

    def embed_now(self, probe: Probe, hits: Sequence[Hit], wanted: Sequence[Hit], tokens: int) -> list[Hit]:
        """The hits again, once the first of the `wanted` have vectors. That may take so many tokens."""
        assert self.embedder
        refused = {*self.snapshot.vectors.shape.refused}
        ids = {hit.match.key: hit.match.id for hit in wanted if hit.match.key not in refused}
        passages = self.snapshot.catalog.passages(ids.values())
        texts = [(key, _text(passages[id])) for key, id in ids.items() if id in passages]
        spent = accumulate(len(text.encode()) // BYTES_PER_TOKEN for _, text in texts)
        self.early.keep(vectors_of(self.embedder, texts[: max(bisect_right([*spent], tokens), 1)]))
        return self._with_vectors(probe, hits)

    def _with_vectors(self, probe: Probe, hits: Sequence[Hit]) -> list[Hit]:
        if probe.vector is None or self.embedder is None:
            return [*hits]
        matrix, floor = self.snapshot.vectors, self.embedder.floor
        keys = np.array([hit.match.key for hit in hits], np.int64)
        is_stored = (rows := matrix.rows(keys)) >= 0
        vectors = dict(zip(keys[is_stored].tolist(), matrix.vectors(rows[is_stored]), strict=True))
        vectors |= self.early.get(keys[~is_stored].tolist())
        cosines = np.vecdot(
            np.array([*vectors.values()]).reshape(len(vectors), len(probe.vector)), probe.vector
        )
        closeness = dict(zip(vectors, ((cosines - floor) / (1 - floor)).tolist(), strict=True))
        return [
            Hit(hit.match, hit.keyword, closeness.get(hit.match.key), vectors.get(hit.match.key))
            for hit in hits
        ]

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
