"""Reading order. The order in which a file stores its text is trusted, except where the page shows better."""

from bisect import bisect_left
from collections import defaultdict
from heapq import merge
from itertools import groupby, pairwise
from statistics import median

from .span import NUMBER, Span, is_running_text

Flow = list[Span]  # text that is read from the top down, such as a column

_TALLEST_CELL = 14  # ems
_NEAREST = 30  # spans among which a label is sought
_MOST_WEAVES = 60  # each takes time in proportion to the page, and a map has thousands of loose labels


def _unweave(spans: list[Span], depth: int = 3) -> list[Span]:
    """Columns of prose that are stored line by line across the page, put one after the other."""
    # Where text starts that is stored right after the text to its left: the edges of later columns.
    starts = sorted(
        after.left - 0.3 * after.size
        for before, after in pairwise(spans)
        if after.left > before.right
        and abs(after.y - before.y) < 1.3 * after.size
        and min(len(before.text), len(after.text)) > 12
    )
    if len(starts) < 2 or not depth:
        return spans
    size = median(span.size for span in spans)
    alike = [bisect_left(starts, start + size) - index for index, start in enumerate(starts)]
    enough = max(alike) / 2
    gutter = next(start for start, count in zip(starts, alike, strict=True) if count >= enough)
    ordered: list[Span] = []
    for crosses, group in groupby(spans, lambda span: span.left < gutter < span.right):
        for band in [list(group)] if crosses else _bands(list(group)):
            left = [span for span in band if span.left < gutter]
            right = [span for span in band if span.left >= gutter]
            turns = sum((one.left < gutter) != (other.left < gutter) for one, other in pairwise(band))
            # A table's wrapped cells are stored whole, so there the side changes less often.
            if (
                turns >= max(min(len(left), len(right)), 4)
                and is_running_text(left)
                and is_running_text(right)
            ):
                band = left + _unweave(right, depth - 1)
            ordered += band
    return ordered


def _bands(spans: list[Span]) -> list[list[Span]]:
    """Cut at wide white space across the page, as above a footer."""
    cuts = [at + 1 for at, (one, other) in enumerate(pairwise(spans)) if other.y - one.y > 4 * one.size]
    return [spans[start:end] for start, end in pairwise([0, *cuts, len(spans)])]


def _is_next_cell(flow: Flow, piece: Flow) -> bool:
    """Whether the text went up only to the top of the next cell in a table's row."""
    last, first = flow[-1], piece[0]
    if first.left < last.right or last.y - first.y > _TALLEST_CELL * first.size:
        return False
    beside = [span for span in flow[-15:] if span.y > first.y - first.size and span.overlaps(last)]
    cell = [span for span in piece[:15] if span.y < last.y + last.size and span.overlaps(first)]
    if not (is_running_text(beside) and is_running_text(cell)):
        return True
    widths = [max(span.right - span.left for span in side) for side in (beside, cell)]
    return min(widths) < 0.85 * max(widths)  # columns of a page are equally wide


def _belongs_within(flow: Flow, piece: Flow) -> bool:
    """Whether text that is stored later is a table's next column, or fills a gap in the flow."""
    ordered = sorted(flow, key=lambda span: span.y)
    heights = [span.y for span in ordered]
    beside = [span for span in piece if span.y < heights[-1] + span.size / 2]
    if not beside:
        return False
    nearby = [
        ordered[
            bisect_left(heights, span.y - 0.8 * span.size) : bisect_left(heights, span.y + 0.8 * span.size)
        ]
        for span in beside
    ]
    if not any(nearby):
        below = ordered[min(bisect_left(heights, beside[0].y), len(ordered) - 1)]
        return any(span.overlaps(below) for span in beside) or beside[-1].y < heights[0]
    pairs = list(zip(beside, nearby, strict=True))
    if any(span.overlaps(other) for span, others in pairs for other in others):
        return False
    level = sum(any(abs(span.y - other.y) < 0.2 * span.size for other in others) for span, others in pairs)
    numbers = sum(bool(NUMBER.fullmatch(span.text)) for span in beside)
    if level < 0.8 * len(beside) or is_running_text([other for others in nearby for other in others]):
        return False
    # A second table beside the first brings its own labels.
    if numbers * 2 > len(beside):
        return sum(span.text.count(" ") > 1 and span.text[0].isalpha() for span in beside) * 8 <= len(beside)
    return level >= 3 and all(span.text.count(" ") < 3 and not span.text[0].islower() for span in beside)


def flows(spans: list[Span]) -> list[Flow]:
    spans = _unweave(spans)
    cuts = [at + 1 for at, (one, other) in enumerate(pairwise(spans)) if one.y - other.y > 0.6 * one.size]
    found: list[Flow] = []
    for count, (start, end) in enumerate(pairwise([0, *cuts, len(spans)])):
        piece = spans[start:end]
        if found and count <= _MOST_WEAVES and _belongs_within(found[-1], piece):
            # On one baseline, the text that was stored first stays first.
            later = set(piece)
            found[-1] = list(
                merge(found[-1], piece, key=lambda span: span.y + (span in later) * span.size / 3)
            )
        elif found and _is_next_cell(found[-1], piece):
            found[-1] += piece
        else:
            found.append(piece)
    return found


def beside_labels(printed: list[Span], typed: list[Span]) -> list[Span]:
    """What was typed into a form is stored last. Each value moves to the label left of it, or above it."""
    ordered = sorted(printed, key=lambda span: span.y)
    heights = [span.y for span in ordered]
    values: defaultdict[Span | None, list[Span]] = defaultdict(list)
    for value in sorted(typed, key=lambda span: (round(span.y), span.left)):
        start, end = (bisect_left(heights, value.y + side * 0.7 * value.size) for side in (-1, 1))
        left = [span for span in ordered[start:end] if span.left < value.left]
        if label := max(left, key=lambda span: span.left, default=None):
            value.y = label.y
        else:
            above = ordered[max(start - _NEAREST, 0) : start][::-1]
            label = next((span for span in above if span.overlaps(value)), above[0] if above else None)
        value.size, value.bold = label.size if label else value.size, False  # a value is no heading
        values[label].append(value)
    return values[None] + [span for label in printed for span in (label, *values.get(label, ()))]
