import gzip
import random
import struct
import unicodedata
from io import BytesIO
from zipfile import ZipFile, ZipInfo

import pytest
from documents import MAKERS, chunks_of, mail, prose, read, zipped
from mail_files import tarred
from secret_files import SECRET, key

from findwell.ingest.readers.archives import embedded, limits

SECTIONS = [("Faults", [prose(1, 4)]), ("Care", ["Grease the bearing."])]
PACKERS = {
    "a.zip": zipped,
    "a.tar": tarred,
    "a.tgz": lambda members: tarred(members, "gz"),
    "a.tar.bz2": lambda members: tarred(members, "bz2"),
    "A.TAR.XZ": lambda members: tarred(members, "xz"),
}
two_formats = pytest.mark.parametrize("name", ["a.zip", "a.tgz"])


def members_of(folder, name, members):
    return [part.member for part in read(folder, name, PACKERS[name](members)).parts]


@pytest.mark.parametrize("name", PACKERS)
def test_each_member_is_a_document(tmp_path, name):
    members = {"./2025/a.txt": "Paid", "m.PDF": MAKERS["pdf"](SECTIONS), "x.eml": bytes(mail("Hi", "Text"))}
    document = read(tmp_path, name, PACKERS[name](members | {"film.mp4": b"\0", "bad.docx": b"PK"}))
    text, pdf, letter, film, bad = document.parts
    assert (text.member, text.size, text.verbatim, document.note) == ("2025/a.txt", 4, False, "")
    assert (pdf.blocks[-1].place, pdf.blocks[-1].page, pdf.blocks[-1].type) == ("p. 2", None, ".pdf")
    assert (letter.title, letter.date, letter.fields) == ("Hi", "2024-03-05", {"from": "ana@example.com"})
    assert (film.blocks, "video" in film.note, bad.blocks, "damaged" in bad.note) == ((), True, (), True)


def test_a_member_has_its_entrys_time_unless_that_is_a_placeholder(tmp_path):
    with ZipFile(buffer := BytesIO(), "w") as archive:
        archive.writestr(ZipInfo("a.txt", (2021, 7, 9, 12, 0, 0)), "Text")
        archive.writestr(ZipInfo("b.txt"), "Text")
    assert [part.modified for part in read(tmp_path, "a.zip", buffer.getvalue()).parts] == ["2021-07-09", ""]
    assert read(tmp_path, "a.tar", tarred({"a.txt": "Text"})).parts[0].modified == "2024-03-05"
    assert read(tmp_path, "a.tar", tarred({"a.txt": "Text"}, mtime=0)).parts[0].modified == ""


def test_inner_archives_and_mailboxes_give_their_parts(tmp_path):
    members = {"old.tar.gz": tarred({"b/a.txt": "Text"}, "gz"), "in.mbox": MAKERS["mbox"](SECTIONS)}
    parts = read(tmp_path, "a.zip", zipped(members)).parts
    assert [(part.member, part.title, part.blocks[0].type, part.parts) for part in parts] == [
        ("old.tar.gz › b/a.txt", "", ".txt", ()),
        ("in.mbox", "Faults", ".mbox", ()),
        ("in.mbox", "Care", ".mbox", ()),
    ]


@two_formats
def test_hidden_files_clutter_and_secrets_are_absent(tmp_path, name):
    left_out = [".env", ".git/config", "__MACOSX/._a.txt", "x/credentials.json", "node_modules/a/index.js"]
    members = dict.fromkeys(left_out, "word") | SECRET | {"deploy.txt": key(), "a.txt": "Text"}
    members["prod.env.gz"] = gzip.compress(b"A=1")
    assert members_of(tmp_path, name, members) == ["a.txt"]


@two_formats
def test_ignore_files_apply_wherever_they_come(tmp_path, name):
    members = dict.fromkeys(["a/x.log", "a/keep.log", "a/private/n.txt", "b/x.log"], "Text")
    members |= {"a/.gitignore": "*.log\nprivate/\n", "a/.findwellignore": "!keep.log\n"}
    assert members_of(tmp_path, name, members) == ["a/keep.log", "b/x.log"]


