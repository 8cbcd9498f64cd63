"""The structures of a Word 97-2003 file that its text and numbers need. Names are those of [MS-DOC]."""

import struct
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from ...document import NEEDS_PASSWORD, Unreadable
from .numbering import Level, ListRules
from .package import compound_file

Sprms = dict[int, bytes]  # formatting: each property's code, and its operand

# Places in the file's directory, FibRgFcLcb97.
_STYLES, _CHARACTER_PAGES, _PARAGRAPH_PAGES, _FONTS = 1, 12, 13, 15
_PIECES, _LISTS, _LIST_OVERRIDES = 33, 73, 74
TABLE_DEFINITION, _HUGE_PAPX, _CHANGE_TABS = 0xD608, 0x6646, 0xC615
ISTD = 0x4600
PARAGRAPH_END = -1  # no property of Word's: it marks the last run of a paragraph
# What a piece's short form of a property stands for.
_PRM0 = {0x0C: 0x260A, 0x18: 0x2416, 0x19: 0x2417, 0x41: 0x0800, 0x5C: 0x083C, 0x78: 0x2640}
_NUMBER_STYLES = {
    0: "decimal", 1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 5: "ordinal",
    6: "cardinalText", 7: "ordinalText", 10: "ideographDigital", 11: "japaneseCounting",
    14: "decimalFullWidth", 15: "decimal", 18: "decimalEnclosedCircle", 20: "aiueoFullWidth",
    21: "irohaFullWidth", 22: "decimalZero", 23: "bullet", 24: "ganada", 25: "chosung",
    28: "decimalEnclosedCircleChinese", 30: "ideographTraditional",
    33: "taiwaneseCounting", 35: "taiwaneseCountingThousand", 37: "chineseCounting",
    39: "chineseCountingThousand", 45: "hebrew1", 46: "arabicAlpha", 47: "hebrew2", 48: "arabicAbjad",
    51: "hindiNumbers", 54: "thaiNumbers", 58: "russianLower", 59: "russianUpper", 255: "none",
}  # fmt: skip
# Text of one byte a character is Latin-1, but for the letters that Windows adds.
_WINDOWS = {code: bytes([code]).decode("cp1252", "ignore") or " " for code in range(0x80, 0xA0)}


def integer(data: bytes, at: int = 0, size: int = 4, *, signed: bool = False) -> int:
    return int.from_bytes(data[at : at + size], "little", signed=signed)


def _integers(data: bytes, count: int, at: int = 0) -> tuple[int, ...]:
    return struct.unpack_from(f"<{count}I", data, at)


def _sprms(grpprl: bytes) -> Sprms:
    found: Sprms = {}
    at = 0
    while at + 2 < len(grpprl):
        code = integer(grpprl, at, 2)
        at += 2
        size = (1, 1, 2, 4, 2, 2, 0, 3)[code >> 13]
        if code == TABLE_DEFINITION:
            at, size = at + 2, max(integer(grpprl, at, 2) - 1, 0)
        elif code == _CHANGE_TABS and grpprl[at] == 255:
            size = 2 + 4 * integer(grpprl, at + 1, 1)
            size += 1 + 3 * integer(grpprl, at + size, 1)
        elif not size:
            at, size = at + 1, grpprl[at]
        found[code] = grpprl[at : at + size]
        at += size
    return found


def _level(table: bytes, at: int) -> tuple[Level, int]:
    """An LVL, and where the next one starts."""
    start, style, flags = struct.unpack_from("<iBB", table, at)
    text_at = at + 28 + table[at + 24] + table[at + 25]
    end = text_at + 2 + 2 * integer(table, text_at, 2)
    text = table[text_at + 2 : end].decode("utf-16-le", "replace")
    pattern = text.translate({depth: f"%{depth + 1}" for depth in range(9)})
    restart_after = table[at + 26] if flags & 8 else None
    return Level(pattern, _NUMBER_STYLES.get(style, ""), start, bool(flags & 4), restart_after), end


