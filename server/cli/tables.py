"""The results of `compare` and `eval`, as tables for a terminal."""

import sys
from collections.abc import Sequence
from itertools import zip_longest

from rich import box
from rich.console import Console
from rich.table import Table

from ...tools.eval.compare import Comparison
from ...tools.eval.evaluate import Evaluation, Tuning
from ..render import inert, note_lines

SCORE_HEADINGS = ("Method", "nDCG@10", "Recall@10", "MRR@10", "Mean ms", "Median ms")


def score_rows(evaluation: Evaluation) -> list[list[str]]:
    return [
        [
            row.method + " (default)" * (row.method == evaluation.default),
            *(f"{value:.3f}" for value in (row.ndcg10, row.recall10, row.mrr10)),
            *(f"{value:.1f}" for value in (row.mean_ms, row.median_ms)),
        ]
        for row in evaluation.methods
    ]


def verdict(tuning: Tuning) -> str:
    found = (
        f"The best settings on {tuning.tuned_on} questions change nDCG@10 by {tuning.gain:+.3f} "
        f"on {tuning.judged_on} others, where noise is {tuning.noise:.3f}."
    )
    return (
        f"{found} Paste this into your config:\n\n{tuning.config}"
        if tuning.config
        else f"{found} Keep your settings."
    )


def show_evaluation(evaluation: Evaluation) -> None:
    _show(SCORE_HEADINGS, score_rows(evaluation))
    failed = len(evaluation.failures)
    print(f"{evaluation.questions:,} questions; the default found no right file for {failed:,}.")
    if evaluation.tuning:
        print(verdict(evaluation.tuning))
    _show_notes(evaluation.notes)


def show_comparison(comparison: Comparison) -> None:
    names = [column.method for column in comparison.columns]
    cells = [
        [inert(hit.citation) + " *" * (hit.id in column.only_here) for hit in column.results]
        for column in comparison.columns
    ]
    _show(["", *names], [[str(rank), *row] for rank, row in enumerate(zip_longest(*cells, fillvalue=""), 1)])
    print("* found by that method alone\n")
    shared = {frozenset(overlap.methods): str(overlap.shared) for overlap in comparison.overlaps}
    _show(
        ["Hits in common", *names],
        [[one, *(shared.get(frozenset((one, two)), "-") for two in names)] for one in names],
    )
    _show_notes(comparison.notes)


def _show(headings: Sequence[str], rows: list[list[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*row)
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, highlight=False, emoji=False, width=width).print(table)


def _show_notes(notes: list[str]) -> None:
    for line in note_lines(notes):
        print(line, file=sys.stderr)
