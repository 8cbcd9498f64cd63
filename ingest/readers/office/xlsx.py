"""Excel, sheet by sheet, with values as their formats show them."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from xml.etree.ElementTree import Element

from ...document import Document
from .cells import BUILT_IN, EPOCH_1900, EPOCH_1904, show
from .package import Package, attribute
from .sniff import reads
from .tables import Merge, Row
from .workbook import workbook_document

_CELL_NAME = re.compile(r"([A-Z]{1,3})\$?(\d+)")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _string(element: Element) -> str:
    """Its runs, without the phonetic guide that Japanese cells carry."""
    runs = (child for child in element if not child.tag.endswith("}rPh"))
    return _unescaped(
        "".join(node.text or "" for run in runs for node in run.iter() if node.tag.endswith("}t"))
    )


@cache
def _column(letters: str) -> int:
    return _column(letters[:-1]) * 26 + ord(letters[-1]) - ord("@") if letters else 0


def _range(name: str) -> Merge:
    corners = [(int(row), _column(letters)) for letters, row in _CELL_NAME.findall(name)] or [(1, 1)]
    return Merge(*corners[0], *corners[-1])


class _Workbook:
    def __init__(self, package: Package, part: str) -> None:
        self.package = package
        tables = package.linked(part, "sharedStrings")
        self.strings = [_string(item) for table in tables for item in package.stream(table, "si")]
        styles = package.related(part, "styles")
        own = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = BUILT_IN | {int(code.get("numFmtId", 0)): code.get("formatCode", "") for code in own}
        cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        self.codes = {
            str(index): codes.get(int(style.get("numFmtId", 0)), "") for index, style in cell_styles
        }
        book = package.xml(part)
        self.sheets = [
            (attribute(each, "id"), each.get("name", "")) for each in book.iterfind("{*}sheets/{*}sheet")
        ]
        from_1904 = attribute(book.find("{*}workbookPr"), "date1904") in ("1", "true")
        self.epoch = EPOCH_1904 if from_1904 else EPOCH_1900

    def cell(self, cell: Element) -> tuple[str, str]:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(_string, cell)), ""
        value = cell.findtext(cell.tag[:-1] + "v", "").strip()
        if not value or kind in ("str", "e"):
            return _unescaped(value), ""
        if kind == "s":
            return self.strings[int(value)], ""
        if kind == "b":
            return "FALSE" if value in ("0", "false") else "TRUE", ""
        try:
            moment = datetime.fromisoformat(value).replace(tzinfo=None) if kind == "d" else None
            number = (moment - self.epoch) / timedelta(days=1) if moment else float(value)
            return show(number, self.codes.get(cell.get("s", "0"), ""), self.epoch)
        except (ValueError, ArithmeticError):  # one odd cell must not cost the workbook
            return value, ""

    def comments(self, sheet: str) -> Iterator[tuple[int, str]]:
        # A thread is also stored as an old kind of comment, behind a long notice for older versions.
        threads = self.package.related(sheet, "threadedComment")
        threaded = {comment.get("ref") for comment in threads}
        for comment in threads:
            yield _range(comment.get("ref", "")).top, comment.findtext("{*}text", "")
        for comment in self.package.related(sheet, "comments").iterfind("{*}commentList/{*}comment"):
            if comment.get("ref") not in threaded:
                yield _range(comment.get("ref", "")).top, "".join(map(_string, comment))

    def rows(self, sheet: str, merges: list[Merge], margins: list[str]) -> Iterator[Row]:
        number = 0
        for element in self.package.stream(sheet, "row", "mergeCell", "headerFooter"):
            if element.tag.endswith("}mergeCell"):
                merges.append(_range(element.get("ref", "")))
                continue
            if element.tag.endswith("}headerFooter"):
                margins += [each.text or "" for each in element]
                continue
            number, column = int(element.get("r", number + 1)), 0
            row = Row(number, {}, [])
            for cell in element:
                column = _column(cell.get("r", "").rstrip("0123456789")) or column + 1
                row.put(column, *self.cell(cell))
            yield row


@reads("xlsx")
def read(data: bytes) -> Document:
    package = Package(data)
    return workbook_document(package, _Workbook(package, package.main_part()))
