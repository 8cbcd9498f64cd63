"""More text around a hit. It comes from the index, never from the disk, so no path can lead elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import UsageError
from ..ingest.chunking.chunk import Chunk
from ..paths import resolved
from ..store.files.catalog import Entry
from ..store.filters import Filters, comparable
from ..store.records import Passage, digest
from ..store.snapshot import Snapshot
from ..text import printable
from .citations import citation, openable, path_of, public_id, uri
from .freshness import Freshness, OnDisk
from .results import MOST_BYTES, Excerpt, fitting

_AROUND = 2  # chunks on each side of a hit
_FROM_THE_START = 8
_MOST_CHUNKS = 400


def by_id(snapshot: Snapshot, public: str) -> Passage:
    if re.fullmatch("[0-7][0-9a-f]{15}", public) and (
        found := snapshot.keywords.by_id(int(public, 16), snapshot.scope)
    ):
        return found
    raise UsageError("No passage has that id, perhaps because its file has changed; search again.")


def around(snapshot: Snapshot, public: str) -> list[Passage]:
    passage = by_id(snapshot, public)
    near = passage.ordinal - _AROUND, passage.ordinal + _AROUND
    return snapshot.keywords.of_file(digest(passage.path), _MOST_CHUNKS, near)


def within(
    snapshot: Snapshot, path: str, lines: tuple[int, int] | None, page: int | None, *, whole: bool = False
) -> list[Passage]:
    entry = _one_file(snapshot, path)
    name = printable(Path(entry.path).name)
    opening = snapshot.keywords.of_file(entry.id, _MOST_CHUNKS if whole else _FROM_THE_START)
    if not opening:
        raise UsageError(f"{name} has no indexed text: {entry.reason or 'it is empty'}.")
    if not (lines or page):
        return opening
    if (lines and not opening[0].chunk.lines) or (page and not opening[0].chunk.page):
        raise UsageError(
            f"{name} has no {'lines' if lines else 'pages'}; read by a hit's `id`, or by `path` alone."
        )
    first, last = lines or (min(page or 0, 2**53),) * 2
    found = snapshot.keywords.of_file(entry.id, _MOST_CHUNKS, span=(first, last))
    if not found:
        raise UsageError(f"{name} has no text {f'in lines {first}-{last}' if lines else f'on page {page}'}.")
    return found


def excerpt(
    snapshot: Snapshot,
    passages: Sequence[Passage],
    lines: tuple[int, int] | None,
    freshness: Freshness,
    home: Path,
) -> Excerpt:
    path, state = passages[0].path, freshness.check(passages[0], snapshot.folders)
    if state is OnDisk.DELETED:
        raise UsageError(f"{printable(Path(path).name)} has been deleted; search again.")
    count = max(1, fitting([each.chunk.gap + each.chunk.text for each in passages], MOST_BYTES - 4000))
    was_cut = count < len(passages) or count == _MOST_CHUNKS
    first, last = passages[0], passages[count - 1]
    joined = _join([passage.chunk for passage in passages[:count]], lines)

    def neighbour(low: int, high: int, end: int) -> str | None:
        found = snapshot.keywords.of_file(digest(path), _AROUND + 1, (low, high))
        return public_id(found[end].id) if found else None

    return Excerpt(
        path=openable(path, home),
        page=joined.page,
        lines=joined.lines,
        citation=citation(path, joined),
        uri=uri(path, joined),
        text=joined.text,
        stale=state is OnDisk.CHANGED,
        previous=neighbour(first.ordinal - _AROUND - 1, first.ordinal - 1, 0),
        next=neighbour(last.ordinal + 1, last.ordinal + _AROUND + 1, -1),
        notes=["The text was cut to fit; read `next` for more."] if was_cut else [],
    )


def files_named(snapshot: Snapshot, path: str) -> list[Entry]:
    """As the `path` filter, but the last part must be a file's own name: no folder and no glob."""
    names = comparable(Path(path).name), comparable(Path(resolved(path)).name)
    selected = snapshot.entries(Filters(path))
    return [entry for entry in selected if not entry.ignored and comparable(Path(entry.path).name) in names]


def _one_file(snapshot: Snapshot, path: str) -> Entry:
    found = files_named(snapshot, path_of(path) if path.startswith("file://") else path)
    if len(found) != 1:
        problem = f"names {len(found)} indexed files" if found else "is not an indexed file"
        raise UsageError(f"`path` {problem}; give the `path` of a hit.")
    return found[0]


def _join(chunks: Sequence[Chunk], lines: tuple[int, int] | None) -> Chunk:
    first, last = chunks[0], chunks[-1]
    places = [place for place in dict.fromkeys(chunk.place for chunk in chunks) if place]
    place = " to ".join(dict.fromkeys(places[:1] + places[-1:]))
    if not place and first.page != last.page:
        place = f"pp. {first.page}-{last.page}"
    indent = first.gap.rpartition("\n")[2] if first.lines else ""
    text = indent + first.text + "".join(chunk.gap + chunk.text for chunk in chunks[1:])
    joined = replace(first, text=text, place=place)
    if not (first.lines and last.lines):
        return joined
    start, end = first.lines[0], last.lines[1]
    low, high = (max(lines[0], start), min(lines[1], end)) if lines else (start, end)
    return replace(
        joined, text="\n".join(text.split("\n")[low - start : high - start + 1]), lines=(low, high)
    )
