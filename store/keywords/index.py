"""Searching the tantivy index, which holds every passage's tokens and none of its text."""

import math
import os
import shutil
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property, lru_cache
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from tantivy import (
    DocAddress,
    FieldType,
    Index,
    Occur,
    Query,
)

from ...sharing import despite_sharing
from ..damage import reporting_damage
from ..records import digest
from .terms import Terms
from .writer import ERRORS, any_of, counts, open_index, schema, term

_LARGE = 40_000  # passages
_COMMON = 0.2  # of the passages
_BROAD = 0.01  # likewise
_MANY_SOURCES = 50
_TIE_BREAK = 1e-3  # of BM25, which puts the shorter of two names first


class _Broad:
    """So many sources that it is quicker to search all passages, and drop the hits of the others."""

    def __init__(self, sources: NDArray[np.int64], share: float) -> None:
        self._sources, self.share = np.sort(sources), share

    @cached_property
    def query(self) -> Query:
        return any_of("source", self._sources.tolist())

    def holds(self, sources: Sequence[int]) -> list[bool]:
        places = np.searchsorted(self._sources, sources).clip(max=len(self._sources) - 1)
        return (self._sources[places] == sources).tolist()


Scope = Query | _Broad | None  # the passages that a search may return; None for all


_Hits = list[tuple[float, DocAddress]]


class Match(NamedTuple):
    """A passage that has not been loaded yet."""

    key: int
    file: int
    id: int
    bm25: float
    source: int = 0
    ordinal: int = 0
    page: int = 0
    day: int = 0  # its document's date, as `date.toordinal` counts
    quoted: int = 0
    size: int = 1000  # bytes of text, less its headings
    is_table: int = 0  # of figures


