"""The two retrievers. Each names its best passages, and then both score all of them."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from ...background import Pool
from ...models.protocols import Embedder, Vectors
from ...store.keywords.terms import Terms
from ...store.records import Passage, embedded_text
from ...store.snapshot import Selection, Snapshot
from .hit import Hit, Request
from .query_terms import passage_terms, query_terms

_IMAGINED_SHARE = 0.5  # of the keyword score
_keyword_threads = Pool(8)


@dataclass(frozen=True, slots=True)
class Retriever:
    snapshot: Snapshot
    selection: Selection
    embedder: Embedder | None  # None: keywords alone

    def retrieve(self, request: Request) -> tuple[Terms, list[Hit]]:
        wanted = max(request.settings.candidates, 2 * request.limit)

        def by_keyword() -> tuple[Terms, list[int]]:
            terms = self._terms(request)
            alone = self.embedder is not None and request.settings.alpha == 1
            return terms, [] if alone else self.snapshot.keywords.best(terms, self.selection.within, wanted)

        matrix, vector, nearest = self.snapshot.vectors, None, list[int]()
        if self.embedder is None:
            terms, best = by_keyword()
        else:
            keyword_side = _keyword_threads.submit(by_keyword)
            vector = self._vector(request, self.embedder)
            nearest = matrix.nearest(vector, self.selection.allowed(matrix), wanted).tolist()
            terms, best = keyword_side.result()
        keys = list({key for key in (*best, *nearest) if not request.like or key != request.like.key})
        matches = self.snapshot.keywords.score(terms, self.selection.within, keys)
        if vector is None or self.embedder is None:
            return terms, [Hit(match, match.bm25) for match in matches]
        rows, floor = matrix.rows(np.array(keys, np.int64)), self.embedder.floor
        vectors = matrix.vectors(rows[rows >= 0])
        closeness = ((np.vecdot(vectors, vector) - floor) / (1 - floor)).tolist()
        known = dict(zip(compress(keys, rows >= 0), zip(closeness, vectors, strict=True), strict=True))
        return terms, [Hit(match, match.bm25, *known.get(match.key, (None, None))) for match in matches]

    def _terms(self, request: Request) -> Terms:
        keywords = self.snapshot.keywords
        if request.like:
            return passage_terms(_text(request.like), keywords)
        terms = query_terms(request.query, keywords)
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
