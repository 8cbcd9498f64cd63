"""Results as plain text, for a model or a terminal.

Whatever comes from a document or a file name is either quoted as JSON or set behind "> " on every
line, with control characters spelt out. So it cannot pass for a citation or a note, or drive a terminal.
"""

import json
import re
from collections.abc import Iterable

from ..text import scrubbed
from ..tools.results import Excerpt, Result, SearchResult, Status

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


def as_text(result: SearchResult | Excerpt | Status) -> str:
    if isinstance(result, SearchResult):
        lines = _hits(result)
    elif isinstance(result, Excerpt):
        lines = _excerpt(result)
    else:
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
            lines.append("also in " + ", ".join(map(quoted, hit.also_in)))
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
    return " ".join([*facts, f"score {hit.score:.2f} id {hit.id}", *["stale"] * hit.stale])


def _excerpt(excerpt: Excerpt) -> list[str]:
    onward = [f"{name} {to}" for name, to in (("previous", excerpt.previous), ("next", excerpt.next)) if to]
    heading = " ".join([quoted(excerpt.citation), *onward, *["stale"] * excerpt.stale])
    return [heading, f"path {quoted(excerpt.path)}", *set_off(excerpt.text)]


def _status(status: Status) -> list[str]:
    folders = [
        f"{quoted(f.path)}{' (offline)' * f.offline}: {f.files:,} files, {f.chunks:,} chunks, "
        f"{f.pending:,} pending, {f.ignored:,} ignored"
        for f in status.folders
    ]
    return folders + [f"skipped {quoted(file.path)}: {inert(file.reason)}" for file in status.skipped]
