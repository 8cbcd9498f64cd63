"""Excel's binary workbook. Libraries for it lose the rows' numbers, the merged cells or the formats.

It is XLSX with records in place of XML. Their numbers and layouts are those of [MS-XLSB].
"""

import struct
from collections.abc import Iterator

from ...document import Document, Unreadable
from .cells import BUILT_IN, EPOCH_1900, EPOCH_1904, ERRORS, show
from .package import Package
from .sniff import reads
from .tables import Merge, Row
from .workbook import workbook_document

_ROW, _SHARED_STRING, _FORMAT, _STYLE, _WORKBOOK, _SHEET, _MERGE = 0, 19, 44, 47, 153, 156, 176
_MARGINS, _CELL_STYLES, _COMMENT, _COMMENT_TEXT = 479, 617, 635, 637
_CELLS = {1: "blank", 2: "packed", 3: "error", 4: "truth", 5: "number", 6: "text", 7: "shared",
          8: "text", 9: "number", 10: "truth", 11: "error", 62: "rich text"}  # fmt: skip
_SHORT_CELLS = range(12, 19)  # as the records 1 to 7, but in the column after the last cell


def _records(package: Package, *parts: str) -> Iterator[tuple[int, bytes]]:
    """A record's type and its size come first, each in bytes of which seven bits count."""
    for part in parts:
        data, at = package.open(part).read(), 0
        while at < len(data):
            head = [0, 0]
            for index in (0, 1):
                for shift in range(0, 28, 7):
                    head[index] |= (data[at] & 0x7F) << shift
                    at += 1
                    if data[at - 1] < 0x80:
                        break
            yield head[0], data[at : at + head[1]]
            at += head[1]


def _string(record: bytes, at: int) -> str:
    (length,) = struct.unpack_from("<i", record, at)
    return record[at + 4 : at + 4 + 2 * max(length, 0)].decode("utf-16-le", "replace")


def _strings(record: bytes, at: int) -> Iterator[str]:
    while at < len(record):
        yield (text := _string(record, at))
        at += 4 + len(text.encode("utf-16-le"))


def _unpacked(value: bytes) -> float:
    """An RkNumber: an integer or the top of a double, perhaps in hundredths."""
    (bits,) = struct.unpack_from("<i", value)
    number = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<4xi", bits & ~3))[0]
    return number / 100 if bits & 1 else number


class _Workbook:
    def __init__(self, package: Package, part: str) -> None:
        self.package = package
        strings = _records(package, *package.linked(part, "sharedStrings"))
        self.strings = [_string(record, 1) for kind, record in strings if kind == _SHARED_STRING]
        formats, styles = dict(BUILT_IN), list[int]()
        for kind, record in _records(package, *package.linked(part, "styles")):
            if kind == _FORMAT:
                formats[int.from_bytes(record[:2], "little")] = _string(record, 2)
            elif kind == _CELL_STYLES:  # those so far were the named styles
                styles.clear()
            elif kind == _STYLE:
                styles.append(int.from_bytes(record[2:4], "little"))
        self.codes = {index: formats.get(style, "") for index, style in enumerate(styles)}
        self.epoch = EPOCH_1900
        self.sheets: list[tuple[str, str]] = []  # each one's link and name
        for kind, record in _records(package, part):
            if kind == _WORKBOOK and record[0] & 1:
                self.epoch = EPOCH_1904
            elif kind == _SHEET:
                if not (link := _string(record, 8)).isprintable():
                    raise Unreadable("is an XLSB of a kind that findwell does not read: save it as XLSX")
                self.sheets.append((link, _string(record, 12 + 2 * len(link))))

    def _cell(self, kind: str, record: bytes) -> tuple[str, str]:
        style, value = int.from_bytes(record[:3], "little"), record[4:]
        match kind:
            case "blank":
                return "", ""
            case "packed" | "number":
                number = _unpacked(value) if kind == "packed" else struct.unpack_from("<d", value)[0]
                return show(number, self.codes.get(style, ""), self.epoch)
            case "shared":
                return self.strings[int.from_bytes(value[:4], "little")], ""
            case "truth":
                return "TRUE" if value[0] else "FALSE", ""
            case "error":
                return ERRORS.get(value[0], ""), ""
            case _:
                return _string(value, int(kind == "rich text")), ""

    def rows(self, sheet: str, merges: list[Merge], margins: list[str]) -> Iterator[Row]:
        row, column = Row(1, {}, []), -1
        for kind, record in _records(self.package, sheet):
            if kind == _ROW:
                yield row
                row, column = Row(int.from_bytes(record[:4], "little") + 1, {}, []), -1
            elif kind == _MARGINS:
                margins += _strings(record, 2)
            elif kind == _MERGE:
                top, bottom, left, right = struct.unpack_from("<4I", record)
                merges.append(Merge(top + 1, left, bottom + 1, right))
            elif kind in _CELLS or kind in _SHORT_CELLS:
                is_short = kind in _SHORT_CELLS
                column = column + 1 if is_short else int.from_bytes(record[:4], "little")
                row.put(column, *self._cell(_CELLS[kind - 11 * is_short], record if is_short else record[4:]))
        yield row

    def comments(self, sheet: str) -> Iterator[tuple[int, str]]:
        row = 1
        for kind, record in _records(self.package, *self.package.linked(sheet, "comments")):
            if kind == _COMMENT:
                row = int.from_bytes(record[4:8], "little") + 1
            elif kind == _COMMENT_TEXT:
                yield row, _string(record, 1)


@reads("xlsb")
def read(data: bytes) -> Document:
    package = Package(data)
    return workbook_document(package, _Workbook(package, package.main_part()))
