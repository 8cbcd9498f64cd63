"""The one shape that every reader yields, whatever the format."""

from dataclasses import dataclass, field
from typing import Literal

# A heading opens a section and stays with the text below it. Code and tables are kept whole where
# they fit. A payload is base64: no chunk holds it, and it is here for its line count alone.
Kind = Literal["heading", "prose", "code", "table", "payload"]
Fields = dict[str, str | list[str]]  # names are in lower case


@dataclass(frozen=True, slots=True)
class Block:
    text: str  # with the white space that follows it, so that blocks join up into the whole text
    kind: Kind = "prose"
    headings: tuple[str, ...] = ()  # outermost first; a heading's own path ends in itself
    page: int | None = None
    place: str = ""
    header: str = ""  # a table's header or a definition's signature, for the chunks that lack it
    header_at: int = 0  # where the header starts in `text`
    rows: tuple[int, ...] = ()  # in a sheet, the row number of each line
    dates: tuple[str, ...] = ()  # in a sheet, the dates of each line in ISO form
    lines: tuple[int, int] | None = None  # where the text is not verbatim, the file's lines that it came from
    type: str = ""  # the extension, as ".pdf", of the attachment or member that it came from
    quoted: bool = False  # a reply's copy of an earlier mail


@dataclass(frozen=True, slots=True)
class Document:
    title: str  # from the content, never from the file's name, so that a rename embeds nothing
    blocks: tuple[Block, ...]
    note: str = ""  # what could not be read, such as scanned pages
    verbatim: bool = False  # the blocks are the file's own text, so chunks cite lines
    date: str = ""  # its own, as "2026-05-12": a mail's, an event's, or that in its front matter
    modified: str = ""  # likewise, the last change that it records itself
    fields: Fields = field(default_factory=Fields)  # "from", "to", "cc", "author", "tags", front matter
    pages: int | None = None  # how many pages or slides it has, with those that hold no text
    # The mails of a mailbox, the events of a calendar or the members of an archive. Parts have no parts.
    parts: tuple["Document", ...] = ()
    member: str = ""  # of a part: its path in the archive, as "2025/refund.txt" or "old.zip › a.txt"
    size: int = 0  # of a part, in bytes


def all_blocks(document: Document) -> list[Block]:
    return [block for each in (document, *document.parts) for block in each.blocks]


@dataclass(frozen=True, slots=True)
class Skipped:
    reason: str
    ignored: bool = False  # left out on purpose, as a secret, and not for want of a reader
    transient: bool = False  # the cause may pass while the file stays the same: a lock, a time-out


class Unreadable(Exception):
    """Raised by a reader, with the reason in words for the file's owner."""


BINARY = "is binary, in no format that findwell reads"
NEEDS_PASSWORD = "needs a password"
