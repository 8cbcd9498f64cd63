"""RTF. Its writers store each automatic number as they show it; the parser counts where one does not."""

import re
from collections.abc import Iterable, Iterator

import anydoc

from ...document import Document
from .embedded import unread_note
from .flow import TITLE, Cell, Item, Paragraph, Table, flow_document, lines
from .numbering import BULLET
from .numerals import numeral
from .properties import Properties
from .sniff import reads

# The parser keeps tracked deletions, drops comments and page headers, misses headings that are known
# only by their style's name, and numbers lists its own way. Each is respelt as something that it takes.
_DELETED = re.compile(rb"\{(?:\\(?!deleted)[a-z]++-?\d*+|\s)*+\\deleted(?![a-z0])")
_ASIDE = re.compile(rb"\{(?:\\\*\\annotation|\\(?:header|footer)[flr]?)(?![a-z])")
_HEADING_STYLE = re.compile(rb" (?:[Hh]eading ([1-8])|Title);\}")
_NAME_START = re.compile(rb"(?:\\[a-z]++-?\d*+|\})\s*+$")
_TITLE_LEVEL = 9
# Text that is deleted or hidden becomes struck through, which the parser does report.
_UNSEEN = re.compile(rb"\\\\|\\(deleted|v|strike|striked)(?![a-z])|\\\*(?<=[^{\s]\\\*)(?=\\cs\d)")
_BINARY = re.compile(rb"\\\\|\\bin(\d+) ?")
_GROUP_CONTENT = rb"((?:[^{}\\]|\\.|\{[^{}]{0,200}+\}){0,2000}+)\}"
_STORED_NUMBER = re.compile(rb"\{(?:\\\*)?\\(?:listtext|pntext)(?![a-z])" + _GROUP_CONTENT, re.DOTALL)
_CELL_END = re.compile(rb"\\(?<!\\\\)cell(?![a-z])")
_FONT = re.compile(rb"\\f(\d+)")
_SYMBOL_FONT = re.compile(rb"\\f(\d+)(?:\s?\\[a-z]+\d*){0,4}?\s?\\fcharset2(?!\d)")
_LIST_WORD = re.compile(rb"\\(?<!\\\\)(?:ls\d+|pnlvlblt|pnlvlbody|pndec)(?![a-z])")
_NUMBERED = re.compile("\ue0f0([^\ue0f0\ue0f1]*)\ue0f1")  # private characters around a stored number
_STYLES = {"decimal": "decimal", "lower_alpha": "lowerLetter", "upper_alpha": "upperLetter",
           "lower_roman": "lowerRoman", "upper_roman": "upperRoman"}  # fmt: skip
_CODE_PAGE = re.compile(rb"\\ansicpg\d+")
_SAVED = re.compile(rb"\\revtim\s*\\yr(\d{4})\s*\\mo(\d\d?)\s*\\dy(\d\d?)")


def _without_binary(data: bytes) -> bytes:
    """A picture's raw bytes are counted, so they must be gone before anything is respelt."""
    parts, at, start = list[bytes](), 0, 0
    while found := _BINARY.search(data, at):
        at = found.end() + int(found[1] or 0)
        if found[1]:
            parts.append(data[start : found.start()])
            start = at
    return b" ".join([*parts, data[start:]])


def _struck(word: re.Match[bytes]) -> bytes:
    if word[1]:
        return rb"\strike" if word[1] in (b"deleted", b"v") else rb"\nostrike"
    # OpenOffice wrote \* before a character style, and the parser then skips the rest of the group.
    return b"" if word[0] == rb"\*" else word[0]


def _with_level(name: re.Match[bytes]) -> bytes:
    if not _NAME_START.search(name.string, max(name.start() - 40, 0), name.start()):  # as "Table Title"
        return name[0]
    return b"\\outlinelevel%d%s" % (int(name[1] or _TITLE_LEVEL) - 1, name[0])


