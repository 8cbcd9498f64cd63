import json
import random
import unicodedata
from functools import cache
from pathlib import Path

import pytest
from documents import (
    MAKERS,
    assert_damage_is_handled,
    chunks_of,
    prose,
    read,
    text_of,
)

from findwell.ingest.readers import registry
from findwell.ingest.readers.pages import ocr
from findwell.ingest.readers.registry import reader_name, recipe

SECTIONS = [("Faults", [prose(n, 4) for n in range(8)]), ("Care", [prose(9, 2), "Grease the bearing."])]


@pytest.mark.parametrize(
    ("extension", "section", "page", "place"),
    [
        *[(extension, "Care", None, "") for extension in ("html", "md", "org", "rst")],
        ("csv", "part | text", None, ""),
        ("epub", "Care", None, "Care"),
        ("ipynb", "Care", None, "cells 3-4"),
    ],
)
def test_every_format_gives_all_its_text_and_its_place(tmp_path, extension, section, page, place):
    chunks = chunks_of(tmp_path, f"A.{extension.upper()}", MAKERS[extension](SECTIONS))
    text = " ".join(" ".join(chunk.text for chunk in chunks).split())
    assert all(paragraph in text for _, body in SECTIONS for paragraph in body)
    assert "Grease the bearing." in chunks[-1].text
    assert (chunks[-1].section, chunks[-1].page, chunks[-1].place) == (section, page, place)
    assert (chunks[-1].lines is not None) == (extension in ("csv", "md", "org", "rst"))


@pytest.mark.parametrize(
    "extension", ["csv", "epub", "html", "ipynb", "json", "md", "org", "py", "rst", "txt"]
)
def test_damage_gives_a_reason_or_storable_text(tmp_path: Path, extension: str):
    assert_damage_is_handled(tmp_path, extension, MAKERS[extension](SECTIONS))


@pytest.mark.parametrize("extension", ["txt", "md", "csv", "html"])
@pytest.mark.parametrize(
    ("encoding", "line_end", "form"),
    [
        ("utf-8-sig", "\r\n", "NFC"),
        ("utf-16", "\r", "NFC"),
        ("cp1252", "\r\n", "NFC"),
        ("utf-8", "\n", "NFD"),
    ],
)
def test_the_way_text_was_saved_changes_no_chunk(tmp_path, extension, encoding, line_end, form):
    text = MAKERS[extension]([("Café", ["Die schöne Tür für Müller kostet 15 €."] * 60)]).replace(
        "\r\n", "\n"
    )
    saved = unicodedata.normalize(form, text).replace("\n", line_end).encode(encoding)
    found, expected = (chunks_of(tmp_path, f"a.{extension}", content) for content in (saved, text))
    assert unicodedata.normalize("NFC", repr(found)) == repr(expected)


def test_a_log_in_colour_is_text(tmp_path: Path):
    (chunk,) = chunks_of(tmp_path, "a.log", "\x1b[31mERROR\x1b[0m disk full\n")
    assert ("disk full" in chunk.text, chunk.aliases) == (True, "ERROR")


@pytest.mark.parametrize(
    ("name", "content", "title", "sections"),
    [
        ("a.md", "---\ntitle: 'It: a guide'\n# note\n---\n# One\nText", "It: a guide", ["One"]),
        (
            "a.md",
            "Top\n===\nText\n\nNext\n---\nText\n\n---\n```\n# no\n```\n<!--\n# no\n-->",
            "Top",
            ["Top", "Top › Next"],
        ),
        (
            "a.md",
            "# **Use** `a_b` [[x|wiki]] [it](u) \\* &amp; C# {#id} ##\nText",
            None,
            ["Use a_b wiki it * & C#"],
        ),
        ("a.md", '# __init__ and snake_case<a name="x"></a>\nText', None, ["__init__ and snake_case"]),
        ("a.md", "#tag and text", "", [""]),
        ("a.rst", "====\nTop\n====\n\nText\n\n``b``\n=====\nText\n\n----\n\nText", "Top", ["Top", "Top › b"]),
        ("a.org", "#+TITLE: Plans\n* TODO [#A] Buy [[u][oil]] :shop:\nText", "Plans", ["", "Buy oil"]),
        ("a.html", "<title>Tab</title><h1>Top<a class=headerlink>¶</a></h1>Text", "Tab", ["Top"]),
        ("a.md", f"# {'long ' * 99}\nText", None, [("long " * 24).strip() + "…"]),
    ],
    ids=lambda value: str(value)[:12],
)
def test_titles_and_sections(tmp_path, name, content, title, sections):
    assert [chunk.section for chunk in chunks_of(tmp_path, name, content)] == sections
    assert read(tmp_path, name, content).title == (sections[0] if title is None else title)


@pytest.mark.parametrize(
    ("name", "top", "row"),
    [
        ("a.csv", "Price list\n\ncode,price\n", 'E{},"two\nlines"\n'),
        ("a.csv", "sep=;\ncode;price\n", "E{};1,50\n"),
        ("a.tsv", "code\tprice\n", "E{}\t1, or 2\n"),
        ("a.md", "| code | price |\n|---|--:|\n", "| E{} | 1 |\n"),
        ("a.org", "| code | price |\n|---+---|\n", "| E{} | 1 |\n"),
        ("a.html", "<table><tr><th>code<th>price", "<tr><td>E{}<td><p>1</p>"),
    ],
)
def test_a_tables_header_goes_with_each_chunk_of_whole_rows(tmp_path, name, top, row):
    first, *rest = chunks_of(tmp_path, name, top + "".join(map(row.format, range(400))))
    assert "price" in first.text
    assert {(chunk.section, chunk.text.lstrip("| ")[0]) for chunk in rest} == {("code | price", "E")}


