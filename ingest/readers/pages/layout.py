"""A page's spans as paragraphs and tables, in reading order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from .columns import Flow, flows
from .span import Page, Span, rows_of
from .tables import Table, find_tables

_BULLET = re.compile(r"[^\w\s$€£¥₹#%]|o")
# Of an item, a clause or a footnote: "3.", "(a)", "iv)", "2.1.", "Article 4."
_ITEM_NUMBER = re.compile(
    r"\(?(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,5})[.)]|(?:\d{1,2}\.){2,}|\w{2,9} \d{1,3}[A-Z]?\."
)
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*|[A-Z](?:\.\d{1,2})*")


class Style(NamedTuple):
    """Of two styles, the greater heads the lesser."""

    size: float
    series: int  # as in "Part II" and "Article 4": the series that starts first is the greatest
    depth: int  # as in "2.1": the fewer numbers, the greater
    bold: bool
    capitals: bool
    centred: bool
    upright: bool


@dataclass(slots=True)
class Paragraph:
    lines: list[Span]
    attached: bool = False  # only its type sets it off from the paragraph before
    centred: bool = False
    style: Style | None = None  # if it is set like a heading
    level: int = 0  # if it is one

    @property
    def y(self) -> float:
        return self.lines[0].y

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


Item = Paragraph | Table


def _join(spans: Sequence[Span]) -> Span:
    """In the type of the longest."""
    if len(spans) == 1:
        return spans[0]
    main, text = max(spans, key=lambda span: len(span.text)), " ".join(span.text for span in spans)
    return replace(main, text=text, left=spans[0].left, right=spans[-1].right, pieces=())


def _marks(marker: Span, span: Span, alone: bool) -> bool:
    """Whether the first is the bullet or the number of the second. `alone`: their line has nothing else."""
    if marker.right > span.left or not marker.level_with(span):
        return False
    near = span.left - marker.right < 3 * span.size
    if _BULLET.fullmatch(marker.text):
        return alone or (near and marker.text not in "-–—*" and not _BULLET.fullmatch(span.text))
    numbered = _ITEM_NUMBER.fullmatch(marker.text) or (
        near and _SECTION_NUMBER.fullmatch(marker.text) and (span.bold or span.text.count(" ") > 5)
    )
    return bool(numbered) and alone and any(map(str.isalpha, span.text))


def _with_markers(flow: Flow) -> Flow:
    """A list is no table: its bullets and numbers join their text."""
    joined: Flow = []
    for at, span in enumerate(flow):
        if at and joined[-1] is flow[at - 1] and len(joined[-1].text) <= 15:
            alone = not any(span.level_with(other) for other in [*joined[-2:-1], *flow[at + 1 : at + 2]])
            if _marks(joined[-1], span, alone):
                joined[-1] = _join([joined[-1], span])
                continue
        joined.append(span)
    return joined


def _lines(spans: Sequence[Span]) -> list[Span]:
    cuts = [at + 1 for at, (one, other) in enumerate(pairwise(spans)) if not one.level_with(other)]
    return [_join(spans[start:end]) for start, end in pairwise([0, *cuts, len(spans)])]


def _leading(spans: Sequence[Span]) -> float:
    """The usual step between the lines of a paragraph, in ems: more where the text is double-spaced."""
    steps = sorted(
        step
        for above, below in pairwise(spans)
        if below.text[0].isalpha()
        and not below.text[0].isupper()
        and 0.9 < (step := (below.y - above.y) / below.size) < 3
    )
    return max(steps[len(steps) // 2], 1.15) if steps else 1.3


def _alike(above: Span, line: Span, usual_size: float) -> bool:
    same_face = (line.bold, line.italic) == (above.bold, above.italic)
    # A title may have a word in another face.
    return abs(line.size - above.size) < 0.06 * line.size and (
        same_face or line.size > max(1.3 * usual_size, 13)
    )


def _paragraphs(
    spans: Sequence[Span], leading: float, usual_size: float, left: float, right: float
) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    for line in _lines(spans):
        above = paragraphs[-1].lines[-1] if paragraphs else None
        close = above is not None and 0 < line.y - above.y < 1.25 * leading * min(line.size, above.size)
        if above and close and _alike(above, line, usual_size):
            paragraphs[-1].lines.append(line)
        else:
            centred = (
                line.left - left > 3 * line.size
                and abs(line.left + line.right - left - right) < 3 * line.size
            )
            paragraphs.append(Paragraph([line], close, centred))
    return paragraphs


def _items(flow: Flow, leading: float, usual_size: float) -> Iterator[Item]:
    flow = _with_markers(flow)
    order = {span: index for index, span in enumerate(flow)}
    owners = {span: table for table, spans in find_tables(rows_of(flow), order) for span in spans}
    left, right = min(span.left for span in flow), max(span.right for span in flow)
    given: set[int] = set()
    for owner, group in groupby(flow, lambda span: id(owners.get(span))):
        spans = list(group)
        if spans[0] not in owners:
            yield from _paragraphs(spans, leading, usual_size, left, right)
        elif owner not in given:
            given.add(owner)
            yield owners[spans[0]]


def _length(item: Item) -> int:
    if isinstance(item, Table):
        return sum(len("".join(line.split())) for row in item.cells for cell in row for line in cell)
    return len("".join(item.text.split()))


def lay_out(page: Page) -> list[Item]:
    if not page.spans:
        return []
    leading, usual_size = _leading(page.spans), median(span.size for span in page.spans)
    items = [item for flow in flows(page.spans) for item in _items(flow, leading, usual_size)]
    # A layout is a guess, and must never cost text: a page that lost any keeps its lines as stored.
    stored = Paragraph(page.spans)
    return items if sum(map(_length, items)) == _length(stored) else [stored]
