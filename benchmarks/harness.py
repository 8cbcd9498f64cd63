"""What the benchmarks share: their data, a server behind the official MCP client, and tables."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters

from findwell.tools.eval.questions import Question, lay_out_beir

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
SETS = SHARED / "data/retrieval"
PROGRAM = str(Path(sysconfig.get_path("scripts"), "findwell" + (sysconfig.get_config_var("EXE") or "")))
WITHOUT_VECTORS = '[models]\nembedder = "./absent"'  # a config whose embedder cannot load
Json = dict[str, Any]


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=lambda name: Path(name).resolve(), help="a scratch folder")
    return parser


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def lay_out(name: str, work: Path) -> tuple[Path, list[Question]]:
    """A labelled set as a folder of Markdown files, with its questions."""
    folder = work / name / "files"
    return folder, lay_out_beir(SETS / name, "test", folder)


def environment(home: Path, config: str = "") -> dict[str, str]:
    """Settings are always named, so that the person's own config has no say."""
    path = home.with_name(f"{home.name}.toml")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(config, "utf-8")
    return os.environ | {"FINDWELL_HOME": str(home), "FINDWELL_CONFIG": str(path)}


def run(env: dict[str, str], *arguments: object) -> str:
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(command, env=env, check=True, capture_output=True, encoding="utf-8").stdout


def scorer(
    dataset: Path, work: Path, systems: Sequence[str], queries: int, config: str = "", program: str = PROGRAM
) -> list[Json]:
    """Run the scorer that also measures the peers."""
    command = [sys.executable, SHARED / "measure/compare.py", dataset, work, "--queries", str(queries)]
    env = environment(work / "scorer", config) | {"FINDWELL": program}
    lines = subprocess.check_output([*command, "--systems", *systems], env=env, encoding="utf-8")
    print(lines, end="", file=sys.stderr)
    return [json.loads(line) for line in lines.splitlines()]


@dataclass(frozen=True)
class Server:
    portal: BlockingPortal
    client: Client
    process: psutil.Process
    started: float  # by time.perf_counter
    handshake: float

    def call(self, tool: str, **arguments: Any) -> Json:
        result = self.portal.call(self.client.call_tool, tool, arguments)
        if result.is_error:
            raise RuntimeError(result.content)
        return result.structured_content

    def is_complete(self) -> bool:
        return not any(folder["pending"] for folder in self.call("status")["folders"])

    def age(self) -> float:
        return time.perf_counter() - self.started

    def megabytes(self, field: str = "VmHWM") -> int:
        """The peak, or with "VmRSS" what is in use now. Linux only."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) >> 10

    def has_read_all(self) -> bool:
        return not any(note.startswith("Still") for note in self.call("status")["notes"])


@contextmanager
def connected(command: Sequence[object], env: dict[str, str]) -> Generator[Server]:
    program, *arguments = map(str, command)
    client = Client(StdioServerParameters(command=program, args=arguments, env=env), mode="legacy")
    before = set(psutil.Process().children())
    with start_blocking_portal() as portal:
        started = time.perf_counter()
        with portal.wrap_async_context_manager(client):
            handshake = time.perf_counter() - started
            new = set(psutil.Process().children()) - before
            (process,) = (each for each in new if each.name() != "conhost.exe")
            yield Server(portal, client, process, started, handshake)


def serving(env: dict[str, str], *folders: Path) -> Any:
    return connected([PROGRAM, "serve", *folders], env)


def disk_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def seconds(work: Callable[..., object], *arguments: Any, **named: Any) -> float:
    started = time.perf_counter()
    work(*arguments, **named)
    return time.perf_counter() - started


def median_ms(ask: Callable[[str], object], queries: Iterable[str]) -> float:
    return 1000 * median(seconds(ask, query) for query in queries)


def wait_for(condition: Callable[[], object], pause: float = 0.02, most: float = 600) -> float:
    """Return the seconds that it took to come true."""
    started = time.perf_counter()
    while not condition():
        if time.perf_counter() - started > most:
            raise TimeoutError
        time.sleep(pause)
    return time.perf_counter() - started


def header(*names: str) -> None:
    print(f"\n| {' | '.join(names)} |\n|---|{'--:|' * (len(names) - 1)}", flush=True)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
