"""The rows of a sheet as blocks, each row on a line that knows its number."""

from collections.abc import Iterable
from typing import NamedTuple

from ..builder import Builder, label, row_line


class Row(NamedTuple):
    number: int
    cells: dict[int, str]  # the filled ones, by column
    dates: list[str]


def _is_header(row: Row) -> bool:
    return len(row.cells) > 1 and not row.dates and all(cell[0].isalpha() for cell in row.cells.values())


def _add_table(builder: Builder, rows: list[Row]) -> None:
    columns = sorted({column for row in rows for column in row.cells})
    # Empty cells keep values under their headers, but must not outweigh the values of a sparse row.
    lines = [
        row_line(
            [row.cells.get(column, "") for column in columns]
            if len(columns) <= 8 * len(row.cells)
            else row.cells.values()
        )
        for row in rows
    ]
    builder.rows(
        lines,
        [len(row.cells) for row in rows[:20]],
        numbers=(*(row.number for row in rows), rows[-1].number),
        dates=(*(" ".join(row.dates) for row in rows), ""),
    )


def add_sheet(builder: Builder, name: str, rows: Iterable[Row]) -> None:
    builder.place = label(name)
    builder.enter(1, name)
    table: list[Row] = []
    figures = False  # whether the table has got past its titles and its header
    last = 0  # the last row of several cells
    for row in rows:
        if not row.cells:
            continue
        # Below a table of figures, a gap and then a row of words alone is the start of another table.
        if figures and row.number > last + 1 and _is_header(row):
            title = [table.pop()] if len(table[-1].cells) == 1 and table[-1].number > last + 1 else []
            _add_table(builder, table)
            table, figures = title, False
        last = row.number if len(row.cells) > 1 else last
        figures = figures or (len(row.cells) > 1 and not _is_header(row))
        table.append(row)
    if table:
        _add_table(builder, table)
