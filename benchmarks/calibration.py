"""Fits the weights of `tools/search/calibrate.py`. Run quality.py on the same WORK first, for its indexes.

A logistic regression tells the best hit of a question that its folder answers from the best hit of a
question that belongs to an unrelated set. Each set, and each of the two classes, weighs the same.
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import header, parser_for, row
from quality import UNRELATED, dataset
from sklearn.linear_model import LogisticRegression

from findwell.server.api import open_core
from findwell.tools.eval.questions import evenly, lay_out_beir
from findwell.tools.search.calibrate import WEIGHTS, evidence
from findwell.tools.search.hit import Request
from findwell.tools.settings import Settings

Sample = tuple[tuple[float, ...], bool, float]  # the evidence, whether it answers, and its weight


def collect(work: Path) -> dict[str, list[Sample]]:
    questions = {
        name: lay_out_beir(dataset(name, work), "test", work / name / "files")
        for name in (*UNRELATED, "aws-docs")
    }
    samples: dict[str, list[Sample]] = defaultdict(list)
    for name, others in UNRELATED.items():
        core = open_core(home=work / name / "findwell/home", config=Settings())
        own = evenly(questions[name], 100)
        strays = [each for other in others for each in evenly(questions[other], 25)]
        for alpha, rerank in ((0.0, False), (0.0, True), (0.5, False), (0.5, True)):
            for asked in (own, strays):
                for question in asked:
                    request = Request(
                        question.text, replace(core.settings.search, alpha=alpha), rerank=rerank
                    )
                    hits = core.searcher.search(request)[0].hits
                    found = {Path(hit.copies[0].path).name for hit in hits}
                    if hits and (asked is strays or found & {Path(path).name for path in question.grades}):
                        kind, values = evidence(hits[0])
                        samples[kind].append((values, asked is own, 100 / len(asked)))
    return samples


def main() -> None:
    header("Evidence", "Keyword", "Semantic", "Logit", "Bias", "In use")
    for kind, samples in sorted(collect(parser_for(__doc__).parse_args().work).items()):
        values, answers, weights = map(np.array, zip(*samples, strict=True))
        fit = LogisticRegression(class_weight="balanced").fit(values[:, :-1], answers, weights)
        row(kind, *np.round([*fit.coef_[0], fit.intercept_[0]], 2), WEIGHTS[kind])


if __name__ == "__main__":
    main()
