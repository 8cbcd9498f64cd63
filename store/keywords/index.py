"""The tantivy index: every passage with its tokens. It is derived, and can be rebuilt from the table."""

import json
import math
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from tantivy import (
    DocAddress,
    Document,
    FieldType,
    Index,
    IndexWriter,
    Occur,
    Order,
    Query,
    Schema,
    SchemaBuilder,
)

from ...ingest.chunking.chunk import Chunk
from ..disk import read_json
from ..records import FileRecord, Passage, digest, embedded_text
from .analyser import analyse
from .terms import Terms

_FEW_VALUES = 400
_LARGE = 40_000  # passages
_COMMON = 0.2  # of the passages


Scope = Query | None  # the passages that a search may return; None for all
Span = tuple[int, int]  # inclusive


class Match(NamedTuple):
    """A passage that has not been loaded yet."""

    key: int
    file: int
    id: int
    bm25: float
    address: DocAddress


@cache
def _schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_text_field("stems", tokenizer_name="whitespace")
    builder.add_text_field("forms", tokenizer_name="whitespace", index_option="freq")
    for name in ("id", "key", "file"):
        builder.add_integer_field(name, indexed=True, fast=True)
    builder.add_integer_field("folder", indexed=True)
    for name in ("ordinal", "first", "last"):  # the last two span lines or pages
        builder.add_integer_field(name, fast=True)
    builder.add_bytes_field("passage", stored=True)
    return builder.build()


def create(path: Path) -> None:
    path.mkdir(parents=True)
    Index(_schema(), str(path))


def counts(path: Path) -> tuple[int, int, int]:
    """How many passages are stored, how many of those are deleted, and the number of the last commit."""
    meta = read_json(path / "meta.json")
    deleted = sum(each["deletes"]["num_deleted_docs"] for each in meta["segments"] if each["deletes"])
    return sum(each["max_doc"] for each in meta["segments"]), deleted, meta["opstamp"]


def _open(path: Path) -> Index:
    index = Index.open(str(path))
    index.config_reader("manual")
    return index


@contextmanager
def writing(path: Path) -> Generator[IndexWriter]:
    """Commits only if the block succeeds. The caller holds the "write" lock."""
    writer = _open(path).writer(heap_size=48_000_000, num_threads=1)
    try:
        yield writer
        writer.commit()
    finally:
        writer.wait_merging_threads()  # also frees tantivy's own lock


def drop(writer: IndexWriter, file: int) -> None:
    writer.delete_documents_by_query(Query.term_query(_schema(), "file", file))


def add(writer: IndexWriter, record: FileRecord, passages: Iterable[Passage]) -> None:
    file, folders, name = record.id, [digest(folder) for folder in record.folders], record.name
    for passage in passages:
        chunk = passage.chunk
        stems, forms = analyse(f"{name}\n{embedded_text(record.title, chunk)}\n{chunk.aliases}")
        first, last = chunk.lines or (chunk.page or 0, chunk.page or 0)
        document = Document()
        document.add_text("stems", stems)
        document.add_text("forms", forms)
        numbers = {"id": passage.id, "key": passage.key, "file": file, "ordinal": passage.ordinal}
        for field, number in (*numbers.items(), ("first", first), ("last", last)):
            document.add_integer(field, number)
        for folder in folders:
            document.add_integer("folder", folder)
        document.add_bytes("passage", _pack(passage))
        writer.add_document(document)


def _pack(passage: Passage) -> bytes:
    chunk = passage.chunk
    row = [passage.id, passage.key, passage.path, passage.stamp, passage.title, passage.ordinal]
    row += [chunk.text, chunk.gap, chunk.section, chunk.lines, chunk.page, chunk.place]
    return json.dumps(row, ensure_ascii=False).encode(errors="surrogatepass")


def _unpack(stored: bytes) -> Passage:
    row = json.loads(stored.decode(errors="surrogatepass"))
    own, key, path, stamp, title, ordinal, text, gap, section, lines, page, place = row
    chunk = Chunk(text, gap, section, lines and (lines[0], lines[1]), page, place)
    return Passage(own, key, path, (stamp[0], stamp[1], stamp[2]), title, ordinal, chunk)


def _term(field: str, value: str | int) -> Query:
    return Query.term_query(_schema(), field, value, "basic")


def _any_of(field: str, values: Sequence[int]) -> Query:
    if len(values) > _FEW_VALUES:
        return Query.term_set_query(_schema(), field, values)
    # A set walks much of the field's dictionary, where these go straight to their terms.
    return Query.boolean_query([(Occur.Should, _term(field, value)) for value in values])


def _between(field: str, low: int | None, high: int | None) -> Query:
    return Query.range_query(_schema(), field, FieldType.Integer, low, high)


def _unscored(conditions: Iterable[Query | None]) -> list[tuple[Occur, Query]]:
    return [(Occur.Must, Query.const_score_query(each, 0.0)) for each in conditions if each is not None]


