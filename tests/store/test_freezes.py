"""A search answers with what is ready, whatever else hangs, and a watch costs little."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest
from conftest import PROGRAM, by_keyword, eventually, link, names, scan, snapshot
from watchfiles import Change

from findwell import Findwell, UsageError
from findwell.store import folders, index
from findwell.store.keywords.writer import KeywordWriter
from findwell.store.records import digest
from findwell.store.sync import delays, watch
from findwell.store.sync import scan as scanning
from findwell.store.sync.reading import RecordReader
from findwell.tools import readiness, view


@pytest.fixture
def release():
    yield (event := threading.Event())
    event.set()


def on_disk_access(monkeypatch, listener):
    def telling(real):
        return lambda path, *more, **named: (listener(str(path)), real(path, *more, **named))[1]

    for name in ("lstat", "stat", "scandir", "readlink"):
        monkeypatch.setattr(os, name, telling(getattr(os, name)))


def watcher_of(core):
    return next(iter(core._core.indexing._running))._watcher


def test_searches_go_on_while_another_process_holds_every_lock(desk, monkeypatch):
    monkeypatch.setattr(view, "_BLOCKED_SECONDS", 0)
    monkeypatch.setattr(index, "_OTHERS_SECONDS", 0.2)
    home = desk.indexed({"a.md": "alpha"})._core.home
    with home.lock("embed"), home.lock("write"):
        core = desk.write({"b.md": "beta"}).open()
        core.watch()
        eventually(lambda: "suspended" in str(core.hybrid_search("alpha").notes))
        assert names(core.hybrid_search("alpha")) == ["a.md"]
        (desk.home / "derived/state.json").unlink()
        answer = Findwell().hybrid_search("alpha")
        assert answer.results == [] and "ask again" in answer.notes[0]
    eventually(lambda: by_keyword(core, "beta"))


def test_a_stalled_scan_of_another_process_is_passed_over(desk, monkeypatch):
    monkeypatch.setattr(scanning, "_STALLED_SECONDS", 0.2)
    core = desk.scanned({"a.md": "alpha"})
    with core._core.home.lock(f"folder-{digest(str(desk.docs)):x}"):
        assert by_keyword(scan(desk.write({"b.md": "beta"}).open()), "beta") == ["b.md"]


def test_a_hung_mount_holds_up_neither_searches_nor_other_folders(desk, monkeypatch, release):
    monkeypatch.setattr(folders, "_PATIENCE_SECONDS", {"query": 1, "indexing": 1})
    share = desk.root / "a-share"
    core = desk.write({"far.md": "alpha far"}, share).scanned({"near.md": "alpha near"}, share, desk.docs)
    on_disk_access(monkeypatch, lambda path: path.startswith(str(share)) and release.wait())
    desk.write({"new.md": "alpha new"})
    answer = scan(desk.open(share, desk.docs)).search("alpha", mode="keyword", path=["*.md", "none"])
    assert {hit.text: hit.stale for hit in answer.results} == {
        "alpha far": True,
        "alpha near": False,
        "alpha new": False,
    }
    assert "does not respond" in answer.notes[0] and core.status().folders[0].offline


def test_a_search_does_not_wait_for_the_rerankers_download(desk, monkeypatch, release):
    desk.indexed({"a.md": "alpha"})
    monkeypatch.setattr(readiness, "load_reranker", lambda _: release.wait())
    monkeypatch.setattr(readiness, "reranker_prepared", lambda _: False)
    answer = desk.open().hybrid_search("alpha")
    assert names(answer) == ["a.md"] and "being downloaded" in answer.notes[0]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
def test_a_read_only_home_is_searched(desk):
    desk.write({"a.md": "alpha"}).run("index", desk.docs)
    script = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && "$@"'
    isolated = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, desk.home]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    for command in (["search", "alpha"], ["grep", "alpha"], ["ls"]):
        assert b"a.md" in subprocess.check_output([*isolated, *PROGRAM, *command])
    assert (
        b"read-only" in subprocess.run([*isolated, *PROGRAM, "remove", desk.docs], capture_output=True).stderr
    )


def test_no_path_outside_the_folders_is_touched(desk, monkeypatch):
    core, touched = desk.scanned({"a.md": "alpha"}), []
    on_disk_access(monkeypatch, touched.append)
    for path in ("//stranger/share/a.md", "../stranger/a.md", "file://stranger/a.md", "/stranger/*.md"):
        assert by_keyword(core, "alpha", path=path) == []
        for tool in (core.read, core.outline, core.status):
            with suppress(UsageError):
                tool(path=path)
    assert touched and not [
        path for path in touched if "stranger" in path and not path.startswith(f"{desk.docs}{os.sep}")
    ]


def test_a_folder_named_through_a_link_is_known_by_both_paths(desk):
    link(alias := desk.root / "link", desk.docs)
    desk.scanned({"sub/a.md": "alpha"}, alias)
    core = Findwell()
    assert (
        by_keyword(core, "alpha", path=alias / "sub")
        == by_keyword(core, "alpha", path=alias / "*/a.md")
        == ["a.md"]
    )
    assert core.read(path=alias / "sub/a.md").text == "alpha" and core.status(alias).folders[0].files == 1


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere one watch covers a tree")
def test_only_indexed_directories_are_watched_and_ignored_writes_start_no_scan(desk, monkeypatch):
    desk.write(
        {
            "a/a.md": "alpha",
            "node_modules/x/index.js": "x",
            "out/o.md": "o",
            ".gitignore": "out/\n*.log",
            "x.log": "0",
        }
    )
    (desk.docs / "a/loop").symlink_to(desk.docs)
    core = desk.open()
    core.watch()
    eventually(lambda: watcher_of(core)._watched == {str(desk.docs), str(desk.docs / "a")})
    seen, real = [], scanning.Scanner.scan_edits
    monkeypatch.setattr(
        scanning.Scanner,
        "scan_edits",
        lambda own, folder, starts: seen.extend(starts) or real(own, folder, starts),
    )
    eventually(lambda: desk.write({"x.log": "1"}) and str(desk.docs / "x.log") in watcher_of(core)._left_out)
    desk.write({"out/o.md": "more", "node_modules/x/index.js": "more", "a/new/b.md": "beta"})
    eventually(lambda: by_keyword(core, "beta") and str(desk.docs / "a/new") in watcher_of(core)._watched)
    assert not [path for path in seen if "node_modules" in path or path.endswith("o.md")]
    watcher, told = watch.Watcher(list, lambda paths: told.extend(paths), list, None), []
    watcher._directories, watcher._left_out = {"f": {"/f"}}, {"/f/x.log"}
    watcher._report(
        {(Change.modified, "/f/x.log"), (Change.modified, "/f/a.md"), (Change.added, "/f/out/b.md")}
    )
    assert told == ["/f/a.md"]


def test_a_fresh_edit_goes_ahead_of_a_bulk_scan(desk, monkeypatch, release):
    real = RecordReader.read

    def slow_in_bulk(reader, folder, files, asked_for):
        if len(files) > 64:
            release.wait()
        return real(reader, folder, files, asked_for)

    monkeypatch.setattr(RecordReader, "read", slow_in_bulk)
    core = desk.write({f"{number}.md": f"old {number}" for number in range(100)}).open()
    core.watch()
    eventually(lambda: watcher_of(core).is_reliable)
    desk.write({"7.md": "zebra"})
    eventually(lambda: len(snapshot(core).keywords))
    release.set()
    eventually(lambda: core.status().folders[0].files == 100 and by_keyword(core, "zebra") == ["7.md"])


def test_a_line_added_to_a_log_indexes_only_its_end(desk, monkeypatch):
    log = "".join(f"12:00:{number} request {number} served\n" for number in range(20_000))
    core, added, real = desk.scanned({"app.log": log}), [], KeywordWriter.add
    monkeypatch.setattr(
        KeywordWriter,
        "add",
        lambda own, record, new, firsts: added.extend(new) or real(own, record, new, firsts),
    )
    scan(desk.write({"app.log": log + "zebra\n"}).open())
    assert 1 <= len(added) <= 3 and core.grep("zebra").matches[0].line == 20_001


def test_a_large_file_that_keeps_growing_is_read_at_a_bounded_rate():
    def stamp(size, age):
        return size, int((time.time() - age) * 1e9), 0

    def waits(size, read, written):
        return delays.Delays().must_wait("f", stamp(size, read), stamp(size, written))

    assert waits(20_000_000, read=30, written=1)
    assert not waits(20_000_000, read=170, written=1)  # its time has come
    assert not waits(20_000_000, read=30, written=15)  # it has settled
    assert not waits(20_000_000, read=-86400, written=-86400)  # the clock was set back
    assert not waits(50_000, read=0.1, written=0)
