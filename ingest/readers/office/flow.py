"""The paragraphs and tables of a word processor's text, whatever its file format, as a document."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ...document import Document
from ..builder import Builder, label
from .numbering import BULLET
from .properties import Properties, finish
from .tables import Merge, Row, add_table

TITLE = -1
_LONGEST_HEADING = 200  # contracts put whole clauses in a heading's style, for the sake of its numbers
_TITLE_WITHIN = 20  # blocks from the start
_PAGE_NUMBER = re.compile(r"\W{0,3}\d{1,3}\W{0,3}")
_HEADING_STYLE = re.compile(r"heading ?([1-9])", re.IGNORECASE)


class Paragraph(NamedTuple):
    text: str
    level: int = 0  # of a heading, from 1; or TITLE
    number: str = ""  # its automatic number or bullet

    def shown(self) -> str:
        text = self.text.strip()
        return (
            f"{self.number} {text}".rstrip() if self.number and (text or self.number != BULLET) else self.text
        )


class Cell(NamedTuple):
    content: "list[Item]"
    columns: int = 1
    continued: bool = False  # merged with the cell above, which hides any text of its own


class Table(NamedTuple):
    rows: list[list[Cell]]


Item = Paragraph | Table


def style_level(name: str) -> int:
    """Word stores its built-in styles under their English names, whatever it shows."""
    heading = _HEADING_STYLE.fullmatch(name)
    return int(heading[1]) if heading else TITLE if name.lower() == "title" else 0


def lines(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        if isinstance(item, Paragraph):
            yield item.shown()
        else:
            for row in item.rows:
                yield " ".join(line for cell in row if not cell.continued for line in lines(cell.content))


def _add_table(builder: Builder, table: Table) -> None:
    rows: list[Row] = []
    merges: list[Merge] = []
    above: dict[int, Merge] = {}
    for number, cells in enumerate(table.rows):
        row, column = Row(number, {}, []), 0
        here: dict[int, Merge] = {}
        for cell in cells:
            text = " ".join(lines(cell.content)).strip()
            if cell.continued and column in above:
                here[column] = above.pop(column)._replace(bottom=number)
            elif text:
                row.cells[column] = text
                here[column] = Merge(number, column, number, column + cell.columns - 1)
            column += cell.columns
        merges += [merge for merge in above.values() if merge[:2] != merge[2:]]
        above = here
        rows.append(row)
    add_table(builder, rows, [*merges, *(merge for merge in above.values() if merge[:2] != merge[2:])])


def _is_layout(table: Table) -> bool:
    return all(len(row) == 1 for row in table.rows)


def add_items(builder: Builder, items: Iterable[Item]) -> None:
    for item in items:
        if isinstance(item, Table):
            if _is_layout(item):
                add_items(builder, (each for row in item.rows for each in row[0].content))
            else:
                _add_table(builder, item)
        elif not item.text.strip():  # an empty paragraph's number matters only in a table, as the row's
            pass
        elif item.level > 0 and len(item.text) > _LONGEST_HEADING:
            builder.enter(item.level, "")
            builder.paragraph(item.shown())
        elif item.level > 0 and item.number != BULLET:
            builder.heading(item.level, item.shown())
        else:
            if item.level == TITLE and not builder.title and len(builder.blocks) < _TITLE_WITHIN:
                builder.name(item.text)
            builder.paragraph(item.shown())


def flow_document(
    body: Iterable[Item], asides: Iterable[Iterable[Item]], properties: Properties, note: str = ""
) -> Document:
    """`asides` are the footnotes, comments and page headers. They follow the text, under no heading."""
    builder, body = Builder(), list(body)
    add_items(builder, body)
    builder.leave()
    texts = ("\n".join(filter(str.strip, lines(aside))).strip() for aside in asides)
    for text in dict.fromkeys(texts):  # every section repeats the page's header
        builder.paragraph("" if _PAGE_NUMBER.fullmatch(text) else text)
    document = finish(builder, properties, note)
    # "1. Definitions" may open a document, but is not its title.
    numbered = (item for item in body if isinstance(item, Paragraph) and item.level > 0 and item.number)
    if not builder.title and any(label(item.shown()) == document.title for item in numbered):
        return replace(document, title="")
    return document
