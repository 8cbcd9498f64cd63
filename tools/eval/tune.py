"""Looks for better search settings on half of the questions, and judges them on the other half."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cache
from statistics import fmean

from ...errors import UsageError
from ..core import Core
from ..settings import SearchSettings
from ..toolbox import Toolbox
from .evaluate import Tuning, ask
from .methods import Method
from .metrics import gain_and_noise
from .questions import Question

FEWEST_QUESTIONS = 20
_SWEEP = {
    "alpha": (0.0, 0.2, 0.35, 0.5, 0.65, 0.8, 1.0),
    "fusion": ("score", "rrf"),
    "candidates": (20, 40, 100),
    "rerank_depth": (0, 2, 4, 8, 16),
}


def check_enough(questions: Sequence[Question]) -> None:
    if len(questions) < FEWEST_QUESTIONS:
        raise UsageError(
            f"--tune cannot tell gain from noise on {len(questions)} questions; give {FEWEST_QUESTIONS}."
        )


def tune(core: Core, questions: Sequence[Question], announce: Callable[[str], None]) -> Tuning:
    shuffled = random.Random(0).sample(questions, len(questions))
    seen, unseen = shuffled[::2], shuffled[1::2]

    def scores(settings: SearchSettings, asked: Sequence[Question]) -> list[float]:
        return [
            ask(Toolbox(core, settings), Method("hybrid_search", {}), question).scores.ndcg
            for question in asked
        ]

    @cache
    def merit(settings: SearchSettings) -> float:
        return fmean(scores(settings, seen))

    best = current = core.settings.search
    for name, values in _SWEEP.items():  # one setting at a time; a tie keeps the value in force
        announce(f"Sweeping {name}")
        best = max([best, *(replace(best, **{name: value}) for value in values)], key=merit)
    gain, noise = gain_and_noise(scores(current, unseen), scores(best, unseen))
    changed = [
        f"{name} = {json.dumps(value)}"
        for name, value in asdict(best).items()
        if value != getattr(current, name)
    ]
    config = "\n".join(["[search]", *changed]) if gain > noise else ""
    return Tuning(config, round(gain, 4), round(noise, 4), len(seen), len(unseen))
