"""The paragraphs, lists and tables of OpenDocument text, also on a slide or in a cell."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from xml.etree.ElementTree import Element

from .flow import TITLE, Cell, Item, Paragraph, Table
from .numbering import BULLET, Counters, ListRules
from .odf_lists import Styles
from .package import Package, attribute, local, resolve

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
MOST_REPEATS = 1000  # styled cells repeat to the edge of the sheet
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_UNSEEN = {"tracked-changes", "note-citation", "ruby-text", "binary-data", "page-number", "forms", "scripts",
           "number", "meta", "settings", "styles", "automatic-styles", "master-styles", "script"}  # fmt: skip
_ASIDES = {"note", "annotation", "frame", "custom-shape", "rect", "ellipse", "g", "line", "connector",
           "polygon", "path", "circle", "caption"}  # fmt: skip
_WHITE_SPACE = re.compile(r"[ \t\n]+")
_CHANGE_MARKS = ("change-start", "change-end")
_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}


def _collapsed(text: str | None) -> str:
    """As in HTML, a line end and the indent after it are one space."""
    return _WHITE_SPACE.sub(" ", text) if text and "\n" in text else text or ""


def count(element: Element, what: str) -> int:
    """One of a row's or cell's counts: "columns-repeated", "rows-spanned" and so on."""
    return int(element.get(f"{TABLE}number-{what}", 1))


def row_elements(table: Element) -> Iterator[Element]:
    for child in table:
        if child.tag == f"{TABLE}table-row":
            yield child
        elif child.tag.endswith(("-rows", "-row-group")):
            yield from row_elements(child)


class Text:
    def __init__(self, styles: Styles, package: Package | None = None, *, bullets: bool = True) -> None:
        """With the `package`, charts and other embedded objects are read too."""
        self._package, self._objects = package, set[str]()
        self._styles, self._bullets = styles, bullets
        self._counters = Counters(styles.english)
        self._deletions: set[str] = set()
        self._deleting: set[str] = set()  # those that have started and not ended
        self._by_id: dict[str, object] = {}  # the sequences that later lists may continue
        self._by_style: dict[str, object] = {}

    def items(self, parent: Iterable[Element]) -> Iterator[Item]:
        for child in parent:
            yield from self._element(child)

    def _element(self, element: Element) -> Iterator[Item]:
        match tag := local(element.tag):
            case "p":
                yield from self._paragraph(element)
            case "h":
                yield from self._paragraph(element, partial(self._outline_number, element))
            case "list":
                style = self._list_style(element)
                yield from self._list(element, style, self._sequence(element, style), 0)
            case "numbered-paragraph":
                rules = ListRules(
                    attribute(element, "list-id"), self._styles.lists.get(self._list_style(element), {})
                )
                yield from self._entry(element, rules, int(attribute(element, "level") or 1) - 1, "")
            case "object" if self._package and (folder := attribute(element, "href")):
                if (part := resolve("", f"{folder}/content.xml")) not in self._objects:
                    self._objects.add(part)
                    yield from Text(self._styles).items(self._package.xml(part))
            case "tracked-changes":
                deletions = (region for region in element if region.find("{*}deletion") is not None)
                self._deletions = {attribute(region, "id") for region in deletions}
            case "change-start" | "change-end":
                self._note_change(element)
            case "table":
                yield Table([self._cells(row) for row in row_elements(element)])
            case _ if tag not in _UNSEEN and attribute(element, "class") not in ("title", "page-number"):
                yield from self.items(element)
            case _:
                pass

    def _note_change(self, mark: Element) -> None:
        """Deleted text may stay in its place, between two marks that can be paragraphs apart."""
        if (change := attribute(mark, "change-id")) in self._deletions:
            self._deleting ^= {change}

    def _inline(self, element: Element, asides: list[Element]) -> str:
        """A paragraph's words. The notes and boxes anchored in it are set aside, to follow it."""
        hidden = self._styles.is_hidden(element.get(f"{_TEXT}style-name", ""))
        parts = ["" if hidden or self._deleting else _collapsed(element.text)]
        for child in element:
            tag = local(child.tag)
            if tag in _CHANGE_MARKS:
                self._note_change(child)
            elif tag in _ASIDES:
                asides += [] if self._deleting else [child]
            elif tag not in _UNSEEN or child.tag == f"{_TEXT}meta":
                parts.append(_CHARACTERS.get(tag) or self._inline(child, asides))
            parts.append("" if hidden or self._deleting else _collapsed(child.tail))
        return "".join(parts)

    def _paragraph(self, element: Element, count_item: Callable[[], str] | None = None) -> Iterator[Item]:
        asides: list[Element] = []
        text = self._inline(element, asides)
        if self._deleting and not text.strip():  # a deleted paragraph takes no number
            return
        level = int(element.get(f"{_TEXT}outline-level", 1)) if element.tag.endswith("}h") else 0
        if self._styles.is_title(element.get(f"{_TEXT}style-name", "")):
            level = TITLE
        number = (count_item() if count_item else "") or element.findtext(f"{_TEXT}number", "")
        yield Paragraph(text, level, number)
        for aside in asides:
            yield from self.items(aside)

    def _outline_number(self, heading: Element) -> str:
        named = self._styles.list_style(attribute(heading, "style-name"))
        if (
            named not in (None, self._styles.outline_name or None)
            or attribute(heading, "is-list-header") == "true"
        ):
            return ""
        depth = int(attribute(heading, "outline-level") or 1) - 1
        value = attribute(heading, "start-value")
        level = self._styles.outline.levels.get(depth)
        if level and attribute(heading, "restart-numbering") == "true":
            value = value or str(level.start)
        return self._counters.label(self._styles.outline, depth, int(value) if value else None)

    def _list_style(self, element: Element) -> str:
        """Its own, or else the one that its first paragraph's style names."""
        if name := attribute(element, "style-name"):
            return name
        first = next((each for each in element.iter() if each.tag.endswith(("}p", "}h"))), None)
        return self._styles.list_style(attribute(first, "style-name")) or ""

    def _sequence(self, element: Element, style: str) -> object:
        sequence = self._by_id.get(attribute(element, "continue-list"))
        if sequence is None and attribute(element, "continue-numbering") == "true":
            sequence = self._by_style.get(style)
        if style and style == self._styles.outline_name:
            sequence = self._styles.outline.sequence
        self._by_style[style] = sequence = sequence or object()
        if name := attribute(element, "id"):
            self._by_id[name] = sequence
        return sequence

    def _list(self, element: Element, style: str, sequence: object, depth: int) -> Iterator[Item]:
        style = attribute(element, "style-name") or style
        for entry in element:
            levels = self._styles.lists.get(attribute(entry, "style-override") or style, {})
            yield from self._entry(entry, ListRules(sequence, levels), depth, style)

    def _item_number(self, entry: Element, rules: ListRules, depth: int) -> str:
        value = attribute(entry, "start-value")
        number = self._counters.label(rules, depth, int(value) if value else None)
        if number == BULLET and not self._bullets:
            return ""
        return number or entry.findtext(f"{_TEXT}number", "")

    def _entry(self, entry: Element, rules: ListRules, depth: int, style: str) -> Iterator[Item]:
        """Only a paragraph that opens an item has its number. An item may hold just a deeper list."""
        is_first = local(entry.tag) != "list-header"
        for child in entry:
            tag = local(child.tag)
            if tag == "list":
                yield from self._list(child, style, rules.sequence, depth + 1)
            elif tag in ("p", "h"):
                counts = is_first and attribute(child, "is-list-header") != "true"
                count_item = partial(self._item_number, entry, rules, depth)
                yield from self._paragraph(child, count_item if counts else None)
            else:
                yield from self._element(child)
            is_first = is_first and tag not in ("list", "p", "h")

    def _cells(self, row: Element) -> list[Cell]:
        cells: list[Cell] = []
        covered = 0  # how many of the next cells lie under the last one
        for cell in row:
            if not len(cell) and local(cell.tag) == "table-cell" and count(cell, "columns-repeated") > 1:
                cells.append(Cell([], count(cell, "columns-repeated")))
                continue
            for _ in range(min(count(cell, "columns-repeated"), MOST_REPEATS)):
                if local(cell.tag) != "covered-table-cell":
                    cells.append(Cell(list(self.items(cell)), count(cell, "columns-spanned")))
                    covered = cells[-1].columns - 1
                elif covered:
                    covered -= 1
                else:
                    cells.append(Cell([], continued=True))
        return cells
