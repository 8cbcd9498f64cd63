"""Times every tool, filter and reader, indexing and start-up, through MCP, the command line and Python.

The small folder is xquad-en. The large one is aws-docs, whose vectors first_start.py leaves behind;
without them, they are made first. The readers get one small and one large file of each format.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from harness import (
    PROGRAM,
    ROOT,
    WITHOUT_VECTORS,
    Json,
    emptied,
    environment,
    header,
    lay_out,
    median_ms,
    parser_for,
    row,
    run,
    seconds,
    serving,
    wait_for,
)

from findwell import Findwell, FindwellError
from findwell.tools.settings import Settings

Calls = dict[str, tuple[str, Callable[[str], Json]]]


def calls(hit: str, path: str, section: str) -> Calls:
    def hybrid(**more: object) -> tuple[str, Callable[[str], Json]]:
        return "hybrid_search", lambda query: {"query": query, **more}

    return {
        "`hybrid_search`": hybrid(),
        "… not reranked": hybrid(rerank=False),
        "… by RRF": hybrid(fusion="rrf"),
        "… 50 hits": hybrid(limit=50),
        "… `path`, a file": hybrid(path=path),
        "… `path`, a glob": hybrid(path="*1.md"),
        "… `types`": hybrid(types=["md"]),
        "… `modified_after`": hybrid(modified_after="2020-01-01"),
        "… `after`, newest first": hybrid(after="2020-01-01", sort="newest"),
        "`search`, keyword": ("search", lambda query: {"query": query, "mode": "keyword"}),
        "`search`, semantic": ("search", lambda query: {"query": query}),
        "`search`, like a hit": ("search", lambda _: {"like": hit}),
        "`hyde_search`, one passage": (
            "hyde_search",
            lambda query: {"query": query, "hypotheticals": [query * 4]},
        ),
        "`read`": ("read", lambda _: {"id": hit}),
        "… a file's first passages": ("read", lambda _: {"path": path}),
        "… its section, if it has one": ("read", lambda _: {"path": path, "section": section}),
        "`outline`": ("outline", lambda _: {"path": path}),
        "`grep`, a word": ("grep", lambda query: {"pattern": max(query.split(), key=len)}),
        "… an expression": ("grep", lambda _: {"pattern": r"\d{4}-\d\d", "regex": True}),
        "`list_files`": ("list_files", lambda _: {}),
        "… by name": ("list_files", lambda query: {"name": max(query.split(), key=len)}),
        "`status`": ("status", lambda _: {}),
    }


def time_tools(name: str, work: Path) -> dict[str, list[float]]:
    """Milliseconds through MCP, Python and the command line, whose every call starts a process."""
    folder, questions = lay_out(name, work)
    home, queries = work / name / "home", [question.text for question in questions[:20]]
    env, times = environment(home), dict[str, list[float]]()
    run(env, "index", folder)
    core = Findwell(folder, home=home, config=Settings())
    hit = core.hybrid_search(queries[0]).results[0]
    with serving(env, folder) as server:
        server.call("hybrid_search", query=queries[0])
        first_answer = server.age()

        def doors(tool: str, arguments: Callable[[str], Json]) -> list[float]:
            return [
                median_ms(lambda query: server.call(tool, **arguments(query)), queries),
                median_ms(lambda query: core.call(tool, arguments(query)), queries),
                median_ms(lambda query: run(env, "call", tool, json.dumps(arguments(query))), queries[:2]),
            ]

        times = {
            feature: doors(*call)
            for feature, call in calls(hit.id, hit.path, hit.section.rpartition(" › ")[2]).items()
        }
    opening = seconds(lambda: Findwell(folder, home=home, config=Settings()).hybrid_search(queries[0]))
    times["Start to the first answer"] = [1000 * first_answer, 1000 * opening, times["`hybrid_search`"][2]]
    edited = Path(hit.path)
    original = edited.read_bytes()

    def after_edit(mark: str, index: Callable[[], object]) -> float:
        edited.write_bytes(original + f"\n\nRevised {mark}.".encode())
        return 1000 * seconds(index)

    with serving(env, folder) as server:
        wait_for(server.is_complete)
        found = partial(server.call, "search", query="zqfirst", mode="keyword")
        live = after_edit("zqfirst", lambda: wait_for(lambda: found()["results"] and server.is_complete()))
    command = partial(run, env, "index", folder)
    times["Indexing one edit"] = [live, after_edit("again", core.index), after_edit("once more", command)]
    times["Indexing, nothing changed"] = [0, 1000 * seconds(core.index), 1000 * seconds(command)]
    edited.write_bytes(original)
    return times


def time_readers(work: Path, only: list[str]) -> None:
    """From a file's arrival in a served or indexed folder to its first keyword hit, vectors aside."""
    sys.path.append(str(ROOT / "tests"))
    import mail_files
    import office_files
    from documents import MAKERS, prose

    makers = MAKERS | office_files.MAKERS | mail_files.MAKERS
    makers = {name: maker for name, maker in makers.items() if not only or name in only}
    folder, home = emptied(work / "reader"), emptied(work / "reader-home")
    env = environment(home, WITHOUT_VECTORS)
    core, marks = Findwell(folder, home=home, config=env["FINDWELL_CONFIG"]), count()

    def arrival(extension: str, parts: int, index: Callable[[str], object]) -> float:
        mark = f"zq{next(marks)}x"
        content = makers[extension](
            [(f"Part {n}", [f"{mark} {prose(n * 8 + k, 5)}" for k in range(8)]) for n in range(parts)]
        )
        (work / "arriving").write_bytes(content.encode() if isinstance(content, str) else content)
        (work / "arriving").replace(folder / f"file.{extension}")
        spent = seconds(index, mark)
        assert core.search(mark, mode="keyword").results, extension
        return spent

    def column(index: Callable[[str], object]) -> list[str]:
        return [" / ".join(f"{arrival(each, parts, index):.2f}" for parts in (4, 100)) for each in makers]

    def in_python(_: str) -> None:
        with suppress(FindwellError):  # that the embedder is absent
            core.index()

    with serving(env, folder) as server:
        served = column(
            lambda mark: wait_for(lambda: server.call("search", query=mark, mode="keyword")["results"], 0.05)
        )
    commanded = column(lambda _: subprocess.run([PROGRAM, "index"], env=env, capture_output=True))
    header("Seconds, 9 / 230 kB of text", "MCP", "Python", "CLI")
    for cells in zip(makers, served, column(in_python), commanded, strict=True):
        row(*cells)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--large", default="aws-docs", metavar="SET")
    parser.add_argument("--formats", nargs="+", default=[], metavar="EXT", help="default: all")
    options = parser.parse_args()
    work = options.work
    small, large = time_tools("xquad-en", work), time_tools(options.large, work)
    header("Median ms, small / large", "MCP", "Python", "CLI")
    for feature, own in small.items():
        pairs = zip(own, large[feature], strict=True)
        row(
            feature,
            *(" / ".join(f"{ms:,.{int(ms < 10)}f}" for ms in pair) if all(pair) else "" for pair in pairs),
        )
    env = environment(work / "xquad-en/home")
    row("`--help`", "", "", f"{1000 * median(seconds(run, env, '--help') for _ in range(5)):.0f}")
    time_readers(work, options.formats)


if __name__ == "__main__":
    main()
