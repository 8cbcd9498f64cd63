"""What Excel's formats share, apart from their cells."""

import re
from collections.abc import Iterable, Iterator
from typing import Protocol

from ...document import Document
from ..builder import Builder
from .drawings import graphics, shapes
from .embedded import Embedded
from .flow import add_items
from .package import Package
from .properties import finish, package_properties
from .tables import Merge, Row, add_comments, add_sheet

_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|.)')
_MARGIN_SECTION = re.compile("&[LCR]")


class Sheets(Protocol):
    sheets: list[tuple[str, str]]  # each one's link and name

    def rows(self, sheet: str, merges: list[Merge], margins: list[str]) -> Iterator[Row]:
        """Also collects the merged cells, and the headers and footers of the printed page."""
        ...

    def comments(self, sheet: str) -> Iterator[tuple[int, str]]: ...


def add_margins(builder: Builder, margins: Iterable[str]) -> None:
    """The words of page headers and footers, without their formatting codes or "Page 1 of 9"."""
    sections = (each for margin in margins for each in _MARGIN_SECTION.split(margin.replace("&&", "\0")))
    texts = (_MARGIN_CODE.sub("", each).replace("\0", "&").strip() for each in sections if "&P" not in each)
    add_sheet(builder, "Page headers", ())
    builder.paragraph("\n".join(dict.fromkeys(text for text in texts if any(map(str.isalnum, text)))))


def workbook_document(package: Package, workbook: Sheets) -> Document:
    builder, embedded, links = Builder(), Embedded(package), package.links(package.main_part())
    margins: list[str] = []
    for link, name in workbook.sheets:
        kind, sheet = links.get(link, ("", ""))
        if kind == "worksheet":
            merges: list[Merge] = []
            add_sheet(builder, name, workbook.rows(sheet, merges, margins), merges)
            add_comments(builder, name, workbook.comments(sheet))
        add_sheet(builder, f"{name}, text boxes", ())
        for drawing in package.linked(sheet, "drawing") if sheet else ():
            add_items(builder, shapes(package.xml(drawing)))
            add_items(builder, graphics(package, drawing, values=False))
        add_items(builder, embedded.within(sheet))
    add_margins(builder, margins)
    return finish(builder, package_properties(package), embedded.note())
