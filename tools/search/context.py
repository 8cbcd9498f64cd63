"""The passage in its context: an answer seldom stands alone, and a heading alone is no answer."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from ...store.records import Source
from .hit import Hit, best_first

_LEADERS = 20  # hits whose surroundings are scored too
_NEIGHBOURS = 0.25  # how far a score moves towards that of the two passages beside it
_PAGE = 0.4  # likewise, towards that of its page
_LONG = 3  # passages; a shorter document is one thought, and gives no context
_EMPTY = 0.4  # off a passage with no text but its headings and a bullet
_STUB = 0.15  # at most, off one with only a few words
_EMPTY_BYTES, _STUB_BYTES = 2, 80
_TABLE = 0.05
_ASKS_FOR_FIGURES = re.compile(r"\d|\bhow (?:much|many)\b", re.IGNORECASE)


def _gives_context(source: Source) -> bool:
    """Each passage is indexed under its document's title, which in a short one is context enough."""
    return source.chunks >= _LONG + bool(source.document.title)


def surroundings(hits: Sequence[Hit], sources: Mapping[int, Source]) -> set[tuple[int, int, int]]:
    """The file, the ordinal and how many passages to each side, of what `in_context` would like scored."""
    return {
        (match.file, match.ordinal, 3 if match.page else 1)
        for match in (hit.match for hit in hits[:_LEADERS])
        if _gives_context(sources[match.source])
    }


def in_context(hits: Sequence[Hit], sources: Mapping[int, Source]) -> list[Hit]:
    by_place = {(hit.match.source, hit.match.ordinal): hit.fused for hit in hits}
    by_page: dict[tuple[int, int], list[float]] = defaultdict(list)
    for hit in hits:
        by_page[hit.match.source, hit.match.page].append(hit.score)

    def change(hit: Hit) -> float:
        match = hit.match
        if not _gives_context(sources[match.source]):
            return 0.0
        if match.page:
            return _PAGE * (fmean(by_page[match.source, match.page]) - hit.score)
        places = (match.source, match.ordinal - 1), (match.source, match.ordinal + 1)
        near = [by_place[place] for place in places if place in by_place]
        return _NEIGHBOURS * (fmean(near) - hit.fused) if near else 0.0

    return _adjusted(hits, change)


def by_shape(hits: Sequence[Hit], sources: Mapping[int, Source], query: str) -> list[Hit]:
    """Mend the two shapes of passage that both retrievers misjudge.

    A stub is short, so a word of its file's name weighs more in it than in the text that answers. A
    table is mostly figures, which drown its few words.
    """
    table = _TABLE * bool(_ASKS_FOR_FIGURES.search(query))

    def change(hit: Hit) -> float:
        match = hit.match
        stub = _EMPTY if match.size <= _EMPTY_BYTES else _STUB * max(1 - match.size / _STUB_BYTES, 0)
        return table * match.is_table - stub * (sources[match.source].chunks > 1)

    return _adjusted(hits, change)


def one_a_page(hits: Sequence[Hit]) -> list[Hit]:
    """A page takes one place: that of its best passage."""
    best = {(hit.match.source, hit.match.page): hit.match.key for hit in reversed(hits)}
    return [
        hit for hit in hits if not hit.match.page or best[hit.match.source, hit.match.page] == hit.match.key
    ]


def _adjusted(hits: Sequence[Hit], change: Callable[[Hit], float]) -> list[Hit]:
    return best_first([hit._replace(score=hit.score + own) if (own := change(hit)) else hit for hit in hits])