def test_a_maildir_keeps_its_dot_folders(tmp_path):
    letter = bytes(mail("Hi", "Text"))
    members = {f"Mail/{folder}cur/1700000001.M1P1.host": letter for folder in ("", ".Sent/")}
    members |= {f"Mail/{folder}{empty}/": "" for folder in ("", ".Sent/") for empty in ("new", "tmp")}
    parts = read(tmp_path, "a.zip", zipped(members)).parts
    assert [(part.title, part.blocks[0].type) for part in parts] == [("Hi", ".eml")] * 2


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("café.txt", "cp437"),
        ("Übersicht/Größe.txt", "cp437"),
        ("København.txt", "cp850"),
        ("Договор аренды.txt", "cp866"),
        ("請求書.txt", "cp932"),
        ("项目计划书.txt", "gbk"),
        (unicodedata.normalize("NFD", "résumé.txt"), "utf-8"),
    ],
)
def test_zip_names_without_the_unicode_flag(tmp_path, name, encoding):
    raw = name.encode(encoding)
    data = zipped({"#" * len(raw): "Text"}).replace(b"#" * len(raw), raw)
    assert read(tmp_path, "a.zip", data).parts[0].member == unicodedata.normalize("NFC", name)


def test_zip_names_from_an_extra_field_and_with_backslashes(tmp_path):
    entry = ZipInfo("###.txt")
    entry.extra = struct.pack("<HHBI", 0x7075, 5 + len(name := "α\\β.txt".encode()), 1, 0) + name
    with ZipFile(buffer := BytesIO(), "w") as archive:
        archive.writestr(entry, "Text")
    assert (
        read(tmp_path, "a.zip", buffer.getvalue().replace(b"###", b"\x98\\\x99")).parts[0].member == "α/β.txt"
    )


@pytest.mark.parametrize(
    ("record", "offset", "value", "reason"),
    [
        (b"PK\1\2", 8, 1, "needs a password"),
        (b"PK\1\2", 10, 9, "Deflate64"),
        (b"PK\5\6", 4, 1, "split archive"),
    ],
)
def test_what_cannot_be_unpacked_says_why(tmp_path, record, offset, value, reason):
    data = bytearray(zipped({"a.txt": "Text"}))
    data[data.index(record) + offset] = value
    result = read(tmp_path, "a.zip", bytes(data))
    assert reason in (result.parts[0].note if hasattr(result, "parts") else result.reason)


def test_a_compressed_file_is_read_by_its_inner_name(tmp_path):
    (part,) = read(tmp_path, "notes.md.gz", gzip.compress(b"# Pumps\n\nText")).parts
    assert (part.member, part.title, part.size) == ("notes.md", "Pumps", 13)
    assert "rules leave out" in read(tmp_path, "deploy.txt.gz", gzip.compress(key().encode())).reason
    assert chunks_of(tmp_path, "unpacked.txt.gz", "Text")[0].text == "Text"


def test_a_tar_cut_short_keeps_its_first_members(tmp_path):
    data = tarred({"a.txt": "Text", "b.bin": random.Random(0).randbytes(90_000), "c.txt": "Lost"}, "gz")
    document = read(tmp_path, "a.tgz", data[:50_000])
    assert document.parts[0].blocks[0].text == "Text" and "cut short" in document.note


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", lambda text: zipped({"a.txt": text, "b.txt": text})),
        ("a.tgz", lambda text: tarred({"a.txt": text, "b.txt": text}, "gz")),
        ("a.txt.gz", lambda text: gzip.compress(text.encode() * 2)),
        ("a.zip", lambda text: zipped({f"{n}.zip": zipped({"a.txt": text}) for n in range(2)})),
    ],
)
def test_the_limit_on_unpacked_size_counts_every_level(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(limits, "MAX_UNPACKED_MB", 1)
    assert "over the limit of 1 MB when unpacked" in read(tmp_path, name, content("word " * 120_000)).reason
    assert read(tmp_path, name, content("word")).parts  # the next file has a new allowance


@two_formats
def test_the_limit_on_members(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 2)
    assert "limit of 2 members" in read(tmp_path, name, PACKERS[name](dict.fromkeys("abc", "Text"))).reason


def test_the_limit_on_text_counts_all_members(tmp_path, monkeypatch):
    monkeypatch.setattr(embedded, "MAX_TEXT_MB", 1)
    content = zipped(dict.fromkeys("ab", "word " * 120_000))
    assert "1 MB of text" in read(tmp_path, "a.zip", content).reason


def test_an_attachment_over_a_limit_costs_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 2)
    message = mail("Hi", "Text")
    message.add_attachment(zipped(dict.fromkeys("abc", "Text")), "application", "zip", filename="a.zip")
    assert read(tmp_path, "a.eml", bytes(message)).note.startswith("attachment a.zip is over the limit")


def test_the_limit_on_nesting(tmp_path):
    data = b""
    for _ in range(limits.MAX_NESTING + 3):
        data = zipped({"a.txt": "Text", "in.zip": data})
    parts = read(tmp_path, "a.zip", data).parts
    assert sum(bool(part.blocks) for part in parts) == limits.MAX_NESTING
    assert "levels" in parts[-1].note
