"""What the index knows of a file, its documents and their passages, and the numbers that name them."""

import json
import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from hashlib import blake2b
from pathlib import PurePath
from typing import Any, NamedTuple

from ..ingest.chunking.chunk import Chunk, Heading
from ..ingest.dates import iso_day
from ..ingest.document import Fields
from ..ingest.walk.listing import Stamp

CHUNK_COLUMNS = {
    "text": str, "gap": str, "section": str, "place": str, "aliases": str, "first_line": int,
    "last_line": int, "page": int, "part": int, "type": str, "quoted": bool, "headings": str,
}  # fmt: skip


def digest(text: str) -> int:
    """A hash of 63 bits, which fits the integer types of SQLite, tantivy and Arrow alike."""
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()) >> 1


def embedded_text(title: str, chunk: Chunk) -> str:
    """The chunk under those of its headings that it does not show itself. Never the file's name."""
    opening = chunk.text[: len(title) + len(chunk.section) + 40]
    headings = dict.fromkeys([title, *chunk.section.split(" › ")])
    context = " › ".join(heading for heading in headings if heading not in opening)
    return unicodedata.normalize("NFC", f"{context}\n{chunk.text}" if context else chunk.text)


def chunk_row(chunk: Chunk) -> tuple[Any, ...]:
    """The values of CHUNK_COLUMNS, as both the table and the catalog store them."""
    headings = json.dumps(chunk.headings, ensure_ascii=False) if chunk.headings else ""
    return (
        chunk.text, chunk.gap, chunk.section, chunk.place, chunk.aliases, *(chunk.lines or (None, None)),
        chunk.page, chunk.part, chunk.type, chunk.quoted, headings,
    )  # fmt: skip


def chunk_from(row: Sequence[Any]) -> Chunk:
    text, gap, section, place, aliases, first, last, page, part, type, quoted, headings = row
    opened = tuple(Heading(*each) for each in json.loads(headings)) if headings else ()
    return Chunk(
        text, gap, section, first and (first, last), page, place, aliases, part, type, bool(quoted), opened
    )


class DocumentRecord(NamedTuple):
    """A file itself, or a mail, an event or a member in it."""

    title: str = ""
    date: str = ""  # its own; `Source.date` is the one that counts
    modified: str = ""
    fields_json: str = ""
    member: str = ""
    place: str = ""  # what cites a part that is no member: a mail's subject and time
    size: int = 0
    pages: int = 0
    note: str = ""  # what could not be read
    verbatim: bool = False
    tail: str = ""  # of verbatim text, the white space after the last chunk

    @property
    def fields(self) -> Fields:
        return json.loads(self.fields_json) if self.fields_json else {}


class Source(NamedTuple):
    """What a filter selects: a document's own passages, or those from its attachments of one type."""

    id: int
    file: int
    path: str
    stamp: Stamp
    part: int  # 0 for the file itself
    type: str  # "" for the document's own text
    date: str
    chunks: int
    document: DocumentRecord

    def path_below(self, folder: str) -> str:
        """With "/" on every system, and on into an archive."""
        own = self.path[len(folder) :].replace(os.sep, "/").lstrip("/")
        return f"{own}/{self.document.member}" if self.document.member else own


@dataclass(frozen=True, slots=True)
class Passage:
    id: int  # survives edits elsewhere in the file
    key: int  # names the embedded text and so its vector; copies of a passage share it
    ordinal: int  # its position in the file, from 0
    chunk: Chunk
    source: Source

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def title(self) -> str:
        return self.source.document.title


@dataclass(frozen=True, slots=True)
class FileRecord:
    """One row of the table: a file is always stored, replaced and dropped whole."""

    path: str
    folders: tuple[str, ...]  # the indexed folders whose rules let it in
    stamp: Stamp
    recipe: str  # how it was read and chunked
    documents: tuple[DocumentRecord, ...] = (DocumentRecord(),)  # the file itself, then its parts
    chunks: tuple[Chunk, ...] = ()
    reason: str = ""  # why all of it, or with chunks a part of it, was skipped
    ignored: bool = False  # it is a store of secrets, or clutter
    transient: bool = False  # the reason may pass. Until then the record keeps the last text that was read

    @property
    def id(self) -> int:
        return digest(self.path)

    @property
    def revision(self) -> int:
        return digest(repr((self.folders, self.stamp, self.recipe, self.reason, self.transient)))

    @property
    def name(self) -> str:
        """The path below the innermost folder: the words by which people remember a file."""
        return self.path[max(map(len, self.folders)) :].lstrip(os.sep)

    def sources(self) -> dict[tuple[int, str], Source]:
        """By part and type."""
        counts = Counter({(part, ""): 0 for part in range(len(self.documents))})
        counts.update((chunk.part, chunk.type) for chunk in self.chunks)
        file, whole = self.id, _date(self.documents[0], PurePath(self.path).name) or _day_of(self.stamp)
        dates = [whole, *(_date(each, PurePath(each.member).name) or whole for each in self.documents[1:])]
        return {
            (part, type): Source(
                digest(f"{file} {part} {type}"),
                file,
                self.path,
                self.stamp,
                part,
                type,
                dates[part],
                count,
                self.documents[part],
            )
            for (part, type), count in counts.items()
        }

    def passages(self, sources: dict[tuple[int, str], Source] | None = None) -> Iterator[Passage]:
        seen, sources = Counter[int](), sources or self.sources()
        for ordinal, chunk in enumerate(self.chunks):
            source = sources[chunk.part, chunk.type]
            key = digest(embedded_text(source.document.title, chunk))
            seen[key] += 1
            yield Passage(digest(f"{self.path}\0{key}\0{seen[key]}"), key, ordinal, chunk, source)


def _date(document: DocumentRecord, name: str) -> str:
    return document.date or iso_day(name) or document.modified


def _day_of(stamp: Stamp) -> str:
    try:
        return date.fromtimestamp(stamp[1] // 10**9).isoformat()
    except (OSError, OverflowError):  # Windows knows no time before 1970
        return "1970-01-01"
