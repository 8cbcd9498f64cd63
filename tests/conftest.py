import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from functools import cache
from importlib import import_module
from pathlib import Path

import psutil
import pytest
import trees
from mcp import Client, StdioServerParameters

from findwell import Findwell
from findwell.models.settings import ModelSettings
from findwell.store.files.table import FileTable
from findwell.store.keywords.terms import Terms
from findwell.store.sync.indexer import Indexer
from findwell.store.sync.reading import RecordReader
from findwell.tools import readiness

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
PROGRAM = [sys.executable, "-P", "-m", "findwell"]


# With --strict-skips, as in CI, a test may be skipped for these reasons alone.
EXPECTED_SKIPS = ["this machine has a GPU", *["../shared"] * (not (SHARED / "data").is_dir())]


def pytest_addoption(parser):
    parser.addoption("--strict-skips", action="store_true", help="fail on a skip that is not expected")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    is_strict = item.config.getoption("--strict-skips")
    if is_strict and report.skipped and not any(reason in str(report.longrepr) for reason in EXPECTED_SKIPS):
        report.outcome, report.longrepr = "failed", f"Unexpected skip: {report.longrepr}"
    return report


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session", autouse=True)
def _load_each_model_once():
    if sys.platform == "win32":
        # Under Wine, the first process to do this starts a desktop, which then holds its stderr open.
        import_module("findwell.models.runtime.session")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(readiness, "load_embedder", cache(readiness.load_embedder))
        patch.setattr(readiness, "load_reranker", cache(readiness.load_reranker))
        yield


@pytest.fixture
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the data in ../shared")
    return SHARED / "data"


class Desk:
    """A folder of documents, with a home and a config of its own."""

    def __init__(self, root, stack, monkeypatch):
        self.root, self.docs, self.home, self.config = (
            root,
            root / "docs",
            root / "home",
            root / "config.toml",
        )
        self.docs.mkdir(parents=True)
        self.config.write_text("")
        self._stack = stack
        monkeypatch.setenv("FINDWELL_HOME", str(self.home))
        monkeypatch.setenv("FINDWELL_CONFIG", str(self.config))

    def write(self, files, folder=None):
        trees.write(folder or self.docs, files)
        return self

    def open(self, *folders, **options):
        options = {"home": self.home, "config": self.config} | options
        return self._stack.enter_context(Findwell(*(folders or [self.docs]), **options))

    def indexed(self, files=None):
        core = self.write(files or {}).open()
        core.index()
        return core

    def scanned(self, files=None, *folders, **options):
        """Searchable by keyword, with no vector made."""
        return scan(self.write(files or {}).open(*folders, **options))

    def run(self, *arguments, stdin="", status=0):
        done = subprocess.run(
            [*PROGRAM, *map(str, arguments)], input=stdin, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments).stdout)

    def spawn(self, *arguments, **options):
        process = self._stack.enter_context(subprocess.Popen([*PROGRAM, *map(str, arguments)], **options))
        self._stack.callback(process.kill)
        return process

    def client(self, *folders, env=None, **options):
        arguments = [*PROGRAM[1:], "serve", *map(str, folders or [self.docs])]
        return Client(
            StdioServerParameters(command=PROGRAM[0], args=arguments, env=os.environ | (env or {})), **options
        )


@pytest.fixture
def desk(tmp_path, monkeypatch):
    with ExitStack() as stack:
        yield Desk(tmp_path.resolve(), stack, monkeypatch)


def scan(files, paths=None):
    """Read the folders, or only these paths, on this thread and with no vector made."""
    core = files._core
    if not hasattr(files, "_indexer"):
        settings, ready = core.settings, core.readiness
        reader = RecordReader(core.index, settings.chunking, settings.reading, None)
        files._indexer = Indexer(core.index, reader, ready.embedder.get, ready.progress, watch=False)
    files._indexer.scan(paths)
    files._indexer.wait()
    return files


def link(path, target):
    """A symbolic link, or a skip: Wine makes none, and Windows only with a privilege."""
    with suppress(OSError):
        path.symlink_to(target, Path(target).is_dir())
    if not path.is_symlink():
        pytest.skip("this system makes no symbolic links")


def complaints(stderr):
    """Its lines, without ONNX Runtime's about the graphics driver that Wine lacks."""
    return [line for line in stderr.splitlines() if "DXGI" not in line]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def snapshot(files):
    return files._core.index.read(lambda view: view)


def names(answer):
    return [Path(hit.path).name for hit in answer.results]


def by_keyword(core, query, **options):
    return names(core.search(query, mode="keyword", **options))


def eventually(condition, seconds=60):
    """Wait for background work. The limit only ends a test that has hung."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.03)
    return value


def passages(core):
    """All that the catalog holds for the served folders, on which the keyword index must agree."""
    view = snapshot(core)
    found = [
        each
        for file in {source.file for source in view.found().sources()}
        for each in view.catalog.of_file(file)
    ]
    indexed = view.keywords.score(Terms(), view.scope, [*{each.key for each in found}])
    assert sorted(match.id for match in indexed) == sorted(each.id for each in found)
    assert view.scope or len(found) == len(view.keywords)
    return sorted((each.path, each.ordinal, each.id, each.chunk) for each in found)


def assert_whole(core):
    """The table, the catalog, the keyword index and the vectors all tell the same story, once each."""
    records = list(FileTable(core._core.home.path).records())
    assert len({record.path for record in records}) == len(records)
    stored = [each for record in records for each in record.passages()]
    assert passages(core) == sorted((p.path, p.ordinal, p.id, p.chunk) for p in stored)
    assert core._core.index.read(lambda view: view.catalog.revisions()) == {r.id: r.revision for r in records}
    copied = core._core.index.read(lambda view: view.vectors).keys.tolist()
    table = core._core.index.vector_table(core._core.index.fingerprint())._table
    assert sorted(table.to_arrow()["key"].to_pylist()) == sorted(copied) == sorted(set(copied))
    assert {each.key for each in stored} <= set(copied)


@pytest.fixture
def embedded(monkeypatch):
    """Every passage that the real default embedder is given from now on."""
    embedder, texts = readiness.load_embedder(ModelSettings()), []
    real = type(embedder).embed_passages
    monkeypatch.setattr(
        type(embedder), "embed_passages", lambda self, batch: texts.extend(batch) or real(self, batch)
    )
    return texts
