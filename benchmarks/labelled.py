"""The labelled sets in one shape, each with questions that it cannot answer."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from harness import SETS, emptied

from findwell.server.api import open_core
from findwell.store.filters import EVERYTHING, Filters
from findwell.store.records import Passage
from findwell.tools.core import Core
from findwell.tools.eval.questions import evenly, lay_out_beir
from findwell.tools.search.hit import Hit, Request
from findwell.tools.settings import Settings

_SCIENCE = ("cranfield", "scifact", "aws-docs")
# Each set, and those whose questions are on other subjects. Two sets drawn from Wikipedia are not.
PARAGRAPHS = {
    "xquad-vi": _SCIENCE,
    "xquad-vi-en": _SCIENCE,
    "xquad-en": _SCIENCE,
    "jsquad": _SCIENCE,
    "cranfield": ("xquad-en", "scifact", "aws-docs", "jsquad"),
    "scifact": ("xquad-en", "cranfield", "aws-docs", "jsquad"),
}
FOLDERS = dict.fromkeys(
    ("code", "reports", "chats", "meetings"), ("xquad-en", "cranfield", "scifact", "jsquad")
)


@dataclass(frozen=True)
class Trial:
    core: Core
    text: str
    answers: Callable[[Passage], bool] | None  # None for a question of another set
    filters: Filters = EVERYTHING

    def best(self, alpha: float, rerank: bool) -> Sequence[Hit] | None:
        """Up to five hits; None for a question of the set's own whose answer is not among them."""
        request = Request(self.text, replace(self.core.settings.search, alpha=alpha), 5, rerank, self.filters)
        hits = self.core.view(lambda view: self.core.searcher.search(view, request))[0].hits
        return hits if not self.answers or any(self.answers(hit.copies[0]) for hit in hits) else None


def dataset(name: str, work: Path) -> Path:
    if name != "xquad-vi-en":
        return SETS / name
    folder = emptied(work / "sets" / name)  # Vietnamese questions over English paragraphs
    for part, source in (("corpus.jsonl", "xquad-en"), ("queries.jsonl", "xquad-vi"), ("qrels", "xquad-vi")):
        (folder / part).symlink_to(SETS / source / part)
    return folder


def trials(work: Path, laid_out: Path) -> Iterator[tuple[str, list[Trial]]]:
    """Up to 100 own questions of each set, and 25 of each unrelated one, on the scorers' indexes."""
    questions = {
        name: lay_out_beir(dataset(name, work), "test", work / name / "files")
        for name in (*PARAGRAPHS, "aws-docs")
    }
    for name, others in (PARAGRAPHS | FOLDERS).items():
        if name in PARAGRAPHS:
            core = open_core(home=work / name / "findwell/home", config=Settings())
            own = [
                Trial(core, each.text, _in_files({Path(path).name for path in each.grades}))
                for each in evenly(questions[name], 100)
            ]
        else:
            own = evenly(list(_folder_trials(laid_out / name, work / name)), 100)
        strays = [each.text for other in others for each in evenly(questions[other], 25)]
        yield (
            name,
            own + [replace(own[n % len(own)], text=text, answers=None) for n, text in enumerate(strays)],
        )


def _in_files(names: set[str]) -> Callable[[Passage], bool]:
    return lambda passage: Path(passage.path).name in names


def _folder_trials(source: Path, work: Path) -> Iterator[Trial]:
    by_folder = defaultdict(list)
    for line in (source / "questions.jsonl").read_text("utf-8").splitlines():
        by_folder[(row := json.loads(line))["folder"]].append(row)
    for folder, rows in by_folder.items():
        core = open_core(home=work / Path(folder).parts[0] / "home", config=Settings())
        for row in rows:
            filters = Filters((str(source / folder / row["within"]),)) if "within" in row else EVERYTHING
            yield Trial(core, row["query"], _at_targets(row["targets"]), filters)


def _at_targets(targets: list[dict]) -> Callable[[Passage], bool]:
    def covers(passage: Passage, target: dict) -> bool:
        lines, wanted = passage.chunk.lines, target.get("lines")
        return (
            passage.path.endswith("/" + target["path"])
            and target.get("page", passage.chunk.page) == passage.chunk.page
            and (not wanted or bool(lines and lines[0] <= wanted[1] and wanted[0] <= lines[1]))
        )

    return lambda passage: any(covers(passage, target) for target in targets)
