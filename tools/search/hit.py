"""The request and the hit: the two shapes that pass between the stages of a search."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...models.protocols import Vectors
from ...store.filters import Filters
from ...store.keywords.index import Match
from ...store.records import Passage
from ..settings import SearchSettings


@dataclass(frozen=True, slots=True)
class Request:
    query: str
    settings: SearchSettings  # an alpha of 0 or 1 runs one retriever alone
    limit: int = 5
    rerank: bool = True
    filters: Filters = field(default_factory=Filters)
    hypotheticals: tuple[str, ...] = ()
    newest: bool = False
    like: Passage | None = None  # stands in for the query


class Hit(NamedTuple):
    match: Match
    keyword: float  # BM25+ over the query's summed IDF: about 1 when each word occurs once
    semantic: float | None = None  # 0 at the cosine of unrelated texts, 1 at identity; None with no vector
    vector: Vectors | None = None
    fused: float = 0.0  # the weighted sum of `keyword` and `semantic`
    named: float = 0.0  # what its document's name and date add to that
    logit: float | None = None  # the cross-encoder's, if it read this hit
    score: float = 0.0  # what hits are ordered by: `fused`, with what each later stage has added to it
    confidence: float = 0.0  # from 0 to 1; the tools show this as the hit's score
    copies: tuple[Passage, ...] = ()  # loaded for the best hits only: the passage, then its duplicates
    files: int = 1  # how many hold it, with those beyond `copies`
    stale: bool = False
    is_echo: bool = False  # it quotes a mail that is among the hits


def rescored(hits: Sequence[Hit], values: Sequence[float]) -> list[Hit]:
    """Score each hit by its own value, scaled to the range of the present scores.

    The margins and weights of later stages are in units of the fused score, so its range must stay.
    """
    scores = [hit.score for hit in hits]
    scaled = np.interp(values, (min(values), max(values)), (min(scores), max(scores))).tolist()
    return best_first([hit._replace(score=score) for hit, score in zip(hits, scaled, strict=True)])


def best_first(hits: list[Hit]) -> list[Hit]:
    # Ties fall to the newer, and then to the ids, so that a question always cites the same passages.
    return sorted(hits, key=lambda hit: (-hit.score, -hit.match.day, hit.match.key, hit.match.id))
