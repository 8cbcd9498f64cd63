"""No file, passage or folder stops another, and a passing failure loses no text."""

import logging
import os
import shutil
import time
from dataclasses import replace

import pytest
from conftest import assert_whole, by_keyword, eventually, scan

from findwell.ingest.chunking import chunker
from findwell.ingest.document import Skipped
from findwell.ingest.workers.pool import ReaderPool
from findwell.models.protocols import Refused
from findwell.models.settings import ModelSettings
from findwell.store import folders
from findwell.store.sync import changes, delays
from findwell.store.sync import scan as scanning
from findwell.tools import readiness


@pytest.mark.parametrize("seconds", [10**10, -11_644_473_600])
def test_a_file_of_any_date_is_indexed(desk, seconds):
    os.utime(desk.write({"odd.md": "alpha", "plain.md": "beta"}).docs / "odd.md", (seconds, seconds))
    core = desk.indexed()
    (hit,) = core.search("alpha", mode="keyword").results
    assert not hit.stale and len(hit.date) == 10 and by_keyword(core, "beta") == ["plain.md"]


@pytest.mark.parametrize("stage", ["cut into passages", "stored"])
def test_a_file_that_fails_after_reading_is_named_and_stops_no_other(desk, monkeypatch, stage):
    real = chunker.chunk_document

    def faulty(document, *more):
        chunks = real(document, *more)
        if chunks[0].text != "poison":
            return chunks
        return [replace(chunks[0], page=2**70)] if stage == "stored" else chunks[1]

    monkeypatch.setattr(chunker, "chunk_document", faulty)
    core = desk.indexed({"bad.md": "poison", **{f"{number}.md": f"fine {number}" for number in range(5)}})
    (skipped,) = core.status().skipped
    assert skipped.path.endswith("bad.md") and stage in skipped.reason and len(by_keyword(core, "fine")) == 5
    assert_whole(core)


def test_a_folder_that_fails_stops_no_other_and_debug_shows_why(desk, monkeypatch, caplog):
    first, real = desk.root / "a", scanning.compare
    monkeypatch.setattr(
        scanning,
        "compare",
        lambda index, folder, *more: 1 / 0 if folder == str(first) else real(index, folder, *more),
    )
    core = desk.write({"a.md": "alpha"}, first).write({"b.md": "beta"}).open(first, desk.docs)
    with caplog.at_level(logging.DEBUG, "findwell"), pytest.raises(ZeroDivisionError):
        core.index()
    assert core.hybrid_search("beta").results[0].text == "beta" and core.status().folders[1].pending == 0
    assert "Traceback" in caplog.text and "ZeroDivisionError" in core.status().notes[0]


def test_a_passage_that_the_embedder_refuses_is_set_aside_and_tried_at_the_next_start(desk, monkeypatch):
    kind = type(readiness.load_embedder(ModelSettings()))
    real = kind.embed_passages

    def choosy(self, texts):
        if "forbidden words" in texts:
            raise Refused("no")
        return real(self, texts)

    with monkeypatch.context() as patch:
        patch.setattr(kind, "embed_passages", choosy)
        core = desk.indexed(
            {"bad.md": "forbidden words", **{f"{number}.md": f"fine {number}" for number in range(20)}}
        )
    status = core.status()
    assert status.folders[0].pending == 0 and "refused 1 " in status.notes[0] and "bad.md" in status.notes[0]
    assert core.hybrid_search("forbidden words").results[0].text == "forbidden words"
    assert core.index().notes == []
    assert_whole(core)


@pytest.fixture
def locked(monkeypatch):
    """The names of the files that cannot be read for now."""
    names, real = set(), ReaderPool.read

    def read(pool, paths):
        for path, document in real(pool, paths):
            yield path, Skipped("is locked", transient=True) if path.endswith(tuple(names)) else document

    monkeypatch.setattr(ReaderPool, "read", read)
    return names


