"""OpenDocument text, spreadsheets, slides and drawings, zipped or flat. Cells are stored as shown."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from ...document import NEEDS_PASSWORD, Document, Unreadable
from ..builder import Builder
from .flow import add_items, flow_document, lines
from .odf_lists import Styles
from .odf_text import MOST_REPEATS, TABLE, Text, count, row_elements
from .package import Package, attribute, local
from .properties import finish, xml_properties
from .sniff import reads
from .tables import Merge, Row, add_sheet
from .workbook import add_margins

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def _cell_text(cell: Element, text: Text) -> str:
    if len(cell) == 1 and not len(cell[0]):  # nearly every cell is one plain paragraph
        return (cell[0].text or "").strip()
    cell[:] = sorted(cell, key=lambda part: not part.tag.endswith("}p"))  # the value before its comment
    shown = " ".join(lines(text.items(cell))).strip()
    # A program that writes a sheet may give the value alone.
    return shown or next((value for key, value in cell.items() if key.endswith(("}value", "-value"))), "")


def _rows(table: Element, text: Text, merges: list[Merge]) -> Iterator[Row]:
    number = 1
    for element in row_elements(table):
        row, column = Row(number, {}, []), 0
        for cell in element:
            repeats = count(cell, "columns-repeated")
            if local(cell.tag) == "table-cell" and (shown := _cell_text(cell, text)):
                row.cells.update(dict.fromkeys(range(column, column + min(repeats, MOST_REPEATS)), shown))
                row.dates.extend([date[:10]] if (date := cell.get(f"{_OFFICE}date-value")) else ())
                down, across = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                if down * across > 1:
                    merges.append(Merge(number, column, number + down - 1, column + across - 1))
            column += repeats
        for copy in range(min(count(element, "rows-repeated"), MOST_REPEATS) if row.cells else 0):
            yield Row(number + copy, dict(row.cells), row.dates)
        number += count(element, "rows-repeated")


def _add_sheets(builder: Builder, body: Element, text: Text) -> None:
    for table in body.iterfind(f"{TABLE}table"):
        name, merges = attribute(table, "name"), list[Merge]()
        add_sheet(builder, name, _rows(table, text, merges), merges)
        add_sheet(builder, f"{name}, text boxes", ())
        for shapes in table.iterfind(f"{TABLE}shapes"):
            add_items(builder, text.items(shapes))


def _has_field(paragraph: Element) -> bool:
    return any(local(each.tag) not in ("p", "span", "s") for each in paragraph.iter())


def _add_pages(builder: Builder, body: Element, styles: Styles) -> int:
    pages = body.findall("{*}page")
    footers = {attribute(each, "name"): each.text or "" for each in body.iterfind("{*}footer-decl")}
    for number, page in enumerate(pages, start=1):
        builder.turn_to(number, "slide" if local(body.tag) == "presentation" else "page")
        text = Text(styles)
        titles = (frame for frame in page if attribute(frame, "class") == "title")
        builder.heading(1, " ".join(line for frame in titles for line in lines(text.items(frame))))
        add_items(builder, text.items(page))
        builder.paragraph(footers.pop(attribute(page, "use-footer-name"), ""))
    return len(pages)


def _parts(data: bytes) -> tuple[Element, Element, Element]:
    """The content, the styles and the properties."""
    if not data.startswith(b"PK"):
        root = fromstring(data)
        return root, root, next(root.iterfind("{*}meta"), Element(""))
    package = Package(data)
    if package.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable(NEEDS_PASSWORD)
    return package.xml("content.xml"), package.xml("styles.xml"), package.xml("meta.xml")


@reads("odf")
def read(data: bytes) -> Document:
    content, shared, meta = _parts(data)
    styles, properties = Styles([shared, content]), xml_properties(meta)
    (body,) = content.iterfind("{*}body/*")
    if local(body.tag) == "text":
        margins = map(Text(styles).items, shared.iterfind("{*}master-styles/*/*"))
        return flow_document(Text(styles).items(body), margins, properties)
    builder = Builder()
    if local(body.tag) == "spreadsheet":
        _add_sheets(builder, body, Text(styles))
        # Calc's own headers are fields alone, such as the sheet's name and "Page 1".
        typed = (each for each in shared.iterfind("{*}master-styles//{*}p") if not _has_field(each))
        add_margins(builder, ("".join(each.itertext()).replace("&", "&&") for each in typed))
        return finish(builder, properties)
    return finish(builder, properties, pages=_add_pages(builder, body, styles))
