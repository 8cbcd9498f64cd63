"""Times reading and chunking for each format at two sizes, and beside markitdown.

    python benchmarks/readers.py [--markitdown PYTHON] [--formats pdf docx …] [--folder DIR] [--pool]

PYTHON is the interpreter of an environment that has markitdown. Each format gets a fresh
process, which first reads a small file of the format so that imports are not counted.
Memory is read from /proc, so this runs on Linux.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

SECTIONS = {"warm": 2, "1x": 100, "10x": 1000}  # of 2.3 kB of text each


def _converter(system: str) -> Callable[[str], object]:
    if system == "markitdown":
        from markitdown import MarkItDown

        return MarkItDown().convert
    from findwell.ingest.chunking.chunker import chunk_document
    from findwell.ingest.document import Document
    from findwell.ingest.readers.read_file import read_file
    from findwell.ingest.settings import ChunkSettings

    def convert(path: str) -> object:
        document = read_file(path)
        if not isinstance(document, Document):
            raise ValueError(document.reason)
        return chunk_document(document, ChunkSettings())

    return convert


def _peak_mb() -> float:
    # getrusage would report the parent's peak, which a child inherits.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def _work(system: str, warm: Sequence[str], paths: Sequence[str]) -> dict[str, tuple[float, float]]:
    """For each file that the system reads, the seconds and the growth in peak memory so far."""
    convert = _converter(system)
    for path in warm:
        with suppress(Exception):
            convert(path)
    base = _peak_mb()
    results: dict[str, tuple[float, float]] = {}
    for path in paths:
        start = time.perf_counter()
        with suppress(Exception):
            convert(path)
            results[path] = time.perf_counter() - start, _peak_mb() - base
    return results


def measure(python: str, system: str, warm: Sequence[str], paths: Sequence[str]) -> dict[str, list[float]]:
    job = json.dumps([system, warm, paths])
    return json.loads(
        subprocess.check_output([python, "-P", __file__, "--job", job], stderr=subprocess.DEVNULL)
    )


def scaling(formats: Sequence[str] | None, markitdown: str | None, folder: Path) -> None:
    import mail_files
    import office_files
    from documents import MAKERS, prose

    makers = MAKERS | office_files.MAKERS | mail_files.MAKERS
    print("| Format | 1x ms | 10x ms | 1x MB | 10x MB | markitdown, 1x ms |\n|---|--:|--:|--:|--:|--:|")
    for extension in formats or makers:
        paths: list[str] = []
        for name, count in SECTIONS.items():
            sections = [(f"Part {n}", [prose(n * 8 + k, 5) for k in range(8)]) for n in range(count)]
            content, path = makers[extension](sections), folder / f"{name}.{extension}"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            paths.append(str(path))
        small, large = measure(sys.executable, "findwell", paths[:1], paths[1:]).values()
        other = measure(markitdown, "markitdown", paths[:1], paths[1:2]) if markitdown else {}
        theirs = f"{other[paths[1]][0] * 1000:.0f}" if other else "-"
        times = f"{small[0] * 1000:.0f} | {large[0] * 1000:.0f}"
        print(f"| {extension} | {times} | {small[1]:.0f} | {large[1]:.0f} | {theirs} |", flush=True)


def compare(folder: Path, markitdown: str) -> None:
    paths = sorted(map(str, folder.iterdir()))
    ours, theirs = (
        measure(sys.executable, "findwell", paths, paths),
        measure(markitdown, "markitdown", paths, paths),
    )
    both = ours.keys() & theirs.keys()
    for system, results in ("findwell", ours), ("markitdown", theirs):
        seconds = sum(results[path][0] for path in both)
        print(f"{system}: {seconds:.2f} s for the {len(both)} files that both read")


def pool(folder: Path) -> None:
    """Whole runs through the workers, their start included."""
    from documents import MAKERS, prose

    from findwell.ingest.chunking.chunker import chunk_document
    from findwell.ingest.document import Document
    from findwell.ingest.settings import ChunkSettings
    from findwell.ingest.workers.pool import ReaderPool

    def run(name: str, extension: str, content: str | bytes, copies: int = 1) -> None:
        paths = [folder / f"{number}.{extension}" for number in range(copies)]
        for path in paths:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        start = time.perf_counter()
        with ReaderPool() as readers:
            outcomes = {
                f"{len(chunk_document(result, ChunkSettings()))} chunks"
                if isinstance(result, Document)
                else result.reason
                for _, result in readers.read(map(str, paths))
            }
        print(f"| {name} | {time.perf_counter() - start:.2f} | {', '.join(outcomes)} |", flush=True)

    print("| Files | Seconds | Each gives |\n|---|--:|---|")
    note = f"# Note\n\n{prose(0, 15)}"
    run("One note of 1 kB", "md", note)
    run("20,000 such notes", "md", note, 20_000)
    run("A PDF of 2,000 pages", "pdf", MAKERS["pdf"]([(f"Part {n}", [prose(n, 50)]) for n in range(2000)]))
    run(
        "A log of 50 MB",
        "log",
        "".join(f"{n:012} INFO request served in {n % 997:3} ms {'.' * 58}\n" for n in range(500_000)),
    )
    run("A line of 5 MB", "txt", prose(0, 84_000))
    run("A sheet of 100,000 rows", "xlsx", MAKERS["xlsx"]([("Rows", [prose(n, 1) for n in range(100_000)])]))
    run("A text of 201 MB", "txt", bytes(201_000_000))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--markitdown", metavar="PYTHON")
    parser.add_argument("--formats", nargs="+")
    parser.add_argument("--folder", type=Path, help="compare the two on these files instead")
    parser.add_argument("--pool", action="store_true", help="time large inputs through the workers instead")
    parser.add_argument("--job", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    sys.path.append(str(Path(__file__).parents[1] / "tests"))  # which has the makers of files
    if arguments.job:
        print(json.dumps(_work(*json.loads(arguments.job))))
    elif arguments.folder:
        compare(arguments.folder, arguments.markitdown or parser.error("--folder needs --markitdown"))
    else:
        with tempfile.TemporaryDirectory() as folder:
            if arguments.pool:
                pool(Path(folder))
            else:
                scaling(arguments.formats, arguments.markitdown, Path(folder))


if __name__ == "__main__":
    main()
