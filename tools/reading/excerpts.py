"""The `read` tool: more of a file's text, from the index and never from the disk."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from ...errors import UsageError
from ...ingest.chunking.chunk import Chunk
from ...store.files.catalog import Span
from ...store.records import Passage, Source
from ..citations import citation, document_name, openable, public_id, uri
from ..freshness import OnDisk
from ..results import MOST_BYTES, Excerpt, fitting
from ..view import View
from .locate import by_id, entry_of, one_file
from .sections import extents, named

_AROUND = 2  # passages on each side of a hit
_FROM_THE_START = 8
_MOST_PASSAGES = 1000


def around(view: View, public: str) -> Excerpt:
    """A hit with its neighbours in the same document, or for "FIRST-LAST" the rest of what was cut."""
    first, _, last = public.partition("-")
    passage = by_id(view, first)
    if last:
        return _range(
            view, passage.source, (passage.ordinal, max(by_id(view, last).ordinal, passage.ordinal))
        )
    near = view.snapshot.catalog.of_file(
        passage.source.file, ordinals=(passage.ordinal - _AROUND, passage.ordinal + _AROUND)
    )
    return _excerpt(view, [each for each in near if each.chunk.part == passage.chunk.part])


def section(view: View, path: str, name: str) -> Excerpt:
    file, part = one_file(view, path)
    extent, notes = named(extents(view, file, part, _count(view, file)), file, name)
    (first, start), (last, end) = extent.start, extent.end
    found = _range(view, file, (first, last if end else max(last - 1, first)), start, end or None)
    return replace(found, notes=notes + found.notes)


def within(view: View, path: str, lines: Span | None, pages: Span | None, *, whole: bool = False) -> Excerpt:
    file, part = one_file(view, path)
    catalog, name, count = view.snapshot.catalog, document_name(file), _count(view, file)
    if part is not None:
        if not (ordinals := catalog.ordinals(file.file, part=part)) or lines or pages:
            raise UsageError(
                "That member has no indexed text."
                if not ordinals
                else "Read a member whole, or by `section`."
            )
        return _range(view, file, ordinals)
    if not (span := lines or pages):
        return _range(view, file, (0, count - 1 if whole else _FROM_THE_START - 1))
    opening = catalog.of_file(file.file, (0, 0))[0].chunk
    if not (opening.lines if lines else opening.page):
        raise UsageError(
            f"{name} has no {'lines' if lines else 'pages'}; read by a hit's `id`, or by `path` alone."
        )
    if not (ordinals := catalog.ordinals(file.file, span=span)):
        place = (
            f"in lines {span[0]}-{span[1]}"
            if lines
            else f"on page {span[0]}" + f" to {span[1]}" * (span[0] < span[1])
        )
        raise UsageError(f"{name} has no text {place}.")
    return _range(view, file, ordinals, lines=lines)


def _count(view: View, file: Source) -> int:
    if not (entry := entry_of(view, file)) or not entry.chunks:
        raise UsageError(
            f"{document_name(file)} has no indexed text: {(entry and entry.reason) or 'it is empty'}."
        )
    return entry.chunks


def _range(
    view: View,
    file: Source,
    ordinals: Span,
    start: int = 0,
    end: int | None = None,
    lines: Span | None = None,
) -> Excerpt:
    """The passages from offset `start` of the first to offset `end` of the last, as far as they fit."""
    first, last = ordinals
    passages = view.snapshot.catalog.of_file(file.file, (first, min(last, first + _MOST_PASSAGES)))
    if end is not None and passages[-1].ordinal == last:
        passages[-1] = _trimmed(passages[-1], 0, end)
    passages[0] = _trimmed(passages[0], start, None)
    count = max(
        1,
        fitting([each.chunk.gap + each.chunk.text for each in passages[:_MOST_PASSAGES]], MOST_BYTES - 4000),
    )
    found = _excerpt(view, passages[:count], lines)
    if count == len(passages):
        return found
    final = view.snapshot.catalog.of_file(file.file, (last, last)) or passages[-1:]
    rest = f"{public_id(passages[count].id)}-{public_id(final[0].id)}"
    return replace(found, next=rest, notes=["The text was cut to fit; read `next` for more."])


def _trimmed(passage: Passage, start: int, end: int | None) -> Passage:
    chunk = passage.chunk
    if not start and end is None:
        return passage
    text, lines = chunk.text[start:end].rstrip(), chunk.lines
    if lines and passage.source.document.verbatim:
        lines = (first := lines[0] + chunk.text.count("\n", 0, start), first + text.count("\n"))
    return replace(passage, chunk=replace(chunk, text=text, lines=lines, gap="" if start else chunk.gap))


def _excerpt(view: View, passages: Sequence[Passage], lines: Span | None = None) -> Excerpt:
    first, last = passages[0], passages[-1]
    if (state := view.freshness.check([first.source])[first.path]) is OnDisk.DELETED:
        raise UsageError(f"{document_name(first.source)} has been deleted; search again.")
    joined = _join(passages, lines)

    def neighbour(low: int, high: int, *, is_before: bool) -> str | None:
        """The passage whose own excerpt meets this one."""
        found = view.snapshot.catalog.of_file(first.source.file, (low, high))[:: -1 if is_before else 1]
        same_document = [each for each in found if each.chunk.part == found[0].chunk.part]
        return public_id(same_document[-1].id) if found else None

    return Excerpt(
        path=openable(first.path, view.home),
        page=joined.page,
        lines=joined.lines,
        citation=citation(first.source, joined),
        uri=uri(first.path, joined),
        text=joined.text,
        stale=state is OnDisk.CHANGED,
        previous=neighbour(first.ordinal - _AROUND - 1, first.ordinal - 1, is_before=True),
        next=neighbour(last.ordinal + 1, last.ordinal + _AROUND + 1, is_before=False),
        notes=[],
    )


def _join(passages: Sequence[Passage], lines: Span | None) -> Chunk:
    first, last, is_verbatim = passages[0].chunk, passages[-1].chunk, passages[0].source.document.verbatim
    places = [place for place in dict.fromkeys(each.chunk.place for each in passages) if place]
    place = " to ".join(dict.fromkeys(places[:1] + places[-1:]))
    if not place and first.page and last.page and first.page != last.page:
        place = f"pp. {first.page}-{last.page}"
    indent = first.gap.rpartition("\n")[2] if is_verbatim else ""
    text = indent + first.text + "".join(_between(*pair) + pair[1].chunk.text for pair in pairwise(passages))
    joined = replace(first, text=text, place=place)
    if not (first.lines and last.lines):
        return joined
    start, end = first.lines[0], last.lines[1]
    if not is_verbatim:
        return replace(joined, lines=(start, end))
    low, high = (max(lines[0], start), min(lines[1], end)) if lines else (start, end)
    return replace(
        joined, text="\n".join(text.split("\n")[low - start : high - start + 1]), lines=(low, high)
    )


def _between(before: Passage, after: Passage) -> str:
    if before.chunk.part == after.chunk.part:
        return after.chunk.gap
    return f"\n\n[{member}]\n" if (member := after.source.document.member) else "\n\n"
