"""Which files get in, and what happens when they or their folders change."""

import os
import shutil
import stat
from pathlib import Path

import pytest
from conftest import assert_whole, by_keyword, eventually, link, names, passages, scan
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from findwell import Findwell, FindwellError, UsageError
from findwell.ingest.settings import ChunkSettings
from findwell.store.files.table import FileTable
from findwell.store.sync import watch
from findwell.tools.resources import list_resources
from findwell.tools.settings import Settings

PRIVATE_KEY = (
    "-----BEGIN " + "OPENSSH PRIVATE KEY-----\nb3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAAB\n"
)
SECTIONS = [f"# Part {n}\n\n" + f"Sentence about topic{n}. " * 35 + "\n\n" for n in range(6)]


def indexed_names(core, desk):
    return {Path(path).relative_to(desk.docs).as_posix() for path, *_ in passages(core)}


def test_the_rules_leave_out_what_they_should_and_status_names_each(desk):
    rules = {
        ".notes.md": "hidden",
        ".git/config": "hidden",
        "a.log": ".gitignore",
        "build/x.md": ".gitignore",
        "sub/draft.md": ".findwellignore",
        "Server.PEM": "*.pem",
        "id_rsa.pub": "id_rsa*",
        "credentials-2.json": "credentials*.json",
    }
    kept = {"a.md", "keep.log", "sub/b.log", "draft.md"}
    desk.write(dict.fromkeys([*rules, *kept], "text"))
    desk.write({".gitignore": "\ufeff*.log\r\n!keep.log\r\nbuild/\r\n!\r\n", "pasted.md": PRIVATE_KEY})
    desk.write({"sub/.findwellignore": "draft.md\n!b.log\n".encode("utf-16")})
    core = desk.scanned()
    assert indexed_names(core, desk) == kept
    for name, rule in (rules | {"pasted.md": "private key"}).items():
        assert rule in core.status(desk.docs / name).skipped[0].reason
    status = core.status()
    assert (status.folders[0].files, status.folders[0].ignored, status.skipped) == (4, 11, [])


def test_a_link_is_left_out(desk):
    link(desk.docs / "link.md", desk.write({"out.md": "text"}, desk.root).root / "out.md")
    status = desk.scanned().status(desk.docs / "link.md")
    assert "link" in status.skipped[0].reason and (status.folders[0].files, status.counts) == (0, {"link": 1})


def test_rules_apply_only_below_the_folder_and_the_home_is_left_out(desk):
    folder = desk.root / ".hidden" / "build"
    desk.write({".gitignore": "*.md"}, desk.root).write({"a.md": "alpha"}, folder)
    core = desk.scanned({}, folder, home=folder / "index")
    assert [Path(path).name for path, *_ in passages(scan(core))] == ["a.md"]


def test_an_unreadable_file_stops_no_other_and_is_not_tried_again(desk):
    core = desk.scanned({"broken.pdf": b"%PDF-1.4 nonsense", "fine.md": "fine"})
    (skipped,) = core.status().skipped
    assert skipped.path.endswith("broken.pdf") and skipped.reason and by_keyword(core, "fine") == ["fine.md"]
    state = (desk.home / "derived/state.json").read_text()
    desk.scanned()
    assert (desk.home / "derived/state.json").read_text() == state


def test_a_directory_that_cannot_be_listed_keeps_its_files(desk, monkeypatch):
    core, real = desk.scanned({"locked/a.md": "alpha"}), os.scandir

    def scandir(path):  # the tests may run as root, whom permissions do not stop
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert by_keyword(scan(core), "alpha") == ["a.md"]
    assert core.status().skipped[0].reason == "cannot be read: Permission denied"


def test_only_new_text_is_embedded(desk, embedded):
    core = desk.indexed({"a.md": "".join(SECTIONS)})
    assert len(embedded) == core.status().folders[0].chunks > 1
    embedded.clear()
    (desk.docs / "a.md").rename(desk.docs / "b.md")
    shutil.copy(desk.docs / "b.md", desk.docs / "c.md")
    core.index()
    assert embedded == []
    desk.write({"b.md": "".join(SECTIONS).replace("# Part 3\n\n", "# Part 3\n\nNew words. ")})
    core.index()
    assert len(embedded) == 1 and "New words" in embedded[0]
    assert_whole(core)


def test_before_a_rescan_changed_files_are_stale_and_deleted_ones_gone(desk):
    core = desk.indexed({"a.md": "alpha one", "b.md": "alpha two"})
    before = (desk.docs / "a.md").stat()
    desk.write({"a.md": "alpha uno"})
    os.utime(desk.docs / "a.md", ns=(before.st_atime_ns, before.st_mtime_ns + (os.name == "nt") * 1000))
    (desk.docs / "b.md").unlink()
    (hit,) = core.hybrid_search("alpha").results
    assert hit.stale and core.read(hit.id).stale
    with pytest.raises(UsageError, match="deleted"):
        core.read(path="b.md")