class WordFile:
    def __init__(self, data: bytes) -> None:
        file = compound_file(data)
        self._main: bytes = file.openstream("WordDocument").read()
        flags = integer(self._main, 10, 2)
        if flags & 0x100:
            raise Unreadable(NEEDS_PASSWORD)
        self.objects = len({path[1] for path in file.listdir() if path[0] == "ObjectPool"})
        self.before_97 = integer(self._main, 2, 2) < 0xC0
        self.english = integer(self._main, 6, 2) & 0x3FF == 9
        # In characters: the body, footnotes, page headers, nothing, comments, endnotes and two of text boxes.
        self.story_lengths = _integers(self._main, 8, 0x4C)
        self._table, self._data = (
            file.openstream(name).read() if file.exists(name) else b""
            for name in ("1Table" if flags & 0x200 else "0Table", "Data")
        )

    def _entry(self, index: int) -> bytes:
        at, size = _integers(self._main, 2, 0x9A + 8 * index)
        return self._table[at : at + size]

    def _pieces(self) -> Iterator[tuple[int, int, int, Sprms]]:
        """For each stretch of the text: its offset, its characters, the bytes of each, and its formatting."""
        clx, at = self._entry(_PIECES), 0
        shared: list[Sprms] = []
        while clx[at] == 1:
            size = integer(clx, at + 1, 2)
            shared.append(_sprms(clx[at + 3 : at + 3 + size]))
            at += 3 + size
        count = (integer(clx, at + 1) - 4) // 12
        for index, (first, last) in enumerate(pairwise(_integers(clx, count + 1, at + 5))):
            offset, prm = struct.unpack_from("<IH", clx, at + 5 + 4 * (count + 1) + 8 * index + 2)
            own = shared[prm >> 1] if prm & 1 else {_PRM0.get(prm >> 1 & 0x7F, 0): bytes([prm >> 8])}
            narrow = offset & 0x40000000
            yield (offset - narrow) // 2 if narrow else offset, last - first, 1 if narrow else 2, own

    def _formatting(self, index: int) -> tuple[list[int], list[Sprms]]:
        """The runs of like characters or of paragraphs: the offset at which each ends, and its formatting."""
        directory = self._entry(index)
        pages = max(len(directory) - 4, 0) // 8
        runs: list[tuple[int, Sprms]] = []
        known: dict[bytes, Sprms] = {}
        for number in _integers(directory, pages, 4 * (pages + 1)) if pages else ():
            page = self._page(number)
            count = page[511]
            for run, end in enumerate(_integers(page, count, 4)):
                at = 2 * page[4 * (count + 1) + run * (13 if index == _PARAGRAPH_PAGES else 1)]
                size = page[at] if at else 0
                if at and index == _PARAGRAPH_PAGES:
                    at, size = (at, 2 * size - 1) if size else (at + 1, 2 * page[at + 1])
                raw = page[at + 1 : at + 1 + size]
                if raw not in known:
                    known[raw] = self._papx(raw) if index == _PARAGRAPH_PAGES else _sprms(raw)
                runs.append((end, known[raw]))
        runs.sort(key=lambda run: run[0])
        return [end for end, _ in runs] + [2**32], [sprms for _, sprms in runs] + [{}]

    def _page(self, number: int) -> bytes:
        at = (number & 0x3FFFFF) * 512
        return self._main[at : at + 512]

    def _papx(self, raw: bytes) -> Sprms:
        sprms = {ISTD: raw[:2]} | _sprms(raw[2:])
        if _HUGE_PAPX in sprms:
            at = integer(sprms[_HUGE_PAPX])
            sprms |= _sprms(self._data[at + 2 : at + 2 + integer(self._data, at, 2)])
        return sprms

    def runs(self) -> Iterator[tuple[str, int, Sprms, Sprms]]:
        """All text, each run with its length in Word's count, its own formatting and its paragraph's."""
        character_ends, characters = self._formatting(_CHARACTER_PAGES)
        paragraph_ends, paragraphs = self._formatting(_PARAGRAPH_PAGES)
        for at, length, width, own in self._pieces():
            end = min(at + length * width, len(self._main))
            while at < end:
                run, paragraph = bisect_right(character_ends, at), bisect_right(paragraph_ends, at)
                stop = min(end, character_ends[run], paragraph_ends[paragraph])
                raw = self._main[at:stop]
                text = (
                    raw.decode("utf-16-le", "replace")
                    if width == 2
                    else raw.decode("latin-1").translate(_WINDOWS)
                )
                last = {PARAGRAPH_END: b""} if stop == paragraph_ends[paragraph] else {}
                yield text, len(raw) // width, characters[run] | own, paragraphs[paragraph] | own | last
                at = stop

    def styles(self) -> dict[int, tuple[int, int, Sprms]]:
        """By index: which built-in style it is, the one that it is based on, and its formatting."""
        sheet = self._entry(_STYLES)
        at, base_size = 2 + integer(sheet, 0, 2), integer(sheet, 4, 2)
        found: dict[int, tuple[int, int, Sprms]] = {}
        for index in range(integer(sheet, 2, 2)):
            size = integer(sheet, at, 2)
            style = sheet[at + 2 : at + 2 + size]
            at += 2 + size + size % 2
            if integer(style, 2, 2) & 15 == 1:  # for paragraphs
                papx = base_size + 4 + 2 * integer(style, base_size, 2)  # past the name
                sprms = _sprms(style[papx + 4 : papx + 2 + integer(style, papx, 2)])
                found[index] = integer(style, 0, 2) & 0xFFF, integer(style, 2, 2) >> 4, sprms
        return found

    def fonts(self) -> list[str]:
        table, at = self._entry(_FONTS), 4
        names: list[str] = []
        while at < len(table):
            end = at + 1 + table[at]
            names.append(table[at + 40 : end].decode("utf-16-le", "ignore").partition("\0")[0])
            at = end
        return names

    def lists(self) -> dict[int, ListRules]:
        """By the number with which paragraphs refer to them."""
        definitions, overrides = self._entry(_LISTS), self._entry(_LIST_OVERRIDES)
        count = integer(definitions, 0, 2)
        at = integer(self._main, 0x9A + 8 * _LISTS) + 2 + 28 * count  # the levels follow the definitions
        defined: dict[int, dict[int, Level]] = {}
        for start in range(2, 2 + 28 * count, 28):
            levels = defined[integer(definitions, start)] = {}
            for depth in range(1 if definitions[start + 26] & 1 else 9):
                levels[depth], at = _level(self._table, at)
        at = 4 + 16 * integer(overrides)
        found: dict[int, ListRules] = {}
        for index, start in enumerate(range(4, at, 16), start=1):
            sequence = integer(overrides, start)
            levels, restarts = dict(defined.get(sequence, {})), set[int]()
            at += 4
            for _ in range(overrides[start + 12]):
                first, flags = struct.unpack_from("<iB", overrides, at)
                depth, at = flags & 15, at + 8
                if flags & 0x20:
                    levels[depth], at = _level(overrides, at)
                elif flags & 0x10 and depth in levels:
                    levels[depth] = replace(levels[depth], start=first)
                restarts |= {depth} if flags & 0x10 else set()
            found[index] = ListRules(sequence, levels, frozenset(restarts))
        return found
