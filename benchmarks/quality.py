"""nDCG@10 of each method on each labelled set, by the scorer that measures the peers, and how `weak` does."""

from pathlib import Path
from statistics import fmean

from harness import SETS, emptied, header, parser_for, row, scorer

from findwell import Findwell, SearchResult
from findwell.tools.eval.methods import Method
from findwell.tools.eval.questions import evenly, lay_out_beir
from findwell.tools.settings import Settings

SYSTEMS = {
    "findwell:keyword": ("`search`, keyword", Method("search", {"mode": "keyword"})),
    "findwell:semantic": ("`search`, semantic", Method("search", {})),
    "findwell:no-rerank": ("`hybrid_search`, not reranked", Method("hybrid_search", {"rerank": False})),
    "findwell": ("`hybrid_search`", Method("hybrid_search", {})),
}
# Each set, and those whose questions are on other subjects. Two sets drawn from Wikipedia are not.
UNRELATED = {
    "xquad-vi": ("cranfield", "scifact", "aws-docs"),
    "xquad-vi-en": ("cranfield", "scifact", "aws-docs"),
    "xquad-en": ("cranfield", "scifact", "aws-docs"),
    "jsquad": ("cranfield", "scifact", "aws-docs"),
    "cranfield": ("xquad-en", "scifact", "aws-docs", "jsquad"),
    "scifact": ("xquad-en", "cranfield", "aws-docs", "jsquad"),
}


def dataset(name: str, work: Path) -> Path:
    if name != "xquad-vi-en":
        return SETS / name
    folder = emptied(work / "sets" / name)  # Vietnamese questions over English paragraphs
    for part, source in (("corpus.jsonl", "xquad-en"), ("queries.jsonl", "xquad-vi"), ("qrels", "xquad-vi")):
        (folder / part).symlink_to(SETS / source / part)
    return folder


def show_weak(work: Path) -> None:
    questions = {
        name: lay_out_beir(dataset(name, work), "test", work / name / "files")
        for name in (*UNRELATED, "aws-docs")
    }

    def shares(name: str, method: Method) -> str:
        core = Findwell(home=work / name / "findwell/home", config=Settings())

        def ask(text: str) -> SearchResult:
            return method.ask(core, text, [])

        answers = [(ask(question.text), question.grades) for question in evenly(questions[name], 100)]
        answered = [
            answer.weak
            for answer, grades in answers
            if {Path(hit.path).name for hit in answer.results} & {Path(path).name for path in grades}
        ]
        unrelated = [
            ask(each.text).weak for other in UNRELATED[name] for each in evenly(questions[other], 25)
        ]
        return f"{fmean(unrelated):.0%} / {fmean(answered):.0%}"

    header("Weak: unrelated / answered", *UNRELATED)
    for label, method in SYSTEMS.values():
        row(label, *(shares(name, method) for name in UNRELATED))


def main() -> None:
    work = parser_for(__doc__).parse_args().work
    columns = [scorer(dataset(name, work), work, [*SYSTEMS], 300) for name in UNRELATED]
    (hyde,) = scorer(SETS / "scifact", work, ["findwell:hyde"], 300)
    header("nDCG@10", *UNRELATED)
    for (label, _), *results in zip(SYSTEMS.values(), *columns, strict=True):
        row(label, *(f"{result['ndcg10']:.3f}" for result in results))
    row("`hyde_search`", *[""] * (len(UNRELATED) - 1), f"{hyde['ndcg10']:.3f}")
    print("\nErrors:", sum(result["errors"] for column in [*columns, [hyde]] for result in column))
    show_weak(work)


if __name__ == "__main__":
    main()
