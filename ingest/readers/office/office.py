"""Word files, and the binary formats of Office 97 to 2003."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import anydoc
import office_oxide

from ...document import NEEDS_PASSWORD, Document, Unreadable
from ..builder import Builder, label
from ..registry import reader
from .cells import show
from .package import OLE, Package, attribute

_Node = dict[str, Any]
_MARGINS = [f"{pages}{edge}" for edge in ("header", "footer") for pages in ("", "first_page_", "even_page_")]


def _text(nodes: Iterable[_Node]) -> str:
    return "".join(map(_own_text, nodes)).strip()


def _own_text(node: _Node) -> str:
    match node.get("type"):
        case "text":
            return node["text"]
        case "line_break":
            return "\n"
        case "list":
            return "\n".join(_items(node, "")) + "\n"
        case "table":
            return "\n".join(map(" ".join, _grid(node))) + "\n"
        case _:
            content = node.get("content") or ()
            text = content if isinstance(content, str) else _text(content)
            return text and text + "\n"


def _items(node: _Node, indent: str) -> Iterator[str]:
    for number, item in enumerate(node["items"], start=node.get("start_number") or 1):
        if text := _text(item["content"]):
            yield f"{indent}{number}. {text}" if node.get("ordered") else f"{indent}- {text}"
        if item.get("nested"):
            yield from _items(item["nested"], indent + "  ")


def _cell(cell: _Node) -> str:
    # The parser knows fewer number formats, but only it knows the workbook's calendar.
    if cell.get("raw_number") is not None and cell.get("number_format") and cell["data_type"] != "date":
        return show(cell["raw_number"], cell["number_format"])[0]
    return _text(cell["content"])


def _grid(table: _Node) -> list[list[str]]:
    return [
        [text for cell in row["cells"] for text in (_cell(cell), *[""] * (cell["col_span"] - 1))]
        for row in table["rows"]
    ]


def _add(builder: Builder, nodes: Iterable[_Node], notes: list[str]) -> None:
    for node in nodes:
        match node["type"]:
            case "heading":
                builder.heading(node["level"], _text(node["content"]))
            case "table":
                builder.table(_grid(node))
            case "text_box":
                _add(builder, node["content"], notes)
            case "footnote" | "endnote":
                notes.append(_text([node]))
            case _:
                builder.paragraph(_text([node]))


def _parse(data: bytes, kind: Any) -> _Node:
    try:
        return office_oxide.Document.from_bytes(data, kind).to_ir()
    except office_oxide.OfficeOxideError as error:
        if "password" in str(error) or "encrypted" in str(error):
            raise Unreadable(NEEDS_PASSWORD) from error
        raise


def _styled_title(package: Package) -> str:
    """The parser gives a paragraph in the Title style as any other."""
    for part in package.linked("", "officeDocument"):
        for paragraph in islice(package.stream(part, "p"), 20):
            if attribute(paragraph.find("{*}pPr/{*}pStyle"), "val") == "Title":
                return "".join(run.text or "" for run in paragraph.iterfind(".//{*}t"))
    return ""


def read(data: bytes) -> Document:
    # These extensions promise little: web exports named .doc or .xls are often HTML or plain text.
    if not data.startswith((OLE, b"PK")):
        return reader("html" if data[:200].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") else "plain")(data)
    package = Package(data) if data.startswith(b"PK") else None
    kind = anydoc.format_from_bytes(data) or "docx"
    if package and kind in ("xlsx", "pptx"):
        return reader(kind)(data)
    kind = "xls" if kind == "xlsx" else kind
    tree = _parse(data, kind)
    builder = Builder(_styled_title(package) if package else "")
    builder.name(package.title() if package else tree["metadata"].get("title") or "")
    notes: list[str] = []
    for number, section in enumerate(tree["sections"], start=1):
        if kind == "ppt":
            builder.turn_to(number, "slide")
        elif kind == "xls":
            builder.place = label(section.get("title") or "")
            builder.enter(1, builder.place)
        _add(builder, section["elements"], notes)
        spoken = section.get("speaker_notes") or ""
        builder.paragraph(spoken if isinstance(spoken, str) else _text(spoken))
        notes += [_text([section[margin]]) for margin in _MARGINS if section.get(margin)]
    builder.leave()
    for note in dict.fromkeys(notes):  # every section repeats the page's header
        builder.paragraph(note)
    return builder.document()
