"""RTF."""

import re
from collections.abc import Iterable, Iterator

import anydoc

from ...document import Document
from ..builder import Builder

# The parser keeps tracked deletions, drops comments and page headers, and misses headings that are
# known only by their style's name. Each is respelt as something that it does understand.
_DELETED = re.compile(rb"\{(?:\\(?!deleted)[a-z]++-?\d*+|\s)*+\\deleted(?![a-z0])")
_ASIDE = re.compile(rb"\{(?:\\\*\\annotation|\\(?:header|footer)[flr]?)(?![a-z])")
_HEADING_STYLE = re.compile(rb" [Hh]eading ([1-9]);\}")


def _respelt(data: bytes) -> bytes:
    data = _DELETED.sub(rb"{\\*\\deleted", data) if b"\\deleted" in data else data
    data = _HEADING_STYLE.sub(lambda name: b"\\outlinelevel%d%s" % (int(name[1]) - 1, name[0]), data)
    return _ASIDE.sub(rb"{\\footnote", data)


def _inline(content: Iterable[anydoc.Inline] | None) -> str:
    return "".join(
        "\n" if part.kind == "line_break" else part.text or _inline(part.content) for part in content or ()
    )


def _lines(blocks: Iterable[anydoc.Block]) -> Iterator[str]:
    for block in blocks:
        if block.list:
            for number, item in enumerate(block.list.items, start=block.list.start):
                marker = item.marker_label or (f"{number}." if block.list.marker == "decimal" else "-")
                yield marker + " " + "\n".join(_lines(item.blocks))
        elif block.table:
            yield from map(" ".join, _grid(block.table))
        else:
            yield block.text or _inline(block.content) or "\n".join(_lines(block.blocks or ()))


def _grid(table: anydoc.Table) -> list[list[str]]:
    return [[" ".join(_lines(slot.cell.blocks)) if slot.cell else "" for slot in row] for row in table.grid]


def read(data: bytes) -> Document:
    document = anydoc.to_document(_respelt(data), "rtf")
    builder = Builder()
    for block in document.blocks:
        if block.level:
            builder.heading(block.level, _inline(block.content))
        elif block.table:
            builder.table(_grid(block.table))
        else:
            builder.paragraph("\n".join(_lines([block])))
    builder.leave()
    for note in dict.fromkeys("\n".join(_lines(note.blocks)).strip() for note in document.notes):
        builder.paragraph(note)
    return builder.document()
