"""Each method on each labelled set, by the scorers that measure the peers, and how `weak` does."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from harness import PROGRAM, SETS, SHARED, environment, header, parser_for, row, scorer
from labelled import FOLDERS, PARAGRAPHS, dataset, trials

from findwell.tools.search.calibrate import WEAK_BELOW

# The scorers' name for each method, ours, and its alpha and whether it reranks.
SYSTEMS = {
    "findwell:keyword": ("`search`, keyword", 0.0, False),
    "findwell:semantic": ("`search`, semantic", 1.0, False),
    "findwell:no-rerank": ("`hybrid_search`, not reranked", 0.5, False),
    "findwell": ("`hybrid_search`", 0.5, True),
}


def show_paragraphs(work: Path, systems: list[str]) -> None:
    columns = [scorer(dataset(name, work), work, systems, 300) for name in PARAGRAPHS]
    (hyde,) = scorer(SETS / "scifact", work, ["findwell:hyde"], 300)
    header("nDCG@10", *PARAGRAPHS)
    for system, *results in zip(systems, *columns, strict=True):
        row(SYSTEMS[system][0], *(f"{result['ndcg10']:.3f}" for result in results))
    row("`hyde_search`", *[""] * (len(PARAGRAPHS) - 1), f"{hyde['ndcg10']:.3f}")
    print("\nErrors:", sum(result["errors"] for column in [*columns, [hyde]] for result in column))


def show_folders(work: Path, laid_out: Path, systems: list[str]) -> None:
    columns = []
    for name in FOLDERS:
        command = [
            sys.executable,
            SHARED / "measure/folders.py",
            laid_out / name,
            work,
            "--systems",
            *systems,
        ]
        lines = subprocess.check_output(
            command, env=environment(work / "scorer") | {"FINDWELL": PROGRAM}, text=True
        )
        print(lines, end="", file=sys.stderr)
        columns.append(
            [json.loads(line)["ndcg10" if name == "code" else "recall5"] for line in lines.splitlines()]
        )
    header("nDCG@10 for code, else recall@5", *FOLDERS)
    for system, *scores in zip(systems, *columns, strict=True):
        row(SYSTEMS[system][0], *(f"{score:.3f}" for score in scores))


def show_weak(work: Path, laid_out: Path, systems: list[str]) -> None:
    header(
        "Weak", *(f"{SYSTEMS[system][0]}: {kind}" for system in systems for kind in ("unrelated", "answered"))
    )
    for name, asked in trials(work, laid_out):
        shares = [
            fmean(
                not hits or hits[0].confidence < WEAK_BELOW
                for each in asked
                if bool(each.answers) == is_own and (hits := each.best(*SYSTEMS[system][1:])) is not None
            )
            for system in systems
            for is_own in (False, True)
        ]
        row(name, *(f"{share:.0%}" for share in shares))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "sets", type=lambda name: Path(name).resolve(), help="as folder_sets.py laid them out"
    )
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=[*SYSTEMS])
    parser.add_argument("--weak-only", action="store_true", help="on the indexes of an earlier run")
    options = parser.parse_args()
    if not options.weak_only:
        show_paragraphs(options.work, options.systems)
        show_folders(options.work, options.sets, options.systems)
    show_weak(options.work, options.sets, options.systems)


if __name__ == "__main__":
    main()
