import base64
import random
import re
import unicodedata
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from conftest import SHARED
from documents import chunks_of, prose
from hypothesis import given, settings
from hypothesis import strategies as st

from findwell.ingest.chunking.boundaries import size
from findwell.ingest.chunking.chunk import Chunk
from findwell.ingest.chunking.chunker import chunk_document
from findwell.ingest.document import Block, Document
from findwell.ingest.readers.registry import read_bytes
from findwell.ingest.settings import ChunkSettings

CORPORA = SHARED / "data/spans/corpora"


def plain(text: str, tokens: int = 256) -> list[Chunk]:
    return chunk_document(Document("", (Block(text),), verbatim=True), ChunkSettings(tokens))


def check_cites(text: str, chunks: list[Chunk]) -> None:
    lines = text.split("\n")
    for chunk in chunks:
        first, last = chunk.lines
        assert chunk.text in "\n".join(lines[first - 1 : last])
        assert chunk.text.count("\n") == last - first


def check_verbatim(text: str, chunks: list[Chunk], tokens: int) -> None:
    check_cites(text, chunks)
    assert "".join(chunk.gap + chunk.text for chunk in chunks) == text.rstrip()
    assert all(chunk.text.strip() and not chunk.gap.strip() for chunk in chunks)
    assert all(size(chunk.text) <= tokens * 4 for chunk in chunks)


PIECES = [
    *["\n", "\n\n", " ", "\t", " " * 90, "\n" * 90, "\x0c", "\u2028", "\xa0", "word ", "A stop. ", "x" * 70],
    *[
        "# Head\n",
        "\n## ",
        "\n===\n",
        "\n---\n",
        "\n```\n",
        "| a | b |\n|---|---|\n",
        "\n* Org\n",
        "<!--",
        "-->",
    ],
    *[
        "def f():\n",
        "    pass\n",
        "}\n",
        'a,"b\nc",d\n',
        '"',
        "#+begin_src\n",
        "#+end_src\n",
        "\\u00e9",
        "\\ud83d",
    ],
    *[
        "日本語の文。",
        "e\u0301",
        "\u0301" * 40,
        "\u1112\u1161\u11ab",
        "\u0958",
        "\u212b",
        "👩‍👩‍👧",
        "ก่อน",
        "यह है। ",
    ],
]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES), min_size=5, max_size=80).map("".join),
    st.sampled_from(["md", "txt", "py", "csv", "rst", "org"]),
    st.sampled_from([16, 23, 64]),
)
def test_any_text_is_cited_rebuilt_and_within_the_limit(text: str, extension: str, tokens: int):
    document = read_bytes(f"a.{extension}", text.encode("utf-8-sig"))
    check_verbatim(text, chunk_document(document, ChunkSettings(tokens)), tokens)


@pytest.mark.skipif(not CORPORA.exists(), reason="needs ../shared")
def test_real_documents_are_cited_and_rebuilt(tmp_path: Path):
    paths = list(CORPORA.iterdir())
    assert paths
    for path in paths:
        check_verbatim(path.read_text("utf-8"), chunks_of(tmp_path, path.name, path.read_bytes()), 256)


def test_only_an_editors_line_ends_count(tmp_path: Path):
    (chunk,) = chunks_of(tmp_path, "a.txt", "one\r\ntwo\rthree\x0cstill\u2028three\nfour")
    assert (chunk.lines, chunk.text) == ((1, 4), "one\ntwo\nthree\x0cstill\u2028three\nfour")


def test_a_section_that_fits_is_one_chunk_under_its_headings(tmp_path: Path):
    chunks = chunks_of(
        tmp_path, "a.md", f"# Pump\n\n## Faults\n\n{prose(1, 4)}\n\n{prose(2, 4)}\n\n## Care\n\nOil it."
    )
    assert [(chunk.section, chunk.lines) for chunk in chunks] == [
        ("Pump › Faults", (1, 7)),
        ("Pump › Care", (9, 11)),
    ]


def test_a_heading_is_never_left_at_the_end_of_a_chunk(tmp_path: Path):
    text = "".join(f"# {prose(n, 1 + n % 6)}\n\n{prose(n, 5 + n)}\n\n" for n in range(30))
    chunks = chunks_of(tmp_path, "a.md", text)
    assert len(chunks) > 30
    assert not any(chunk.text.split("\n")[-1].startswith("#") for chunk in chunks)


def test_paragraphs_are_cut_apart_before_sentences():
    chunks = plain("\n\n".join(prose(n, 1 + n % 7) for n in range(100)))
    assert {chunk.gap for chunk in chunks[1:]} == {"\n\n"}


