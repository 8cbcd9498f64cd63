"""XML that marks up prose: feeds, articles, books and translations. Other XML is data, and stays verbatim."""

import re

from ...document import Document
from ..builder import Builder
from ..decoding import decode_noting
from ..text import code
from .html import add_html
from .xmltree import Node, elements, parse

_TITLES = {"title", "article-title", "book-title", "invention-title", "head"}
_PARAGRAPHS = {"p", "para", "simpara", "seg", "source", "target", "name", "mixed-citation",
               "element-citation"}  # fmt: skip
_SECTIONS = re.compile(r"sec|sect\d|section|chapter|appendix|part|div\d?|item|entry|note|topic|task|concept")
_ROWS = {"tr", "row"}
_UNSEEN = {"binary", "data", "resource", "script", "style", "stylesheet", "styles", "del"}
# Within a paragraph, these may lie in the middle of a word. Any other element stands apart from the next.
_INLINE = {"b", "bold", "em", "emphasis", "hi", "i", "italic", "sc", "span", "strong", "sub", "u"}
_CODE = {"code", "codeblock", "pre", "programlisting", "screen"}
_MAY_HOLD_HTML = {"content", "description", "encoded", "summary"}
_HTML = re.compile(r"</\w+>|<(?:br|img)\b|&#?\w+;")


def _text(node: Node) -> str:
    pieces: list[str] = []
    apart = False  # whether an element that stands apart has just ended
    for child in node.children:
        if isinstance(child, str):
            pieces += [" " * (apart and child[:1].isalnum()), child]
            apart = False
        elif child.tag not in _UNSEEN:
            before, apart = apart, child.tag not in _INLINE
            pieces += [" " * (before or apart), _text(child)]
    return "".join(pieces)


def _line(node: Node) -> str:
    return " ".join(_text(node).split())


def _add(builder: Builder, parent: Node, level: int) -> None:
    is_section = bool(_SECTIONS.fullmatch(parent.tag))
    for node in elements(parent):
        if node.tag in _UNSEEN:
            continue
        builder.lines = (node.first_line, node.last_line)
        if node.tag in _TITLES and (level > 1 and is_section):
            builder.heading(level, _line(node))
        elif node.tag in _CODE:
            builder.paragraph(_text(node), "code")
        elif any(row.tag in _ROWS for row in elements(node)):
            builder.table([_line(cell) for cell in elements(row)] or [_line(row)] for row in elements(node))
        elif node.tag in _PARAGRAPHS or any(isinstance(each, str) and each.strip() for each in node.children):
            if node.tag in _MAY_HOLD_HTML and _HTML.search(markup := _text(node)):
                add_html(builder, markup, under=level)
            else:
                builder.paragraph(_line(node))
        else:
            _add(builder, node, level + 1)
        if node.tag in _TITLES and not (builder.title or builder.path):
            builder.name(_line(node))
    if is_section:
        builder.enter(level, "")


def read(data: bytes) -> Document:
    text, note = decode_noting(data)
    builder = Builder()
    if root := parse(text):
        _add(builder, root, 1)
    return builder.document(note) if builder.blocks else code.read(data)
