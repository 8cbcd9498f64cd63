"""Scores each method on labelled questions, through the very tools that agents call."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, median

from ...errors import FindwellError
from ..core import Core
from ..results import SearchResult
from ..toolbox import Toolbox
from .methods import Method, default_method, methods
from .metrics import DEPTH, Scores, score
from .questions import Question


@dataclass(frozen=True, slots=True)
class MethodScore:
    method: str
    ndcg10: float
    recall10: float
    mrr10: float
    mean_ms: float
    median_ms: float


@dataclass(frozen=True, slots=True)
class Failure:
    """A question for which the default method has no right file among its first ten."""

    question: str
    expected: list[str]
    found: list[str]  # the citations of the first three hits


@dataclass(frozen=True, slots=True)
class Tuning:
    config: str  # the lines to paste; empty when the gain is within the noise
    gain: float  # in nDCG@10, on the questions that the sweep did not see
    noise: float
    tuned_on: int
    judged_on: int


@dataclass(frozen=True, slots=True)
class Evaluation:
    questions: int
    default: str
    methods: list[MethodScore]
    failures: list[Failure]
    notes: list[str]
    tuning: Tuning | None = field(default=None, metadata={"optional": True})


@dataclass(frozen=True, slots=True)
class Outcome:
    scores: Scores
    milliseconds: float
    answer: SearchResult


def ask(toolbox: Toolbox, method: Method, question: Question) -> Outcome:
    """Ten hits are timed. Where they come from fewer than ten files, a longer list fills the ranking."""

    def files(limit: int) -> tuple[SearchResult, list[str]]:
        answer = method.ask(toolbox, question.text, list(question.hypotheticals), limit=limit)
        return answer, [path for hit in answer.results for path in (hit.path, *hit.also_in)]

    started = time.perf_counter()
    answer, ranked = files(DEPTH)
    spent = 1000 * (time.perf_counter() - started)
    if len(set(ranked)) < DEPTH <= len(ranked):
        ranked += files(2 * DEPTH)[1]
    return Outcome(score(ranked, question.grades), spent, answer)


def evaluate(core: Core, questions: Sequence[Question], announce: Callable[[str], None]) -> Evaluation:
    toolbox, notes = Toolbox(core), list[str]()
    try:
        questions = [
            replace(each, hypotheticals=each.hypotheticals or tuple(core.hyde.write(each.text)))
            for each in questions
        ]
        notes.append("HyDE's times leave out the writing of its passages.")
    except FindwellError as error:
        notes.append(f"HyDE is left out. {error}")
    default, rows, failures = default_method(core.settings.search), list[MethodScore](), list[Failure]()
    for name, method in methods(hyde=all(question.hypotheticals for question in questions)).items():
        announce(f"Asking {len(questions):,} questions by {name}")
        ask(toolbox, method, questions[0])  # loads the models
        outcomes = [ask(toolbox, method, question) for question in questions]
        ndcg, recall, mrr = (
            round(fmean(column), 4) for column in zip(*(o.scores for o in outcomes), strict=True)
        )
        times = [outcome.milliseconds for outcome in outcomes]
        rows.append(MethodScore(name, ndcg, recall, mrr, round(fmean(times), 1), round(median(times), 1)))
        notes += [note for outcome in outcomes for note in outcome.answer.notes]
        if name == default:
            failures = [
                Failure(
                    question.text, [*question.grades], [hit.citation for hit in outcome.answer.results[:3]]
                )
                for question, outcome in zip(questions, outcomes, strict=True)
                if not outcome.scores.recall
            ]
    return Evaluation(len(questions), default, rows, failures, list(dict.fromkeys(notes)))
