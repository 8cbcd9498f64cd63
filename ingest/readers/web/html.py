"""HTML as a browser shows it, less the navigation."""

import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ...document import Document
from ..builder import Builder, label
from ..decoding import decode_noting
from .head import page_metadata, page_title
from .lists import integer, list_markers

# Tabs and folded parts are hidden only until a click, so what they hide stays in.
_UNSEEN = (
    "head, script, style, template, noscript, noembed, iframe:not([srcdoc]), svg, select, rt, rp, "
    "annotation, [hidden]:not([role=tabpanel], [hidden=until-found]), "
    "[style*='display:none' i]:not([role=tabpanel]), [style*='display: none' i]:not([role=tabpanel]), "
    "a.headerlink, a.hash-link, .mw-editsection, a[class*=skip i]"
)
_NAVIGATION = "nav, [role=navigation], [role=search], .interlanguage-link, .mw-jump-link"
_PERHAPS_NAVIGATION = (
    "header, footer, aside, .nav, .navbar, .navigation, .menu, .sidebar, .breadcrumb, .breadcrumbs, "
    "#nav, #navbar, #navigation, #menu, #sidebar, #footer"
)
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|center|details|div|dl|fieldset|figcaption|figure|footer"
    "|form|h[1-6]|header|hr|main|ol|p|pre|section|summary|table|td|th|tr|ul"
)
_BREAK = "\0"  # the parser lets none through, so it can mark the line ends that are meant
_WIDEST = 100  # columns that one cell may span
_SELF_CLOSED = re.compile(r"<(a|div|iframe|script|span|style|textarea|title)\b([^<>]*)/>")

_Steps = Iterator["_Steps"]


def _is_mostly_links(node: LexborNode) -> bool:
    links = sum(len(link.text(strip=True)) for link in node.css("a[href]"))
    return links * 2 > len(node.text(strip=True)) and not node.css_first("h1, main, article")


