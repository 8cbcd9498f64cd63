"""A piece of a document, as the chunker cuts it. With its id and its document, it is a passage."""

from dataclasses import dataclass
from typing import NamedTuple


class Heading(NamedTuple):
    level: int  # from 1
    title: str
    at: int  # where its section starts in the chunk's text


@dataclass(frozen=True, slots=True)
class Chunk:
    text: str  # verbatim where `lines` is set, but for line ends, which are always "\n"
    gap: str = ""  # the white space since the chunk before, so that neighbours join up exactly
    section: str = ""  # the heading path, joined by " › ", then the header of a table that was cut
    lines: tuple[int, int] | None = None  # 1-based and inclusive; None where text is extracted
    page: int | None = None  # the physical page or slide, from 1
    place: str = ""  # what a citation says in place of lines or a page: "slide 3", "Sales, rows 2-9"
    aliases: str = ""  # other spellings of what `text` shows, for keywords only: dates in ISO form
    part: int = 0  # which of its file's parts it belongs to, from 1; 0 for the file itself
    type: str = ""  # the extension of the attachment or member that it came from
    quoted: bool = False  # a reply's copy of an earlier mail
    headings: tuple[Heading, ...] = ()  # the sections that start in it
