"""The index under kills, crowds, thousands of edits and idleness. Any fault ends the run with an error."""

import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import anyio
from harness import (
    ROOT,
    Server,
    disk_bytes,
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

from findwell import Findwell
from findwell.store.files.state import Derived
from findwell.tools.settings import Settings

sys.path += [str(ROOT / "tests"), str(ROOT / "tests/server")]
from conftest import PROGRAM, assert_whole, passages, scan
from test_mcp import address_of, call, http_client


class Bench:
    """A folder of cranfield's abstracts that can be edited at random."""

    def __init__(self, work: Path, files: int) -> None:
        source, questions = lay_out("cranfield", work)
        self.queries = [question.text for question in questions]
        self.texts = [path.read_text("utf-8") for path in sorted(source.iterdir())]
        self.root = emptied(work / "endurance")
        self.folder, self.home = emptied(self.root / "files"), self.root / "home"
        self.env, self.files, self.dice = environment(self.home), files, random.Random(0)
        for number in range(files):
            (self.folder / f"{number}.md").write_text(self.texts[number], "utf-8")

    def edit(self) -> str:
        """Return a word that only the edited file holds."""
        number, word = self.dice.randrange(self.files), f"zq{self.dice.getrandbits(40)}"
        (self.folder / f"{number}.md").write_text(f"{self.texts[number]}\n\nRevision {word}.", "utf-8")
        return word

    def spawn(self, *arguments: str, **options: object) -> subprocess.Popen:
        return subprocess.Popen(
            [*PROGRAM, *arguments, self.folder], env=self.env, stdout=subprocess.DEVNULL, **options
        )

    def check(self) -> None:
        """After an ordinary `index`, all stores agree with each other and with a fresh index."""
        run(self.env, "index", self.folder)
        with (
            Findwell(self.folder, home=self.home, config=Settings()) as core,
            Findwell(self.folder, home=emptied(self.root / "fresh"), config=Settings()) as fresh,
        ):
            assert_whole(core)
            assert passages(core) == passages(scan(fresh))


def kills(work: Path, share: float) -> None:
    bench = Bench(work, 60)
    run(bench.env, "index", bench.folder)
    state, killed, in_commit = bench.home / "derived/state.json", 0, 0
    while killed < 200 * share:
        for _ in range(20):
            bench.edit()
        (bench.folder / f"{bench.dice.randrange(bench.files)}.md").unlink(missing_ok=True)
        before = state.stat().st_mtime_ns
        process = bench.spawn("index")
        wait_for(lambda: state.stat().st_mtime_ns != before, 0.001)  # noqa: B023  (the first write)
        time.sleep(bench.dice.random() ** 3)  # most often within the commits, which are short
        process.kill()
        assert process.wait() in (0, 1 if sys.platform == "win32" else -signal.SIGKILL)
        killed += process.returncode != 0
        in_commit += Derived.read(bench.home).dirty
        if killed % 20 == 0:
            bench.check()
    row("Kills during `index`, and those inside a commit", f"{killed}, {in_commit}: no fault")


def crowd(work: Path, share: float) -> None:
    bench = Bench(work, round(200 * share))
    with ExitStack() as stack, ThreadPoolExecutor(9) as threads:
        servers = [stack.enter_context(serving(bench.env, bench.folder)) for _ in range(8)]

        def ask(server: Server) -> int:
            return len(
                [server.call("hybrid_search", query=query) for query in bench.queries[: round(50 * share)]]
            )

        asking = [threads.submit(ask, server) for server in servers]
        while not all(each.done() for each in asking):
            word = bench.edit()
            run(bench.env, "index", bench.folder)
            assert all(server.call("search", query=word, mode="keyword")["results"] for server in servers)
        row(
            "8 servers and `index` on one home, under edits",
            f"{sum(a.result() for a in asking)} searches: no error",
        )
    bench.check()
    with bench.spawn("serve", "--http", "--port", "0", stderr=subprocess.PIPE, text=True) as process:
        address = address_of(process)
        headers = {"Authorization": f"Bearer {(bench.home / 'token').read_text()}"}

        async def visit() -> None:
            async with http_client(address, headers) as client:
                for query in bench.queries[:10]:
                    assert (await call(client, "hybrid_search", query=query))["results"]

        async def all_at_once() -> None:
            async with anyio.create_task_group() as tasks:
                for _ in range(32):
                    tasks.start_soon(visit)

        try:
            row(
                "32 HTTP clients at once",
                f"320 searches in {seconds(anyio.run, all_at_once):.1f} s: no error",
            )
        finally:
            process.kill()


def edits(work: Path, share: float) -> None:
    bench, rounds = Bench(work, round(1000 * share)), round(500 * share)
    with serving(bench.env, bench.folder) as server:
        wait_for(server.is_complete, 1)
        for _ in range(rounds):
            word = [bench.edit() for _ in range(10)][-1]
            wait_for(lambda: server.call("search", query=word, mode="keyword")["results"], 0.1)  # noqa: B023
        wait_for(server.is_complete, 1)
        time.sleep(3)
        worn, fresh_home = disk_bytes(bench.home), bench.root / "new"
        run(environment(fresh_home), "index", bench.folder)
        row(
            f"Disk after {10 * rounds:,} edits, and of a fresh index",
            f"{worn / 1e6:.1f}, {disk_bytes(fresh_home) / 1e6:.1f} MB",
        )
        with serving(environment(fresh_home), bench.folder) as fresh:
            times = [
                median_ms(
                    lambda query, own=own: own.call("hybrid_search", query=query, rerank=False), bench.queries
                )
                for own in (server, fresh)
            ]
        row("A query then, and on a fresh index", "{:.1f}, {:.1f} ms".format(*times))
    bench.check()


def steady(work: Path, share: float) -> None:
    bench = Bench(work, 1000)
    process = bench.spawn("index")
    wait_for(lambda: any(bench.home.glob("vectors/*/shape.json")))
    process.send_signal(signal.SIGINT)
    row("Ctrl-C during `index`", f"{seconds(process.wait):.2f} s")
    with serving(bench.env, bench.folder) as server:
        wait_for(server.is_complete, 1)

        def until_found(word: str) -> float:
            return wait_for(lambda: server.call("search", query=word, mode="keyword")["results"])

        delays = [until_found(bench.edit()) for _ in range(40)]
        row("From an edit to its hit: median, worst of 40", f"{median(delays):.2f}, {max(delays):.2f} s")
        memory = []
        marks = [round(count * share) for count in (1000, 5000, 10_000)]
        for number in range(1, marks[-1] + 1):  # one in ten is reranked
            server.call(
                "hybrid_search", query=f"{bench.dice.choice(bench.queries)} {number}", rerank=not number % 10
            )
            if number in marks:
                memory.append(server.megabytes("VmRSS"))
        row("Memory after {:,}, {:,} and {:,} queries".format(*marks), "{}, {}, {} MB".format(*memory))
        row("An idle server, over a minute", f"{server.process.cpu_percent(60):.1f}% of a core")
        row("Its memory then", f"{server.megabytes('VmRSS')} MB")


def growing_log(work: Path, share: float) -> None:
    bench, lines = Bench(work, 20), range(round(400_000 * share))
    log = bench.folder / "app.log"
    log.write_text(
        "".join(f"2026-05-12 10:{n % 60:02} request {n % 7} was served in {n % 5} ms\n" for n in lines)
    )
    with serving(bench.env, bench.folder) as server:
        wait_for(server.is_complete, 1)

        def used() -> tuple[float, int]:
            """CPU seconds of the server and its workers, living or not, and the bytes that it wrote."""
            family = [server.process, *server.process.children(recursive=True)]
            return sum(sum(each.cpu_times()[:4]) for each in family), server.process.io_counters().write_bytes

        def grow(second: int) -> None:
            with log.open("a") as file:
                file.write(f"2026-05-13 11:00 request {second} was served\n")
            time.sleep(max(started + second + 1 - time.monotonic(), 0))

        before, delays, started = used(), list[float](), time.monotonic()
        for second in range(180):
            grow(second)
        cpu, written = (after - own for after, own in zip(used(), before, strict=True))
        for second in range(180, 185):  # other edits come last, so that their cost is not the log's
            grow(second)
            word = bench.edit()
            delays.append(
                wait_for(lambda word=word: server.call("search", query=word, mode="keyword")["results"], 0.2)
            )
    row(
        f"A log of {log.stat().st_size / 1e6:.0f} MB gains a line a second, for 3 minutes",
        f"{cpu / 1.8:.1f}% of a core, {written / 3e6:.0f} MB a minute; other edits in {max(delays):.1f} s",
    )


def main() -> None:
    trials = {trial.__name__: trial for trial in (kills, crowd, edits, steady, growing_log)}
    parser = parser_for(__doc__)
    parser.add_argument("--only", nargs="+", choices=trials, default=[*trials])
    parser.add_argument("--share", type=float, default=1.0, help="of each trial's full size")
    options = parser.parse_args()
    header("Trial", "Result")
    for name in options.only:
        trials[name](options.work, options.share)


if __name__ == "__main__":
    main()
