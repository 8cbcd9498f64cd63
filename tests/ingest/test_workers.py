import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import psutil
import pytest
from conftest import eventually, has_ended

from findwell.errors import FindwellError
from findwell.ingest.document import Document, Skipped
from findwell.ingest.settings import ReadSettings
from findwell.ingest.workers.pool import ReaderPool

pytestmark = pytest.mark.timeout(60)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")

# Workers import this in place of the real library, and it misbehaves as each file tells it to.
FAKE_CHARDET = """
import os, re, sys, time
from findwell.ingest.readers import heartbeat

def detect(data, **_):
    print("noise", flush=True)
    if data == b"crash":
        os._exit(1)
    if data.startswith(b"hang"):
        open(os.environ["HUNG"], "w").close()
        re.match("(a+)+b", "a" * 99)  # holds the GIL
    if data == b"swell":
        held = b"x" * 300_000_000
        time.sleep(99)
    for _ in range(10 * (data == b"scan")):
        time.sleep(0.2)
        heartbeat.beat()
    return {"encoding": "utf-8", "confidence": 1.0}
"""


@pytest.fixture
def hung(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """Puts the fake in place. The path appears once a worker hangs."""
    (tmp_path / "chardet.py").write_text(FAKE_CHARDET)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("HUNG", str(tmp_path / "hung"))
    return tmp_path / "hung"


def write(folder: Path, *contents: str) -> list[str]:
    paths = [folder / f"{number}.txt" for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_text(content)
    return list(map(str, paths))


def outcomes(paths: list[str], limits: ReadSettings | None = None) -> list[str]:
    with ReaderPool(limits, workers=2) as pool:
        results = list(pool.read(paths))
    assert sorted(path for path, _ in results) == sorted(paths)
    ordered = map(dict(results).get, paths)
    return [each.blocks[0].text if isinstance(each, Document) else each.reason for each in ordered]


def workers(parent: int | None = None) -> list[psutil.Process]:
    children = psutil.Process(parent).children()
    return [child for child in children if "findwell.ingest.workers.worker" in " ".join(child.cmdline())]


def test_each_file_comes_back_once_with_its_own_text(tmp_path: Path):
    contents = [f"file {number}" for number in range(300)]
    assert outcomes(write(tmp_path, *contents)) == contents
    assert not workers()


@pytest.mark.usefixtures("hung")
@pytest.mark.parametrize(
    ("content", "limits", "outcome"),
    [
        ("crash", ReadSettings(), "crashed its reader"),
        ("hang", ReadSettings(seconds=1), "took over the time limit of 1 seconds to read"),
        ("swell", ReadSettings(memory_mb=200), "took over the memory limit of 200 MB to read"),
        ("scan", ReadSettings(seconds=1), "scan"),
    ],
)
def test_a_bad_file_costs_only_itself(tmp_path: Path, content: str, limits: ReadSettings, outcome: str):
    good = [f"file {number}" for number in range(40)]
    assert outcomes(write(tmp_path, *good, content, *good), limits) == [*good, outcome, *good]


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_any_path_gets_an_answer(tmp_path: Path):
    odd = tmp_path / os.fsdecode(b"caf\xe9 \n'#%[1].md")
    odd.write_text("text")
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge.log").open("wb") as sparse:
        sparse.truncate(10**10)
    assert outcomes([str(tmp_path / name) for name in (odd.name, "pipe", ".", "gone", "huge.log")]) == [
        "text",
        "is not a regular file",
        "is not a regular file",
        "cannot be opened: no such file or directory",
        "is over the size limit of 200 MB",
    ]


def test_paths_are_taken_only_as_results_are(tmp_path: Path):
    source = iter(write(tmp_path, "text") * 1000)
    with ReaderPool(workers=2) as pool:
        results = pool.read(source)
        next(results)
        assert len(list(source)) > 900
    assert not workers()


def test_closing_from_another_thread_ends_a_read_and_blames_no_file(tmp_path: Path, hung: Path):
    pool = ReaderPool()
    threading.Thread(target=lambda: (eventually(hung.exists), pool.close())).start()
    assert list(pool.read(write(tmp_path, "hang"))) == []
    assert not workers()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a worker must hold no lock to see it")
def test_a_hung_worker_dies_with_its_parent(tmp_path: Path, hung: Path):
    script = (
        "import sys; from findwell.ingest.workers import pool; list(pool.ReaderPool().read(sys.argv[1:]))"
    )
    with subprocess.Popen([sys.executable, "-c", script, *write(tmp_path, "hang")]) as parent:
        eventually(hung.exists)
        (worker,) = workers(parent.pid)
        parent.kill()

    eventually(lambda: has_ended(worker))


@posix_only
def test_workers_ignore_an_interrupt_and_the_working_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch):
    (tmp_path / "chardet.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    with ReaderPool(workers=1) as pool:
        for _, result in pool.read(write(tmp_path, "text") * 50):
            workers()[0].send_signal(signal.SIGINT)
            assert not isinstance(result, Skipped)


def test_a_broken_install_blames_no_file(tmp_path: Path, monkeypatch: pytest.MonkeyPatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "no-python"))
    with pytest.raises(FindwellError, match="reinstall"):
        outcomes(write(tmp_path, "text"))


def test_a_worker_that_never_starts_is_given_up(tmp_path: Path, monkeypatch: pytest.MonkeyPatch):
    (tmp_path / "sitecustomize.py").write_text("import time; time.sleep(999)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr("findwell.ingest.workers.pool._START_SECONDS", 0.3)
    with pytest.raises(FindwellError, match="do not start"):
        outcomes(write(tmp_path, "text"))
    assert not workers()


def test_markdown_imports_no_parser(tmp_path: Path):
    (tmp_path / "a.md").write_text("# Text")
    script = (
        "import sys; import findwell.ingest.chunking.chunker; from findwell.ingest.workers import worker;"
        "print(worker.read_file(sys.argv[1]).title, *sys.modules)"
    )
    title, *modules = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "a.md"], text=True
    ).split()
    assert title == "Text"
    assert not {"numpy", "pypdfium2", "selectolax", "anydoc", "office_oxide", "psutil"} & set(modules)