@pytest.mark.parametrize(
    "sentence",
    ["See e.g. this one. ", "これは文です。", "यह एक वाक्य है। ", "هل هذه جملة؟ ", "ይህ ነው። ", "「はい。」"],
)
def test_every_scripts_stop_ends_a_sentence(sentence: str):
    chunks = plain(sentence * 200, 64)
    assert len(chunks) > 5
    assert all(chunk.text.endswith(sentence.strip()) for chunk in chunks)


def test_wrapped_prose_is_cut_at_stops_not_at_line_ends():
    text = re.sub(r"(.{60,}?) ", "\\1\n", prose(1, 200))
    assert all(chunk.text.endswith(".") for chunk in plain(text))


def test_a_log_is_cut_at_line_ends_not_at_stops(tmp_path: Path):
    chunks = chunks_of(tmp_path, "a.log", "12:00 Failed. Trying again in 5 s\n" * 200)
    assert {chunk.gap for chunk in chunks[1:]} == {"\n"}


def test_a_letter_keeps_its_marks():
    assert not any(unicodedata.category(chunk.text[0]) == "Mn" for chunk in plain("ที่นี่" * 500, 17))


def test_no_piece_is_tiny():
    for sentences in range(18, 80):
        assert min(len(chunk.text) for chunk in plain(prose(sentences, sentences))) > 240


@pytest.mark.parametrize("separator", ["\n\n", "\n", " "])
def test_an_edit_changes_few_chunks(separator: str):
    parts = [prose(n, 1 + n % 5) for n in range(600)]
    before = {chunk.text for chunk in plain(separator.join(parts))}
    changed = []
    for at in range(0, 600, 20):
        edited = separator.join([*parts[:at], prose(-at, 3), *parts[at:]])
        changed.append(len({chunk.text for chunk in plain(edited)} - before))
    assert len(before) > 100
    assert sum(changed) / len(changed) < 3
    assert max(changed) < 10


def test_unicode_forms_are_cut_alike():
    text = " ".join(prose(n, 1).replace("e", "ệ").replace("a", "한") for n in range(200))
    decomposed = plain(unicodedata.normalize("NFD", text))
    assert [unicodedata.normalize("NFC", chunk.text) for chunk in decomposed] == [c.text for c in plain(text)]


def test_code_is_cut_between_definitions(tmp_path: Path):
    functions = [
        f"@cached\ndef f{n}():\n" + "    step()\n\n" * (n * 7 % 80) + "    return" for n in range(40)
    ]
    chunks = chunks_of(tmp_path, "a.py", "\n\n\n".join(functions))
    assert all(any(function in chunk.text for chunk in chunks) for function in functions)


def test_the_pieces_of_a_long_class_name_it(tmp_path: Path):
    methods = "".join(f"    def m{n}(self):\n        one()\n\n        two()\n\n" for n in range(90))
    first, *rest = chunks_of(tmp_path, "a.py", f"class Pump(Base):\n{methods}")
    assert first.section == ""
    assert {(chunk.section, chunk.text[:8]) for chunk in rest} == {("class Pump(Base)", "    def ")}


def test_base64_is_dropped_and_lines_still_count(tmp_path: Path):
    noise = random.Random(1).randbytes(3000)
    inline, wrapped = base64.b64encode(noise).decode(), base64.encodebytes(noise).decode()
    text = (
        f"Before ![plot](data:image/png;base64,{inline}) after.\n\n{wrapped}\nThe end.\n{noise.hex()[:400]}"
    )
    chunks = chunks_of(tmp_path, "a.md", text)
    check_cites(text, chunks)
    rebuilt = "".join(chunk.gap + chunk.text for chunk in chunks)
    assert rebuilt.count("\n") == text.count("\n")
    assert rebuilt.split() == [
        "Before",
        "![plot](data:image/png;base64,)",
        "after.",
        "The",
        "end.",
        noise.hex()[:400],
    ]


def test_the_semantic_method_cuts_where_the_subject_turns():
    subjects = [("cats", 17), ("tax", 9), ("rain", 20), ("oil", 12)]
    text = " ".join(
        f"This is sentence {n} of those about {name}." for name, count in subjects for n in range(count)
    )

    def embed(sentences):
        return np.array([[name in each for name, _ in subjects] for each in sentences], np.float32)

    document = Document("", (Block(text),), verbatim=True)
    chunks = chunk_document(document, ChunkSettings(method="semantic"), embed)
    check_verbatim(text, chunks, 256)
    assert len(chunks) > 2
    assert all(after.text.startswith("This is sentence 0 ") for _, after in pairwise(chunks))
    assert chunks != plain(text)


@pytest.mark.parametrize("wrong", [{"tokens": 0}, {"tokens": 10**6}, {"method": "magic"}])
def test_bad_settings_are_named(wrong: dict):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))} must"):
        ChunkSettings(**wrong)