class _Walker:
    """Each step yields the steps of its children, as old pages leave thousands of tags open."""

    def __init__(self, builder: Builder, places: Mapping[str, str], under: int) -> None:
        self.builder, self.places, self.under = builder, places, under
        self.run: list[str] = []
        self.marker = ""  # a list item's number, which waits for the item's first words
        self.depth = 0  # of cells and headings, within which blocks are only words apart

    def walk(self, first: _Steps) -> None:
        stack = [first]
        while stack:
            if (inner := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(inner)

    def write(self, text: str) -> None:
        if self.marker and text.strip():
            text, self.marker = self.marker + text, ""
        self.run.append(text)

    def take(self) -> str:
        lines = " ".join("".join(self.run).split()).split(_BREAK)
        self.run = []
        return "\n".join(filter(None, map(str.strip, lines)))

    def flush(self) -> None:
        if self.depth:
            self.run.append(" ")
        elif self.run:
            self.builder.paragraph(self.take())

    def line(self, node: LexborNode) -> str:
        self.depth += 1
        self.walk(self.children(node))
        self.depth -= 1
        return self.take()

    def children(self, node: LexborNode) -> _Steps:
        markers = list_markers(node) if node.tag == "ol" else None
        for child in node.iter(include_text=True):
            tag = child.tag or ""
            if tag == "-text":
                self.write(child.text_content or "")
            elif markers and tag == "li":
                self.marker += next(markers, "")
                yield self.element(child, tag)
                self.marker = ""
            else:
                yield self.element(child, tag)

    def element(self, node: LexborNode, tag: str) -> _Steps:
        if self.places and node.is_element_node and (place := self.places.get(node.id or "")):
            self.flush()
            self.builder.place = place
        if tag in ("br", "li", "dt", "dd"):
            self.run.append(_BREAK)
            yield self.children(node)
            self.run.append(_BREAK)
        elif tag == "img":
            self.write(f" {alt} " if (alt := node.attributes.get("alt")) else "")
        elif tag == "iframe":
            if inner := _seen(LexborHTMLParser(node.attributes.get("srcdoc") or "")):
                yield self.element(inner, "body")
        elif not _BLOCK.fullmatch(tag):
            if (
                tag == "sup"
                and self.run
                and self.run[-1][-1:].isdigit()
                and node.text(deep=False)[:1].isdigit()
            ):
                self.run.append("^")  # or ten to the seventh would read as 107
            yield self.children(node)
        else:
            self.flush()
            if self.depth:
                yield self.children(node)
            elif tag == "pre":
                for line_end in node.css("br"):
                    line_end.replace_with("\n")
                self.builder.paragraph(node.text(), "code")
            elif tag[1:].isdigit():
                self.builder.heading(self.under + int(tag[1]), self.line(node))
            elif tag == "table" and _holds_data(node):
                self.table(node)
            else:
                yield self.children(node)
            self.flush()

    def table(self, node: LexborNode) -> None:
        for caption in node.css("caption"):
            self.builder.paragraph(self.line(caption))
        rows: list[list[str]] = []
        for group in node.iter():
            # A cell that spans rows is repeated in each. By column: its text, and the row where it ends.
            spanning: dict[int, tuple[str, int]] = {}
            for number, row in enumerate(each for each in group.iter() if each.tag == "tr"):
                spanning = {column: span for column, span in spanning.items() if span[1] > number}
                above, cells = dict(spanning), list[str]()
                for cell in row.iter():
                    while len(cells) in above:
                        cells.append(above[len(cells)][0])
                    height = integer(cell, "rowspan", 1) or sys.maxsize
                    for text in (self.line(cell), *[""] * (min(integer(cell, "colspan", 1), _WIDEST) - 1)):
                        if height > 1 and len(cells) < _WIDEST:
                            spanning[len(cells)] = (label(text), number + height)
                        cells.append(text)
                if any(cells):
                    rest = range(len(cells), max(above, default=-1) + 1)
                    rows.append(cells + [above.get(column, ("", 0))[0] for column in rest])
        self.builder.table(rows)


def _holds_data(table: LexborNode) -> bool:
    """Old pages, and most mail, use tables for layout."""
    if table.attributes.get("role") == "presentation" or not table.css_first("tr > * + *"):
        return False
    return not any(part.css_first("table, h1, h2, h3, pre") for part in table.iter())


def _seen(tree: LexborHTMLParser, *, navigation: bool = False) -> LexborNode | None:
    """The body, with what a reader would not see taken out."""
    for node in reversed(tree.css(_UNSEEN if navigation else f"{_UNSEEN}, {_NAVIGATION}")):
        if node.tag not in ("html", "body"):  # hidden until a script has run
            node.remove(recursive=False)
    for node in () if navigation else reversed(tree.css(_PERHAPS_NAVIGATION)):
        if node.tag not in ("html", "body") and _is_mostly_links(node):
            node.remove(recursive=False)
    return tree.body


def _parse(markup: str) -> LexborHTMLParser:
    # XHTML may close any tag at once, where an HTML parser would hold it open to the end.
    return LexborHTMLParser(_SELF_CLOSED.sub(r"<\1\2></\1>", markup))


def _add_body(builder: Builder, body: LexborNode | None, places: Mapping[str, str], under: int = 0) -> None:
    if body:
        walker = _Walker(builder, places, under)
        walker.walk(walker.element(body, "body"))


def add_html(
    builder: Builder, markup: str, places: Mapping[str, str] | None = None, *, under: int = 0
) -> str:
    """Add the page and give its title.

    `places` names the parts that start at certain ids. The page's headings go below the level `under`.
    """
    tree = _parse(markup)
    title = page_title(tree)
    _add_body(builder, _seen(tree), places or {}, under)
    return title


def read(data: bytes) -> Document:
    markup, note = decode_noting(data)
    tree = _parse(markup)
    builder = Builder(page_title(tree))
    modified, fields = page_metadata(tree)
    _add_body(builder, _seen(tree), {})
    if not builder.blocks:  # a page of links alone, such as a site's map
        _add_body(builder, _seen(_parse(markup), navigation=True), {})
    return replace(builder.document(note), modified=modified, fields=fields)
