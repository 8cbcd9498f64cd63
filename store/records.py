"""What the index knows of a file and of a passage, and the numbers that name them."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import blake2b

from ..ingest.chunking.chunk import Chunk
from ..ingest.walk.listing import Stamp


def digest(text: str) -> int:
    """A hash of 63 bits, which fits the integer types of SQLite, tantivy and Arrow alike."""
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()) >> 1


def embedded_text(title: str, chunk: Chunk) -> str:
    """The chunk under those of its headings that it does not show itself. Never the file's name."""
    opening = chunk.text[: len(title) + len(chunk.section) + 40]
    headings = dict.fromkeys([title, *chunk.section.split(" › ")])
    context = " › ".join(heading for heading in headings if heading not in opening)
    return unicodedata.normalize("NFC", f"{context}\n{chunk.text}" if context else chunk.text)


@dataclass(frozen=True, slots=True)
class Passage:
    id: int  # survives edits elsewhere in the file
    key: int  # names the embedded text and so its vector; copies of a passage share it
    path: str
    stamp: Stamp
    title: str
    ordinal: int  # its position in the file, from 0
    chunk: Chunk


@dataclass(frozen=True, slots=True)
class FileRecord:
    """One row of the table: a file is always stored, replaced and dropped whole."""

    path: str
    folders: tuple[str, ...]  # the indexed folders whose rules let it in
    stamp: Stamp
    recipe: str  # how it was read and chunked
    title: str = ""
    chunks: tuple[Chunk, ...] = ()
    reason: str = ""  # why all of it, or with chunks a part of it, was skipped
    ignored: bool = False  # it holds a secret

    @property
    def id(self) -> int:
        return digest(self.path)

    @property
    def revision(self) -> int:
        return digest(repr((self.folders, self.stamp, self.recipe, self.reason)))

    @property
    def name(self) -> str:
        """The path below the innermost folder: the words by which people remember a file."""
        return self.path[max(map(len, self.folders)) :].lstrip(os.sep)

    def passages(self) -> Iterator[Passage]:
        seen = Counter[int]()
        for ordinal, chunk in enumerate(self.chunks):
            key = digest(embedded_text(self.title, chunk))
            seen[key] += 1
            own = digest(f"{self.path}\0{key}\0{seen[key]}")
            yield Passage(own, key, self.path, self.stamp, self.title, ordinal, chunk)
