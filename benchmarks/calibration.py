"""Fits the weights of `tools/search/calibrate.py`. Run quality.py on the same WORK first, for its indexes.

A logistic regression tells the best hit of a question that its folder answers from the best hit of a
question that belongs to an unrelated set. Each set weighs the same. With vectors, an answered question
weighs three times as much, since a false `weak` hides an answer; keywords alone would then doubt too little.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import header, parser_for, row
from labelled import trials
from sklearn.linear_model import LogisticRegression

from findwell.tools.search import rerank
from findwell.tools.search.calibrate import WEIGHTS, evidence

Sample = tuple[tuple[float, ...], bool, float]  # the evidence, whether it answers, and its weight


def collect(work: Path, laid_out: Path) -> dict[str, list[Sample]]:
    rerank._SURE = 2.0  # so that every best hit has its logit
    samples: dict[str, list[Sample]] = defaultdict(list)
    for name, asked in trials(work, laid_out):
        for alpha, reranks in ((0.0, False), (0.5, False), (0.5, True)):
            if name == "xquad-vi-en" and (alpha, reranks) != (0.5, True):
                continue  # across languages, nothing less can tell
            for is_own in (True, False):
                found = [
                    hits[0]
                    for each in asked
                    if bool(each.answers) == is_own and (hits := each.best(alpha, reranks))
                ]
                for kind, values in map(evidence, found):
                    samples[kind].append((values, is_own, (3 if is_own and alpha else 1) * 100 / len(found)))
    return samples


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "sets", type=lambda name: Path(name).resolve(), help="as folder_sets.py laid them out"
    )
    options = parser.parse_args()
    header("Evidence", "Keyword", "Semantic", "Logit", "Name", "Bias", "In use")
    for kind, samples in sorted(collect(options.work, options.sets).items()):
        values, answers, weights = map(np.array, zip(*samples, strict=True))
        fit = LogisticRegression(C=3).fit(values[:, :-1], answers, weights)
        row(kind, *np.round([*fit.coef_[0], fit.intercept_[0]], 2), WEIGHTS[kind])


if __name__ == "__main__":
    main()