class Keywords:
    """One unchanging view of the index."""

    def __init__(self, path: Path) -> None:
        while True:
            before = counts(path)
            self._searcher = _open(path).searcher()
            if counts(path) == before:  # else it is not known which commit was opened
                break
        self._stored, _, self.opstamp = before  # BM25 counts deleted passages too
        self.count = lru_cache(maxsize=4096)(self._searcher.doc_freq)  # of passages, by field and token

    def __len__(self) -> int:
        return self._searcher.num_docs

    def in_folders(self, folders: Iterable[str]) -> Scope:
        query = _any_of("folder", [digest(folder) for folder in folders])
        return None if cast(Any, self._searcher.search(query, 1)).count == len(self) else query

    def in_files(self, files: Sequence[int]) -> Scope:
        return _any_of("file", files)

    def idf(self, count: int) -> float:
        return math.log(1 + (max(self._stored - count, 0) + 0.5) / (count + 0.5))

    def prefixed(self, prefix: str) -> list[tuple[str, int]]:
        return self._searcher.terms_with_prefix("forms", prefix, limit=48)

    def best(self, terms: Terms, within: Scope, wanted: int) -> list[int]:
        """The keys of the best `wanted` distinct passages, by single terms and sought phrases."""
        sought = _phrase_clauses(terms, terms.sought)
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
        query = Query.boolean_query(clauses)
        if within is not None:
            query = Query.boolean_query([(Occur.Must, query), *_unscored([within])])
        limit = wanted
        while True:
            addresses = [address for _, address in self._searcher.search(query, limit, count=False).hits]
            keys = list(dict.fromkeys(self._numbers("key", addresses)))
            if len(keys) >= wanted or len(addresses) < limit:
                return keys[:wanted]
            limit *= 4  # duplicates filled the list, so ask for more

    def score(self, terms: Terms, within: Scope, keys: Sequence[int]) -> list[Match]:
        """Every passage that has one of the keys, with its score by all terms and phrases."""
        clauses = _token_clauses(terms.tokens) + _phrase_clauses(terms, terms.phrases)
        clauses += self._presence_clauses(terms)
        if len(self) > _LARGE:
            # tantivy scores a union in blocks of thousands of passages, but skips ahead in an intersection.
            anything = _unscored([Query.all_query()])
            clauses = [(Occur.Must, Query.boolean_query([*anything, clause])) for clause in clauses]
        query = Query.boolean_query(_unscored([_any_of("key", keys), within]) + clauses)
        limit = 2 * len(keys) + 1
        while len(hits := self._searcher.search(query, limit, count=False).hits) == limit:
            limit *= 8
        addresses = [address for _, address in hits]
        columns = [self._numbers(field, addresses) for field in ("key", "file", "id")]
        return list(map(Match, *columns, [score / (1 + terms.presence) for score, _ in hits], addresses))

    def _presence_clauses(self, terms: Terms) -> list[tuple[Occur, Query]]:
        return [
            (Occur.Should, Query.const_score_query(_term(*token), terms.presence * weight * self.idf(count)))
            for token, weight in terms.tokens.items()
            if (count := self.count(*token))
        ]

    def by_id(self, passage: int, within: Scope) -> Passage | None:
        return next(iter(self._in_order([_term("id", passage), within], 1)), None)

    def of_file(
        self, file: int, limit: int, ordinals: Span | None = None, span: Span | None = None
    ) -> list[Passage]:
        """A file's first passages, among those with these ordinals or that touch these lines or pages."""
        conditions = [_term("file", file), ordinals and _between("ordinal", *ordinals)]
        if span:
            conditions += [_between("last", span[0], None), _between("first", None, span[1])]
        return self._in_order(conditions, limit)

    def _in_order(self, conditions: Sequence[Scope], limit: int) -> list[Passage]:
        query = Query.boolean_query(_unscored(conditions))
        found = self._searcher.search(query, limit, count=False, order_by_field="ordinal", order=Order.Asc)
        return [self.load(address) for _, address in found.hits]

    def one_of_each(self, keys: Sequence[int]) -> list[Passage]:
        return list(
            map(self.load, {match.key: match.address for match in self.score(Terms(), None, keys)}.values())
        )

    def load(self, address: DocAddress) -> Passage:
        return _unpack(cast(bytes, self._searcher.doc(address).get_first("passage")))

    def _numbers(self, field: str, addresses: list[DocAddress]) -> list[int]:
        return cast(list[int], self._searcher.fast_field_values(field, addresses))


def _token_clauses(tokens: Mapping[tuple[str, str], float]) -> list[tuple[Occur, Query]]:
    return [
        (Occur.Should, Query.boost_query(Query.term_query(_schema(), field, token, "freq"), weight))
        for (field, token), weight in tokens.items()
        if weight
    ]


def _phrase_clauses(terms: Terms, phrases: Iterable[tuple[str, ...]]) -> list[tuple[Occur, Query]]:
    return [
        (
            Occur.Should,
            Query.boost_query(Query.phrase_query(_schema(), "stems", [*stems]), terms.phrases[stems]),
        )
        for stems in phrases
        if len(stems) > 1  # tantivy panics on a phrase of one word
    ]