def test_escaped_json_is_searchable(tmp_path: Path):
    (chunk,) = chunks_of(tmp_path, "a.json", json.dumps({"city": "Zürich 東京 😀 first\nsecond"}))
    assert chunk.aliases == "second Zürich 東京 😀"


def test_html_is_read_as_a_browser_shows_it(tmp_path: Path):
    page = """<nav>Home</nav><script>run()</script><style>p{}</style>
        <div class=sidebar><a href=x>Link</a></div>
        <p hidden>Hidden</p><p>Un<b>bro</b>k&shy;en   ﬁne<br>next</p><ul><li>one<li>two</ul><!-- remark -->
        <pre>a\n  b</pre><ruby>漢<rt>かん</rt></ruby>字<footer>Open on Sundays. <a href=x>Map</a></footer>"""
    shown = "Unbroken fine\nnext\n\none\ntwo\n\na\n  b\n\n漢字\n\nOpen on Sundays. Map"
    assert text_of(tmp_path, "a.html", page) == shown


def test_notebooks_give_text_outputs_only(tmp_path: Path):
    outputs = [
        {"text": ["\x1b[1mloss\x1b[0m 0.3\ud800"]},
        {"data": {"image/png": "AAAA", "text/plain": "<Figure size 1x1>"}},
        {"ename": "KeyError", "evalue": "'x'", "traceback": ["noise"]},
    ]
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": "fit()", "outputs": outputs}]})
    assert text_of(tmp_path, "a.ipynb", notebook) == "fit()\n\nloss 0.3\n\nKeyError: 'x'"


def test_installing_ocr_changes_the_recipe_of_what_may_need_it(monkeypatch: pytest.MonkeyPatch):
    recipes = []
    for installed in (False, True):
        monkeypatch.setattr(ocr, "installed", lambda installed=installed: installed)
        monkeypatch.setattr(registry, "_recipe", cache(registry._recipe.__wrapped__))  # as in a new process
        recipes.append([recipe(name) for name in ("a.PDF", "a.png", "a.md")])
    assert [before != after for before, after in zip(*recipes, strict=True)] == [True, True, False]


@pytest.mark.parametrize(
    ("path", "like"),
    [("a.b/NOTES.MD", "a.md"), ("a.md/notes", "a"), (".md", "a"), ("a.", "a"), ("b.PDF.gz", "a.pdf.xz")],
)
def test_the_recipe_follows_the_extension(path: str, like: str):
    assert recipe(path) == recipe(like) != recipe("a.log.gz")


@pytest.mark.parametrize(
    ("name", "extension"),
    [("download", "pdf"), ("Inbox", "mbox"), ("a.doc", "rtf"), ("a.xls", "html"), ("a.doc", "docx")],
)
def test_content_outweighs_a_misleading_name(tmp_path: Path, name: str, extension: str):
    content = MAKERS[extension](SECTIONS)
    assert read(tmp_path, name, content) == read(tmp_path, f"true.{extension}", content)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.xyz", random.Random(0).randbytes(5000), "is binary"),
        ("a.mp4", b"", "is a video"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_reasons(tmp_path: Path, name: str, content: bytes, reason: str):
    assert read(tmp_path, name, content).reason.startswith(reason)


def test_an_empty_text_file_is_no_fault(tmp_path: Path):
    assert chunks_of(tmp_path, "__init__.py", "") == []


@pytest.mark.parametrize(
    ("name", "head", "like"),
    [
        (
            "Mail/cur/1709643720.M1P2.host,S=90:2,S",
            "Received: by a\n\tid 1\nFrom: a@example.com\n\nHi",
            "a.eml",
        ),
        (
            "Mail/new/1709643720.M1P2.example.org",
            "From: a@example.com\r\nDate: 5 Mar 2024\r\n\r\nHi",
            "a.eml",
        ),
        ("Inbox", "From \r\nX-Mozilla-Status: 0001\r\n", "a.mbox"),
        ("Inbox", "From - Tue Mar  5 14:02:00 2024\nSubject: Hi\n", "a.mbox"),
        ("memo.md", "From: Ana\nDate: today\n\nHi", "a.md"),
        ("control", "Package: a\nDate: today\n\nFrom: here\n", "a.txt"),
        ("a.patch", "From 1f2e Mon Sep 17 00:00:00 2001\nFrom: Ana\nDate: today\n", "a.txt"),
    ],
)
def test_mail_is_known_by_its_first_bytes(name: str, head: str, like: str):
    assert reader_name(name, head.encode()) == reader_name(like)


@pytest.mark.parametrize(
    ("top", "header"),
    [
        ("Item,Sales,\n,2023,2024\n", "Item | Sales 2023 | Sales 2024"),
        ("Place,,Money\nCity,Shop,Price\n", "Place City | Place Shop | Money Price"),
        (",shop,price\na,b,c\n", "| shop | price"),
        ("city,,price\n", "city | | price"),
    ],
)
def test_a_csv_header_of_two_rows_is_joined(tmp_path: Path, top: str, header: str):
    assert chunks_of(tmp_path, "a.csv", top + "Bonn,4,1.50\n" * 200)[-1].section == header
