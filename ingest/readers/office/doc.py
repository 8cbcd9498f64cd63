"""Word 97 to 2003. No library gives both its numbers and its text without the tracked deletions."""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

from ...document import Document
from .doc_file import ISTD, PARAGRAPH_END, TABLE_DEFINITION, Sprms, WordFile, integer
from .embedded import unread_note
from .flow import TITLE, Cell, Item, Paragraph, Table, flow_document
from .numbering import Counters, ListRules
from .oxide import parse, section_items
from .properties import ole_properties
from .sniff import reads
from .symbols import in_font, symbol

_DELETED, _HIDDEN, _SYMBOL, _FONT = 0x0800, 0x083C, 0x6A09, 0x4A4F
_DEPTH, _LIST, _OUTLINE = 0x260A, 0x460B, 0x2640
_IN_TABLE, _ROW_END, _INNER_ROW_END = 0x2416, 0x2417, 0x244C
_TITLE_STYLE = 62
_FIELD_START, _FIELD_RESULT, _FIELD_END, _CELL_END = "\x13", "\x14", "\x15", "\x07"
_MARKS = re.compile("([\r\x07\x13\x14\x15])")
_CHARACTERS = str.maketrans({"\x1e": "-", "\x0e": "\n"} | dict.fromkeys("\x01\x02\x03\x04\x05\x08\x1f", ""))
_RUBY = re.compile(r"\s*EQ .*\\o\\a[dlrc]?\(\\s\\up ?\d+\([^()]*\)[,;]([^()]*)\)\s*")


def _on(sprms: Sprms, code: int) -> bool:
    return sprms.get(code, b"\0") not in (b"\0", b"\x80")


def _paragraphs(file: WordFile) -> Iterator[tuple[int, str, str, Sprms]]:
    """Each with the index of its story, its text, the mark that ends it and its formatting."""
    story_ends, fonts = list(accumulate(file.story_lengths)), file.fonts()
    position, parts = 0, list[str]()
    codes: list[str | None] = []  # for each open field its code so far, or None once its result has begun
    for text, length, own, paragraph in file.runs():
        story = bisect_right(story_ends, position)
        if position in story_ends:  # a field that is never closed must not hide the next story
            codes.clear()
        position += length
        deleted = _on(own, _DELETED)
        if _SYMBOL in own and (font := integer(own[_SYMBOL], 0, 2)) < len(fonts):
            text = text.replace("(", symbol(fonts[font], integer(own[_SYMBOL], 2, 2)))
        elif _FONT in own and (font := integer(own[_FONT])) < len(fonts):
            text = in_font(fonts[font], text)
        for part in filter(None, _MARKS.split(text)):
            if part == _FIELD_START:
                codes.append("")
            elif part == _FIELD_RESULT:
                codes[-1:] = [None] * bool(codes)
            elif part == _FIELD_END:
                # A word with a phonetic guide is a field that has no result.
                if codes and (ruby := _RUBY.fullmatch((codes.pop() or "")[:500])):
                    parts.append(ruby[1])
            elif part == _CELL_END or (part == "\r" and not deleted):
                yield story, "".join(parts).translate(_CHARACTERS), part, paragraph
                parts = []
            elif deleted or _on(own, _HIDDEN):
                pass
            elif all(code is None for code in codes):
                parts.append(part)
            elif (code := codes[-1]) is not None:
                codes[-1] = code + part
        # A section's end also ends a paragraph.
        if text.endswith("\x0c") and parts and PARAGRAPH_END in paragraph:
            yield story, "".join(parts).translate(_CHARACTERS).rstrip("\x0c"), "\x0c", paragraph
            parts = []
    yield 0, "".join(parts).translate(_CHARACTERS), "\x0c", {}


