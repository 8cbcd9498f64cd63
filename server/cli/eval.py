"""The `eval` command: gets the questions and their index ready, and runs the evaluation."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from ...errors import UsageError
from ...paths import expanded, resolved
from ...store.records import digest
from ...text import scrubbed
from ...tools.core import Core
from ...tools.eval.evaluate import Evaluation, evaluate
from ...tools.eval.questions import evenly, lay_out_beir, read_questions
from ...tools.eval.tune import check_enough, tune
from ...tools.reading.locate import files_named
from ..api import open_core
from .progress import with_progress
from .report import report_page


def run_evaluation(options: Namespace, core: Core) -> Evaluation:
    source = Path(resolved(options.questions))
    report = expanded(options.report) if options.report else None
    if options.queries < 1:
        raise UsageError("--queries must be 1 or more.")
    if report and (report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir()):
        raise UsageError(f"{report} cannot take the report; name an .html file in a folder that exists.")
    if source.is_dir():
        # A home of its own, so that the set's documents never mix with the person's.
        workplace = core.home.path / "eval" / f"{digest(str(source)):x}"
        questions = lay_out_beir(source, options.split, workplace / "documents")
        core = open_core(workplace / "documents", home=workplace / "home", config=core.settings)
        with_progress(core.readiness, core.indexing.once)
    else:
        with_progress(core.readiness, core.indexing.once)
        questions = read_questions(
            source,
            lambda name: [file.path for file in core.view(lambda view: files_named(view, name))],
        )
    questions = evenly(questions, options.queries)
    if options.tune:
        check_enough(questions)
    evaluation = evaluate(core, questions, _announce)
    if options.tune:
        evaluation = replace(evaluation, tuning=tune(core, questions, _announce))
    if report:
        report.write_text(scrubbed(report_page(evaluation)), "utf-8")
        _announce(f"Wrote {report}")
    return evaluation


def _announce(step: str) -> None:
    print(step, file=sys.stderr, flush=True)
