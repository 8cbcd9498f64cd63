"""The columns of a table, and the column of each cell."""

from collections.abc import Sequence
from itertools import pairwise

from .span import Row, Span

MOST_COLUMNS = 60  # more is a chart or a map

Extent = tuple[float, float]
Cells = list[list[Span]]  # one row of a table: the lines in each of its columns


def touched_by(span: Span, columns: Sequence[Extent]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if span.left < right and left < span.right]


def find_columns(body: Sequence[Row], header: Sequence[Row]) -> list[Extent]:
    """The fullest rows go first, so that a cell that spans two columns does not make them one."""
    columns: list[Extent] = []
    for row in [*sorted(body, key=len, reverse=True), *reversed(header)]:
        if len(row) < 2 or len(columns) > MOST_COLUMNS:
            continue
        claimed = [touched_by(span, columns) for span in row]
        taken = {at for touched in claimed for at in touched}
        fresh: list[Extent] = []
        for span, touched in zip(row, claimed, strict=True):
            if not touched and row in header:
                # A header may be set left over figures that are set right.
                free = [at for at, (left, _) in enumerate(columns) if left > span.left][:1]
                follower = next((other for other in row if other.left > span.left), None)
                if free and free[0] not in taken and not (follower and follower.left < columns[free[0]][0]):
                    touched = free
                    taken.add(free[0])
                elif row is not header[-1]:
                    continue
            if not touched:
                fresh.append((span.left, span.right))
            elif len(touched) == 1:
                left, right = columns[touched[0]]
                columns[touched[0]] = min(left, span.left), max(right, span.right)
        columns = sorted(columns + fresh)
    return columns


def cut_at_columns(span: Span, columns: Sequence[Extent]) -> Sequence[Span]:
    """Cells that nearly touch were taken for one. They are several if each piece has a column of its own."""
    touched = [touched_by(piece, columns) for piece in span.pieces]
    apart = all(len(each) == 1 for each in touched) and all(one != other for one, other in pairwise(touched))
    return span.pieces if touched and apart and all(piece.text for piece in span.pieces) else [span]


def place_cells(row: Row, columns: Sequence[Extent]) -> Cells:
    if len(row) == len(columns):
        return [[span] for span in row]
    cells: Cells = [[] for _ in columns]
    for span in row:
        touched = touched_by(span, columns) or [
            min(range(len(columns)), key=lambda at: abs(sum(columns[at]) - span.left - span.right))
        ]
        cells[touched[0]].append(span)
    return cells