def test_a_passing_failure_keeps_the_old_text_as_stale_until_a_retry(desk, locked):
    core = desk.indexed({"a.md": "old words"})
    locked |= {"a.md", "new.md"}
    desk.write({"a.md": "fresh words", "new.md": "more words"})
    assert [each.reason for each in core.index().skipped] == ["is locked"] * 2
    assert [(hit.text, hit.stale) for hit in core.hybrid_search("words").results] == [("old words", True)]
    assert_whole(core)
    locked.clear()
    assert core.index().skipped == []
    assert {(hit.text, hit.stale) for hit in core.search("words").results} == {
        ("fresh words", False),
        ("more words", False),
    }


def test_a_watch_retries_by_itself(desk, locked, monkeypatch):
    monkeypatch.setattr(delays, "_RETRY_SECONDS", (0.1, 0.1))
    locked.add("a.md")
    core = desk.write({"a.md": "alpha"}).open()
    core.watch()
    eventually(lambda: core.status().skipped)
    locked.clear()
    eventually(lambda: by_keyword(core, "alpha"))


def test_raising_the_time_limit_brings_a_file_in(desk):
    desk.config.write_text("[reading]\nseconds = 0.05")
    page = "<p>" + "<b>word</b> " * 600_000
    assert "time limit" in desk.scanned({"big.html": f"<h1>zebra</h1>{page}"}).status().skipped[0].reason
    desk.config.write_text("")
    assert by_keyword(desk.scanned(), "zebra", limit=1) == ["big.html"]


@pytest.fixture
def mounted(monkeypatch):
    """The paths that the system lists as mount points."""
    points = set()
    for module in (folders, changes):
        monkeypatch.setattr(module, "mount_points", lambda: points)
    return points


@pytest.mark.parametrize("left", ["an empty directory", "a stray file", "nothing"])
def test_a_drive_below_a_folder_is_offline_while_unmounted(desk, mounted, embedded, left):
    drive = desk.docs / "usb"
    mounted.add(str(drive))
    core = desk.indexed({"top.md": "alpha", **{f"usb/{number}.md": f"beta {number}" for number in range(3)}})
    mounted.clear()
    drive.rename(desk.root / "unplugged")
    if left != "nothing":
        drive.mkdir()
        desk.write({"usb/note.txt": "not mounted"} if left == "a stray file" else {})
    for step in (lambda: None, lambda: scan(core, {str(drive)}), core.index, core.index):
        step()
        answer = core.search("beta", mode="keyword")
        assert [hit.stale for hit in answer.results] == [True] * 3 and f"{drive} is offline" in answer.notes[
            0
        ]
    shutil.rmtree(drive, ignore_errors=True)
    (desk.root / "unplugged").rename(drive)
    mounted.add(str(drive))
    embedded.clear()
    assert core.index().notes == embedded == []


def test_a_drive_that_is_gone_for_good_can_be_removed(desk, mounted):
    mounted.add(str(desk.docs / "usb"))
    core = desk.scanned({"top.md": "alpha", "usb/a.md": "alpha"})
    mounted.clear()
    shutil.rmtree(desk.docs / "usb")
    core.remove(desk.docs / "usb")
    answer = scan(core).search("alpha", mode="keyword")
    assert ([hit.also_in for hit in answer.results], answer.notes) == ([[]], [])


def test_a_folder_that_we_may_not_read_says_what_to_allow(desk, monkeypatch):
    real = os.scandir

    def scandir(path):  # the tests may run as root, whom permissions do not stop
        if str(path) == str(desk.docs):
            raise PermissionError(1, "Operation not permitted")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    status = desk.write({"a.md": "alpha"}).open().index()
    (note,) = status.notes
    assert not status.folders[0].offline and "may not read" in note and "allow" in note


def test_a_folder_long_gone_names_remove(desk, monkeypatch):
    core = desk.scanned({"a.md": "alpha"})
    shutil.rmtree(desk.docs)
    assert "remove" not in core.status().notes[0]
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 40 * 86400)
    assert "40 days" in (note := scan(core).status().notes[0]) and "findwell remove" in note