def _resolved_styles(file: WordFile) -> dict[int, tuple[int, Sprms]]:
    """Each style's heading level, if it is built in, and its formatting with all that it inherits."""
    styles = file.styles()
    resolved: dict[int, tuple[int, Sprms]] = {}

    def resolve(index: int) -> tuple[int, Sprms]:
        if index in styles and index not in resolved:
            resolved[index] = 0, {}  # ends a loop of styles based on each other
            built_in, base, own = styles[index]
            level = built_in if 1 <= built_in <= 9 else TITLE if built_in == _TITLE_STYLE else 0
            resolved[index] = level, resolve(base)[1] | own
        return resolved.get(index, (0, {}))

    return {index: resolve(index) for index in styles}


def _table(rows: list[tuple[list[list[Item]], bytes]]) -> Table:
    """From each row's cells and its definition. Cells have edges, from which the columns follow."""
    edges = [
        [round(integer(row, 1 + 2 * at, 2, signed=True) / 20) for at in range(integer(row, 0, 1) + 1)]
        for _, row in rows
    ]
    column = {edge: at for at, edge in enumerate(sorted({edge for row in edges for edge in row}))}
    table = Table([])
    for (cells, definition), own in zip(rows, edges, strict=True):
        widths = [max(column[right] - column[left], 1) for left, right in pairwise(own)] + [1] * len(cells)
        flags = (integer(definition, 1 + 2 * len(own) + 20 * at, 2) for at in range(len(cells)))
        table.rows.append(
            [
                Cell(cell, width, flag >> 5 & 3 == 1)
                for cell, width, flag in zip(cells, widths, flags, strict=False)
            ]
        )
    return table


class _Story:
    def __init__(self, english: bool) -> None:
        self.counters = Counters(english)
        self.items: list[Item] = []
        self._rows: list[tuple[list[list[Item]], bytes]] = []
        self._cells: list[list[Item]] = []
        self._cell: list[Item] = []

    def add(self, paragraph: Paragraph, mark: str, sprms: Sprms) -> None:
        if mark == _CELL_END and _on(sprms, _ROW_END):
            self._rows.append((self._cells, sprms.get(TABLE_DEFINITION, b"")))
            self._cells = []
        elif mark == _CELL_END:
            self._cells.append([*self._cell, paragraph])
            self._cell = []
        elif _on(sprms, _IN_TABLE):
            self._cell.append(paragraph)
        else:
            self.close_table()
            self.items.append(paragraph)

    def close_table(self) -> list[Item]:
        if self._rows or self._cells or self._cell:
            self.items += [_table([*self._rows, *[(self._cells, b"")] * bool(self._cells)]), *self._cell]
            self._rows, self._cells, self._cell = [], [], []
        return self.items


def _stories(file: WordFile) -> list[list[Item]]:
    styles = _resolved_styles(file)
    try:
        lists = file.lists()
    except (struct.error, IndexError):  # damaged lists cost the numbers alone
        lists = dict[int, ListRules]()
    stories = [_Story(file.english) for _ in range(len(file.story_lengths) + 1)]
    for index, text, mark, own in _paragraphs(file):
        level, inherited = styles.get(integer(own.get(ISTD, b"")), (0, {}))
        sprms, number = inherited | own, ""
        if not level and _OUTLINE in sprms:
            level = (integer(sprms[_OUTLINE]) + 1) % 10  # 9 is body text
        is_break = _on(sprms, _ROW_END) or _on(sprms, _INNER_ROW_END) or (mark == "\x0c" and not text)
        if _LIST in sprms and not is_break:
            rules = lists.get(abs(integer(sprms[_LIST], 0, 2, signed=True)))
            number = stories[index].counters.label(rules, integer(sprms.get(_DEPTH, b"")))
        stories[index].add(Paragraph(text, level, number), mark, sprms)
    return [story.close_table() for story in stories]


@reads("doc")
def read(data: bytes) -> Document:
    file, properties = WordFile(data), ole_properties(data)
    if file.before_97:
        items = (item for section in parse(data, "doc") for item in section_items(section))
        return flow_document(items, (), properties)
    body, *stories = _stories(file)
    return flow_document(
        body, ([item] for story in stories for item in story), properties, unread_note(file.objects)
    )
