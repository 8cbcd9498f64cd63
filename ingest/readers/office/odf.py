"""OpenDocument text, spreadsheets, slides and drawings. Cells are stored as they are shown."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...document import NEEDS_PASSWORD, Document, Unreadable
from ..builder import Builder
from .package import Package, attribute, local
from .sheets import Row, add_sheet

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_DATE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}date-value"
_UNSEEN = {"tracked-changes", "note-citation", "ruby-text", "binary-data", "page-number", "forms", "scripts"}
_ASIDES = {"note", "annotation", "frame", "custom-shape", "rect", "ellipse", "g"}
_MOST_REPEATS = 1000  # styled cells repeat to the edge of the sheet


def _inline(element: Element, asides: list[Element]) -> str:
    """A paragraph's words. The notes and boxes anchored in it are set aside, to follow it."""
    parts = [element.text or ""]
    for child in element:
        tag = local(child.tag)
        if tag in _ASIDES:
            asides.append(child)
        elif tag not in _UNSEEN:
            parts.append({"s": " ", "tab": "\t", "line-break": "\n"}.get(tag) or _inline(child, asides))
        parts.append(child.tail or "")
    return "".join(parts)


def _lines(parent: Element) -> Iterator[str]:
    for child in parent:
        if child.tag.endswith(("}p", "}h")):
            asides: list[Element] = []
            yield _inline(child, asides)
            for aside in asides:
                yield from _lines(aside)
        elif local(child.tag) not in _UNSEEN:
            yield from _lines(child)


def _repeats(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}-repeated", 1))


def _row_elements(table: Element) -> Iterator[Element]:
    for child in table:
        if child.tag == f"{_TABLE}table-row":
            yield child
        elif child.tag.endswith(("-rows", "-row-group")):
            yield from _row_elements(child)


def _rows(table: Element) -> Iterator[Row]:
    number = 1
    for element in _row_elements(table):
        row, column = Row(number, {}, []), 0
        for cell in element:
            span = _repeats(cell, "columns")
            cell[:] = sorted(cell, key=lambda part: part.tag.endswith("}annotation"))  # the value first
            if text := " ".join(_lines(cell)).strip():
                row.cells.update(dict.fromkeys(range(column, column + min(span, _MOST_REPEATS)), text))
                row.dates.extend([date[:10]] if (date := cell.get(_DATE)) else ())
            column += span
        for copy in range(min(_repeats(element, "rows"), _MOST_REPEATS) if row.cells else 0):
            yield row._replace(number=number + copy)
        number += _repeats(element, "rows")


def _add(builder: Builder, parent: Element) -> None:
    for child in parent:
        tag = local(child.tag)
        if tag in ("h", "p"):
            asides: list[Element] = []
            text = _inline(child, asides)
            if tag == "h" or attribute(child, "style-name") == "Title":
                builder.heading(int(attribute(child, "outline-level") or 0), text)
            else:
                builder.paragraph(text)
            for aside in asides:
                _add(builder, aside)
        elif tag == "table":
            builder.table([" ".join(_lines(cell)) for cell in row] for row in _row_elements(child))
        elif tag not in _UNSEEN and attribute(child, "class") not in ("title", "page-number"):
            _add(builder, child)


def read(data: bytes) -> Document:
    package = Package(data)
    if package.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable(NEEDS_PASSWORD)
    builder = Builder(package.title("meta.xml"))
    (body,) = package.xml("content.xml").iterfind("{*}body/*")
    if local(body.tag) == "spreadsheet":
        for table in body.iterfind(f"{_TABLE}table"):
            add_sheet(builder, attribute(table, "name"), _rows(table))
    elif local(body.tag) == "text":
        _add(builder, body)
        builder.leave()
        for styles in package.xml("styles.xml").iterfind("{*}master-styles"):  # page headers and footers
            builder.paragraph("\n".join(dict.fromkeys(_lines(styles))))
    else:
        for number, page in enumerate(body.iterfind("{*}page"), start=1):
            builder.turn_to(number, "slide" if local(body.tag) == "presentation" else "page")
            titles = (frame for frame in page if attribute(frame, "class") == "title")
            builder.heading(1, " ".join(line for frame in titles for line in _lines(frame)))
            _add(builder, page)
    return builder.document()
