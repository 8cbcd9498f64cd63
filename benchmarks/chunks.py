"""Compares ways of chunking by how much of the labelled excerpts comes back within a budget of tokens.

It also scores each way by nDCG@10 on a part of aws-docs: the files that answer, and every thirtieth.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from harness import SHARED, header, lay_out, parser_for, row

from findwell import Findwell, Result
from findwell.ingest.settings import ChunkSettings
from findwell.text import BYTES_PER_TOKEN
from findwell.tools.eval.evaluate import ask
from findwell.tools.eval.methods import Method
from findwell.tools.settings import Settings

SPANS = SHARED / "data/spans"
BUDGETS = (500, 1000, 2000)
WAYS = ("structure-256", "semantic-256", "structure-512", "structure-128")


def recall(hits: Sequence[Result], path: Path, text: str, references: list[dict], budget: int) -> float:
    """The share of the excerpts' characters in the first hits. The last of those is cut at the budget."""
    wanted = {
        at for span in references for at in range(span["start_index"], span["end_index"]) if text[at].strip()
    }
    covered, room = set[int](), budget * BYTES_PER_TOKEN
    for hit in hits:
        shown = hit.text.encode()[: max(room, 0)].decode(errors="ignore")
        room -= len(hit.text.encode())
        start = text.find(hit.text) if str(path) in (hit.path, *hit.also_in) else -1
        while start >= 0:  # the corpora repeat passages, and any copy is as good as the labelled one
            covered.update(range(start, start + len(shown)))
            start = text.find(hit.text, start + 1)
    return len(wanted & covered) / len(wanted)


def indexed(folder: Path, home: Path, way: str) -> Findwell:
    method, tokens = way.split("-")
    settings = Settings(chunking=ChunkSettings(int(tokens), method))
    core = Findwell(folder, home=home, config=settings)
    core.index()
    return core


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--ways", nargs="+", default=WAYS, metavar="METHOD-TOKENS")
    options = parser.parse_args()
    labelled = [json.loads(line) for line in (SPANS / "questions.jsonl").read_text("utf-8").splitlines()]
    texts = {path.stem: (path, path.read_text("utf-8")) for path in (SPANS / "corpora").iterdir()}
    folder, questions = lay_out("aws-docs", options.work / "part")
    answering = {path for question in questions for path in question.grades}
    for number, path in enumerate(sorted(folder.iterdir())):
        if number % 30 and str(path) not in answering:
            path.unlink()
    header("Chunking", *(f"Recall in {budget:,} tokens" for budget in BUDGETS), "nDCG@10, aws-docs")
    for way in options.ways:
        core = indexed(SPANS / "corpora", options.work / f"spans/{way}", way)
        answers = [(core.hybrid_search(each["text"], limit=30).results, each) for each in labelled]
        scores = [
            fmean(
                recall(hits, *texts[each["corpus_id"]], each["references"], budget) for hits, each in answers
            )
            for budget in BUDGETS
        ]
        core = indexed(folder, folder.with_name("home"), way)  # one home, so shared chunks are embedded once
        scores.append(fmean(ask(core, Method("hybrid_search", {}), each).scores.ndcg for each in questions))
        row(way, *(f"{score:.3f}" for score in scores))


if __name__ == "__main__":
    main()
