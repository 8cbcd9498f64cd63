"""The keyword index's schema, and writing to it."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache
from pathlib import Path

from tantivy import Document, Index, IndexWriter, Occur, Query, Schema, SchemaBuilder

from ..damage import Damaged, reporting_damage
from ..disk import read_json
from ..records import FileRecord, Passage, digest, embedded_text
from .analyser import analyse

ERRORS = (ValueError, OSError)  # all that tantivy raises
_FEW_VALUES = 400


@cache
def schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_text_field("stems", tokenizer_name="whitespace")
    builder.add_text_field("forms", tokenizer_name="whitespace", index_option="freq")
    for name in ("id", "key", "file", "source"):
        builder.add_integer_field(name, indexed=True, fast=True)
    builder.add_integer_field("folder", indexed=True)
    for name in ("ordinal", "page", "day", "quoted"):
        builder.add_integer_field(name, fast=True)
    return builder.build()


def create(path: Path) -> None:
    path.mkdir(parents=True)
    Index(schema(), str(path))


@reporting_damage(*ERRORS)
def open_index(path: Path) -> Index:
    index = Index.open(str(path))
    index.config_reader("manual")
    return index


def counts(path: Path) -> tuple[int, int, int]:
    """How many passages are stored, how many of those are deleted, and the number of the last commit."""
    try:
        meta = read_json(path / "meta.json")
        deleted = sum(each["deletes"]["num_deleted_docs"] for each in meta["segments"] if each["deletes"])
        return sum(each["max_doc"] for each in meta["segments"]), deleted, meta["opstamp"]
    except (TypeError, KeyError) as error:
        raise Damaged from error


def term(field: str, value: str | int) -> Query:
    return Query.term_query(schema(), field, value, "basic")


def any_of(field: str, values: Sequence[int]) -> Query:
    if len(values) > _FEW_VALUES:
        return Query.term_set_query(schema(), field, values)
    # A set walks much of the field's dictionary, where these go straight to their terms.
    return Query.boolean_query([(Occur.Should, term(field, value)) for value in values])


class KeywordWriter:
    def __init__(self, writer: IndexWriter) -> None:
        self._writer = writer

    def drop(self, field: str, values: Sequence[int]) -> None:
        if values:
            self._writer.delete_documents_by_query(any_of(field, values))

    def add(self, record: FileRecord, passages: Iterable[Passage]) -> None:
        folders, name = [digest(folder) for folder in record.folders], record.name
        for passage in passages:
            chunk, source = passage.chunk, passage.source
            text = embedded_text(passage.title, chunk)
            stems, forms = analyse(f"{name} {source.document.member}\n{text}\n{chunk.aliases}")
            document = Document()
            document.add_text("stems", stems)
            document.add_text("forms", forms)
            numbers = {
                "id": passage.id, "key": passage.key, "file": source.file, "source": source.id,
                "ordinal": passage.ordinal, "page": chunk.page or 0, "quoted": int(chunk.quoted),
                "day": date.fromisoformat(source.date).toordinal(),
            }  # fmt: skip
            for field, number in numbers.items():
                document.add_integer(field, number)
            for folder in folders:
                document.add_integer("folder", folder)
            self._writer.add_document(document)


@contextmanager
def writing(path: Path) -> Generator[KeywordWriter]:
    """Commits only if the block succeeds. The caller holds the "write" lock."""
    with reporting_damage(*ERRORS):
        writer = open_index(path).writer(heap_size=48_000_000, num_threads=1)
    try:
        yield KeywordWriter(writer)
        with reporting_damage(*ERRORS):
            writer.commit()
    finally:
        writer.wait_merging_threads()  # also frees tantivy's own lock
