"""OpenDocument text, spreadsheets, slides and drawings, zipped or flat. Cells are stored as shown."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ...document import NEEDS_PASSWORD, Document, Unreadable
from ..builder import Builder
from .flow import add_items, flow_document, lines
from .odf_lists import Styles
from .odf_text import MOST_REPEATS, TABLE, Text, count, row_elements
from .package import Package, attribute, flat_xml, local
from .properties import finish, xml_properties
from .sniff import reads
from .tables import Merge, Row, add_sheet
from .workbook import add_margins

_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_ANCHORS = {"shapes", "table-cell", "covered-table-cell"}
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def _cell_text(cell: Element, text: Text) -> str:
    if len(cell) == 1 and not len(cell[0]) and cell[0].text:  # nearly every cell is one plain paragraph
        return cell[0].text.strip()
    if not len(cell) and f"{_OFFICE}value-type" not in cell.attrib:
        return ""
    # The value comes before its comment. Shapes are only anchored in a cell, and are read with the others.
    own = [part for part in cell if not part.tag.startswith(_DRAWING)]
    own.sort(key=lambda part: not part.tag.endswith("}p"))
    shown = " ".join(lines(text.items(own))).strip()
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
        anchors = (each for each in table.iter() if local(each.tag) in _ANCHORS)
        add_items(
            builder, text.items(part for each in anchors for part in each if part.tag.startswith(_DRAWING))
        )


def _has_field(paragraph: Element) -> bool:
    return any(local(each.tag) not in ("p", "span", "s") for each in paragraph.iter())


def _add_pages(builder: Builder, body: Element, text: Text) -> int:
    pages = body.findall("{*}page")
    footers = {attribute(each, "name"): each.text or "" for each in body.iterfind("{*}footer-decl")}
    for number, page in enumerate(pages, start=1):
        builder.turn_to(number, "slide" if local(body.tag) == "presentation" else "page")
        titles = (frame for frame in page if attribute(frame, "class") == "title")
        builder.heading(1, " ".join(line for frame in titles for line in lines(text.items(frame))))
        add_items(builder, text.items(page))
        builder.paragraph(footers.pop(attribute(page, "use-footer-name"), ""))
    return len(pages)


def _parts(data: bytes, package: Package | None) -> tuple[Element, Element, Element]:
    """The content, the styles and the properties."""
    if package is None:
        root = flat_xml(data)
        return root, root, next(root.iterfind("{*}meta"), Element(""))
    if package.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable(NEEDS_PASSWORD)
    return package.xml("content.xml"), package.xml("styles.xml"), package.xml("meta.xml")


@reads("odf")
def read(data: bytes) -> Document:
    package = Package(data) if data.startswith(b"PK") else None
    content, shared, meta = _parts(data, package)
    styles, properties = Styles([shared, content]), xml_properties(meta)
    (body,) = content.iterfind("{*}body/*")
    if local(body.tag) == "text":
        margins = map(Text(styles).items, shared.iterfind("{*}master-styles/*/*"))
        return flow_document(Text(styles, package).items(body), margins, properties)
    builder = Builder()
    if local(body.tag) == "spreadsheet":
        _add_sheets(builder, body, Text(styles))
        # Calc's own headers are fields alone, such as the sheet's name and "Page 1".
        typed = (each for each in shared.iterfind("{*}master-styles//{*}p") if not _has_field(each))
        add_margins(builder, ("".join(each.itertext()).replace("&", "&&") for each in typed))
        return finish(builder, properties)
    # Slides may hold any text in a list, even a title or a table's cell, without showing a bullet.
    pages = _add_pages(builder, body, Text(styles, package, bullets=False))
    return finish(builder, properties, pages=pages)
