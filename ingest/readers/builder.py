"""How readers put a document together: it keeps track of the heading path and the place."""

import re
from collections.abc import Iterable, Sequence

from ...text import scrubbed
from ..document import Block, Document, Kind

LABEL_LENGTH = 120
HEADER_LENGTH = 240
PREAMBLE_LENGTH = 2000  # the most that may stand above a title: badges, a letterhead, a menu
CELL_SEPARATOR = " | "
COLOUR = r"\x1b\[[\d;]*[A-Za-z]"  # a terminal's escape sequence

# Soft hyphens and byte order marks are unseen, yet would split a word in two.
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\ufeff\ufffe\uffff\ufb00-\ufb06\r\x0b\x0c]")
_SEEN_AS = dict(
    zip("ﬀﬁﬂﬃﬄﬅﬆ\r\x0b\x0c", ["ff", "fi", "fl", "ffi", "ffl", "st", "st", *"\n\n\n"], strict=True)
)
# What programs fill in for an author who gave no title.
_STOCK_TITLE = re.compile(
    r"\(?(anonymous|untitled.*|unknown( title)?|unspecified|"
    r"(word )?document ?\d*|powerpoint presentation|presentation ?\d*"
    r"|slide 1|microsoft \w+ - .*|\S+\.(html?|txt)|.*\.(docx?|dvi|indd|odt|pdf|pptx?|rtf|tex|xlsx?))\)?",
    re.IGNORECASE,
)


def as_seen(text: str) -> str:
    """Extracted text as a reader sees it."""
    text = re.sub(COLOUR, "", text) if "\x1b" in text else text
    return _UNSEEN.sub(lambda match: _SEEN_AS.get(match[0], ""), scrubbed(text).replace("\r\n", "\n"))


def label(text: str, length: int = LABEL_LENGTH) -> str:
    """One short line, fit for a title, a heading or a place."""
    line = " ".join(as_seen(text[: length * 8]).split())
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def row_line(cells: Iterable[str]) -> str:
    """A table's row on one line. Inner empty cells stay, so that values keep their columns."""
    texts = [" ".join(cell.split()) for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return as_seen(CELL_SEPARATOR.join(texts)).lstrip()


def header_index(widths: Sequence[int]) -> int:
    """Which row is the header, given each one's filled cells: titles above it fill fewer."""
    widest = max(widths[:20])
    return next(index for index, width in enumerate(widths) if width * 2 > widest or not widest)


class Builder:
    def __init__(self, title: str = "") -> None:
        self.title = ""
        self.name(title)
        self.blocks: list[Block] = []
        self.page: int | None = None
        self.place = ""
        self.lines: tuple[int, int] | None = None  # where in the file the next extracted text comes from
        self.path: tuple[str, ...] = ()
        self._levels: list[int] = []
        self._first_level: int | None = None

    def name(self, title: str) -> None:
        if (title := label(title)) and not _STOCK_TITLE.fullmatch(title):
            self.title = title

    def enter(self, level: int, name: str) -> None:
        """Move under a heading. Levels count from 1, and an empty name only leaves the last one."""
        while self._levels and self._levels[-1] >= level:
            self._levels.pop()
        self.path = self.path[: len(self._levels)]
        if name := label(name):
            self._levels.append(level)
            if self._first_level is None:
                self._first_level = level
            self.path += (name,)

    def add(self, text: str, kind: Kind = "prose", header: str = "", header_at: int = 0) -> None:
        """Add text exactly as it is."""
        if text:
            header = header and label(header, HEADER_LENGTH)
            self.blocks.append(
                Block(text, kind, self.path, self.page, self.place, header, header_at, lines=self.lines)
            )

    def heading(self, level: int, text: str) -> None:
        if text := " ".join(as_seen(text).split()):
            self.enter(level, text)
            self.add(text + "\n\n", "heading")

    def paragraph(self, text: str, kind: Kind = "prose") -> None:
        if text := as_seen(text).rstrip().lstrip("\n"):
            self.add(text + "\n\n", kind)

    def table(self, rows: Iterable[Sequence[str]]) -> None:
        filled = [(line, sum(map(bool, cells))) for cells in rows if (line := row_line(cells))]
        if not filled:
            return
        lines, widths = zip(*filled, strict=True)
        index = header_index(widths)
        header_at = sum(map(len, lines[:index])) + index
        self.add("\n".join(lines) + "\n\n", "table", lines[index] if widths[index] > 1 else "", header_at)

    def turn_to(self, page: int, unit: str) -> None:
        """Start a slide or the like, which is under no heading of the one before."""
        self.page, self.place = page, f"{unit} {page}"
        self.leave()

    def leave(self) -> None:
        """Move out from under every heading."""
        self.enter(0, "")

    def _heading_as_title(self) -> str:
        """The first heading, if it opens the document or spans nearly all of it. Never a subheading."""
        headed = [block for block in self.blocks if block.kind == "heading" and block.headings]
        if not headed:
            return ""
        title, is_top = headed[0].headings[0], (self._first_level or 0) <= 1
        spans = all(block.headings[0] == title for block in headed)
        sizes = [len(block.text.strip()) * (block.kind != "heading") for block in self.blocks]
        above = sum(sizes[: self.blocks.index(headed[0])])
        if not above:
            return title if is_top or spans else ""
        # In a very short document, half of the text says nothing.
        is_early = above <= min(PREAMBLE_LENGTH, max(sum(sizes) / 2, LABEL_LENGTH))
        return title if is_top and spans and is_early else ""

    def document(self, note: str = "", *, verbatim: bool = False) -> Document:
        return Document(self.title or self._heading_as_title(), tuple(self.blocks), note, verbatim)
