"""The rows of a table as blocks, so that each passage has the header and merged cells that govern it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from ...document import Block
from ..builder import HEADER_LENGTH, Builder, header_index, label, row_line

_HEADER_ROWS = 4
_MOST_FILLED = 64  # merged cells repeated in one row, so that the text stays in proportion to the file
_TOP = 20  # rows in which the header is looked for
_FIGURE = re.compile(r"(?!(19|20)\d\d$)[^\w]*+\d[\d\W]*+")  # a value that is no year, and so no label


class Row(NamedTuple):
    number: int
    cells: dict[int, str]  # the filled ones, by column
    dates: list[str]

    def put(self, column: int, text: str, date: str = "") -> None:
        if text.strip():
            self.cells[column] = text
        if date:
            self.dates.append(date)


class Merge(NamedTuple):
    """A range of merged cells. Its value is in the top left one, and all its bounds are included."""

    top: int
    left: int
    bottom: int
    right: int


_Merges = dict[tuple[int, int], Merge]  # by the row and column of the value


def _is_header(row: Row) -> bool:
    return len(row.cells) > 1 and not row.dates and all(cell[0].isalpha() for cell in row.cells.values())


def _is_labels(row: Row) -> bool:
    return not any(map(_FIGURE.fullmatch, row.cells.values()))


def _spans(row: Row, merges: _Merges) -> list[Merge]:
    """The row's cells that are merged across columns."""
    own = (merges.get((row.number, column)) for column in row.cells)
    return [merge for merge in own if merge and merge.right > merge.left]


