"""An evaluation as one HTML page that needs no other file and runs no script."""

from collections.abc import Iterable
from html import escape

from ...tools.eval.evaluate import Evaluation
from .plot import Point, quality_against_time
from .tables import SCORE_HEADINGS, score_rows, verdict

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>findwell evaluation</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse } svg { max-width: 100% }
td, p { white-space: pre-wrap; overflow-wrap: anywhere }
th, td { border-bottom: 1px solid #ddd; padding: .3em .8em; text-align: left; vertical-align: top }
</style>"""


def report_page(evaluation: Evaluation) -> str:
    points = [
        Point(row.method, row.mean_ms, row.ndcg10, row.method == evaluation.default)
        for row in evaluation.methods
    ]
    remarks = [*evaluation.notes, *([verdict(evaluation.tuning)] if evaluation.tuning else [])]
    failures = [
        [each.question, "\n".join(each.expected), "\n".join(each.found)] for each in evaluation.failures
    ]
    return "\n".join(
        [
            _HEAD,
            f"<h1>findwell on {evaluation.questions:,} questions</h1>",
            quality_against_time(points),
            _table(SCORE_HEADINGS, score_rows(evaluation)),
            *(f"<p>{escape(remark)}</p>" for remark in remarks),
            f"<h2>{len(failures):,} failed: no right file in the default method's first ten</h2>",
            _table(("Question", "Expected", "Found instead"), failures) if failures else "",
        ]
    )


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    return f"<table>{row('th', headings)}{''.join(row('td', cells) for cells in rows)}</table>"