def _respelt(data: bytes) -> bytes:
    data = _without_binary(data) if b"\\bin" in data else data
    # Dropping a whole group also drops its footnotes and paragraph marks.
    if b"\\deleted" in data and b"\\deleted0" not in data:
        data = _DELETED.sub(rb"{\\*\\gone", data)
    data = _UNSEEN.sub(_struck, data)
    data = _HEADING_STYLE.sub(_with_level, data)
    symbolic = set(_SYMBOL_FONT.findall(data))

    def marked(number: re.Match[bytes]) -> bytes:
        # A bullet may be stored as a letter of a symbol font: in Wingdings, "v" is a diamond.
        is_bullet = symbolic.intersection(_FONT.findall(number[1])[-1:])
        return rb"{\strike0\uc0\u-7952 }{%s}{\strike0\uc0\u-7951 }" % (b"-" if is_bullet else number[1])

    data, stored = _STORED_NUMBER.subn(marked, data)
    data = _LIST_WORD.sub(rb"\\nolist", data) if stored else data
    data = _CELL_END.sub(rb"{ }\g<0>", data)  # in a note, the parser runs a table's cells together
    return _ASIDE.sub(rb"{\\footnote", data)


def _inline(content: Iterable[anydoc.Inline] | None) -> str:
    seen = (part for part in content or () if not (part.style and part.style.strike))
    return "".join("\n" if part.kind == "line_break" else part.text or _inline(part.content) for part in seen)


def _paragraph(text: str, level: int) -> Paragraph:
    if "\ue0f0" not in text:
        return Paragraph(text, level)
    *_, stored = _NUMBERED.findall(text) or [""]  # any earlier ones belong to deleted paragraphs
    number, text = stored.strip(), _NUMBERED.sub(" ", text)
    if number and (not any(map(str.isalnum, number)) or number == "o"):
        number = BULLET  # the letter o is Word's second bullet
    return Paragraph(text.strip(), level, number)


def _list(found: anydoc.List) -> Iterator[Item]:
    for count, entry in enumerate(found.items, start=found.start):
        digits = numeral(count, _STYLES.get(found.marker, "bullet"))
        number = entry.marker_label or (f"{digits}." if digits else BULLET)
        for index, item in enumerate(_items(entry.blocks)):
            is_first = index == 0 and isinstance(item, Paragraph) and not item.number
            yield item._replace(number=number) if is_first else item


def _cells(row: Iterable[anydoc.CellSlot], index: int) -> list[Cell]:
    cells: list[Cell] = []
    for column, slot in enumerate(row):
        if cell := slot.cell:
            cells.append(Cell(list(_items(cell.blocks)), cell.col_span))
        elif slot.origin_row != index:
            cells.append(Cell([], continued=slot.origin_col == column))
    return cells


def _items(blocks: Iterable[anydoc.Block]) -> Iterator[Item]:
    for block in blocks:
        if found := block.list:
            yield from _list(found)
        elif table := block.table:
            yield Table([_cells(row, index) for index, row in enumerate(table.grid)])
        elif inner := block.blocks:
            yield from _items(inner)
        else:
            yield _paragraph(
                block.text or _inline(block.content),
                TITLE if block.level == _TITLE_LEVEL else block.level or 0,
            )


def _property(data: bytes, name: bytes) -> str:
    """The parser skips the properties, so each is given to it as a document of its own."""
    found = re.search(rb"\{\\" + name + rb"(?![a-z])" + _GROUP_CONTENT, data, re.DOTALL)
    if not found:
        return ""
    page = _CODE_PAGE.search(data, 0, 500)
    alone = rb"{\rtf1\ansi%s {%s}\par}" % (page[0] if page else b"", found[1])
    return " ".join(lines(_items(anydoc.to_document(alone, "rtf").blocks)))


def _properties(data: bytes) -> Properties:
    start = data.find(b"{\\info")
    info = data[:500] + b" " + data[start : start + 20_000] if start >= 0 else b""
    saved = _SAVED.search(info)
    day = "-".join(part.decode().zfill(2) for part in saved.groups()) if saved else ""
    return Properties(_property(info, b"title"), _property(info, b"author"), day)


@reads("rtf")
def read(data: bytes) -> Document:
    data = data[data.index(b"{\\rtf") :]  # past a byte order mark or empty lines
    document = anydoc.to_document(_respelt(data), "rtf")
    notes = (_items(note.blocks) for note in document.notes)
    return flow_document(
        _items(document.blocks), notes, _properties(data), unread_note(data.count(rb"\objemb"))
    )
