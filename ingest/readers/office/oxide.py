"""office-oxide's tree as paragraphs and tables. It reads PPT, and DOC from before Word 97."""

from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from typing import Any, Literal

from ...document import NEEDS_PASSWORD, Unreadable
from .flow import Cell, Item, Paragraph, Table
from .numbering import BULLET

Node = dict[str, Any]


def parse(data: bytes, kind: Literal["doc", "ppt"]) -> list[Node]:
    """The sections, which in a presentation are the slides."""
    if not find_spec("office_oxide"):
        raise ImportError("office-oxide, which on x86-64 Linux needs glibc 2.34 or later")
    import office_oxide

    try:
        return office_oxide.Document.from_bytes(data, kind).to_ir()["sections"]
    except office_oxide.OfficeOxideError as error:
        if "password" in str(error) or "encrypted" in str(error):
            raise Unreadable(NEEDS_PASSWORD) from error
        raise


def _items(nodes: Iterable[Node] | str | None) -> Iterator[Item]:
    if isinstance(nodes, str):
        yield Paragraph(nodes)
        return
    for node in nodes or ():
        match node["type"]:
            case "paragraph" | "heading":
                runs = node.get("content") or ()
                text = "".join("\n" if run["type"] == "line_break" else run.get("text", "") for run in runs)
                yield Paragraph(text, node.get("level", 0))
            case "table":
                rows = (row["cells"] for row in node["rows"])
                yield Table(
                    [[Cell([*_items(cell["content"])], cell["col_span"]) for cell in row] for row in rows]
                )
            case "list":  # the tree does not tell how its items are numbered
                for entry in node["items"]:
                    for item in _items(entry["content"]):
                        yield item._replace(number=BULLET) if isinstance(item, Paragraph) else item
                    if nested := entry.get("nested"):
                        yield from _items([nested | {"type": "list"}])
            case _:
                yield from _items(node.get("content"))


def section_items(section: Node) -> Iterator[Item]:
    yield from _items(section["elements"])
    yield from _items(section.get("speaker_notes"))
    for margin in filter(None, (section.get("header"), section.get("footer"))):
        yield from _items(margin.get("content"))
