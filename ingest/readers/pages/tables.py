"""Tables, found from cells that stand side by side and line up from row to row."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median

from .grid import MOST_COLUMNS, Cells, Extent, cut_at_columns, find_columns, place_cells, touched_by
from .span import NUMBER, Row, Span

_YEAR = re.compile(r"(?:19|20)\d\d(?: ?\(\w\)|\*+| \d)?")
_ENDS_IN_YEAR = re.compile(rf"(?<![\d.,]){_YEAR.pattern}$")
_TALLEST_HEADER = 8  # rows


@dataclass(slots=True)
class Table:
    cells: list[list[list[str]]]  # by row, column and line
    header_rows: int
    columns: list[Extent]
    y: float
    size: float
    bold_header: bool
    numeric: bool


def _is_amount(span: Span) -> bool:
    return NUMBER.fullmatch(span.text) is not None and not _YEAR.fullmatch(span.text)


def _has_amounts(row: Row) -> bool:
    return any(map(_is_amount, row[1:]))


def _step(above: Row, below: Row) -> float:
    """From baseline to baseline, in ems."""
    return (below[0].y - above[0].y) / max(above[0].size, below[0].size)


def _stays_in_a_column(span: Span, row: Row) -> bool:
    return sum(span.overlaps(cell) for cell in row) <= 1


def _runs(rows: Sequence[Row]) -> Iterator[tuple[int, int]]:
    """Stretches of rows with several cells, with the labels and wrapped lines among and around them."""
    wide = [at for at, row in enumerate(rows) if len(row) > 1]
    groups: list[list[int]] = []
    for at in wide:
        if groups and _bridged(rows[groups[-1][-1] : at + 1]):
            groups[-1].append(at)
        else:
            groups.append([at])
    done = 0
    for group, limit in zip(groups, [*(group[0] for group in groups[1:]), len(rows)], strict=False):
        start, end = group[0], group[-1] + 1
        labels = min((rows[at][0] for at in group), key=lambda span: span.left)
        second = min(rows[at][1].left for at in group)
        # Headings over the columns of figures stand clear of the labels, and right of the middle.
        middle = (labels.left + max(rows[at][-1].right for at in group)) / 2
        while start > done and _step(rows[start - 1], rows[start]) < 2.6:
            above = rows[start - 1][0]
            centred = (above.left + above.right) / 2 < middle + 2 * above.size
            wraps = _step(rows[start - 1], rows[start]) < 0.95  # a cell beside others that are centred
            if not wraps and (above.right < second or above.left < labels.right or centred):
                break
            start -= 1
        while end < limit and _step(rows[end - 1], rows[end]) < 1.45:
            below, last = rows[end][0], rows[group[-1]]
            carries_on = below.left > last[0].right or below.text[0].islower()
            if not (
                (carries_on or _step(rows[end - 1], rows[end]) < 0.95) and _stays_in_a_column(below, last)
            ):
                break
            end += 1
        yield start, (done := end)


def _bridged(rows: Sequence[Row]) -> bool:
    """Whether the single lines between two rows of cells are part of the same table."""
    first, *between, last = rows
    if any(_step(above, below) > 3.6 for above, below in pairwise(rows)):
        return False
    labels = [row[0] for row in between if row[0].left < min(first[1].left, last[1].left) - row[0].size]
    reach = min(first[1].right, last[1].right)
    if any(label.right > reach and label.text.count(" ") > 8 for label in labels):
        return False
    if _has_amounts(first) and not _has_amounts(last) and any(label.bold for label in labels):
        return False  # the title of the next table
    return len(labels) <= 5 and all(label.size < 1.15 * last[0].size for label in labels)


def _split(rows: list[Row]) -> list[list[Row]]:
    """Tables that follow one another with no text between them part where a new header starts."""
    cuts: list[int] = []
    amounts = [at for at, row in enumerate(rows) if _has_amounts(row)]
    for before, after in pairwise(amounts):
        between = rows[before + 1 : after]
        heads = [row for row in between if len(row) > 1]
        if (
            heads
            and _step(rows[before], between[0]) > 1.6
            and any(all(s.bold for s in row[1:]) or _ENDS_IN_YEAR.search(row[-1].text) for row in heads)
            and all(len(span.text) < 60 for row in heads for span in row[1:])
        ):
            cuts.append(before + 1)
    return [rows[start:end] for start, end in pairwise([0, *cuts, len(rows)])]


def _header_height(rows: Sequence[Row]) -> int:
    first = next((at for at, row in enumerate(rows) if _has_amounts(row)), None)
    wide = [at for at, row in enumerate(rows[:first]) if len(row) > 1]
    if not wide:
        # Above figures, lines that stand clear of the labels head a single column.
        return max(
            (at + 1 for at in range(first or 0) if rows[at][0].left > rows[first or 0][0].right), default=0
        )
    height = wide[0] + 1
    if first is None or wide[-1] >= _TALLEST_HEADER:
        return 0 if rows[wide[0]][0].text.endswith(":") else height
    left = rows[first][0].right
    for at in range(height, first):
        row, above = rows[at], rows[height - 1]
        if (len(row) > 1 or row[0].left > left) and (
            max(row[0].left, above[0].left) > left
            or all(span.bold for span in row[1:])
            or any(_ENDS_IN_YEAR.search(span.text) for span in row[1:])
            or row[-1].text.startswith("(")
            or (row[0].text[0].islower() and not above[0].text[0].islower())
        ):
            height = at + 1
    return height


def _wrapped(rows: Sequence[Row], cells: Sequence[Cells], order: Mapping[Span, int]) -> list[bool]:
    """For each line, whether it carries on the row above. A file stores a wrapped cell in one piece."""
    latest = list(accumulate((max(order[span] for span in row) for row in rows), max))
    earliest = list(accumulate((min(order[span] for span in row) for row in reversed(rows)), min))[::-1]
    wrapped = [False]
    counted = {at for at, cell in enumerate(cells[0]) if cell and _is_amount(cell[0])}
    for index in range(1, len(rows)):
        row, line = rows[index], cells[index]
        amounts = {at for at, cell in enumerate(line) if cell and _is_amount(cell[0])}
        close = _step(rows[index - 1], row) < 1.45
        label_above = len(rows[index - 1]) == 1 and bool(cells[index - 1][0])
        joins = not amounts & counted and (
            earliest[index] < latest[index - 1]
            or (close and not amounts and len(row) == 1 and not line[0] and not label_above)
            or (close and len(row) == 1 and row[0].text[0].islower() and not amounts)
            or (close and label_above and row[0].text[0].islower() and rows[index - 1][0].text[-1] != ":")
        )
        counted = counted | amounts if joins else amounts
        wrapped.append(joins)
    return wrapped


def _header_wraps(above: Row, row: Row, columns: Sequence[Extent]) -> bool:
    """Whether two lines of a header are the same cells, and not a heading over several columns."""
    if len(row) == 1 and row[0].text[0] == "(":  # a remark on units, as "(in thousands)"
        return False
    upper, lower = ([touched_by(span, columns) for span in line] for line in (above, row))
    if upper == lower:
        return True
    off_centre = above[0].left + above[0].right - columns[1][0] - columns[-1][1]
    if len(above) == 1 and len(columns) > 2 and abs(off_centre) < 4 * above[0].size:
        return False
    # A wrapped cell keeps its left edge, its middle or its right edge.
    return all(len(each) == 1 for each in upper + lower) and all(
        min(abs(left), abs(right), abs(left + right) / 2) < 1.2 * span.size
        for span in above
        for left, right in [
            (span.left - other.left, span.right - other.right) for other in row if span.overlaps(other)
        ]
    )


def _table(rows: list[Row], order: Mapping[Span, int]) -> Table | None:
    height = _header_height(rows)
    columns = find_columns(rows[height:], rows[:height])
    if not 2 <= len(columns) <= MOST_COLUMNS:
        return None
    order = {piece: order[span] for row in rows for span in row for piece in (span, *span.pieces)}
    rows = [[piece for span in row for piece in cut_at_columns(span, columns)] for row in rows]
    cells = [place_cells(row, columns) for row in rows]
    body = [span for row in rows[height:] if len(row) > 1 for span in row]
    numeric = any(map(_has_amounts, rows))
    # The stretched spaces of justified prose do not line up.
    if sum(len(touched_by(span, columns)) > 1 for span in body) > (0.3 if numeric else 0.15) * len(body):
        return None
    wide = [row for row in rows if len(row) > 1]
    gaps = [(after.left - span.right) / span.size for row in wide for span, after in pairwise(row)]
    if not numeric and len(wide) <= 3 and len(set(map(len, wide))) > 1 and median(gaps) < 2.5:
        return None
    wrapped = _wrapped(rows, cells, order)
    wrapped[1:height] = [_header_wraps(above, row, columns) for above, row in pairwise(rows[:height])]
    if 0 < height < len(rows) and _has_amounts(rows[height]):
        wrapped[height] = False
    merged: list[list[list[str]]] = []
    for line, joins in zip(cells, wrapped, strict=True):
        if not joins:
            merged.append([[] for _ in columns])
        for cell, spans in zip(merged[-1], line, strict=True):
            cell += [span.text for span in spans]
    if sum(sum(map(bool, row)) > 1 for row in merged) < 2:
        return None
    bold = bool(height) and all(span.bold for span in rows[height - 1])
    return Table(
        merged, wrapped[:height].count(False), columns, rows[0][0].y, rows[-1][0].size, bold, numeric
    )


def find_tables(rows: list[Row], order: Mapping[Span, int]) -> Iterator[tuple[Table, list[Span]]]:
    """Each table of a flow, with the spans that it took. `order` is their order in the file."""
    for start, end in _runs(rows):
        for part in _split(rows[start:end]):
            if table := _table(part, order):
                yield table, [span for row in part for span in row]


def continued(table: Table, earlier: Table, over_the_page: bool) -> list[list[list[str]]] | None:
    """If a table is the rest of an earlier one, its cells in that one's columns. Some may be empty."""
    # Where all cells are words, any first row looks like a header.
    has_header = table.bold_header or earlier.numeric or table.cells[0] == earlier.cells[0]
    if table.header_rows and (has_header or not over_the_page):
        return None
    places = [
        next((at for at, (start, end) in enumerate(earlier.columns) if left < end and start < right), None)
        for left, right in table.columns
    ]
    lined_up = None not in places and len(set(places)) == len(places)
    if len(places) == len(earlier.columns):
        return table.cells if lined_up or (over_the_page and not table.header_rows) else None
    if not (lined_up and over_the_page and table.numeric):
        return None
    rows = (dict(zip(places, row, strict=True)) for row in table.cells)
    return [[row.get(at, []) for at in range(len(earlier.columns))] for row in rows]
