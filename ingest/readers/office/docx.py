"""Word: DOCX, and the single XML files that Word also saves. Tracked changes count as accepted."""

from collections.abc import Iterable, Iterator
from io import BytesIO
from xml.etree.ElementTree import Element, tostring
from zipfile import ZipFile

from ...document import Document
from ..registry import read_bytes
from .docx_styles import Styles, applied, is_on, value
from .drawings import graphic
from .embedded import Embedded
from .flow import Cell, Item, Paragraph, Table, flow_document
from .formulas import linear
from .numbering import Counters
from .package import Package, attribute, flat_xml, local
from .properties import package_properties, xml_properties
from .sniff import reads
from .symbols import in_font, symbol

_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "sdtEndPr", "rt", "sectPr", "instrText", "binData"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ASIDES = ("footnotes", "endnotes", "comments", "header", "footer")


def _children(parent: Element, name: str) -> Iterator[Element]:
    """A table's rows or a row's cells, which content controls may wrap."""
    for child in parent:
        if (tag := local(child.tag)) == name:
            yield child
        elif tag in ("sdt", "sdtContent", "customXml", "ins"):
            yield from _children(child, name)


class _Story:
    """One flow of text: the body, the footnotes or a page header. Each counts its lists by itself."""

    def __init__(self, styles: Styles, embedded: Embedded | None = None, part: str = "") -> None:
        self.styles, self.embedded, self.part = styles, embedded, part
        self.package = embedded.package if embedded else None
        self.links = self.package.links(part) if self.package else {}
        self.counters = Counters(styles.english)
        self.boxes: _Story | None = None
        self.fields: list[bool] = []  # for each open field, whether its code is still being given

    def items(self, parent: Element) -> Iterator[Item]:
        carried = ""  # the text before a deleted paragraph mark, which joins the next paragraph
        for child in parent:
            tag = local(child.tag)
            if tag == "p":
                anchored: list[Item] = []
                properties = child[0] if len(child) and local(child[0].tag) == "pPr" else None
                style = self.styles.get(value(properties, "pStyle"))
                text = carried + self._text(child, anchored, style.hidden)
                self.fields.clear()  # a field that is never closed must not hide the rest
                marks = {local(each.tag) for each in (() if properties is None else properties.iter())}
                carried = text if marks & {"del", "moveFrom"} else ""
                if not marks & {"del", "moveFrom"} and (text or "sectPr" not in marks):
                    style = applied(style, properties) if marks & {"numPr", "outlineLvl"} else style
                    number = self.counters.label(self.styles.lists.get(style.list_id), style.depth or 0)
                    if "listPr" in marks:  # Word 2003 stores the number as shown
                        number = _stored_number(properties)
                    yield Paragraph(text, style.level, number if text or "vanish" not in marks else "")
                yield from anchored
            elif tag == "tbl":
                yield self._table(child)
            elif tag == "altChunk":
                yield from self._imported(attribute(child, "id"))
            elif tag not in _UNSEEN and tag != "Fallback":
                yield from self.items(child)
        if carried:
            yield Paragraph(carried)

    def _table(self, table: Element) -> Table:
        rows: list[list[Cell]] = []
        for row in _children(table, "tr"):
            if row.find("{*}trPr/{*}del") is None:
                skipped = int(value(row, "trPr/gridBefore") or 0)
                rows.append([*[Cell([], skipped)] * (skipped > 0), *map(self._cell, _children(row, "tc"))])
        return Table(rows)

    def _cell(self, cell: Element) -> Cell:
        own = {local(each.tag): each for each in cell.iterfind("{*}tcPr/*")}
        columns = int(attribute(own.get("gridSpan"), "val") or 1)
        continued = "vMerge" in own and attribute(own["vMerge"], "val") != "restart"
        return Cell(list(self.items(cell)), columns, continued)

    def _imported(self, link: str) -> Iterator[Item]:
        """HTML or RTF that a program left for Word to merge in."""
        _, part = self.links.get(link, ("", ""))
        if self.package and part in self.package:
            document = read_bytes(part, self.package.open(part).read())
            for block in document.blocks:
                yield Paragraph(block.text, len(block.headings) if block.kind == "heading" else 0)

    def _mark_field(self, kind: str) -> None:
        if kind != "begin" and self.fields:
            self.fields.pop()
        if kind != "end":
            self.fields.append(kind == "begin")

    def _run(self, run: Element, anchored: list[Item], hidden: bool) -> str:
        font = ""
        for each in run[0] if len(run) and local(run[0].tag) == "rPr" else ():
            if (tag := local(each.tag)) == "vanish":
                hidden = is_on(each)
            elif tag == "rStyle":
                hidden = hidden or self.styles.get(attribute(each, "val")).hidden
            elif tag == "rFonts":
                font = each.get(each.tag.removesuffix("rFonts") + "ascii", "")
        return in_font(font, self._text(run, anchored, hidden))

    def _text(self, parent: Element, anchored: list[Item], hidden: bool) -> str:
        """The words within a paragraph. Its text boxes and charts go to `anchored`, to follow it."""
        text = ""
        for child in parent:
            tag = local(child.tag)
            if tag == "t":
                text += "" if hidden or any(self.fields) else child.text or ""
            elif tag == "r":
                text += self._run(child, anchored, hidden)
            elif tag in _UNSEEN:
                pass
            elif tag in _CHARACTERS:
                text += _CHARACTERS[tag]
            elif tag == "fldChar":
                self._mark_field(attribute(child, "fldCharType"))
            elif tag == "sym":
                text += symbol(attribute(child, "font"), int(attribute(child, "char") or "20", 16))
            elif tag == "p":  # in a drawing, or in a note of Word 2003
                anchored.append(Paragraph(self._text(child, anchored, hidden)))
            elif tag == "AlternateContent":  # its alternatives all say the same
                text += "".join(self._text(first, anchored, hidden) for first in child[:1])
            elif tag in ("txbxContent", "tbl", "chart", "relIds", "textpath", "OLEObject"):
                anchored += self._anchored(child)
            elif (inner := self._text(child, anchored, hidden)) and "/math}" in child.tag:
                text += linear(child, inner)
            else:
                text += inner
        return text

    def _anchored(self, element: Element) -> Iterable[Item]:
        match local(element.tag):
            case "txbxContent":
                self.boxes = self.boxes or _Story(self.styles, self.embedded, self.part)
                # A heading in a side box does not govern the text that follows the box.
                return [
                    each._replace(level=min(each.level, 0)) if isinstance(each, Paragraph) else each
                    for each in self.boxes.items(element)
                ]
            case "tbl":
                return [self._table(element)]
            case "textpath":  # WordArt
                return [Paragraph(element.get("string", ""))]
            case _:
                link = self.links.get(attribute(element, "id") or attribute(element, "dm"))
                if not (self.embedded and link):
                    return ()
                return [*graphic(self.embedded.package, *link), *self.embedded.items(*link)]


