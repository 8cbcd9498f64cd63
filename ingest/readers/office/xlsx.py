"""Excel, sheet by sheet, with values as their formats show them."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from xml.etree.ElementTree import Element

from ...document import Document
from ..builder import Builder
from .cells import BUILT_IN, EPOCH_1900, EPOCH_1904, show
from .package import Package, attribute
from .pptx import add_shapes
from .sheets import Row, add_sheet

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def _string(element: Element) -> str:
    """Its runs, without the phonetic guide that Japanese cells carry."""
    runs = (child for child in element if not child.tag.endswith("}rPh"))
    text = "".join(node.text or "" for run in runs for node in run.iter() if node.tag.endswith("}t"))
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


@cache
def _column(letters: str) -> int:
    return _column(letters[:-1]) * 26 + ord(letters[-1]) - ord("@") if letters else 0


class _Workbook:
    def __init__(self, package: Package, part: str) -> None:
        self.package = package
        tables = package.linked(part, "sharedStrings")
        self.strings = [_string(item) for table in tables for item in package.stream(table, "si")]
        styles = package.xml("".join(package.linked(part, "styles")[:1]))
        own = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = BUILT_IN | {int(code.get("numFmtId", 0)): code.get("formatCode", "") for code in own}
        cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        self.codes = {
            str(index): codes.get(int(style.get("numFmtId", 0)), "") for index, style in cell_styles
        }
        from_1904 = attribute(package.xml(part).find("{*}workbookPr"), "date1904") in ("1", "true")
        self.epoch = EPOCH_1904 if from_1904 else EPOCH_1900

    def cell(self, cell: Element) -> tuple[str, str]:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(_string, cell)), ""
        value = cell.findtext(cell.tag[:-1] + "v", "").strip()
        if not value or kind in ("str", "e"):
            return value, ""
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

    def comments(self, sheet: str) -> dict[int, list[str]]:
        by_row: dict[int, list[str]] = {}
        for part in self.package.linked(sheet, "comments"):
            for comment in self.package.stream(part, "comment"):
                row = int(re.sub(r"\D", "", comment.get("ref", "1").partition(":")[0]))
                by_row.setdefault(row, []).append("".join(map(_string, comment)))
        return by_row

    def rows(self, sheet: str) -> Iterator[Row]:
        number = 0
        for element in self.package.stream(sheet, "row"):
            number, column = int(element.get("r", number + 1)), 0
            row = Row(number, {}, [])
            for cell in element:
                column = _column(cell.get("r", "").rstrip("0123456789")) or column + 1
                text, date = self.cell(cell)
                if text.strip():
                    row.cells[column] = text
                if date:
                    row.dates.append(date)
            yield row


def read(data: bytes) -> Document:
    package = Package(data)
    (part,) = package.linked("", "officeDocument")
    workbook, links = _Workbook(package, part), package.links(part)
    builder = Builder(package.title())
    for entry in package.xml(part).iterfind("{*}sheets/{*}sheet"):
        kind, sheet = links.get(attribute(entry, "id"), ("", ""))
        if kind == "worksheet":
            name = entry.get("name", "")
            add_sheet(builder, name, workbook.rows(sheet))
            remarks = [
                Row(row, dict(enumerate(texts)), []) for row, texts in workbook.comments(sheet).items()
            ]
            add_sheet(builder, f"{name}, comments", sorted(remarks))
            add_sheet(builder, f"{name}, text boxes", ())
            for drawing in package.linked(sheet, "drawing"):
                add_shapes(builder, package.xml(drawing))
    return builder.document()
