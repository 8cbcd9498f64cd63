"""Excel up to 2003, sheet by sheet, with values as their formats show them."""

import struct
from collections.abc import Iterator
from io import StringIO
from typing import Any

import xlrd
from xlrd.biffh import XLRDError

from ...document import NEEDS_PASSWORD, Document, Unreadable
from ..builder import Builder
from .cells import BUILT_IN, EPOCH_1900, EPOCH_1904, ERRORS, show
from .embedded import unread_note
from .package import OLE, compound_file
from .properties import finish, ole_properties
from .sniff import reads
from .tables import Merge, Row, add_comments, add_sheet
from .workbook import add_margins

_HEADER, _FOOTER, _TEXT_BOX, _CONTINUE, _CHART_TEXT = 0x14, 0x15, 0x1B6, 0x3C, 0x100D


def _format_codes(book: Any) -> dict[int, str]:
    """By cell style. xlrd fills in American forms for the dates that follow the viewer's locale."""
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    if book.biff_version >= 50:
        codes |= {key: code for key, code in BUILT_IN.items() if "yyyy" in code or not codes.get(key)}
    return {index: codes.get(style.format_key, "") for index, style in enumerate(book.xf_list)}


def _rows(sheet: Any, codes: dict[int, str]) -> Iterator[Row]:
    epoch = EPOCH_1904 if sheet.book.datemode else EPOCH_1900
    for index in range(sheet.nrows):
        row = Row(index + 1, {}, [])
        for column, (kind, value) in enumerate(
            zip(sheet.row_types(index), sheet.row_values(index), strict=True)
        ):
            if kind in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                row.put(column, *show(value, codes.get(sheet.cell_xf_index(index, column), ""), epoch))
            elif kind == xlrd.XL_CELL_BOOLEAN:
                row.put(column, "TRUE" if value else "FALSE")
            else:
                row.put(column, ERRORS.get(value, "") if kind == xlrd.XL_CELL_ERROR else value)
        yield row


def _text(record: bytes) -> str:
    return record[1:].decode("utf-16-le" if record[:1] == b"\1" else "latin-1", "replace")


def _drawn_texts(stream: bytes, margins: list[str]) -> Iterator[str]:
    """What the text boxes and charts of the workbook say, which xlrd passes over, as it does `margins`."""
    at, text, wanted = 0, "", 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        at += 4 + size
        if kind == _TEXT_BOX:
            text, wanted = "", int.from_bytes(stream[at - size + 10 : at - size + 12], "little")
        elif kind == _CONTINUE and len(text) < wanted:
            text += _text(stream[at - size : at])
            if len(text) >= wanted:
                yield text
        elif kind == _CHART_TEXT:
            yield _text(stream[at - size + 3 : at])
        elif kind in (_HEADER, _FOOTER):
            margins.append(_text(stream[at - size + 2 : at]))
        else:
            wanted = 0


@reads("xls")
def read(data: bytes) -> Document:
    try:
        book: Any = xlrd.open_workbook(  # pyright: ignore[reportUnknownMemberType]
            file_contents=data, logfile=StringIO(), formatting_info=True, on_demand=True, ragged_rows=True,
            ignore_workbook_corruption=True,
        )  # fmt: skip
    except XLRDError as error:
        if "encrypted" in str(error):
            raise Unreadable(NEEDS_PASSWORD) from error
        raise
    builder, codes, comments = Builder(), _format_codes(book), set[str]()
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        merges = (Merge(top + 1, left, bottom, right - 1) for top, bottom, left, right in sheet.merged_cells)
        add_sheet(builder, sheet.name, _rows(sheet, codes), merges)
        notes = [(note.rowx + 1, note.text) for note in sheet.cell_note_map.values()]
        add_comments(builder, sheet.name, notes)
        comments.update(text for _, text in notes)
        book.unload_sheet(index)
    if book.biff_version >= 80:
        add_sheet(builder, "Text boxes and charts", ())
        stream, margins = book.mem[book.base : book.base + book.stream_len], list[str]()
        for text in dict.fromkeys(_drawn_texts(stream, margins)):
            builder.paragraph("" if text in comments else text)
        add_margins(builder, margins)
    if not data.startswith(OLE):
        return builder.document()
    objects = {path[0] for path in compound_file(data).listdir() if path[0].startswith("MBD")}
    return finish(builder, ole_properties(data), unread_note(len(objects)))