@pytest.mark.parametrize("watches", [True, False])
def test_a_watching_index_follows_every_kind_of_change(desk, monkeypatch, watches):
    if watches:  # leave nothing to the rescans
        monkeypatch.setattr("findwell.store.sync.indexer._IDLE_TO_SCAN", 10**9)
    else:
        monkeypatch.setattr(watch.Watcher, "_watch", lambda _: open(desk.root / "no watches left"))  # noqa: PTH123, SIM115
    core = desk.write({"old/a.md": "alpha"}).open()
    core.watch()

    def becomes(expected):
        eventually(
            lambda: (
                {Path(p).relative_to(desk.docs).as_posix(): c.text for p, *_, c in passages(core)} == expected
            )
        )

    becomes({"old/a.md": "alpha"})
    eventually(lambda: next(iter(core._core.indexing._running))._watcher.is_reliable == watches)
    desk.write({"b.md": "beta"})
    becomes({"old/a.md": "alpha", "b.md": "beta"})
    desk.write({".b.swp": "gamma"})
    (desk.docs / ".b.swp").replace(desk.docs / "b.md")
    becomes({"old/a.md": "alpha", "b.md": "gamma"})
    (desk.docs / "old").rename(desk.docs / "new")
    becomes({"new/a.md": "alpha", "b.md": "gamma"})
    desk.write({".gitignore": "b.md"})
    becomes({"new/a.md": "alpha"})
    shutil.rmtree(desk.docs)
    desk.write({"c.md": "delta"})
    becomes({"c.md": "delta"})
    eventually(lambda: core.status().folders[0].pending == 0)


@pytest.mark.parametrize("how", ["missing", "unmounted"])
def test_an_offline_folder_keeps_its_hits(desk, how):
    core = desk.indexed({"a.md": "alpha"})
    desk.docs.rename(desk.root / "elsewhere")
    if how == "unmounted":
        desk.docs.mkdir()
        core._core.home.update(str(desk.docs), device=desk.docs.stat().st_dev + 1)
    assert desk.open().index().folders[0].offline
    answer = core.hybrid_search("alpha")
    assert answer.results[0].stale and "offline" in answer.notes[0]


def test_a_folder_that_was_really_emptied_is_empty(desk):
    core = desk.scanned({"a.md": "alpha"})
    (desk.docs / "a.md").unlink()
    assert passages(scan(core)) == []


def test_overlapping_folders_hold_each_file_once_and_by_their_own_rules(desk):
    desk.write({"top.md": "word top", "sub/in.md": "word in", "sub/x.log": "word log", ".gitignore": "*.log"})
    outer, inner = desk.indexed(), desk.open(desk.docs / "sub")
    inner.index()
    everything = desk.open(desk.docs, desk.docs / "sub")
    assert sorted(by_keyword(everything, "word")) == ["in.md", "top.md", "x.log"]
    assert sorted(by_keyword(scan(outer), "word")) == ["in.md", "top.md"]
    assert sorted(by_keyword(inner, "word")) == ["in.md", "x.log"]
    assert_whole(everything)
    outer.remove(desk.docs)
    assert sorted(by_keyword(everything, "word")) == ["in.md", "x.log"]
    assert_whole(everything)


def test_given_folders_nothing_of_the_others_shows(desk):
    private = desk.root / "docs-private"
    other = desk.write({"copy.md": "shared text", "pay.md": "salary", "x.pdf": b"%PDF-"}, private).open(
        private
    )
    other.index()
    core, secret = desk.indexed({"a.md": "shared text"}), other.hybrid_search("salary").results[0]
    shown = [core.hybrid_search("salary"), core.search("salary"), core.status(), core.status(desk.root)]
    shown += [
        core.hybrid_search("salary", path=private),
        core.search("shared", path="*"),
        list_resources(core._core, "", 9),
    ]
    assert "private" not in repr(shown).replace(str(desk.root), "")
    assert core.status().folders[0].chunks == 1
    for call in ({"id": secret.id}, {"path": secret.path}):
        with pytest.raises(UsageError):
            core.read(**call)
    with pytest.raises(UsageError):
        core.search(like=secret.id)