def _stored_number(properties: Element | None) -> str:
    number = value(properties, "listPr/t")
    return number if any(map(str.isalnum, number)) and number != "o" else "-" * bool(number)


def _zipped(flat: Element) -> bytes:
    """A package from its flat form, which has the parts one after another."""
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for part in flat:
            for root in part.iterfind("{*}xmlData/*"):
                archive.writestr(attribute(part, "name").lstrip("/"), tostring(root))
    return buffer.getvalue()


def _read_2003(root: Element) -> Document:
    styles = Styles(next(root.iterfind("{*}styles"), Element("")), Element(""))
    body = [item for each in root.iterfind("{*}body") for item in _Story(styles).items(each)]
    margins = (each for each in root.iter() if local(each.tag) in ("hdr", "ftr"))
    properties = xml_properties(next(root.iterfind("{*}DocumentProperties"), Element("")))
    return flow_document(body, map(_Story(styles).items, margins), properties)


@reads("docx")
def read(data: bytes) -> Document:
    if not data.startswith(b"PK"):
        root = flat_xml(data)
        if local(root.tag) != "package":
            return _read_2003(root)
        data = _zipped(root)
    package = Package(data)
    main = package.main_part()
    styles = Styles(package.related(main, "styles"), package.related(main, "numbering"))
    embedded, asides = Embedded(package), list[list[Item]]()
    for kind in _ASIDES:
        for part in package.linked(main, kind):
            root, story = package.xml(part), _Story(styles, embedded, part)
            asides += [list(story.items(each)) for each in ([root] if kind in ("header", "footer") else root)]
    body = list(_Story(styles, embedded, main).items(package.xml(main)))
    return flow_document(body, asides, package_properties(package), embedded.note())
