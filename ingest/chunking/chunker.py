"""A document to chunks, each of which knows its section and its place."""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise, takewhile
from typing import TYPE_CHECKING

from ...text import BYTES_PER_TOKEN
from ..document import Block, Document
from ..settings import ChunkSettings
from .boundaries import Shifts, find_cuts, text_start
from .chunk import Chunk, Heading
from .escapes import unescaped

if TYPE_CHECKING:
    from .semantic import Embed

_DEEPEST = 6  # headings in a section's path; the outermost go first


def _origin(block: Block) -> tuple[object, ...]:
    return block.page, block.place, block.type, block.quoted


def _sections(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """The runs of blocks that may share a chunk. Headings with nothing between them stay together."""
    run: list[Block] = []
    for block in blocks:
        if run and (
            _origin(block) != _origin(run[-1])
            or "payload" in (block.kind, run[-1].kind)
            or (run[-1].kind != "heading" and (block.kind == "heading" or block.headings != run[-1].headings))
        ):
            yield run
            run = []
        run.append(block)
    if run:
        yield run


def _section_name(blocks: Sequence[Block], offset: int) -> str:
    """For a chunk that covers these blocks, and starts at this offset in the first."""
    first = blocks[0]
    path = next((block for block in blocks if block.kind != "heading"), first).headings[-_DEEPEST:]
    return " › ".join((*path, first.header) if first.header and offset > first.header_at else path)


def _rows_place(sheet: str, rows: Sequence[int]) -> str:
    span = f"row {rows[0]}" if rows[0] == rows[-1] else f"rows {rows[0]}-{rows[-1]}"
    return f"{sheet}, {span}" if sheet else span


def chunk_document(document: Document, settings: ChunkSettings, embed: "Embed | None" = None) -> list[Chunk]:
    """`embed` is for the semantic method, which cuts long sections where their subject turns."""
    shifts: Shifts | None = None
    if settings.method == "semantic" and embed:
        from .semantic import find_shifts

        shifts = partial(find_shifts, embed=embed)
    return [
        chunk
        for part, each in enumerate((document, *document.parts))
        for chunk in _chunks(each, part, settings, shifts)
    ]


def _source_lines(blocks: Sequence[Block]) -> tuple[int, int] | None:
    spans = [block.lines for block in blocks if block.lines]
    return (min(spans)[0], max(last for _, last in spans)) if spans else None


def _opened(before: tuple[str, ...], block: Block) -> list[tuple[int, str]]:
    """The levels and titles of the sections that start at a block, given the heading path before it."""
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, block.headings, strict=False))))
    if block.kind == "heading":  # it may repeat the heading before it
        shared = min(shared, len(block.headings) - 1)
    return list(enumerate(block.headings, 1))[shared:]


def _chunks(document: Document, part: int, settings: ChunkSettings, shifts: Shifts | None) -> list[Chunk]:
    chunks: list[Chunk] = []
    gap, line = "", 1
    path: tuple[str, ...] = ()
    waiting = deque[tuple[int, int, str]]()  # the headings that no chunk has taken yet, with their offsets
    for blocks in _sections(document.blocks):
        text = "".join(block.text for block in blocks)
        starts = [0, *accumulate(len(block.text) for block in blocks)]
        rows = [row for block in blocks for row in block.rows]
        dates = [date for block in blocks for date in block.dates]
        waiting = deque[tuple[int, int, str]]((0, level, title) for _, level, title in waiting)
        for block, at in zip(blocks, starts, strict=False):
            waiting.extend((at, level, title) for level, title in _opened(path, block))
            path = block.headings
        top, done = line, 0
        cuts = find_cuts(blocks, text, settings.tokens * BYTES_PER_TOKEN, shifts)
        for after, cut in pairwise([0, *cuts, len(text)]):
            start = text_start(text, after)
            if not (piece := text[start:cut].rstrip()):
                continue
            first = line + text.count("\n", done, start)
            line = first + piece.count("\n")
            gap, done = gap + text[done:start], start + len(piece)
            index = bisect_right(starts, start) - 1
            covered = blocks[index : bisect_left(starts, done)]
            headings: list[Heading] = []
            while waiting and waiting[0][0] < done:
                at, level, title = waiting.popleft()
                headings.append(Heading(level, title, max(at - start, 0)))
            own = slice(first - top, line - top + 1)
            chunks.append(
                Chunk(
                    text=piece,
                    gap=gap,
                    section=_section_name(covered, start - starts[index]),
                    lines=(first, line) if document.verbatim else _source_lines(covered),
                    page=blocks[0].page,
                    place=_rows_place(blocks[0].place, rows[own]) if rows else blocks[0].place,
                    aliases=" ".join(filter(None, (*dates[own], unescaped(piece)))),
                    part=part,
                    type=blocks[0].type,
                    quoted=blocks[0].quoted,
                    headings=tuple(headings),
                )
            )
            gap = ""
        gap += text[done:]
        line += text.count("\n", done)
    return chunks
