"""Pages of spans to the blocks of a document."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

from ..builder import HEADER_LENGTH, Builder, as_seen, label, row_line
from .bookmarks import Bookmark, align_levels, place_bookmarks
from .headings import find_headings, find_title
from .layout import Item, Paragraph, lay_out
from .running import drop_running
from .span import UNSPACED, Page
from .tables import Table, continued

_WRAP = re.compile(rf"\n(?<=[^\n]{{15}}{UNSPACED}\n)(?={UNSPACED})")  # a short line is a heading or a cell
_BROKEN = re.compile(r"[-\xad]\n(?<=\w..)(?=(\w{1,30}))", re.DOTALL)
_LAST_WORD = re.compile(r"\b\w*\Z")
_INTERRUPTION = 3  # paragraphs that may stand between two parts of a table


def _joiner(pages: Sequence[Page]) -> Callable[[Iterable[str]], str]:
    """A function that joins the lines of a paragraph or a cell, and mends the words broken between them."""
    words = (word for page in pages for span in page.spans if "-" in span.text for word in span.text.split())
    compounds = {
        f"{before}-{after}".lower()
        for word in words
        if "-" in word
        for before, after in pairwise(re.split(r"\W", word))
    }

    def hyphen(match: re.Match[str]) -> str:
        """It stays in a code, or in a compound seen elsewhere in the document."""
        before = "".join(_LAST_WORD.findall(match.string[max(match.start() - 30, 0) : match.start()]))
        after = match[1]
        one_word = after.isalpha() and before.isalpha() and after[0].isupper() == before[-1].isupper()
        return "" if one_word and f"{before}-{after}".lower() not in compounds else match[0][0]

    def join(lines: Iterable[str]) -> str:
        text = "\n".join(lines)
        if "\n" not in text:
            return text
        text = _BROKEN.sub(hyphen, text)
        return text if text.isascii() else _WRAP.sub("", text)

    return join


def _carries_on(before: Paragraph, after: Paragraph) -> bool:
    """Whether they are one paragraph, parted by a change of type or by the end of a column."""
    broken = after.y < before.lines[-1].y and after.lines[0].text[0].islower()
    return after.attached or (broken and before.lines[-1].text[-1] not in ".!?:")


class _Composer:
    def __init__(self, builder: Builder, pages: Sequence[Page]) -> None:
        self.builder, self.join = builder, _joiner(pages)
        self.table: Table | None = None  # the last one with a header
        self.header = ""
        self.table_page = self.since_table = 0

    def add_table(self, table: Table, page: int) -> None:
        near = self.since_table <= _INTERRUPTION and page - self.table_page <= 1
        cells = continued(table, self.table, page > self.table_page) if self.table and near else None
        lines = [row_line(map(self.join, row)) for row in cells or table.cells]
        if cells:
            header_at = -1  # it is before this block, so even the first passage lacks it
        else:
            heads = lines[: table.header_rows]
            while len(heads) > 1 and sum(map(len, heads)) + 3 * len(heads) > HEADER_LENGTH:
                del heads[0]  # the lowest row names the columns
            self.table, self.header, header_at = table if heads else None, " / ".join(heads), 0
        self.builder.add("\n".join(lines) + "\n\n", "table", self.header, header_at)
        self.table_page, self.since_table = page, 0

    def add_page(self, page: Page, items: Sequence[Item | Bookmark], number: int) -> None:
        builder, join = self.builder, self.join
        prose: list[Paragraph] = []
        for item in [*items, None]:
            is_prose = isinstance(item, Paragraph) and not item.level
            if prose and not (is_prose and isinstance(item, Paragraph) and _carries_on(prose[-1], item)):
                builder.paragraph(join(line.text for paragraph in prose for line in paragraph.lines))
                prose = []
            if isinstance(item, Table):
                self.add_table(item, number)
            elif isinstance(item, Bookmark):
                builder.enter(item.level, item.name)
                if item.heading:
                    builder.add(as_seen(join(line.text for line in item.heading.lines)) + "\n\n", "heading")
            elif item:
                self.since_table += 1
                if item.level:
                    builder.heading(item.level, join(line.text for line in item.lines))
                else:
                    prose.append(item)
        builder.paragraph(page.aside)


def compose(
    builder: Builder,
    pages: Sequence[Page],
    bookmarks: Mapping[int, Sequence[Bookmark]],
    numbered: bool = True,
) -> str:
    """Add the pages to the builder. The result is the title that the first page shows, if any."""
    drop_running(pages)
    laid_out = [lay_out(page) for page in pages]
    find_headings(laid_out)
    title = find_title(laid_out)
    placed = [
        place_bookmarks(items, bookmarks[at]) if at in bookmarks else items
        for at, items in enumerate(laid_out)
    ]
    align_levels(placed)
    composer = _Composer(builder, pages)
    for number, (page, items) in enumerate(zip(pages, placed, strict=True), start=1):
        builder.page = number if numbered else None
        composer.add_page(page, items, number)
    return label(composer.join(title))
