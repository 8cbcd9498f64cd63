"""SVG: the words in a drawing, each label cited by its lines in the file."""

import zlib
from collections.abc import Iterator

from ...document import Document, Unreadable
from ..builder import Builder
from ..decoding import decode_noting
from .xmltree import Node, elements, parse

MAX_UNPACKED_MB = 200

_LABELS = ("text", "title", "desc", "foreignObject", "flowRoot")
_UNSEEN = ("metadata", "script", "style")
_OWN_LINE = ("br", "div", "flowPara", "li", "p", "td", "textPath", "th", "title")


def _labels(node: Node) -> Iterator[Node]:
    children = elements(node)
    if node.tag == "switch":
        # A viewer shows the first child that it can. The others repeat it, unless they translate it.
        usable = [each for each in children if "xhtml" in each.attributes.get("requiredExtensions", "xhtml")]
        children = usable if any("systemLanguage" in each.attributes for each in usable) else usable[:1]
    for child in children:
        if child.tag in _LABELS:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _labels(child)


def _words(node: Node) -> str:
    """A span that moves down, or back to the margin, starts a line. Any other goes on in the same word."""
    pieces: list[str] = []
    height = node.attributes.get("y")
    for child in node.children:
        if isinstance(child, str):
            pieces.append(child)
        elif child.tag not in _UNSEEN:
            own = child.attributes
            moves = own.get("y", height) != height or (
                "x" in own and own.get("dy", "0").strip("0.emxp") != ""
            )
            gap = " " * (child.tag in _OWN_LINE)
            pieces += [" " if moves or own.get("sodipodi:role") == "line" else gap, _words(child), gap]
            height = own.get("y", height)
    return "".join(pieces)


def read(data: bytes) -> Document:
    if packed := data.startswith(b"\x1f\x8b"):
        data = zlib.decompressobj(wbits=31).decompress(data, MAX_UNPACKED_MB * 10**6)
        if len(data) == MAX_UNPACKED_MB * 10**6:
            raise Unreadable(f"is over the size limit of {MAX_UNPACKED_MB} MB when unpacked")
    text, note = decode_noting(data)
    if (root := parse(text)) is None:
        raise Unreadable("is damaged: it is not well-formed XML, so no browser would show it")
    builder = Builder(next((_words(child) for child in elements(root) if child.tag == "title"), ""))
    for node in _labels(root):
        builder.lines = None if packed else (node.first_line, node.last_line)
        builder.paragraph(" ".join(_words(node).split()))
    return builder.document(note if builder.blocks else "")
