"""Apple's Numbers, table by table. This needs the iwork extra."""

import gc
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numbers_parser

from ...document import Document, Unreadable
from ..builder import Builder
from .tables import Merge, Row, add_sheet


def _rows(table: Any, merges: list[Merge]) -> Iterator[Row]:
    for number, cells in enumerate(table.rows(), start=1):
        row = Row(number, {}, [])
        for column, cell in enumerate(cells):
            if cell.value is None:
                continue
            row.put(
                column,
                cell.formatted_value,
                cell.value.date().isoformat() if isinstance(cell.value, datetime) else "",
            )
            if cell.is_merged:
                merges.append(Merge(number, column, number + cell.size[0] - 1, column + cell.size[1] - 1))
        yield row


def read(data: bytes) -> Document:
    # The library takes nothing but a path, and warns of every version of Numbers that is newer than itself.
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        (path := Path(folder, "copy.numbers")).write_bytes(data)
        return _workbook_then_close(path) if sys.platform == "win32" else _workbook(path)


def _workbook(path: Path) -> Document:
    try:
        book: Any = numbers_parser.Document(path)
    except numbers_parser.UnsupportedError as error:
        raise Unreadable(
            "is from an older version of Numbers: save it again, or export it as XLSX"
        ) from error
    with suppress(PermissionError):
        path.unlink()  # at once, in case this process is killed
    builder = Builder()
    for sheet in book.sheets:
        for table in sheet.tables:
            merges: list[Merge] = []
            add_sheet(builder, f"{sheet.name}, {table.name}", _rows(table, merges), merges)
    return builder.document()


def _workbook_then_close(path: Path) -> Document:
    """The library leaves the copy open until its objects are gone, and Windows deletes no open file."""
    try:
        return _workbook(path)
    except Exception as error:
        cause: BaseException | None = error
        while cause:  # the frames of a traceback hold the library's objects
            cause.__traceback__ = None
            cause = cause.__context__
        raise
    finally:
        gc.collect()
