"""The request and the hit: the two shapes that pass between the stages of a search."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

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
    like: Passage | None = None  # stands in for the query


class Hit(NamedTuple):
    match: Match
    keyword: float  # BM25+ over the query's summed IDF: about 1 when each word occurs once
    semantic: float | None  # 0 at the cosine of unrelated texts, 1 at identity; None with no vector yet
    fused: float = 0.0
    logit: float | None = None  # the cross-encoder's, if it read this hit
    score: float = 0.0  # what the hits are ordered by at each stage; from 0 to 1 after the last
    copies: tuple[Passage, ...] = ()  # loaded for the best hits only: the passage, then its twins
    stale: bool = False


def reordered(hits: Sequence[Hit], merits: Sequence[float]) -> list[Hit]:
    """Order the hits by a merit that says nothing of how well they answer, and deal out their scores anew.

    Each place keeps the score that it had, so later stages work as they are.
    """
    order = sorted(range(len(hits)), key=lambda number: (-merits[number], hits[number].match.key))
    scores = sorted((hit.score for hit in hits), reverse=True)
    return [hits[number]._replace(score=score) for number, score in zip(order, scores, strict=True)]


def best_first(hits: list[Hit]) -> list[Hit]:
    # Ties fall to the ids, so the same question cites the same passages each time.
    return sorted(hits, key=lambda hit: (-hit.score, hit.match.key, hit.match.id))
