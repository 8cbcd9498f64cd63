"""The two retrievers. Each names its best passages, and then both score all of them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...models.protocols import Embedder, Vectors
from ...store.index import Index
from ...store.records import Passage, embedded_text
from ...store.snapshot import Selection, Snapshot
from ...store.vectors.cache import Matrix
from .hit import Hit, Request
from .query_terms import Terms, passage_terms, query_terms

_IMAGINED_SHARE = 0.5  # of the keyword score
_keyword_threads = ThreadPoolExecutor(thread_name_prefix="keywords")


@dataclass(frozen=True, slots=True)
class Probe:
    """A query in the forms that the retrievers take."""

    terms: Terms
    vector: Vectors | None


@dataclass(frozen=True, slots=True)
class Retriever:
    index: Index
    snapshot: Snapshot
    selection: Selection
    matrix: Matrix
    embedder: Embedder | None  # None: keywords alone

    def retrieve(self, request: Request) -> tuple[Probe, list[Hit]]:
        wanted = max(request.settings.candidates, 2 * request.limit)

        def by_keyword() -> tuple[Terms, list[int]]:
            terms = self._terms(request)
            alone = self.embedder is not None and request.settings.alpha == 1
            return terms, [] if alone else self.snapshot.keywords.best(terms, self.selection.within, wanted)

        if self.embedder is None:
            vector, nearest = None, list[int]()
            terms, best = by_keyword()
        else:
            keyword_side = _keyword_threads.submit(by_keyword)
            vector = self._vector(request, self.embedder)
            approximate = partial(self.index.approximate, self.embedder.fingerprint)
            nearest = self.matrix.nearest(
                vector, self.selection.allowed(self.matrix), wanted, approximate
            ).tolist()
            terms, best = keyword_side.result()
        keys = {key for key in (*best, *nearest) if not request.like or key != request.like.key}
        probe = Probe(terms, vector)
        return probe, self.score(probe, list(keys))

    def score(self, probe: Probe, keys: Sequence[int]) -> list[Hit]:
        matches = self.snapshot.keywords.score(probe.terms, self.selection.within, keys)
        if probe.vector is None or self.embedder is None:
            return [Hit(match, match.bm25, None) for match in matches]
        known, vectors = self.vectors([match.key for match in matches])
        floor = self.embedder.floor
        closeness = dict(
            zip(known, ((np.vecdot(vectors, probe.vector) - floor) / (1 - floor)).tolist(), strict=True)
        )
        return [Hit(match, match.bm25, closeness.get(match.key)) for match in matches]

    def vectors(self, keys: Sequence[int]) -> tuple[list[int], Vectors]:
        """Those of the keys that have a vector, and the vectors."""
        distinct = np.array(list(set(keys)), np.int64)
        rows = self.matrix.rows(distinct)
        return distinct[rows >= 0].tolist(), self.matrix.vectors(rows[rows >= 0])

    def _terms(self, request: Request) -> Terms:
        keywords = self.snapshot.keywords
        if request.like:
            return passage_terms(_text(request.like), keywords)
        terms = query_terms(request.query, keywords)
        if not request.hypotheticals:
            return terms
        imagined = passage_terms(" ".join(request.hypotheticals), keywords)
        return Terms().add(terms, 1 - _IMAGINED_SHARE).add(imagined, _IMAGINED_SHARE)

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
