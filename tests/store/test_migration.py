"""Homes that release 0.1.0 made."""

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT, assert_whole, by_keyword, passages, scan, snapshot

from findwell import Findwell
from findwell.ingest.walk.listing import stamp_of
from findwell.store import lance
from findwell.store.files import state, writer
from findwell.store.home import Home
from findwell.store.records import digest

# The stored home, its folder, and the id that 0.1.0 gave to the passage on the warranty.
STORED, FOLDER, WARRANTY = (
    ("format-1-windows.zip", Path("C:/srv/sample"), "10b8403c2fa38b67")
    if sys.platform == "win32"
    else ("format-1.zip", Path("/srv/sample"), "482199c422eb0638")
)
TOKEN = "ghp" + "_" + "k8Zq3Lm9Xw2Rt7Vb4Nc6Yd1Fs5Hj0Pa8Ue3G"


@pytest.fixture
def old(desk):
    """Opens the stored home, whose folder is offline."""
    with zipfile.ZipFile(ROOT / "tests/stored" / STORED) as stored:
        stored.extractall(desk.home)
    return lambda: Findwell(config=desk.home / "config.toml")


def add_row(desk, path, chunks, folder=FOLDER, stamp=(9, 1_600_000_000 * 10**9, 0), **more):
    """As format 1 stored a file."""
    blank = {
        "gap": "\n",
        "section": "",
        "place": "",
        "aliases": "",
        "first_line": None,
        "last_line": None,
        "page": None,
    }
    row = dict(zip(("size", "modified", "changed"), stamp, strict=True)) | {
        "id": digest(str(path)), "revision": 1, "recipe": "older", "title": "", "reason": "",
        "ignored": False, "path": bytes(path), "folders": [bytes(folder)],
        "chunks": [blank | chunk for chunk in chunks],
    }  # fmt: skip
    table = lance.open_table(desk.home / "files.lance")
    table.add(lance.arrow.Table.from_pylist([row | more], table.schema))


@pytest.mark.parametrize("derived_files", ["kept", "lost"])
def test_a_home_of_format_1_opens_whole(desk, old, embedded, derived_files):
    if derived_files == "lost":
        shutil.rmtree(desk.home / "derived")
    core = old()
    hit = core.hybrid_search("how long is the warranty on the washing machine?").results[0]
    assert Path(hit.path).name == "洗濯機.md" and "3年間" in core.read(hit.id).text and hit.id == WARRANTY
    (folder,) = core.index().folders
    assert (folder.offline, folder.files, folder.pending, embedded) == (True, 4, 0, [])
    assert "E04" in [section.title for section in core.outline("pump-manual.md").sections]
    assert (
        core.grep("E04").matches[0].line == 10
        and json.loads((desk.home / "home.json").read_text())["format"] == 2
    )
    assert_whole(core)


@pytest.mark.parametrize("done", [False, True], ids=["before", "after"])
@pytest.mark.parametrize(
    ("owner", "name", "calls"),
    [
        (Home, "save", 1),
        (Path, "rename", 1),
        (Path, "rename", 2),
        (Path, "rename", 3),
        (writer, "derive", 1),
        (state.Derived, "save", 1),
    ],
)
def test_a_migration_that_is_cut_short_anywhere_ends_whole(
    old, monkeypatch, embedded, owner, name, calls, done
):
    real, seen = getattr(owner, name), []

    def dying(*arguments):
        seen.append(arguments)
        result = real(*arguments) if done or len(seen) < calls else None
        if len(seen) == calls:
            raise KeyboardInterrupt
        return result

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, name, dying)
        old().status()
    (folder,) = (core := old()).index().folders
    assert (folder.files, folder.chunks, folder.pending, embedded) == (4, 9, 0, [])
    assert_whole(core)


def test_the_upgrade_clears_secrets_and_dates_documents_that_cannot_be_read_again(desk, old):
    add_row(
        desk,
        FOLDER / "2019-04-03 setup.md",
        [{"text": f"Use {TOKEN} to push.", "first_line": 2, "last_line": 2}],
    )
    add_row(desk, FOLDER / "prod.env.bak", [{"text": "DB_HOST=qzxjv", "first_line": 2, "last_line": 2}])
    mail = "Keys, 2020-01-01 10:00"
    attached = {"text": "qzxjv", "place": f"{mail}, credentials.json", "section": "Keys › credentials.json"}
    add_row(
        desk,
        FOLDER / "inbox",
        [{"text": "See the attachment.", "place": mail, "section": "Keys"}, attached],
    )
    core = old()
    (hit,) = core.search("push", mode="keyword").results
    assert (hit.text, hit.date, hit.lines) == ("Use [secret] to push.", "2019-04-03", (2, 2))
    assert core.search("attachment", mode="keyword").results[0].date.startswith("2020-09-1")
    assert by_keyword(core, "qzxjv") == [] and "qzxjv" not in repr(passages(core))
    stored = b"".join(path.read_bytes() for path in desk.home.rglob("*") if path.is_file())
    assert TOKEN.encode() not in stored and b"qzxjv" not in stored


def test_old_text_and_its_vectors_answer_until_the_new_vectors_are_made(desk, old, monkeypatch):
    path = desk.write({"lease.md": "---\ntags: [flat]\n---\nAs a newer reader sees it."}).docs / "lease.md"
    add_row(desk, path, [{"text": "As it was read."}], desk.docs, stamp_of(os.lstat(path)))
    core, pending, real = Findwell(desk.docs, config=desk.home / "config.toml"), [], writer.Writer.put
    Home().add({str(desk.docs): str(desk.docs)})
    assert [chunk.text for *_, chunk in passages(scan(core))] == ["As it was read."]

    def put(*arguments):
        result = real(*arguments)
        pending.append(len(snapshot(core).backlog()))
        return result

    monkeypatch.setattr(writer.Writer, "put", put)
    assert core.index().folders[0].pending == 0 and pending == [0]
    assert core.hybrid_search("reader").results[0].fields == {"tags": ["flat"]}
