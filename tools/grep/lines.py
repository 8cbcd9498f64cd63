"""Every line of the indexed text that matches a pattern, in the order of paths and lines."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, groupby, islice
from operator import itemgetter
from typing import NamedTuple

from ...ingest.chunking.chunk import Chunk
from ...paths import path_order
from ...store.files.catalog import Catalog
from ...store.filters import Filters
from ...store.records import Source
from ..citations import citation, document_name, openable, public_id
from ..freshness import OnDisk
from ..results import MOST_BYTES, GrepResult, Line, fitting, page_notes, size
from ..view import View
from .pattern import Pattern

_SHOWN = 200  # characters of a line

Piece = tuple[int | None, int, bytes]  # a passage's id, its source's id, and its gap and text


class _Stretch(NamedTuple):
    """Whole lines of one source. A line may run over several passages."""

    source: Source
    pieces: list[Piece]
    text: bytes


def grep(view: View, pattern: Pattern, limit: int, offset: int, filters: Filters) -> GrepResult:
    catalog = view.snapshot.catalog
    files: dict[str, dict[int, Source]] = defaultdict(dict)
    for source in view.snapshot.sources(filters):
        if source.chunks or source.document.tail:
            files[source.path][source.id] = source
    counts = {
        path: count
        for path, own in files.items()
        if (count := sum(pattern.count(each.text) for each in _stretches(catalog, own)))
    }
    states = view.freshness.check(next(iter(files[path].values())) for path in counts)
    paths = sorted((path for path in counts if states[path] is not OnDisk.DELETED), key=path_order)
    lines, skip = list[Line](), offset
    for path in paths:
        if skip < counts[path] and len(lines) < limit:
            lines += _lines(view, pattern, files[path], skip, limit - len(lines))
        skip = max(skip - counts[path], 0)
    total = sum(counts[path] for path in paths)
    notes = view.notes() + (view.filter_notes(filters) if not files else [])
    if stale := [
        document_name(next(iter(files[path].values()))) for path in paths if states[path] is OnDisk.CHANGED
    ]:
        names = ", ".join(stale[:3]) + " and others" * (len(stale) > 3)
        notes.append(f"Changed since they were read, or offline: {names}.")
    lines = lines[: fitting(lines, MOST_BYTES - size(notes) - 300)]
    return GrepResult(total, len(paths), lines, notes + page_notes(offset, len(lines), total))


def _stretches(catalog: Catalog, sources: Mapping[int, Source]) -> Iterator[_Stretch]:
    """One file's text, a bounded amount at a time."""
    first = next(iter(sources.values()))
    waiting: list[Piece] = []  # the pieces of a line that may go on in the next batch
    for rows in catalog.texts(first.file):
        batch: list[Piece] = [*rows]
        if waiting:
            if (end := next((n for n, piece in enumerate(batch) if b"\n" in piece[2]), None)) is None:
                waiting += batch
                continue
            id, source, text = batch[end]
            cut = text.index(b"\n") + 1
            yield from _by_source([*waiting, *batch[:end], (id, source, text[:cut])], sources)
            batch = [(id, source, text[cut:]), *batch[end + 1 :]]
        waiting = batch
    if first.document.tail:
        waiting.append((waiting[-1][0] if waiting else None, first.id, first.document.tail.encode()))
    yield from _by_source(waiting, sources)


def _by_source(pieces: list[Piece], sources: Mapping[int, Source]) -> Iterator[_Stretch]:
    for id, group in groupby(pieces, itemgetter(1)):
        if id in sources:
            own = list(group)
            yield _Stretch(sources[id], own, b"".join([piece[2] for piece in own]))


def _lines(view: View, pattern: Pattern, sources: Mapping[int, Source], skip: int, most: int) -> list[Line]:
    lines, before = list[Line](), 0  # line ends before the stretch
    for stretch in _stretches(view.snapshot.catalog, sources):
        if skip < (count := pattern.count(stretch.text)):
            ends = list(accumulate(len(piece[2]) for piece in stretch.pieces))
            done, number = 0, before + 1
            for start, end in islice(pattern.matches(stretch.text), skip, skip + most - len(lines)):
                number, done = number + stretch.text.count(b"\n", done, start), start
                id = stretch.pieces[min(bisect_right(ends, start), len(ends) - 1)][0]
                lines.append(_line(view, stretch.source, id, number, _shown(stretch.text, start, end)))
            if len(lines) == most:
                break
        skip, before = max(skip - count, 0), before + stretch.text.count(b"\n")
    return lines


def _shown(text: bytes, start: int, end: int) -> str:
    """The line, cut around the match if it is long."""
    low, high = text.rfind(b"\n", 0, start) + 1, at if (at := text.find(b"\n", end)) >= 0 else len(text)
    if high - low <= 4 * _SHOWN and len(line := text[low:high].decode(errors="ignore")) <= _SHOWN:
        return line
    left = text[max(low, start - 4 * _SHOWN) : start].decode(errors="ignore")
    right = text[start : min(high, start + 4 * _SHOWN)].decode(errors="ignore")
    kept = min(len(left), max((_SHOWN - (end - start)) // 2, _SHOWN - len(right), 20))
    left, right = left[len(left) - kept :], right[: _SHOWN - kept]
    return (
        "…" * (start - len(left.encode()) > low) + left + right + "…" * (start + len(right.encode()) < high)
    )


def _line(view: View, source: Source, id: int | None, number: int, text: str) -> Line:
    chunk = view.snapshot.catalog.passages([id])[id].chunk if id else Chunk("")
    line = number if source.document.verbatim else None
    cited = replace(chunk, lines=(line, line)) if line else chunk
    return Line(
        openable(source.path, view.home),
        line,
        chunk.page,
        citation(source, cited),
        source.date,
        text,
        public_id(id) if id else None,
    )
