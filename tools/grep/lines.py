"""Every line of the indexed text that matches a pattern, in the order of paths and lines."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import PurePath

from ...ingest.chunking.chunk import Chunk
from ...paths import path_order
from ...store.files.catalog import Catalog
from ...store.files.texts import Block, joined
from ...store.filters import Filters
from ...store.records import Passage, Source
from ...text import printable
from ..citations import citation, openable, public_id
from ..freshness import OnDisk
from ..results import MOST_BYTES, GrepResult, Line, fitting, page_notes, size
from ..view import View
from .pattern import Pattern

_SHOWN = 200  # characters of a line


def grep(view: View, pattern: Pattern, limit: int, offset: int, filters: Filters) -> GrepResult:
    found = view.snapshot.found(filters)
    sources = {source.id: source for source in found.sources() if source.chunks or source.document.tail}
    counts, matching = Counter[str](), dict[str, Source]()  # by path
    for block in _whole_lines(view.snapshot.catalog, {each.file for each in sources.values()}, sources):
        if count := pattern.count(block.text):
            source = sources[block.source]
            counts[source.path] += count
            matching[source.path] = source
    states = view.freshness.check(matching.values())
    paths = sorted((path for path in counts if states[path] is not OnDisk.DELETED), key=path_order)
    lines, skip = list[Line](), offset
    for path in paths:
        if len(lines) == limit:
            break
        if skip < counts[path]:
            lines += _lines(view, pattern, matching[path].file, sources, skip, limit - len(lines))
        skip = max(skip - counts[path], 0)
    total = sum(counts[path] for path in paths)
    notes = view.notes() + (view.filter_notes(filters) if not sources else [])
    if stale := [matching[path] for path in paths if states[path] is OnDisk.CHANGED]:
        names = ", ".join(printable(PurePath(each.path).name) for each in stale[:3])
        notes.append(f"Changed since they were read, or offline: {names}{' and others' * (len(stale) > 3)}.")
    lines = lines[: fitting(lines, MOST_BYTES - size(notes) - 300)]
    return GrepResult(total, len(paths), lines, notes + page_notes(offset, len(lines), total))


def _whole_lines(catalog: Catalog, files: Iterable[int], sources: Container[int]) -> Iterator[Block]:
    """The blocks of these sources. Those that share a very long line come as one."""
    waiting: list[Block] = []
    for block in catalog.blocks([*files]):
        if waiting and (waiting[-1].source != block.source or waiting[-1].text.endswith(b"\n")):
            yield joined(waiting)
            waiting = []
        if block.source in sources:
            waiting.append(block)
    if waiting:
        yield joined(waiting)


def _lines(
    view: View, pattern: Pattern, file: int, sources: Mapping[int, Source], skip: int, most: int
) -> list[Line]:
    lines, before = list[Line](), 0  # line ends before the block
    for block in _whole_lines(view.snapshot.catalog, [file], sources):
        text = block.text
        if skip < (count := pattern.count(text)):
            spans = list(islice(pattern.matches(text), skip, skip + most - len(lines)))
            ordinals = [block.ordinal_at(start) for start, _ in spans]
            own = view.snapshot.catalog.of_file(file, (ordinals[0], ordinals[-1]))
            passages, done, number = {each.ordinal: each for each in own}, 0, before + 1
            for (start, end), ordinal in zip(spans, ordinals, strict=True):
                number, done = number + text.count(b"\n", done, start), start
                shown = _shown(text, start, end)
                lines.append(_line(view, sources[block.source], passages.get(ordinal), number, shown))
            if len(lines) == most:
                break
        skip, before = max(skip - count, 0), before + text.count(b"\n")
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


def _line(view: View, source: Source, passage: Passage | None, number: int, text: str) -> Line:
    chunk = passage.chunk if passage else Chunk("")
    line = number if source.document.verbatim else None
    cited = replace(chunk, lines=(line, line)) if line else chunk
    return Line(
        openable(source.path, view.home),
        line,
        chunk.page,
        citation(source, cited),
        source.date,
        text,
        public_id(passage.id) if passage else None,
    )
