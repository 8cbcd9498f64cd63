"""Which failures to read may pass, and what `read_file` makes of documents with parts."""

import errno
import gzip
import importlib
from pathlib import Path
from types import SimpleNamespace

import pytest
from documents import read
from secret_files import noise

from findwell.ingest.document import Block, Document, Skipped, Unreadable
from findwell.ingest.readers import read_file as module


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


@pytest.mark.parametrize(
    ("error", "transient", "words"),
    [
        (PermissionError(errno.EACCES, "Permission denied"), True, "cannot be opened: permission denied"),
        (OSError(errno.ENOSPC, "No space left"), True, "cannot be opened: no space left"),
        (MemoryError(), True, "more memory"),
        (ImportError("no module named pdfium"), True, "does not load"),
        (gzip.BadGzipFile("Not a gzipped file"), False, "is damaged"),
        (ValueError("bad token ghp_" + noise(36)), False, "(bad token [secret])"),
        (Unreadable("needs a password"), False, "needs a password"),
    ],
)
def test_only_a_cause_outside_the_file_is_transient(tmp_path, monkeypatch, error, transient, words):
    monkeypatch.setattr(module, "read_bytes", raising(error))
    skipped = read(tmp_path, "a.pdf", "text")
    assert skipped.transient == transient and words in skipped.reason


def test_a_library_may_fail_to_load_with_any_error(tmp_path, monkeypatch):
    (tmp_path / "half_installed.py").write_text("raise OSError('cannot open shared object file')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(module, "read_bytes", lambda *_: importlib.import_module("half_installed"))
    skipped = read(tmp_path, "a.pdf", "text")
    assert skipped.transient and "does not load" in skipped.reason


@pytest.mark.parametrize("error", [PermissionError(errno.EACCES, "Locked"), OSError("the share went away")])
def test_a_file_that_cannot_be_loaded_is_transient(tmp_path, monkeypatch, error):
    monkeypatch.setattr(Path, "read_bytes", raising(error))
    skipped = read(tmp_path, "a.md", "text")
    assert skipped.transient and skipped.reason.startswith("cannot be opened")


@pytest.mark.parametrize("flag", [{"st_flags": 0x40000000}, {"st_file_attributes": 0x400000}])
def test_a_cloud_placeholder_is_transient_and_stays_unopened(tmp_path, monkeypatch, flag):
    with monkeypatch.context() as patch:
        patch.setattr(Path, "stat", lambda _: SimpleNamespace(st_mode=0o100644, st_size=4, **flag))
        skipped = module.read_file(str(tmp_path / "a.md"))
    assert skipped == Skipped("is only in the cloud: make it available offline", transient=True)


def test_a_file_that_changes_while_it_is_read_is_not_damaged(tmp_path, monkeypatch):
    def half_saved(path, _):
        Path(path).write_text("the whole file")
        raise ValueError("truncated")

    monkeypatch.setattr(module, "read_bytes", half_saved)
    assert read(tmp_path, "a.docx", "the") == Skipped("changed while it was being read", transient=True)


@pytest.mark.parametrize("blocks", [(Block("Refund due."),), ()])
def test_a_document_of_parts_is_kept_with_or_without_text(tmp_path, monkeypatch, blocks):
    archive = Document("", (), parts=(Document("", blocks, member="a.txt"),))
    monkeypatch.setattr(module, "read_bytes", lambda *_: archive)
    assert read(tmp_path, "a.docx", "bytes") == archive


def test_empty_and_refused_files_reach_no_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "read_bytes", raising(MemoryError()))
    assert read(tmp_path, "a.md", "") == Document("", ())
    assert read(tmp_path, "a.pdf", "") == Skipped("holds no text")
    assert not module.read_file(str(tmp_path / "never opened.mp4")).transient


def test_a_mailbox_with_no_extension_is_not_held_to_the_limit_for_text(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "MAX_TEXT_MB", 0.001)
    monkeypatch.setattr(module, "read_bytes", lambda *_: Document("Mail", (Block("Short."),)))
    mail = "From ana@example.com Tue Mar  5 14:02:00 2024\nSubject: a\n\n" + "\n" * 2000
    assert read(tmp_path, "Inbox", mail).title == "Mail"
    assert "size limit" in read(tmp_path, "notes", "a" * 2000).reason
