"""The keyword index's schema, and writing to it."""

import re
from collections.abc import Collection, Generator, Iterable, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache
from pathlib import Path

from tantivy import Document, Index, IndexWriter, Occur, Query, Schema, SchemaBuilder

from ...ingest.chunking.chunk import Chunk
from ...ingest.code import defined_names, is_code
from ...sharing import despite_sharing
from ..damage import Damaged, reporting_damage
from ..disk import read_json
from ..memory import give_back_memory
from ..records import FileRecord, Passage, digest, embedded_text
from .analyser import analyse
from .names import name_stems, names_of
from .spellings import spelling_tokens

ERRORS = (ValueError, OSError)  # all that tantivy raises
_FEW_VALUES = 400
_ROW_OF_FIGURES = re.compile(r"\| \W{0,3}\d.*")


@cache
def schema() -> Schema:
    builder = SchemaBuilder()
    builder.add_text_field("stems", tokenizer_name="whitespace")
    builder.add_text_field("forms", tokenizer_name="whitespace", index_option="freq")
    # `names` and `titles` are filled in a document's first passage alone, so that they count documents.
    for name in ("spellings", "names", "titles", "symbols"):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
    for name in ("id", "key", "file", "source"):
        builder.add_integer_field(name, indexed=True, fast=True)
    builder.add_integer_field("folder", indexed=True)
    for name in ("ordinal", "page", "day", "quoted", "size", "is_table"):
        builder.add_integer_field(name, fast=True)
    return builder.build()


def create(path: Path) -> None:
    path.mkdir(parents=True)
    Index(schema(), str(path))


@reporting_damage(*ERRORS)
def open_index(path: Path) -> Index:
    index = despite_sharing(lambda: Index.open(str(path)))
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


def symbol_token(name: str) -> str:
    return name.replace("_", "").casefold()


def _body_size(chunk: Chunk) -> int:
    """Its bytes of text, less those of its headings."""
    headings = sum(len(heading.title.encode()) + 4 for heading in chunk.headings)
    return max(len(chunk.text.encode()) - headings, 0)


class KeywordWriter:
    def __init__(self, writer: IndexWriter) -> None:
        self._writer = writer

    def drop(self, field: str, values: Sequence[int]) -> None:
        if values:
            self._writer.delete_documents_by_query(any_of(field, values))

    def add(self, record: FileRecord, passages: Iterable[Passage], firsts: Collection[int]) -> None:
        """`firsts` holds the id of each source's first passage."""
        folders, name = [digest(folder) for folder in record.folders], record.name
        for passage in passages:
            chunk, source = passage.chunk, passage.source
            text = embedded_text(passage.title, chunk)
            text = f"{name} {source.document.member}\n{text}\n{chunk.aliases}"
            stems, forms = analyse(text)
            document = Document()
            document.add_text("stems", stems)
            document.add_text("forms", forms)
            document.add_text("spellings", " ".join(spelling_tokens(text)))
            if passage.id in firsts:
                names = names_of(source, max(record.folders, key=len))
                document.add_text("names", " ".join(names.own | names.folders))
                document.add_text("titles", " ".join(name_stems(passage.title) - names.own - names.folders))
            if is_code(source.document.member or record.path):
                document.add_text("symbols", " ".join(map(symbol_token, defined_names(chunk.text))))
            numbers = {
                "id": passage.id, "key": passage.key, "file": source.file, "source": source.id,
                "ordinal": passage.ordinal, "page": chunk.page or 0, "quoted": int(chunk.quoted),
                "day": date.fromisoformat(source.date).toordinal(), "size": _body_size(chunk),
                "is_table": int(len(_ROW_OF_FIGURES.findall(chunk.text)) >= 3),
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
        give_back_memory()