def _is_band(row: Row, merges: _Merges, columns: Sequence[int]) -> bool:
    """Whether it is one cell merged across the table, as a title or the name of a group of rows is."""
    spans = _spans(row, merges) if len(row.cells) == 1 and len(columns) > 1 else []
    return any(span.left <= columns[0] and span.right >= columns[len(columns) // 2] for span in spans)


def _heads(upper: Row, lower: Row, merges: _Merges, columns: Sequence[int]) -> bool:
    """Whether two rows are parts of one header, as years are with the quarters below them."""
    if lower.number != upper.number + 1 or any(_is_band(row, merges, columns) for row in (upper, lower)):
        return False
    below = sorted(lower.cells)
    if any(
        bisect_right(below, each.right) - bisect_left(below, each.left) > 1 for each in _spans(upper, merges)
    ):
        first = merges.get((upper.number, columns[0]))
        if _is_labels(lower) or columns[0] not in lower.cells or (first and first.bottom > first.top):
            return True
    if not _is_labels(upper) or not _is_labels(lower) or len(lower.cells) < 2:
        return False
    # With nothing merged, there are two signs: labels that repeat below fewer ones, or no label for the row.
    repeats = len(set(lower.cells.values())) < len(lower.cells) and 1 < len(upper.cells) < len(lower.cells)
    return repeats or (columns[0] in upper.cells and columns[0] not in lower.cells and len(upper.cells) > 1)


def _ends_labels(top: Sequence[Row], at: int) -> bool:
    """Whether the row after this one is a last row of words, above rows that all hold figures."""
    upper, lower, *body = top[at:]
    if (
        lower.number != upper.number + 1
        or len(upper.cells) < 2
        or not (_is_labels(upper) and _is_header(lower))
    ):
        return False
    figures = [sum(bool(_FIGURE.fullmatch(text)) for text in row.cells.values()) for row in body[:3]]
    # One word among figures is more likely a value, such as "unknown".
    return len(figures) == 3 and min(figures) >= 2


def _header_rows(rows: Sequence[Row], merges: _Merges, columns: Sequence[int]) -> range:
    top = rows[:_TOP]
    first = last = header_index([len(row.cells) for row in top])
    while (
        first > 0 and last - first + 1 < _HEADER_ROWS and _heads(top[first - 1], top[first], merges, columns)
    ):
        first -= 1
    while last + 2 < len(top) and last - first + 1 < _HEADER_ROWS:
        upper, lower = top[last], top[last + 1]
        # In a table of words alone, a first row looks like a second row of the header, unless it
        # fills only the columns below merged cells.
        spanned = {span.left for span in _spans(upper, merges)}
        only_below = bool(spanned) and (upper.cells.keys() & lower.cells.keys()) <= spanned
        telling = only_below or not _is_labels(top[last + 2])
        if not (_ends_labels(top, last) or (telling and _heads(upper, lower, merges, columns))):
            break
        last += 1
    return range(first, last + 1)


def _header(rows: Sequence[Row], merges: _Merges, columns: Sequence[int]) -> str:
    """One label for each column, as "2024 Revenue"."""
    if len(rows) == 1:
        return _line(rows[0], columns) if len(rows[0].cells) > 1 else ""
    labels: dict[int, list[str]] = {column: [] for column in columns}
    for row in rows:
        # Where nothing is merged, a label above others stands for the empty cells to its right as well.
        spreads = row is not rows[-1] and not _spans(row, merges) and len(row.cells) < len(rows[-1].cells)
        for column, following in pairwise([*sorted(row.cells), columns[-1] + 1]):
            merge = merges.get((row.number, column))
            right = merge.right if merge else following - 1 if spreads and column > columns[0] else column
            for covered in columns[bisect_left(columns, column) : bisect_right(columns, right)]:
                labels[covered].append(label(row.cells[column]))
    joined = row_line(" ".join(words) for words in labels.values())
    if len(joined) <= HEADER_LENGTH:
        return joined
    # Too long to keep whole, so each label of an upper row is given once, before its first column.
    return row_line(" ".join(row.cells.get(column, "") for row in rows) for column in columns)


def _line(row: Row, columns: Sequence[int]) -> str:
    # Empty cells keep values under their headers, but must not outweigh the values of a sparse row.
    if len(columns) <= 8 * len(row.cells):
        return row_line([row.cells.get(column, "") for column in columns])
    return row_line(text for _, text in sorted(row.cells.items()))


def _fill_down(rows: Sequence[Row], merges: _Merges, head: range) -> None:
    """Repeat a cell that is merged across rows in each of them, as a passage may start at any."""
    active: dict[int, tuple[int, str]] = {}
    for at, row in enumerate(rows):
        active = {column: each for column, each in active.items() if each[0] >= row.number}
        for column, text in row.cells.items():
            if (merge := merges.get((row.number, column))) and merge.bottom > merge.top:
                active[column] = merge.bottom, label(text)
        active = dict(islice(active.items(), _MOST_FILLED))
        for column, (_, text) in active.items() if at not in head else ():
            row.cells.setdefault(column, text)


def _add(builder: Builder, rows: list[Row], merges: _Merges, cited: bool) -> None:
    columns = sorted({column for row in rows for column in row.cells})
    head = _header_rows(rows, merges, columns)
    header = _header(rows[head.start : head.stop], merges, columns)
    # The notes below a table are merged across it too, but no rows follow them.
    end = max((at for at, row in enumerate(rows) if len(row.cells) > 1), default=0) if merges else 0
    bands = [at for at in range(end) if _is_band(rows[at], merges, columns)]
    names = {at: label("".join(rows[at].cells.values()), HEADER_LENGTH // 3) for at in bands}
    title = next((names[at] for at in bands if at < head.start), "")
    if merges:
        _fill_down(rows, merges, head)
    lines = [_line(row, columns) for row in rows]
    for start, stop in pairwise([0, *(at for at in bands if at >= head.stop), len(rows)]):
        blank = [""] if stop == len(rows) else []  # an empty line closes the table
        own = rows[start:stop]
        governing = (title, names[start] if start else "", label(header, HEADER_LENGTH))
        block = Block(
            "\n".join([*lines[start:stop], *blank, ""]),
            "table",
            builder.path,
            builder.page,
            builder.place,
            header=" › ".join(filter(None, governing)),
            header_at=-1 if start else sum(map(len, lines[: head.start])) + head.start,
            rows=tuple(row.number for row in own + own[-1:] * len(blank)) if cited else (),
            dates=(*(" ".join(row.dates) for row in own), *blank) if cited else (),
        )
        builder.blocks.append(block)


def _filled(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if row.cells]


def add_table(builder: Builder, rows: Iterable[Row], merges: Iterable[Merge] = ()) -> None:
    """A table in a text or on a slide."""
    if filled := _filled(rows):
        _add(builder, filled, {merge[:2]: merge for merge in merges}, cited=False)


def add_sheet(builder: Builder, name: str, rows: Iterable[Row], merges: Iterable[Merge] = ()) -> None:
    """A sheet, cited by its rows. `merges` is read after `rows`, which is the order in most files."""
    builder.place = label(name)
    builder.enter(1, name)
    filled = _filled(rows)
    merged: _Merges = {merge[:2]: merge for merge in merges}
    table: list[Row] = []
    figures = False  # whether the table has got past its titles and its header
    last = 0  # the last row of several cells, or that a merged cell reaches down to
    for row in filled:
        # Below a table of figures, a gap and then a row of labels alone is the start of another table.
        if figures and row.number > last + 1 and (_is_header(row) or _is_group_header(row, merged)):
            title = [table.pop()] if len(table[-1].cells) == 1 and table[-1].number > last + 1 else []
            _add(builder, table, merged, cited=True)
            table, figures = title, False
        if len(row.cells) > 1:
            own = (merged.get((row.number, column)) for column in row.cells) if merged else ()
            last = max(last, row.number, *(merge.bottom for merge in own if merge))
            figures = figures or not (_is_header(row) or _is_group_header(row, merged))
        table.append(row)
    if table:
        _add(builder, table, merged, cited=True)


def _is_group_header(row: Row, merges: _Merges) -> bool:
    return len(row.cells) > 1 and bool(_spans(row, merges)) and _is_labels(row)


def add_comments(builder: Builder, sheet: str, comments: Iterable[tuple[int, str]]) -> None:
    """A sheet's comments, each with the number of its row."""
    rows = (Row(number, {0: text}, []) for number, text in sorted(comments) if text.strip())
    add_sheet(builder, f"{sheet}, comments", rows)