def test_remove_leaves_no_text_on_the_disk(desk):
    private = desk.root / "private"
    core, other = (
        desk.indexed({f"{n}.md": f"kept {n}" for n in range(30)}),
        desk.write({"p.md": "qzxjv"}, private).open(private),
    )
    other.index()
    FileTable(desk.home).compact()  # so that both folders share a fragment

    def traces():
        return [path for path in desk.home.rglob("*") if path.is_file() and b"qzxjv" in path.read_bytes()]

    assert traces() and names(other.hybrid_search("qzxjv")) == ["p.md"]
    core.remove(private)
    assert traces() == [] and (private / "p.md").exists()
    assert (
        other.hybrid_search("qzxjv").results == []
        and len(core._core.index.read(lambda view: view.vectors).keys) == 30
    )
    assert_whole(core)


def test_changed_chunking_is_noticed_once_and_never_fought_over(desk):
    first = desk.scanned({"a.md": "".join(SECTIONS)})
    before = len(passages(first))
    second = desk.scanned(config=Settings(chunking=ChunkSettings(tokens=64)))
    after = passages(second)
    assert len(after) > before
    assert passages(scan(first)) == passages(scan(second)) == after


def test_two_embedders_keep_their_own_vectors(desk):
    first = desk.indexed({"a.md": "The pump is blocked."})
    desk.config.write_text('[models]\nprofile = "english-fast"')
    second = desk.open()
    assert second.hybrid_search("pump").notes[0].startswith("Vectors 0% done")
    second.index()
    assert first._core.index.fingerprint() != second._core.index.fingerprint()
    assert first.search("clogged").notes == second.search("clogged").notes == []


def test_semantic_chunking_cuts_where_the_subject_changes(desk):
    desk.config.write_text('[chunking]\nmethod = "semantic"\ntokens = 100')
    cats = (
        "Cats purr when content. Kittens chase string. A cat sleeps all day. Cats groom their fur often. " * 2
    )
    tax = "Income tax is due in April. Deductions lower the tax bill. File the tax return on time. " * 3
    assert [chunk.text for *_, chunk in passages(desk.indexed({"a.txt": cats + tax}))] == [
        cats.strip(),
        tax.strip(),
    ]


def test_the_home_is_private_versioned_and_never_a_folder_of_documents(desk):
    desk.scanned({"a.md": "alpha"})
    assert os.name == "nt" or stat.S_IMODE(desk.home.stat().st_mode) == 0o700
    with pytest.raises(FindwellError, match="holds other files"):
        Findwell(home=desk.docs)
    (desk.home / "home.json").write_text('{"format": 3, "folders": []}')
    with pytest.raises(FindwellError, match="newer findwell"):
        Findwell()


NAMES = st.sampled_from(["a.md", "b.txt", "sub/a.md", "sub/deep/c.md", "sub-2/a.md"])
TEXTS = st.lists(st.sampled_from([*SECTIONS[:3], "alpha\n", "beta\n"]), max_size=3).map("".join)
STEPS = st.one_of(
    st.tuples(st.just("write"), NAMES, TEXTS),
    st.tuples(st.just("rename"), NAMES | st.just("sub"), NAMES),
    st.tuples(st.just("delete"), NAMES | st.just("sub"), st.none()),
    st.tuples(st.just("write"), st.just(".gitignore"), st.sampled_from(["", "*.txt", "sub/"])),
    st.tuples(st.just("restart"), st.just("."), st.none()),
)


@settings(
    max_examples=15,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.tuples(STEPS, st.booleans()), min_size=4, max_size=12))
def test_any_sequence_of_changes_ends_as_a_fresh_index_would(desk, steps):
    desk._stack.close()  # of the example before, since Windows deletes no open file
    for path in (desk.docs, desk.home, desk.root / "fresh"):
        shutil.rmtree(path, ignore_errors=True)
    core = desk.scanned({"a.md": "alpha", "sub/a.md": SECTIONS[0]})
    for (action, name, argument), by_event in steps:
        path, touched = desk.docs / name, {str(desk.docs / name)}
        if action == "write":
            desk.write({name: argument})
        elif action == "restart":
            core = desk.open()
        elif action == "rename" and path.exists():
            target = desk.docs / ("sub-2/moved" if path.is_dir() else argument)
            shutil.rmtree(target, ignore_errors=True)
            target.parent.mkdir(parents=True, exist_ok=True)
            touched.add(str(path.replace(target)))
        elif action == "delete":
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        scan(core, touched if by_event else None)
    fresh = desk.scanned(home=desk.root / "fresh")
    assert passages(core) == passages(fresh)
    for word in ("alpha", "beta", "topic0", "part"):
        ours, theirs = (
            {
                path
                for hit in each.search(word, mode="keyword", limit=50).results
                for path in (hit.path, *hit.also_in)
            }
            for each in (core, fresh)
        )
        assert ours == theirs
