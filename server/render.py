"""Results as plain text, for a model or a terminal.

Whatever comes from a document or a file name is either quoted as JSON or set behind "> " on every
line, with control characters spelt out. So it cannot pass for a citation or a note, or drive a terminal.
"""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from ..text import scrubbed
from ..tools.results import (
    Excerpt,
    FileList,
    GrepResult,
    ListedFile,
    Outline,
    Result,
    SearchResult,
    Status,
    ToolResult,
)

_CONTROLS = re.compile("[\0-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
WEAK = "Probably nothing in the folders answers this; these are only the nearest passages."


def inert(text: str) -> str:
    """One line, which shows as it is."""
    return _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), scrubbed(text))


def quoted(value: object) -> str:
    """JSON on one line, with the control characters that JSON itself lets through escaped as well."""
    return _CONTROLS.sub(
        lambda control: f"\\u{ord(control[0]):04x}", scrubbed(json.dumps(value, ensure_ascii=False))
    )


def set_off(text: str) -> list[str]:
    return [f"> {inert(line)}" for line in text.splitlines()]


def as_text(result: ToolResult) -> str:
    match result:
        case SearchResult():
            lines = _hits(result)
        case Excerpt():
            lines = _excerpt(result)
        case GrepResult():
            lines = _matches(result)
        case FileList():
            lines = _files(result)
        case Outline():
            lines = _outline(result)
        case Status():
            lines = _status(result)
    return "\n".join([*lines, *note_lines(result.notes)])


def note_lines(notes: Iterable[str]) -> list[str]:
    return [f"note: {inert(note)}" for note in notes]


def _hits(answer: SearchResult) -> list[str]:
    if not answer.results:
        return ["No hits."]
    lines = [f"weak: {WEAK}"] if answer.weak else []
    for hit in answer.results:
        lines += [_heading(hit), f"path {quoted(hit.path)}"]
        if hit.also_in:
            lines.append(
                "also in "
                + ", ".join(map(quoted, hit.also_in))
                + f" ({hit.also_in_total} in all)" * bool(hit.also_in_total)
            )
        lines += [*set_off(hit.text), ""]
    if answer.explain:
        lines.append(f"explain: {quoted(answer.explain)}")
    return lines


def _heading(hit: Result) -> str:
    facts = [f"[{hit.rank}] {quoted(hit.citation)}"]
    if hit.title not in hit.section and hit.title not in hit.citation:
        facts.append(f"title {quoted(hit.title)}")
    if hit.section:
        facts.append(f"section {quoted(hit.section)}")
    facts += [hit.date, *[quoted(hit.fields)] * bool(hit.fields)]
    return " ".join([*facts, f"score {hit.score:.2f} id {hit.id}", *["stale"] * hit.stale])


def _excerpt(excerpt: Excerpt) -> list[str]:
    onward = [f"{name} {to}" for name, to in (("previous", excerpt.previous), ("next", excerpt.next)) if to]
    heading = " ".join([quoted(excerpt.citation), *onward, *["stale"] * excerpt.stale])
    return [heading, f"path {quoted(excerpt.path)}", *set_off(excerpt.text)]


def _matches(found: GrepResult) -> list[str]:
    """A file's path stands once, above its lines, since an agent pays for every token."""
    lines = [f"{_counted(found.total, 'line')} in {_counted(found.files, 'file')}"]
    for path, matches in groupby(found.matches, lambda match: match.path):
        last = None
        for match in matches:
            if last is None:
                lines.append(f"path {quoted(path)}" + f" {match.date}" * bool(match.line))
            if not match.line and (last is None or last.citation != match.citation):
                lines.append(f"{quoted(match.citation)} {match.date} id {match.id}")
            lines.append(
                f"> {match.line}: {inert(match.text.strip())}" if match.line else f"> {inert(match.text)}"
            )
            last = match
    return lines


def _files(found: FileList) -> list[str]:
    lines = [_counted(found.total, "document")]
    lines += [f"folder {quoted(folder.path)}: {folder.files:,}" for folder in found.folders]
    directory = None
    for file in found.files:
        if directory != (directory := os.path.dirname(file.path)):  # noqa: PTH120
            lines.append(f"in {quoted(directory)}")
        lines.append(_file(file))
    return lines


def _file(file: ListedFile) -> str:
    facts = [f"  {quoted(file.citation)}", file.date, f"{file.bytes:,} bytes"]
    if file.pages:
        facts.append(_counted(file.pages, "page"))
    if file.title not in file.citation:
        facts.append(f"title {quoted(file.title)}")
    if file.fields:
        facts.append(quoted(file.fields))
    if file.id and file.citation != os.path.basename(file.path):  # noqa: PTH119  (else its path reads it)
        facts.append(f"id {file.id}")
    return " ".join([*facts, *[f"skipped {quoted(file.skipped)}"] * bool(file.skipped)])


def _outline(outline: Outline) -> list[str]:
    pages = f" {_counted(outline.pages, 'page')}" if outline.pages else ""
    lines = [f"path {quoted(outline.path)} title {quoted(outline.title)}{pages}"]
    repeated = {
        title for title, count in Counter(each.title for each in outline.sections).items() if count > 1
    }
    for section in outline.sections:
        place = f" p. {section.page}" if section.page else f" line {section.line}" if section.line else ""
        id = f" id {section.id}" * (section.title in repeated)  # else its title reads it
        lines.append(
            f"{'#' * section.level} {quoted(section.title)}{place}, {_counted(section.tokens, 'token')}{id}"
        )
    return lines


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _status(status: Status) -> list[str]:
    folders = [
        f"{quoted(f.path)}{' (offline)' * f.offline}: {f.files:,} files, {f.chunks:,} chunks, "
        f"{f.pending:,} pending, {f.ignored:,} ignored"
        for f in status.folders
    ]
    counts = [f"{count:,}: {inert(why)}" for why, count in status.counts.items()]
    return (
        folders + counts + [f"skipped {quoted(file.path)}: {inert(file.reason)}" for file in status.skipped]
    )
