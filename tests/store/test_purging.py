"""Text that has left the index leaves the disk."""

import os
import time

import pytest
from conftest import assert_whole, by_keyword, eventually

from findwell.store.files import writer
from findwell.store.files.table import FileTable
from findwell.store.sync import indexer

MARK = "qzxjv"
FILES = {"private.txt": f"{MARK} is the word.", "kept.md": "kept"}
HIDINGS = {
    "ignored": lambda desk: desk.write({".gitignore": "private.txt"}),
    "renamed": lambda desk: (desk.docs / "private.txt").rename(desk.docs / "prod.env"),
    "overwritten": lambda desk: desk.write(
        {"private.txt": "-----BEGIN " + "RSA PRIVATE KEY-----\n" + "b3BlbnNzaC1rZXk5" * 4 + "\n"}
    ),
}


@pytest.fixture(autouse=True)
def _as_in_a_large_home(monkeypatch):
    monkeypatch.setattr(writer, "_QUICK_TO_REBUILD", 0)


def has_trace(desk):
    """The table is compressed, so its old versions are looked into as well."""
    try:
        table = FileTable(desk.home)
        for version in table._table.list_versions():
            table._table.checkout(version["version"])
            if MARK in repr(list(table.records())):
                return True
        return any(MARK.encode() in path.read_bytes() for path in desk.home.rglob("*") if path.is_file())
    except Exception:  # a rebuild is under way
        return True


@pytest.mark.parametrize("hiding", HIDINGS)
def test_what_became_ignored_or_secret_is_gone_by_the_end_of_index(desk, hiding):
    core = desk.indexed(FILES)
    assert has_trace(desk)
    HIDINGS[hiding](desk)
    core.index()
    assert not has_trace(desk) and by_keyword(core, "kept") == ["kept.md"]
    assert_whole(core)


def test_a_watch_purges_too(desk, monkeypatch):
    monkeypatch.setattr(indexer, "_TIDY_SECONDS", 0.1)
    core = desk.indexed(FILES)
    core.watch()
    core.status()
    HIDINGS["ignored"](desk)
    eventually(lambda: not has_trace(desk))


@pytest.mark.parametrize("hours", [13, -13])
def test_a_deleted_files_text_is_gone_within_a_day_wherever_the_clock_goes(desk, monkeypatch, hours):
    core = desk.indexed(FILES)
    (desk.docs / "private.txt").unlink()
    core.index()
    assert has_trace(desk)
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3600 * hours)
    core.index()
    assert not has_trace(desk)


def test_remove_clears_files_that_a_fast_clock_dated(desk):
    (core := desk.indexed(FILES)).close()  # Windows dates no file that is open
    for path in desk.home.rglob("*"):
        os.utime(path, (time.time() + 86400,) * 2)
    core.remove(desk.docs)
    assert not has_trace(desk) and not any(
        path.stat().st_mtime > time.time() + 60 for path in desk.home.glob("files.lance/*/*")
    )


def test_one_jump_of_the_clock_deletes_no_embedders_vectors(desk, monkeypatch):
    other = desk.home / "vectors" / "other"
    desk.indexed(FILES)
    other.mkdir()
    for days, is_kept in ((400, True), (400, True), (420, False)):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda days=days, now=time.time: now() + 86400 * days)
            desk.indexed()
        assert other.exists() == is_kept
