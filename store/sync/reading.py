"""Files to records. Whatever goes wrong with a file costs that file alone."""

import json
import logging
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from datetime import date

from ...errors import FindwellError
from ...ingest.chunking.chunk import Chunk
from ...ingest.document import Document, Skipped
from ...ingest.readers.registry import recipe
from ...ingest.settings import ChunkSettings, ReadSettings
from ...ingest.walk.listing import Stamp
from ...models.protocols import Vectors
from ..index import Index
from ..records import DocumentRecord, FileRecord, digest

_log = logging.getLogger(__name__)

ASKED_FOR = " asked"  # ends the recipe of a file that is read even if its content is clutter


@dataclass(frozen=True, slots=True)
class RecordReader:
    index: Index
    chunking: ChunkSettings
    reading: ReadSettings
    embed: Callable[[Sequence[str]], Vectors]  # for semantic chunking alone

    def recipe(self, path: str, is_asked_for: bool) -> str:
        return f"{recipe(path)} {self.chunking.method} {self.chunking.tokens}{ASKED_FOR * is_asked_for}"

    def read(self, folder: str, files: Mapping[str, Stamp], asked_for: set[str]) -> Generator[FileRecord]:
        """The most recently changed first."""
        from ...ingest.workers.pool import ReaderPool

        with ReaderPool(self.reading) as pool:
            for path, document in pool.read(sorted(files, key=lambda path: -files[path][1])):
                # The stamp is from before the reading, so a write in between is seen by the next scan.
                record = FileRecord(path, (folder,), files[path], self.recipe(path, path in asked_for))
                yield (
                    self.skipped(record, document)
                    if isinstance(document, Skipped)
                    else self._chunked(record, document)
                )

    def skipped(self, record: FileRecord, skip: Skipped) -> FileRecord:
        """After a passing failure the last text stays. It keeps its old stamp, so its hits are stale."""
        if skip.transient:
            old = self.index.read(
                lambda snapshot: snapshot.catalog.record(digest(record.path), record.folders)
            )
            if old and old.chunks:
                return replace(old, reason=skip.reason, transient=True)
        bare = FileRecord(record.path, record.folders, record.stamp, record.recipe)
        return replace(bare, reason=skip.reason, ignored=skip.ignored, transient=skip.transient)

    def _chunked(self, record: FileRecord, document: Document) -> FileRecord:
        from ...ingest.chunking.chunker import chunk_document

        try:
            chunks = tuple(chunk_document(document, self.chunking, self.embed))
        except CancelledError:
            raise
        except Exception as error:
            return self.skipped(record, _failure(error))
        firsts = {chunk.part: chunk for chunk in reversed(chunks)}
        documents = tuple(
            _described(each, firsts.get(part)) for part, each in enumerate((document, *document.parts))
        )
        return replace(
            record, documents=documents, chunks=chunks, reason=document.note or _unread_parts(document)
        )


def _failure(error: Exception) -> Skipped:
    _log.debug("A file could not be cut into passages:", exc_info=error)
    cause = str(error) if isinstance(error, FindwellError) else type(error).__name__
    return Skipped(
        f"could not be cut into passages ({cause})", transient=isinstance(error, FindwellError | MemoryError)
    )


def _unread_parts(document: Document) -> str:
    notes = [f"{part.member or part.title} {part.note}" for part in document.parts if part.note]
    more = f"; and {len(notes) - 3:,} more" * (len(notes) > 3)
    return f"was read only in part ({'; '.join(notes[:3])}{more})" if notes else ""


def _described(document: Document, first: Chunk | None) -> DocumentRecord:
    text = "".join(block.text for block in document.blocks) if document.verbatim else ""
    return DocumentRecord(
        title=document.title,
        date=_checked(document.date),
        modified=_checked(document.modified),
        fields_json=json.dumps(document.fields) if document.fields else "",
        member=document.member,
        place=first.place if first and first.part and not document.member else "",
        size=document.size,
        pages=document.pages or 0,
        note=document.note,
        verbatim=document.verbatim,
        tail=text[len(text.rstrip()) :],
    )


def _checked(day: str) -> str:
    """Filters compare dates as text, so one that is not in ISO form counts as none."""
    try:
        return date.fromisoformat(day).isoformat()
    except ValueError:
        return ""
