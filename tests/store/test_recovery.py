"""Crashes, full disks, damaged files, upkeep and stored formats."""

import errno
import json
import random
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from conftest import assert_whole, by_keyword, eventually, names, passages, scan

from findwell.errors import explain
from findwell.store.files import state as derived
from findwell.store.files import table, writer
from findwell.store.keywords import analyser
from findwell.store.keywords.writer import KeywordWriter
from findwell.store.vectors import cache as matrix
from findwell.store.vectors import table as vectors

FILES = {f"{number}.md": f"Note {number} is about subject{number}." for number in range(12)}
WRITES = [
    (derived.Derived, "save"),
    (table.FileTable, "put"),
    (table.FileTable, "drop"),
    (KeywordWriter, "add"),
    (KeywordWriter, "drop"),
    (writer, "derive"),
    (table, "rewrite"),
    (vectors.VectorTable, "add"),
    (vectors.VectorTable, "_append"),
    (matrix.Shape, "save"),
]


@pytest.mark.parametrize("done", [False, True], ids=["before", "after"])
@pytest.mark.parametrize(("owner", "name"), WRITES, ids=lambda value: getattr(value, "__name__", value))
def test_a_full_disk_at_any_write_is_made_good(desk, monkeypatch, embedded, owner, name, done):
    core = desk.indexed(FILES)
    desk.write({"0.md": "edited", "new.md": "added"})
    (desk.docs / "1.md").unlink()
    real = getattr(owner, name)

    def failing(*arguments, **named):
        if done:
            real(*arguments, **named)
        raise OSError(errno.ENOSPC, "No space left on device")

    embedded.clear()
    with monkeypatch.context() as patch, pytest.raises(OSError) as failure:
        patch.setattr(owner, name, failing)
        core.index()
    assert explain(failure.value).startswith("The disk is full")
    assert by_keyword(core, "subject5") == ["5.md"]
    restarted = desk.indexed()
    assert {chunk.text for *_, chunk in passages(restarted)} == {
        path.read_text() for path in desk.docs.iterdir()
    }
    assert set(embedded) == {"edited", "added"}
    assert_whole(restarted)


def test_kills_at_random_moments_lose_nothing(desk):
    chance = random.Random(5)
    desk.indexed(FILES)
    for kill in range(6):
        desk.write({f"{chance.randrange(40)}.md": f"Text {kill} {number}. " * 30 for number in range(20)})
        before = derived.Derived.read(desk.home)
        process = desk.spawn("index", desk.docs, stdout=subprocess.DEVNULL)
        eventually(lambda: derived.Derived.read(desk.home) != before)  # noqa: B023
        time.sleep(chance.random() ** 2 * 0.5)
        process.kill()
        process.wait()
    core = desk.indexed()
    assert passages(core) == passages(desk.scanned(home=desk.root / "fresh"))
    assert_whole(core)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send one process Ctrl-C")
def test_ctrl_c_ends_indexing_quietly(desk):
    desk.write({f"{number}.md": f"Text {number}. " * 200 for number in range(500)})
    process = desk.spawn("index", desk.docs, stderr=subprocess.PIPE)
    eventually(lambda: any(desk.home.glob("vectors/*/shape.json")))
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130 and b"Traceback" not in process.stderr.read()


DAMAGE = {
    "all derived files lost": lambda home: shutil.rmtree(home / "derived"),
    "tantivy lost": lambda home: shutil.rmtree(next(home.glob("derived/*/tantivy"))),
    "its meta.json garbled": lambda home: next(home.glob("derived/*/tantivy/meta.json")).write_text("{"),
    "a segment cut short": lambda home: [
        path.write_bytes(b"x") for path in home.glob("derived/*/tantivy/*.idx")
    ],
    "the catalog garbled": lambda home: next(home.glob("derived/*/catalog.sqlite")).write_bytes(b"x" * 9000),
    "the copy of the vectors lost": lambda home: next(home.glob("vectors/*/*.values")).unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_what_is_derived_is_rebuilt_from_the_tables(desk, embedded, damage):
    desk.write(FILES).run("index", desk.docs)
    DAMAGE[damage](desk.home)
    desk.docs.rename(desk.root / "away")  # so that nothing can be read again
    core = desk.open()
    assert by_keyword(core, "subject7") == ["7.md"]
    assert core.index().folders[0].pending == 0 and embedded == []
    assert_whole(core)


def test_another_analysers_index_answers_until_it_is_rebuilt(desk):
    desk.scanned(FILES)
    state = desk.home / "derived/state.json"
    state.write_text(json.dumps(json.loads(state.read_text()) | {"analyser": -1}))
    core = desk.open()
    assert by_keyword(core, "subject7") == ["7.md"] and json.loads(state.read_text())["analyser"] == -1
    assert by_keyword(scan(core), "subject7") == ["7.md"]
    assert json.loads(state.read_text())["analyser"] == analyser.VERSION


def test_upkeep_drops_what_edits_leave_behind_while_others_read(desk):
    core, reader = desk.indexed(FILES), desk.open()
    for edit in range(40):
        desk.write({name: f"{text} Edit {edit}." for name, text in FILES.items()})
        core.index()
        assert names(reader.hybrid_search("subject3", rerank=False))[0] == "3.md"
    core.index()  # on Windows, what the reader had open could not be deleted before
    assert len(core._core.index.read(lambda view: view.vectors).keys) < 240
    assert len(list(desk.home.glob("files.lance/_versions/*.manifest"))) < 20
    assert len(list(desk.home.glob("derived/*/tantivy"))) == 1
    assert_whole(core)


def test_the_approximate_index_agrees_with_brute_force(desk, monkeypatch):
    for module in (matrix, vectors):
        monkeypatch.setattr(module, "EXACT_ROWS", 1000)
    chance, index = np.random.default_rng(1), desk.open()._core.index
    points = chance.normal(size=(60, 32))[chance.integers(60, size=6000)] + 0.4 * chance.normal(
        size=(6000, 32)
    )
    points = (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)
    for batch in np.split(np.arange(6000), 10):
        index.vector_table("test").add(batch + 7, points[batch])
    stored, asked = index.matrix("test"), []
    assert 0 < stored.shape.indexed <= 6000

    def approximate(vector, wanted, real=stored.approximate):
        asked.append(found := real(vector, wanted))
        return found

    stored.approximate = approximate

    exact = stored.vectors(np.arange(6000))
    recalls = [
        len({*(stored.candidates(query, 10) - 7)} & {*np.argsort(-exact @ query)[:10]}) / 10
        for query in points[::300]
    ]
    assert np.mean(recalls) >= 0.95
    assert len(asked) == 20 and all(len(keys) >= 20 for keys in asked)
