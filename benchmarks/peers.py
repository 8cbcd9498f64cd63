"""findwell's two profiles beside its peers on cranfield, in one run. $PEERS names the installed peers.

Every index is made anew, unless --reuse names its peer.
Prints the table and the ratios, and with --plot draws quality against time.
"""

import shutil
import sys
import time
from pathlib import Path
from statistics import median

from harness import SETS, Json, connected, emptied, environment, header, parser_for, row, scorer, serving

from findwell.server.cli.plot import Point, quality_against_time

PROFILES = ("multilingual", "english-fast")
RERANKING = ("knowledge-rag", "haiku-rag")
PEERS = (*RERANKING, "mcp-local-rag", "qmd-keyword")
OURS = {"findwell": "", "findwell:no-rerank": ", not reranked", "findwell:keyword": ", keyword"}
EMPTY_SERVER = """
import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server

async def run():
    server = Server("empty")
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())

anyio.run(run)
"""


def until_keywords(work: Path, docs: Path, config: str) -> float:
    """From the start on a new folder until a keyword search has no file left to wait for."""
    with serving(environment(emptied(work / "new"), config), docs) as server:
        while server.call("search", query="boundary layer", mode="keyword")["notes"]:
            time.sleep(0.1)
        return server.age()


def handshakes(work: Path, docs: Path) -> tuple[float, float]:
    env = environment(work / "multilingual/cranfield/findwell/home")
    ours, empty = [], []
    for _ in range(7):
        with serving(env, docs) as server:
            ours.append(server.handshake)
        with connected([sys.executable, "-c", EMPTY_SERVER], env) as server:
            empty.append(server.handshake)
    return median(ours), median(empty)


def show_ratios(results: dict[str, Json], keywords: dict[str, float]) -> None:
    ours = [name for name in (*PROFILES, "release") if name in results]

    def best(peers: tuple[str, ...], figure: str) -> float:
        return min(results[peer][figure] for peer in peers if peer in results)

    def ratio(what: str, theirs: float, figure: str, variant: str = "") -> None:
        row(what, *(f"{theirs / results[profile + variant][figure]:.1f}x" for profile in ours))

    indexing = best(PEERS[:3], "index_s")
    header("Times as fast as the best peer", *ours)
    ratio("Mean query, reranked", best(RERANKING, "mean_ms"), "mean_ms")
    ratio("Mean query, not reranked", best(("mcp-local-rag",), "mean_ms"), "mean_ms", ", not reranked")
    ratio("Indexing, to the last vector", indexing, "index_s")
    ratio("Start to the first reranked answer", best(RERANKING, "first_answer_s"), "first_answer_s")
    row(
        "Start on a new folder to keyword answers",
        *(f"{indexing / s:.1f}x ({s:.2f} s)" for s in keywords.values()),
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--peers", nargs="+", default=PEERS, choices=PEERS)
    parser.add_argument("--reuse", nargs="+", default=[], choices=PEERS, metavar="PEER")
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--release", metavar="PROGRAM", help="an earlier findwell, to run beside this one")
    parser.add_argument("--plot", type=Path, metavar="SVG")
    options = parser.parse_args()
    work, cranfield = options.work / "peers", SETS / "cranfield"
    for name in (*PROFILES, "release", *(f"cranfield/{peer}" for peer in PEERS if peer not in options.reuse)):
        shutil.rmtree(work / name, ignore_errors=True)
    docs = work / "multilingual/cranfield/docs"
    results: dict[str, Json] = {}
    keywords: dict[str, float] = {}
    for profile in PROFILES:
        config = f'[models]\nprofile = "{profile}"'
        for result in scorer(cranfield, work / profile, [*OURS], options.queries, config):
            results[profile + OURS[result["system"]]] = result
        keywords[profile] = median(until_keywords(work, docs, config) for _ in range(3))
    if options.release:
        for result in scorer(cranfield, work / "release", [*OURS], options.queries, program=options.release):
            results["release" + OURS[result["system"]]] = result
    results |= {each["system"]: each for each in scorer(cranfield, work, options.peers, options.queries)}
    figures = ("ndcg10", "mean_ms", "index_s", "first_answer_s", "peak_mb", "errors")
    header("System", "nDCG@10", "Mean query, ms", "Indexing, s", "First answer, s", "Peak MB", "Errors")
    for name, result in results.items():
        row(name, *(result[figure] for figure in figures))
    show_ratios(results, keywords)
    print("\nHandshake: {:.3f} s; of an empty server: {:.3f} s".format(*handshakes(work, docs)))
    if options.plot:
        results.pop("qmd-keyword", None)  # it runs without its models, so only its speed counts
        shown = {name: result for name, result in results.items() if not name.startswith("release")}
        points = [Point(name, r["mean_ms"], r["ndcg10"], name not in PEERS) for name, r in shown.items()]
        options.plot.write_text(quality_against_time(points), "utf-8")


if __name__ == "__main__":
    main()