@contextmanager
def _stand_in(path: Path) -> Generator[Path]:
    """tantivy must write a lock file even to read, so a read-only index is opened through links."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for file in path.iterdir():
            if file.suffix != ".lock":
                link = Path(scratch, file.name)
                shutil.copyfile(file, link) if os.name == "nt" else link.symlink_to(file)
        yield Path(scratch)


def _unscored(*conditions: Query) -> list[tuple[Occur, Query]]:
    return [(Occur.Must, Query.const_score_query(each, 0.0)) for each in conditions]


class Keywords:
    """One unchanging view of the index."""

    @reporting_damage(*ERRORS)
    def __init__(self, path: Path, *, writable: bool = True, earlier: "Keywords | None" = None) -> None:
        """An `earlier` view of the same index has most of its files mapped already."""
        while True:
            before = counts(path)
            if earlier is not None and writable:
                self._index: Index = earlier._index
                despite_sharing(self._index.reload)
            else:
                with nullcontext(path) if writable else _stand_in(path) as opened:
                    self._index = open_index(opened)
            self._searcher = self._index.searcher()
            if counts(path) == before:  # else it is not known which commit was opened
                break
        self._stored, _, self.opstamp = before  # BM25 counts deleted passages too
        self.count = lru_cache(maxsize=4096)(self._searcher.doc_freq)  # of passages, by field and token
        self.count("stems", "")  # tantivy notices a lost file of positions only at the first lookup

    def __len__(self) -> int:
        return self._searcher.num_docs

    def in_folders(self, folders: Iterable[str]) -> Scope:
        return any_of("folder", [digest(folder) for folder in folders])

    def in_sources(self, sources: Sequence[int] | NDArray[np.int64], passages: int = 0) -> Scope:
        """`passages` is how many they hold, where they are many."""
        ids = np.asarray(sources, np.int64)
        if len(ids) > _MANY_SOURCES and passages > _BROAD * len(self):
            return _Broad(ids, passages / len(self))
        return any_of("source", ids.tolist())

    def idf(self, count: int) -> float:
        return math.log(1 + (max(self._stored - count, 0) + 0.5) / (count + 0.5))

    def prefixed(self, prefix: str, field: str = "forms", most: int = 48) -> list[tuple[str, int]]:
        """The commonest tokens that start so, with their counts."""
        return self._searcher.terms_with_prefix(field, prefix, limit=most)

    def best_named(self, weights: Mapping[str, float], within: Scope, wanted: int) -> list[int]:
        """The sources whose names hold the greatest weight of these stems; of equals, the shortest."""
        clauses = [
            (Occur.Should, Query.const_score_query(term("names", stem), weight))
            for stem, weight in weights.items()
        ]
        clauses += [(Occur.Should, Query.boost_query(term("names", stem), _TIE_BREAK)) for stem in weights]
        return self._best_numbers("source", Query.boolean_query(clauses), within, wanted)

    def titled(self, stems: Iterable[str], within: Scope, wanted: int) -> list[int]:
        """Sources that hold all of these stems in their titles and names, the shortest first."""
        either = (
            Query.boolean_query([(Occur.Should, term(own, stem)) for own in ("names", "titles")])
            for stem in stems
        )
        query = Query.boolean_query([(Occur.Must, each) for each in either])
        return self._best_numbers("source", query, within, wanted)

    def dated(self, spans: Iterable[tuple[int, int]], terms: Terms, within: Scope, wanted: int) -> list[int]:
        """The keys of the passages whose day is in any of the spans, those that match the terms first."""
        ranges = [
            (Occur.Should, Query.range_query(schema(), "day", FieldType.Integer, *span)) for span in spans
        ]
        query = Query.boolean_query(_unscored(Query.boolean_query(ranges)) + _token_clauses(terms.tokens))
        return self._best_numbers("key", query, within, wanted)

    def best(self, terms: Terms, within: Scope, wanted: int) -> list[int]:
        """The keys of the best `wanted` distinct passages, by single terms and sought phrases."""
        sought = _phrase_clauses(terms, terms.sought) + _constant_clauses(terms)
        if len(self) > _LARGE:
            # The commonest words take most of the time and decide next to nothing. `score` still counts them.
            telling = {
                token: w for token, w in terms.tokens.items() if self.count(*token) < _COMMON * len(self)
            }
            if len(keys := self._best(_token_clauses(telling) + sought, within, wanted)) == wanted:
                return keys
        return self._best(_token_clauses(terms.tokens) + sought, within, wanted)

    def _best(self, clauses: list[tuple[Occur, Query]], within: Scope, wanted: int) -> list[int]:
        if not clauses:
            return []
        query, limit = Query.boolean_query(clauses), wanted
        while True:
            keys = list(dict.fromkeys(found := self._best_numbers("key", query, within, limit)))
            if len(keys) >= wanted or len(found) < limit:
                return keys[:wanted]
            limit *= 4  # duplicates filled the list, so ask for more

    def score(self, terms: Terms, within: Scope, keys: Sequence[int]) -> list[Match]:
        """Every passage that has one of the keys, with its score by all terms and phrases."""
        clauses = _token_clauses(terms.tokens) + _phrase_clauses(terms, terms.phrases)
        clauses += self._presence_clauses(terms) + _constant_clauses(terms)
        if len(self) > _LARGE:
            # tantivy scores a union in blocks of thousands of passages, but skips ahead in an intersection.
            anything = _unscored(Query.all_query())
            clauses = [(Occur.Must, Query.boolean_query([*anything, clause])) for clause in clauses]
        hits = self._with_keys(keys, clauses, within)
        addresses = [address for _, address in hits]
        scores = [score / (1 + terms.presence) for score, _ in hits]
        columns = [scores if field == "bm25" else self._numbers(field, addresses) for field in Match._fields]
        return list(map(Match._make, zip(*columns, strict=True)))

    def present(self, keys: Sequence[int], within: Scope) -> list[int]:
        """Those of the keys that a passage in the scope has, in the same order."""
        found = set(self._numbers("key", [address for _, address in self._with_keys(keys, [], within)]))
        return [key for key in keys if key in found]

    def _with_keys(self, keys: Sequence[int], clauses: list[tuple[Occur, Query]], within: Scope) -> _Hits:
        query, limit = Query.boolean_query(_unscored(any_of("key", keys)) + clauses), 2 * len(keys) + 1
        while len(hits := self._search(query, within, limit)) == limit:
            limit *= 8
        return hits

    def _presence_clauses(self, terms: Terms) -> list[tuple[Occur, Query]]:
        return [
            (Occur.Should, Query.const_score_query(term(*token), terms.presence * weight * self.idf(count)))
            for token, weight in terms.tokens.items()
            if (count := self.count(*token))
        ]

    def one_of_each(self, keys: Sequence[int]) -> list[int]:
        """For each key, the id of a passage that has it."""
        return list({match.key: match.id for match in self.score(Terms(), None, keys)}.values())

    def occurs(self, field: str, token: str, within: Scope) -> bool:
        return bool(self._search(Query.boolean_query(_unscored(term(field, token))), within, 1))

    def _best_numbers(self, field: str, query: Query, within: Scope, limit: int) -> list[int]:
        return self._numbers(field, [address for _, address in self._search(query, within, limit)])

    def _search(self, query: Query, within: Scope, limit: int) -> _Hits:
        if isinstance(within, _Broad):
            hits = self._search(query, None, asked := math.ceil(2 * limit / within.share))
            sources = self._numbers("source", [address for _, address in hits])
            if len(kept := list(compress(hits, within.holds(sources)))) >= limit or len(hits) < asked:
                return kept[:limit]
            within = within.query  # the best hits lie elsewhere
        if within is not None:
            query = Query.boolean_query([(Occur.Must, query), *_unscored(within)])
        with reporting_damage(*ERRORS):
            return self._searcher.search(query, limit, count=False).hits

    def _numbers(self, field: str, addresses: list[DocAddress]) -> list[int]:
        return cast(list[int], self._searcher.fast_field_values(field, addresses))


def _token_clauses(tokens: Mapping[tuple[str, str], float]) -> list[tuple[Occur, Query]]:
    return [
        (Occur.Should, Query.boost_query(Query.term_query(schema(), field, token, "freq"), weight))
        for (field, token), weight in tokens.items()
        if weight
    ]


@lru_cache(maxsize=64)
def _fitting(field: str, pattern: str) -> Query:
    """It takes milliseconds to compile, and a search uses it several times."""
    return Query.regex_query(schema(), field, pattern)


def _constant_clauses(terms: Terms) -> list[tuple[Occur, Query]]:
    queries = [(term(*token), weight) for token, weight in terms.constants.items()]
    queries += [(_fitting(*pattern), weight) for pattern, weight in terms.patterns.items()]
    return [
        (Occur.Should, Query.const_score_query(query, weight * (1 + terms.presence)))
        for query, weight in queries
    ]


def _phrase_clauses(terms: Terms, phrases: Iterable[tuple[str, ...]]) -> list[tuple[Occur, Query]]:
    return [
        (
            Occur.Should,
            Query.boost_query(Query.phrase_query(schema(), "stems", [*stems]), terms.phrases[stems]),
        )
        for stems in phrases
        if len(stems) > 1  # tantivy panics on a phrase of one word
    ]
