"""A file's sections: where each starts and ends, and the `outline` tool."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import accumulate, compress

from ...errors import UsageError
from ...ingest.chunking.chunk import Heading
from ...store.keywords.analyser import fold
from ...store.records import Passage, Source
from ...text import BYTES_PER_TOKEN
from ..citations import document_name, openable, public_id, title
from ..results import MOST_BYTES, Outline, Section, fitting
from ..view import View
from .locate import entry_of, one_file

Position = tuple[int, int]  # a passage's ordinal, and an offset in its text

_OUTLINE_BYTES = 16_000  # a longer outline leaves out its deepest levels
_NUMBER = re.compile(
    r"^(?:(?:item|part|chapter|section|note|article) )?"
    r"\(?(?:\d[\w.]{0,8}|[ivx]{1,5}|[a-z])[.):]* +(?:[-–—:] )?"
)


@dataclass(slots=True)
class Extent:
    heading: Heading
    passage: Passage
    end: Position  # where the next section of its level starts

    @property
    def start(self) -> Position:
        return self.passage.ordinal, self.heading.at


def extents(view: View, file: Source, part: int | None, passages: int) -> list[Extent]:
    """A member of an archive counts as a section, above its own. `passages` is how many the file has."""
    found, unclosed, last_part = list[Extent](), list[Extent](), 0
    for passage in view.snapshot.catalog.opening_sections(file.file):
        member, headings = passage.source.document.member, passage.chunk.headings
        if member:
            headings = tuple(each._replace(level=each.level + 1) for each in headings)
        if passage.chunk.part != last_part:
            last_part = passage.chunk.part
            _close(unclosed, 0, (passage.ordinal, 0))
            headings = (Heading(1, member, 0),) * bool(member) + headings
        for heading in headings:
            _close(unclosed, heading.level, (passage.ordinal, heading.at))
            unclosed.append(extent := Extent(heading, passage, (passages, 0)))
            found.append(extent)
    return [extent for extent in found if part in (None, extent.passage.chunk.part)]


def _close(unclosed: list[Extent], level: int, at: Position) -> None:
    while unclosed and unclosed[-1].heading.level >= level:
        unclosed.pop().end = at


def named(sections: list[Extent], file: Source, name: str) -> tuple[Extent, list[str]]:
    """By its heading: whole, or else without its number, or else by a part. "A › B" is a B below an A."""
    *outer, wanted = map(_plain, name.split(" › "))
    for above in outer[-1:]:
        spans = [(each.start, each.end) for each in sections if _plain(each.heading.title) == above]
        sections = [
            each for each in sections if any(start <= each.start < end for start, end in spans)
        ] or sections
    titles = [_plain(each.heading.title) for each in sections]
    for fits in (
        [each == wanted for each in titles],
        [_NUMBER.sub("", each) == _NUMBER.sub("", wanted) for each in titles],
        [f" {wanted} " in f" {each} " or f" {wanted}. " in f" {each} " for each in titles],
    ):
        if found := list(compress(sections, fits)):
            others = ", ".join(
                f"{each.heading.title!r} (id {public_id(each.passage.id)})" for each in found[1:6]
            )
            return found[0], [
                f"{len(found)} headings fit, and this is the first. The next: {others}."
            ] * bool(others)
    if not sections:
        raise UsageError(
            f"{document_name(file)} has no headings; read it by `path` alone, `lines` or `pages`."
        )
    close = get_close_matches(wanted, titles, n=1)
    advice = (
        f"did you mean {sections[titles.index(close[0])].heading.title!r}?"
        if close
        else "`outline` lists them."
    )
    raise UsageError(f"{document_name(file)} has no section {name[:120]!r}; {advice}")


def _plain(heading: str) -> str:
    return " ".join(fold(unicodedata.normalize("NFKC", heading).casefold()).replace("’", "'").split()).strip(
        "#.: "
    )


def outline(view: View, path: str) -> Outline:
    file, part = one_file(view, path)
    before = [0, *accumulate(view.snapshot.catalog.sizes(file.file))]  # the bytes before each passage
    sections = [_section(extent, before) for extent in extents(view, file, part, len(before) - 1)]
    notes = (
        [f"{document_name(file)} {entry.reason}."] if (entry := entry_of(view, file)) and entry.reason else []
    )
    if not sections and before[-1]:
        notes.append(
            f"It has no headings, and about {before[-1] // BYTES_PER_TOKEN:,} tokens; read it by `path`."
        )
    total = len(sections)
    while (
        fitting(sections, _OUTLINE_BYTES) < len(sections)
        and (deepest := max(each.level for each in sections)) > 2
    ):
        sections = [each for each in sections if each.level < deepest]
    sections = sections[: fitting(sections, MOST_BYTES - 2000)]
    if len(sections) < total:
        notes.append(
            f"Cut to {len(sections):,} of {total:,} headings, the deepest first; `grep` finds the others."
        )
    return Outline(openable(file.path, view.home), title(file), file.document.pages or None, sections, notes)


def _section(extent: Extent, before: list[int]) -> Section:
    passage, (level, name, at) = extent.passage, extent.heading
    chunk, (last, end) = passage.chunk, extent.end
    line = chunk.lines and chunk.lines[0] + chunk.text.count("\n", 0, at) * passage.source.document.verbatim
    size = before[last] + end - before[passage.ordinal] - at
    return Section(name, level, chunk.page, line, public_id(passage.id), max(size // BYTES_PER_TOKEN, 1))
