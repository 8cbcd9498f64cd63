"""HTML as a browser shows it, less the navigation."""

import re
from collections.abc import Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ...document import Document
from ..builder import Builder
from ..decoding import decode

# Tabs and folded parts are hidden only until a click, so what they hide stays in.
_UNSEEN = (
    "head, script, style, template, noscript, iframe, svg, select, rt, rp, annotation, nav, "
    "[role=navigation], [role=search], [hidden]:not([role=tabpanel], [hidden=until-found]), "
    "[style*='display:none' i]:not([role=tabpanel]), [style*='display: none' i]:not([role=tabpanel]), "
    "a.headerlink, a.hash-link, .mw-editsection, a[class*=skip i]"
)
_PERHAPS_NAVIGATION = (
    "header, footer, aside, .nav, .navbar, .navigation, .menu, .sidebar, .breadcrumb, .breadcrumbs, "
    "#nav, #navbar, #navigation, #menu, #sidebar, #footer"
)
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|center|details|div|dl|fieldset|figcaption|figure|footer"
    "|form|h[1-6]|header|hr|main|ol|p|pre|section|summary|table|td|th|tr|ul"
)
_BREAK = "\0"  # the parser lets none through, so it can mark the line ends that are meant
_SELF_CLOSED = re.compile(r"<(a|div|iframe|script|span|style|textarea|title)\b([^<>]*)/>")


def _is_mostly_links(node: LexborNode) -> bool:
    links = sum(len(link.text(strip=True)) for link in node.css("a[href]"))
    return links * 2 > len(node.text(strip=True)) and not node.css_first("h1, main, article")


class _Walker:
    def __init__(self, builder: Builder, places: Mapping[str, str]) -> None:
        self.builder, self.places = builder, places
        self.run: list[str] = []
        self.depth = 0  # of cells and headings, within which blocks are only words apart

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
        self.children(node)
        self.depth -= 1
        return self.take()

    def children(self, node: LexborNode) -> None:
        for child in node.iter(include_text=True):
            tag = child.tag or ""
            if tag == "-text":
                self.run.append(child.text_content or "")
            else:
                self.element(child, tag)

    def element(self, node: LexborNode, tag: str) -> None:
        if self.places and node.is_element_node and (place := self.places.get(node.id or "")):
            self.flush()
            self.builder.place = place
        if tag in ("br", "li", "dt", "dd"):
            self.run.append(_BREAK)
            self.children(node)
            self.run.append(_BREAK)
        elif tag == "img":
            self.run.append(f" {alt} " if (alt := node.attributes.get("alt")) else "")
        elif not _BLOCK.fullmatch(tag):
            self.children(node)
        else:
            self.flush()
            if self.depth:
                self.children(node)
            elif tag == "pre":
                for line_end in node.css("br"):
                    line_end.replace_with("\n")
                self.builder.paragraph(node.text(), "code")
            elif tag[1:].isdigit():
                self.builder.heading(int(tag[1]), self.line(node))
            elif tag == "table" and _holds_data(node):
                self.table(node)
            else:
                self.children(node)
            self.flush()

    def table(self, node: LexborNode) -> None:
        for caption in node.css("caption"):
            self.builder.paragraph(self.line(caption))
        rows: list[list[str]] = []
        for row in node.css("tr"):
            rows.append([])
            for cell in row.iter():
                span = (cell.attributes.get("colspan") or "")[:2]
                rows[-1] += [self.line(cell), *[""] * (int(span) - 1 if span.isdecimal() else 0)]
        self.builder.table(rows)


def _holds_data(table: LexborNode) -> bool:
    """Old pages, and most mail, use tables for layout."""
    if table.attributes.get("role") == "presentation" or not table.css_first("tr > * + *"):
        return False
    return not any(part.css_first("table, h1, h2, h3, pre") for part in table.iter())


def add_html(builder: Builder, markup: str, places: Mapping[str, str] | None = None) -> str:
    """Add the page and give its title. `places` names the parts that start at certain ids."""
    # XHTML may close any tag at once, where an HTML parser would hold it open to the end.
    tree = LexborHTMLParser(_SELF_CLOSED.sub(r"<\1\2></\1>", markup))
    title = node.text() if (node := tree.css_first("head title")) else ""
    for node in reversed(tree.css(_UNSEEN)):
        if node.tag not in ("html", "body"):  # hidden until a script has run
            node.remove(recursive=False)
    for node in reversed(tree.css(_PERHAPS_NAVIGATION)):
        if node.tag not in ("html", "body") and _is_mostly_links(node):
            node.remove(recursive=False)
    if tree.body:
        _Walker(builder, places or {}).element(tree.body, "body")
    return title


def read(data: bytes) -> Document:
    builder = Builder()
    builder.name(add_html(builder, decode(data)))
    return builder.document()
