"""How soon after a start on a new folder the answers have 97% of their final nDCG@10.

Run quality.py on the same WORK first: its indexes give the final vectors, and the time to the last of them.

The time is that to the first reranked answer once every file is read, through MCP. The quality is measured
apart, as of that moment and at its worst: no vector is stored, and no query profits from an earlier one.
If that is under 97%, vectors are added in the indexer's order until it is not, and their time counts too.
"""

import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median_low

import numpy as np
from harness import (
    SETS,
    SHARED,
    Json,
    emptied,
    environment,
    header,
    parser_for,
    row,
    seconds,
    serving,
    wait_for,
)

from findwell import Findwell, to_json
from findwell.models.load import load_embedder, load_reranker
from findwell.models.protocols import Embedder, Vectors
from findwell.store.records import digest
from findwell.store.vectors.cache import Matrix
from findwell.tools.readiness import Model
from findwell.tools.settings import Settings

sys.path.insert(0, str(SHARED / "measure"))  # first, since it has a `peers` too
import compare
import folders

SHARES = (0, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1)
Asked = tuple[str, Callable[[Json], float]]  # a question, and what gives the nDCG of its answer


class Finished:
    """The real embedder, except that a passage's vector is looked up among those that it made before."""

    def __init__(self, real: Embedder, matrix: Matrix) -> None:
        self.fingerprint, self.floor, self.embed_query = real.fingerprint, real.floor, real.embed_query
        self.of = lambda keys: matrix.vectors(matrix.rows(np.array(keys, np.int64)))

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self.of([digest(text) for text in texts])


class Unfinished:
    """A copy of a finished home, without its vectors."""

    def __init__(self, docs: Path, home: Path, scratch: Path, models: tuple[Embedder, object]) -> None:
        done = Findwell(docs, home=home, config=Settings())._core.index.read(lambda view: view.vectors)
        shutil.copytree(home, scratch, ignore=shutil.ignore_patterns("vectors"))
        self._files, self._embedder = (
            Findwell(docs, home=scratch, config=Settings()),
            Finished(models[0], done),
        )
        ready, self._index = self._files._core.readiness, self._files._core.index
        ready.embedder, ready.reranker = (
            Model(lambda: self._embedder, lambda: True),
            Model(lambda: models[1], lambda: True),
        )

    def fill(self, share: float) -> None:
        view, fingerprint = self._index.read(lambda view: view), self._embedder.fingerprint
        if keys := view.backlog().next(max(len(view.backlog()) - round((1 - share) * view.passages), 0)):
            self._index.vectors_folder(fingerprint).mkdir(parents=True, exist_ok=True)
            self._index.vector_table(fingerprint).add(np.array(keys), self._embedder.of(keys))

    def ask(self, query: str) -> Json:
        self._index.forget_tables()  # with the vectors of earlier queries
        return to_json(self._files.hybrid_search(query, limit=20))


def questions_of(name: str, work: Path, laid_out: Path) -> dict[tuple[Path, Path], list[Asked]]:
    """By each folder and the scorer's state for it."""
    asked = defaultdict(list)
    if name == "cranfield":
        for each in compare.lay_out(SETS / name, docs := work / name / "docs", 300):
            asked[docs, work / name / "findwell"].append((each.text, partial(_by_file, each.grades)))
    else:
        for each in compare.read_lines(laid_out / name / "questions.jsonl"):
            place = laid_out / name / each["folder"], work / name / Path(each["folder"]).parts[0]
            asked[place].append((each["query"], partial(_by_place, each["targets"])))
    return asked


def _by_file(grades: dict[str, int], answer: Json) -> float:
    return compare.ndcg([hit["path"] for hit in answer["results"]], grades)


def _by_place(targets: list[Json], answer: Json) -> float:
    return folders.judge(answer | {"results": answer["results"][:10]}, targets)["ndcg10"]


def first_answer(docs: Path, work: Path, queries: Sequence[str]) -> tuple[float, float]:
    """Seconds from the start, and those that a further query takes."""
    with serving(environment(emptied(work / "early-home")), docs) as server:
        wait_for(server.has_read_all, 0.1)
        assert server.call("hybrid_search", query=queries[0])["results"]
        return server.age(), fmean(seconds(server.call, "hybrid_search", query=each) for each in queries[1:3])


def measure(name: str, work: Path, laid_out: Path, models: tuple[Embedder, object], runs: int) -> None:
    asked, scratch = questions_of(name, work, laid_out), emptied(work / "early")
    starts = [
        median_low(first_answer(docs, work, [text for text, _ in own]) for _ in range(runs))
        for (docs, _), own in asked.items()
    ]
    last = sum(float((state / "index-seconds").read_text()) for _, state in asked)

    def quality(share: float, homes: list[Unfinished]) -> float:
        for home in homes:
            home.fill(share)
        return fmean(
            judge(home.ask(text))
            for home, own in zip(homes, asked.values(), strict=True)
            for text, judge in own
        )

    def copies(label: str) -> list[Unfinished]:
        return [
            Unfinished(docs, state / "home", scratch / f"{label}{n}", models)
            for n, (docs, state) in enumerate(asked)
        ]

    final, homes = quality(1, copies("final")), copies("early")
    for share in SHARES:
        score, spent = quality(share, homes), sum(start for start, _ in starts) + share * last
        query = fmean(each for _, each in starts)
        row(
            name,
            f"{share:.0%}",
            f"{score:.3f}",
            f"{score / final:.1%}",
            f"{spent:.1f}",
            f"{last:.0f}",
            f"{query:.1f}",
        )
        if score >= 0.97 * final:
            break


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "sets", type=lambda name: Path(name).resolve(), help="as folder_sets.py laid them out"
    )
    parser.add_argument("--only", nargs="+", default=["cranfield", "code", "reports"])
    parser.add_argument("--starts", type=int, default=1, help="on each folder; the median counts")
    options, settings = parser.parse_args(), Settings().models
    models = load_embedder(settings), load_reranker(settings)
    header(
        "Set", "Vectors stored", "nDCG@10", "Of the final", "Seconds", "To the last vector", "A query then, s"
    )
    for name in options.only:
        measure(name, options.work, options.sets, models, options.starts)


if __name__ == "__main__":
    main()
