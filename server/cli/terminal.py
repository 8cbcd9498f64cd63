"""Hits and summaries for a person at a terminal."""

import sys
from typing import Any

import regex
from rich.console import Console
from rich.text import Text

from ...store.keywords.analyser import tokens
from ...text import UNSPACED
from ...tools.results import Result, SearchResult, Status
from ...tools.search.query_terms import telling_stems
from ..render import WEAK, as_text, inert, note_lines

# Words, and in scripts without spaces each pair of neighbouring characters.
_SPANS = regex.compile(rf"(?<![\w--{UNSPACED}])[\w--{UNSPACED}]+|{UNSPACED}{{2}}", regex.V1)
_REASONS_SHOWN = 12


def show_hits(answer: SearchResult, query: str) -> None:
    # On Windows, rich would take a pipe for a console that knows no colours.
    is_legacy, stems = None if sys.stdout.isatty() else False, telling_stems(query)
    console = Console(highlight=False, markup=False, emoji=False, legacy_windows=is_legacy)
    for number, hit in enumerate(answer.results):
        console.print(_heading(hit), soft_wrap=True)
        for line in (hit.path, *(f"also in {path}" for path in hit.also_in)):
            console.print(Text(f"   {inert(line)}", "dim"), soft_wrap=True)
        if answer.explain:
            console.print(Text(f"   {_stages(answer.explain['hits'][number])}", "dim"), soft_wrap=True)
        lines = [_highlighted(inert(line), stems) for line in hit.text.splitlines() if line.strip()]
        for line in lines:
            for row in line.wrap(console, console.width - 5):
                console.print(Text.assemble(("   │ ", "dim"), row), soft_wrap=True)
        console.print()
    if answer.explain:
        times = ", ".join(f"{stage} {spent} ms" for stage, spent in answer.explain["milliseconds"].items())
        console.print(f"Stages: {times}")
        for passage in answer.explain["hypotheticals"]:
            console.print(f"Imagined: {inert(passage)}")
    verdict = ["No hits."] if not answer.results else [WEAK] * answer.weak
    for line in (*verdict, *note_lines(answer.notes)):
        print(line, file=sys.stderr)


def _heading(hit: Result) -> Text:
    heading = Text.assemble(f"{hit.rank}. ", (inert(hit.citation), "bold cyan"))
    if hit.section not in hit.citation:
        heading.append(f"  {inert(hit.section)}")
    heading.append(f"  {hit.date}", "dim").append(f"  {hit.score:.2f}", "green")
    return heading.append("  stale" * hit.stale, "yellow")


def _stages(stages: dict[str, Any]) -> str:
    return ", ".join(f"{stage} #{own['rank']} ({own['score']})" for stage, own in stages.items())


def _highlighted(line: str, stems: set[str]) -> Text:
    text = Text(line.expandtabs(4))
    for span in _SPANS.finditer(text.plain, overlapped=True):
        if any(token.stem in stems for token in tokens(span[0])):
            text.stylize("bold yellow", *span.span())
    return text


def show_summary(status: Status) -> None:
    print(as_text(Status(status.folders, [], [])))
    if status.counts:
        print("Left out, or read only in part:")
    for reason, count in list(status.counts.items())[:_REASONS_SHOWN]:
        print(f"{count:>7,}  {inert(reason)}")
    if status.skipped:
        print("`findwell status FOLDER` names each skipped file.")
    for line in note_lines(note for note in status.notes if not note.startswith("The list was cut")):
        print(line, file=sys.stderr)
