"""Text with its place on a page: what PDFium and OCR both yield, and what the layout is found from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

# An amount as tables print it, or the dash that stands for none.
NUMBER = re.compile(r"[-+−–(<>~$€£¥₹ ]{0,5}(?:\.?\d[\d.,' ]*|[-–—]+)[)%x*€ ]{0,4}(?:\(\w\))?")
UNSPACED = "[\u0e00-\u0eff\u3001\u3040-\u30ff\u3400-\u9fff\uff0c]"  # scripts with no spaces between words

_UNSPACED_RUN = re.compile(UNSPACED + "{8}")


@dataclass(slots=True, eq=False)
class Span:
    """Words on one line with no wide gap between them: a line of a column, or of a table's cell.

    The page is turned, and mirrored if it reads from the right, so that text always runs to the right.
    """

    text: str
    left: float
    right: float
    y: float  # the baseline, from the top down
    size: float
    bold: bool = False
    italic: bool = False
    pieces: tuple["Span", ...] = ()  # if it has gaps that are wider than a space, and so may be several cells

    def overlaps(self, other: "Span") -> bool:
        return self.left < other.right and other.left < self.right

    def level_with(self, other: "Span") -> bool:
        return abs(self.y - other.y) < 0.45 * max(self.size, other.size)


Row = list[Span]


@dataclass(slots=True)
class Page:
    spans: list[Span]  # in the order in which the file stores them
    top: float = 0
    bottom: float = 0
    aside: str = ""  # text that runs another way than the rest, such as a stamp in the margin


def plain_page(text: str) -> Page:
    """For text whose places are unknown: its lines one below the other, clear of the margins."""
    lines = [line.strip() for line in text.splitlines()]
    spans = [Span(line, 0, 5 * len(line), 12 * index, 10) for index, line in enumerate(lines) if line]
    return Page(spans, -1e6, 1e6)


def rows_of(spans: Iterable[Span]) -> list[Row]:
    """From the top down, each from left to right."""
    rows: list[Row] = []
    for span in sorted(spans, key=lambda span: span.y):
        if rows and span.level_with(rows[-1][0]):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [sorted(row, key=lambda span: span.left) if len(row) > 1 else row for row in rows]


def is_running_text(lines: Sequence[Span]) -> bool:
    """Whether these lines are wrapped prose: most fill their column and carry on a sentence."""
    lines = [line for line in lines if len(line.text) > 5]  # not the numbers of clauses, nor bullets
    if len(lines) < 3:
        return False
    width = sorted(line.right - line.left for line in lines)[len(lines) * 3 // 4]
    full = sum(
        line.right - line.left > 0.75 * width
        and (line.text.count(" ") >= 3 or _UNSPACED_RUN.search(line.text) is not None)
        for line in lines
    )
    carried = sum(line.text[0].isalpha() and not line.text[0].isupper() for line in lines)
    return full * 2 > len(lines) and carried * 4 >= len(lines)
