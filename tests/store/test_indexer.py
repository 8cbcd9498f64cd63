"""Starting and stopping the indexer, and what a reader sees while it commits."""

import pytest
from conftest import by_keyword, eventually, scan, snapshot

from findwell import Findwell, FindwellError
from findwell.background import in_background
from findwell.store.files.state import Derived
from findwell.store.keywords.writer import KeywordWriter


def test_findwell_shows_only_its_documented_methods(desk):
    assert {name for name in dir(desk.open()) if name[0] != "_"} == {
        "hybrid_search", "search", "hyde_search", "grep", "list_files", "outline", "read", "status",
        "call", "index", "watch", "remove", "close",
    }  # fmt: skip


def test_close_breaks_off_a_scan_and_watch_starts_again(desk):
    core = desk.write({f"{number}.md": f"Text {number}. " * 600 for number in range(3000)}).open()
    core.watch()
    eventually(lambda: core.status().folders[0].files)
    core.close()
    assert core.status().folders[0].files < 3000
    desk.write({"late.md": "zebra"})
    core.watch()
    eventually(lambda: by_keyword(core, "zebra"))


def test_close_ends_an_index_that_waits_for_a_lock(desk):
    core = desk.scanned({"a.md": "alpha"})
    desk.write({"b.md": "beta"})
    with core._core.home.lock("write"):
        indexing = in_background(core.index)
        eventually(lambda: core._core.readiness.progress.files[1])
        core.close()
        with pytest.raises(FindwellError, match="stopped"):
            indexing.result()


def counted(view):
    return len(view.keywords), sum(entry.chunks for entry in view.catalog.entries(next(iter(view.folders))))


def test_a_snapshot_stays_as_it_was(desk):
    core = desk.indexed({"a.md": "alpha"})
    before = snapshot(core)
    (desk.docs / "a.md").unlink()
    desk.indexed({"b.md": "beta", "c.md": "gamma"})
    assert [source.path for source in before.found().sources()] == [str(desk.docs / "a.md")]
    assert counted(before) == (1, 1) and len(before.vectors.keys) == 1 and counted(snapshot(core)) == (2, 2)


def test_a_reader_that_starts_inside_a_commit_sees_all_of_it_or_none(desk, monkeypatch):
    core, seen = desk.scanned({"a.md": "alpha"}), []

    def looking_first(real):
        return lambda *own: seen.append(counted(snapshot(Findwell()))) or real(*own)

    monkeypatch.setattr(Derived, "save", looking_first(Derived.save))
    monkeypatch.setattr(KeywordWriter, "add", looking_first(KeywordWriter.add))
    desk.write({"b.md": "beta"})
    scan(core)
    assert seen == [(1, 1), (1, 1), (2, 2)]
