"""No garbage in the index: encodings, binary files, escapes and base64."""

import base64
import json
import random
import struct
import zlib

import pytest
from documents import chunks_of, prose, read

from findwell.ingest.document import Skipped
from findwell.ingest.readers.decoding import MIXED, UNSURE

FRENCH = "Le garçon a mangé une crème brûlée à l'hôtel.\n"


@pytest.mark.parametrize("extension", ["txt", "md", "org", "rst", "py", "csv", "html", "rss"])
def test_every_text_format_tells_of_mixed_encodings(tmp_path, extension):
    assert read(tmp_path, f"a.{extension}", FRENCH.encode() * 3 + b"Caf\xe9 noir\n").note == MIXED


@pytest.mark.parametrize(
    "data",
    [
        "Купи хлеба и молока\n".encode() * 30 + b"Caf\xe9 noir\n",
        "ファイルを開けません\n".encode() + b"Caf\xe9 x\n",
        "明日は会議です。\n".encode() * 30 + "東京です\n".encode("cp932"),
        FRENCH.encode("cp1252") * 99 + FRENCH.encode(),
        b'<meta charset="utf-8">' + FRENCH.encode() + b"Caf\xe9 noir",
        FRENCH.encode("utf-8-sig") + b"Caf\xe9 noir",
    ],
    ids=len,
)
def test_a_mix_is_noticed_whichever_encoding_prevails(tmp_path, data):
    assert read(tmp_path, "a.txt", data).note == MIXED


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[
            (text, "cp1252")
            for text in ("Café", "Grüße aus Köln", "„Gruß“ und „Spaß“", "It’s “fine”", FRENCH)
        ],
        *[("Рёв Сёмы", "cp1251"), ("Łódź;15\nKraków;3", "cp1250"), ("東京", "cp932"), ("你好", "gbk")],
        *[("안녕하세요", "euc_kr"), ("a lost letter: \ufffd.", "utf-8"), ("é", "utf-8"), ("東京", "utf-16")],
        *[(FRENCH, encoding) for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "mac_roman")],
        ("Купи хлеба и молока\n", "utf-16-le"),
        ("明日は 10 時から会議です。\n", "utf-16-le"),
    ],
)
def test_ordinary_files_are_read_with_no_note(tmp_path, text, encoding):
    document = read(tmp_path, "a.txt", text.encode(encoding))
    assert (document.blocks[0].text, document.note) == (text, "")


@pytest.mark.parametrize("text", ["Price: £5", "## können\n\nkönnen\n\näöüß\n", "20°C ± 2, 5 µm"])
def test_a_file_too_short_to_tell_is_right_or_noted(tmp_path, text):
    document = read(tmp_path, "a.txt", text.encode("cp1252"))
    assert document.blocks[0].text == text or document.note == UNSURE


@pytest.mark.parametrize("seed", range(30))
def test_binary_is_never_taken_for_utf16(tmp_path, seed):
    dice = random.Random(seed)
    count = dice.choice([40, 400, 4000])
    for data in (
        struct.pack(f"<{count}H", *(dice.randrange(dice.choice([300, 3000, 65536])) for _ in range(count))),
        b"".join(b"NAME" + struct.pack(">I", dice.randrange(999)) + dice.randbytes(9) for _ in range(count)),
        b"\xff\xfe" + dice.randbytes(2000),
        zlib.compress(prose(seed, 3).encode(), 0) + b"\0\0",
    ):
        result = read(tmp_path, "a.xyz", data)
        assert isinstance(result, Skipped) or prose(seed, 3) in result.blocks[0].text


BINARY = bytes(range(32)) * 9


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.HEIC", b"", "is a HEIC photo: save"),
        ("a.7z", b"", "is a 7z archive: unpack"),
        ("a.eps", b"%!PS-Adobe-3.0", "is PostScript"),
        ("a.pub", BINARY, "is a page layout"),
        ("a.ts", BINARY, "is a video"),
        ("backup", b"7z\xbc\xaf\x27\x1c" + BINARY, "is a 7z archive: unpack"),
        ("song.txt", b"fLaC" + BINARY, "is a sound recording"),
        ("a.xyz", "é".encode() + BINARY, "is binary"),
    ],
)
def test_a_skip_names_the_format(tmp_path, name, content, reason):
    assert read(tmp_path, name, content).reason.startswith(reason)


def test_an_extension_that_text_shares_is_no_reason(tmp_path):
    assert read(tmp_path, "a.pub", "The Red Lion").verbatim


@pytest.mark.parametrize(
    ("name", "text", "aliases"),
    [
        ("a.md", "Cr&ecirc;perie, AT&amp;T, &#201;t&#xE9; &lt;b&gt; &amp; a&b; c", "Crêperie AT&T Été"),
        ("a.tex", r"G\"{o}del, G\"odel, G{\"o}del, \author{\"Uber}", "Gödel Gödel Gödel author Über"),
        ("a.tex", r"Erd\H{o}s Fran\c cois Mart\'{\i}n Dvo\v{r}\'ak", "Erdős François Martín Dvořák"),
        ("a.bib", r"Stra\ss e {\O}rsted Wa{\l}\k{e}sa Nguy\~{\^e}n", "Straße Ørsted Wałęsa Nguyễn"),
        ("a.tex", r"\label{a} \lambda \over \infty \cite{b} \section{c} \underline{d}", ""),
        ("a.py", r'say("\"open\" www\.example")', ""),
        ("a.json", json.dumps("a\nКупи хлеба, café".encode().decode("latin-1")), "Купи хлеба café"),
        ("a.json", json.dumps("a\ncafé Ærø"), "café Ærø"),
    ],
)
def test_escaped_words_are_searchable_and_the_text_is_verbatim(tmp_path, name, text, aliases):
    (chunk,) = chunks_of(tmp_path, name, text)
    assert (chunk.text, chunk.aliases) == (text, aliases)


@pytest.mark.parametrize("line_end", ["\\n", "\\r\\n", "&#10;", "&#13;\n", "\n> "])
@pytest.mark.parametrize("slash", ["/", "\\/"])
def test_base64_is_left_out_however_it_is_wrapped(tmp_path, line_end, slash):
    payload = base64.encodebytes(random.Random(0).randbytes(3001)).decode().strip()
    text = f'Before "{payload.replace("/", slash).replace(chr(10), line_end)}" after'
    assert [chunk.text for chunk in chunks_of(tmp_path, "a.txt", text)] == ['Before "', '" after']
