"""Whatever happens to a file of the home, the next `index` ends right."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from conftest import Desk, assert_whole, by_keyword, passages

from findwell import Findwell
from findwell.server.cli.doctor import _Doctor
from findwell.store.files.state import Derived
from findwell.tools.search import order

FILES = {f"{number}.md": f"Note {number} is about subject{number}." for number in range(5)}
HARMS = {
    "emptied": lambda file: file.write_bytes(b""),
    "truncated": lambda file: os.truncate(file, file.stat().st_size // 2),
    "deleted": Path.unlink,
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A home of several commits, whose folder is then away, so that nothing can be read again."""
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        desk = Desk(tmp_path_factory.mktemp("damage").resolve(), stack, patch)
        desk.write(FILES).run("index", desk.docs)
        desk.write({"0.md": "Note 0 is edited."}).run("index")
    desk.docs.rename(desk.root / "away")
    return desk


@pytest.fixture
def pristine(desk, made):
    """Copies that home to the desk, and gives its passages."""
    shutil.copytree(made.home, desk.home)
    return passages(Findwell(home=shutil.copytree(made.home, desk.root / "untouched")))


@pytest.mark.parametrize("harm", HARMS)
def test_each_file_of_a_home_in_turn(desk, made, pristine, embedded, harm):
    source = made.home
    files = [
        file.relative_to(source)
        for file in sorted(source.rglob("*"))
        if file.is_file() and file.stat().st_size
    ]
    assert len(files) > 30
    for number, file in enumerate(files):
        home = shutil.copytree(source, desk.root / f"home{number}")
        HARMS[harm](home / file)
        core = Findwell(home=home)
        assert core.index().folders[0].pending == 0 and embedded == [], file
        assert passages(core) == pristine and by_keyword(core, "subject3") == ["3.md"], file
        assert_whole(core)


@pytest.mark.parametrize("tables", ["files.lance", "vectors/*/vectors.lance"])
def test_a_lost_table_is_restored_and_doctor_tells_of_it(desk, pristine, embedded, tables):
    shutil.rmtree(next(desk.home.glob(tables)))
    with pytest.raises(Exception, match="now repaired"):
        _Doctor(None).index()
    assert "every row reads" in _Doctor(None).index() and embedded == []
    assert_whole(Findwell())


def test_with_both_copies_harmed_the_last_good_version_serves(desk, made, pristine):
    min(desk.home.glob("files.lance/_versions/*.manifest")).write_bytes(b"")
    shutil.rmtree(desk.home / "derived")
    assert by_keyword(Findwell(), "subject0") == ["0.md"]
    shutil.copytree(made.root / "away", made.docs)
    try:
        (core := Findwell()).index()
        assert passages(core) == pristine
    finally:
        shutil.rmtree(made.docs)


def test_remove_works_on_a_damaged_table(desk, made, pristine):
    min(desk.home.glob("files.lance/_versions/*.manifest")).write_bytes(b"")
    Findwell().remove(made.docs)
    assert Findwell().status().folders == []


def test_every_new_file_of_a_table_is_synced(desk, monkeypatch):
    synced, real = set(), os.fsync
    monkeypatch.setattr(
        os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino) or real(descriptor)
    )
    desk.indexed(FILES)
    desk.indexed({"0.md": "edited"})
    files = [
        file for file in desk.home.rglob("*") if file.suffix in (".lance", ".manifest") and file.is_file()
    ]
    assert len(files) > 6 and {file.stat().st_ino for file in files} <= synced


@pytest.mark.parametrize("error", [ValueError, TypeError, OSError])
def test_only_the_stores_report_damage(desk, monkeypatch, error):
    core = desk.scanned(FILES)
    before = Derived.read(desk.home)
    assert "does not exist" in core.status(desk.docs / ("n" * 300)).notes[0]

    def failing(*_):
        raise error

    monkeypatch.setattr(order, "fuse", failing)
    with pytest.raises(error):
        by_keyword(core, "note")
    assert Derived.read(desk.home) == before
