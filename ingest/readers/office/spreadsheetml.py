"""Excel 2003's XML workbook, which many programs export under the name .xls."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from xml.etree.ElementTree import Element

from ...document import Document
from ..builder import Builder
from .cells import EPOCH_1900, show
from .package import attribute, flat_xml
from .properties import finish, xml_properties
from .tables import Merge, Row, add_comments, add_sheet

_NAMED_FORMATS = {
    "General Number": "", "General Date": "yyyy-mm-dd h:mm", "Short Date": "yyyy-mm-dd",
    "Medium Date": "dd-mmm-yy", "Long Date": "d mmmm yyyy", "Short Time": "h:mm", "Medium Time": "h:mm AM/PM",
    "Long Time": "h:mm:ss", "Fixed": "0.00", "Standard": "#,##0.00", "Currency": "#,##0.00",
    "Euro Currency": "€#,##0.00", "Percent": "0.00%", "Scientific": "0.00E+00", "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"', "On/Off": '"On";"On";"Off"',
}  # fmt: skip


def _value(data: Element, code: str) -> tuple[str, str]:
    text, kind = "".join(data.itertext()), attribute(data, "Type")
    try:
        if kind == "DateTime":
            days = (datetime.fromisoformat(text).replace(tzinfo=None) - EPOCH_1900) / timedelta(days=1)
            return show(days, code or "yyyy-mm-dd")
        if kind == "Number":
            return show(float(text), code)
    except ValueError:  # one odd cell must not cost the workbook
        pass
    return ("FALSE" if text == "0" else "TRUE") if kind == "Boolean" else text, ""


def _rows(
    sheet: Element, codes: dict[str, str], merges: list[Merge], comments: list[tuple[int, str]]
) -> Iterator[Row]:
    number = 0
    for element in sheet.iterfind("{*}Table/{*}Row"):
        number, column = int(attribute(element, "Index") or number + 1), 0
        row = Row(number, {}, [])
        for cell in element:
            column = int(attribute(cell, "Index") or column + 1)
            for data in cell.iterfind("{*}Data"):
                row.put(column, *_value(data, codes.get(attribute(cell, "StyleID"), "")))
            comments += [(number, "".join(each.itertext())) for each in cell.iterfind("{*}Comment")]
            down, across = (int(attribute(cell, name) or 0) for name in ("MergeDown", "MergeAcross"))
            if down or across:
                merges.append(Merge(number, column, number + down, column + across))
            column += across
        yield row
        number += int(attribute(element, "Span") or 0)


def read(data: bytes) -> Document:
    root, builder = flat_xml(data), Builder()
    codes: dict[str, str] = {}
    for style in root.iterfind("{*}Styles/{*}Style"):
        code = attribute(style.find("{*}NumberFormat"), "Format") or codes.get(attribute(style, "Parent"), "")
        codes[attribute(style, "ID")] = _NAMED_FORMATS.get(code, code)
    for sheet in root.iterfind("{*}Worksheet"):
        name, merges, comments = attribute(sheet, "Name"), list[Merge](), list[tuple[int, str]]()
        add_sheet(builder, name, _rows(sheet, codes, merges, comments), merges)
        add_comments(builder, name, comments)
    return finish(builder, xml_properties(next(root.iterfind("{*}DocumentProperties"), Element(""))))
