"""Markdown, Org, reST and notebooks: their structure, and what they say about themselves."""

import json
import random

import pytest
from documents import chunks_of, prose, read

from findwell.ingest.dates import iso_day
from findwell.ingest.readers.text import commonmark

LONG = prose(0, 12)


@pytest.mark.parametrize(
    ("top", "sections"),
    [
        ("- ```sh\n  # fetch\n  ```", ["One"]),
        ("1. Run:\n\n   ~~~\n   # fetch\n   ~~~", ["One"]),
        ("> ```\n> never closed", ["One"]),
        ("> # quoted", ["One"]),
        ("    # indented", ["One"]),
        ("````\n```\n# inner\n```\n````", ["One"]),
        ("<pre>\n\n# raw\n</pre>", ["One"]),
        ("Text\n\n- ## In a list\n  text", ["One", "One › In a list"]),
        ('Text\n\n<h2 align="center">Caf&eacute;</h2>\n\nText', ["One", "One › Café"]),
        ("Text\n\n## GET /users/{id}\nText", ["One", "One › GET /users/{id}"]),
        ("Text\n\nTwo\nlines ![logo](a.png)\n---\nText", ["One", "One › Two lines"]),
    ],
)
def test_markdown_has_the_structure_of_commonmark(tmp_path, top, sections):
    chunks = chunks_of(tmp_path, "a.md", f"# One\n\n{top}\n\n# Two\n\nText\n")
    assert [chunk.section for chunk in chunks] == [*sections, "Two"]


PIECES = [
    *[
        "# Tête",
        "## 東京 #tag",
        "Text é",
        "more text",
        "",
        "",
        "",
        "---",
        "> quote",
        "- item",
        "- ```",
        "  ```",
    ],
    *["```", "    code", "| a | b |\n|---|---|\n| 1 | 2 |\n", "<!--", "-->", "<h1>x</h1>", "`#code` #real"],
]


@pytest.mark.parametrize("seed", range(40))
def test_markdown_stays_verbatim_however_it_is_windowed(tmp_path, monkeypatch, seed):
    dice = random.Random(seed)
    text = "".join(f"{piece}\n" for piece in dice.choices(PIECES, k=200))
    whole = read(tmp_path, "a.md", text)
    assert "".join(block.text for block in whole.blocks) == text
    lines = text.split("\n")
    for chunk in chunks_of(tmp_path, "a.md", text, tokens=32):
        assert chunk.text in "\n".join(lines[chunk.lines[0] - 1 : chunk.lines[1]])
    monkeypatch.setattr(commonmark, "WINDOW", 200)
    assert read(tmp_path, "a.md", text) == whole


@pytest.mark.parametrize(
    "body", ["```\n" + "# no\n" * 99 + "```\n", "a | b\n-|-\n" + "1 | 2\n" * 99, "- a\n" * 99]
)
def test_a_block_longer_than_a_window_stays_whole(tmp_path, monkeypatch, body):
    whole = read(tmp_path, "a.md", text := f"# One\n\n{body}\n# Two\n")
    monkeypatch.setattr(commonmark, "WINDOW", 50)
    assert read(tmp_path, "a.md", text) == whole


@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        ("a.md", f"{LONG}\n\n### Example\n\nText", ""),
        ("a.md", f"{LONG}\n\n# Example\n\nText", ""),
        ("a.md", f"Text\n\n## Example\n\n{LONG}", ""),
        ("a.md", "## Summary\n\nText\n\n## Actions\n\nText", ""),
        ("a.md", f"[![build](b.svg)](u)\n\n# Pump\n\n{LONG}\n\n## Care\n\nText", "Pump"),
        ("a.md", "---\nstatus: new\n---\n\n## Pump\n\nText\n\n### Care\n\nText", "Pump"),
        ("a.org", f"{LONG}\n** Example\nText", ""),
        ("a.rst", f"{LONG}\n\nExample\n-------\nText", ""),
        ("a.html", f"<title>q3_2024.htm</title><p>{LONG}<h3>Example</h3>Text", ""),
    ],
    ids=lambda value: value[-20:],
)
def test_a_subheading_is_never_the_title(tmp_path, name, content, title):
    assert read(tmp_path, name, content).title == title


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.md",
            "---\nDate: 2024-03-05T23:30:00-08:00\nauthor: Ana\ntags:\n  - roof\n  - house/repairs\n---\n",
        ),
        ("a.md", "\n---\n\ndate: March 5, 2024\nauthor: {name: Ana}\ntags: roof, house/repairs\n...\n"),
        ("a.md", "---\nsee: this: too\ndate: 5.3.2024\nauthor: Ana\ntags: #roof #house/repairs\n---\n"),
        (
            "a.md",
            '+++\ndate = 2024-03-05\nauthor = "Ana"\n[taxonomies]\ntags = ["roof", "house/repairs"]\n+++\n',
        ),
        ("a.md", "---\ndate: '2024/3/5'\nauthor: Ana\ntag: '#roof'\n---\n#Roof and #house/repairs."),
        ("a.org", "#+DATE: <2024-03-05 Tue>\n#+AUTHOR: Ana\n#+FILETAGS: :roof:\n* Mend #house/repairs\n"),
        ("a.org", "#+date: [2024-03-05]\n#+author: Ana\n* Mend   :roof:\n#house/repairs\n"),
        ("a.rst", "Roof\n====\n\n:Date: 2024-03-05\n:Author: Ana\n:tags: roof,\n  house/repairs\n\n#no"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_front_matter_gives_the_date_the_author_and_the_tags(tmp_path, name, content, line_end):
    document = read(tmp_path, name, content.replace("\n", line_end))
    assert (document.date, document.fields["author"]) == ("2024-03-05", "Ana")
    assert document.fields["tags"] == ["roof", "house/repairs"]


def test_other_keys_keep_their_spelling(tmp_path):
    keys = "Country: no\nversion: 1.10\ndue date: soon\nempty:\nmap: {a: b}\nsee: [[Roof]]\nrooms: [1, hall]"
    document = read(tmp_path, "a.md", f"---\n{keys}\nlastmod: 2024-04-01\ndate: 2024-02-30\n---\n")
    assert (document.date, document.modified) == ("", "2024-04-01")
    assert document.fields == {
        "country": "no",
        "version": "1.10",
        "due date": "soon",
        "see": ["Roof"],
        "rooms": ["1", "hall"],
        "lastmod": "2024-04-01",
        "date": "2024-02-30",
    }
    assert read(tmp_path, "a.md", "+++\ndraft = true\n+++\n").fields == {"draft": "true"}
    assert read(tmp_path, "a.org", "#+STARTUP: fold\n#+CATEGORY: home\n").fields == {"category": "home"}


@pytest.mark.parametrize(
    "text", ["---\nA line of prose.\n\n# Top\n\n---\n", "---\na: " + "[" * 30_000 + "\n---\n# Top\n"], ids=len
)
def test_what_only_looks_like_front_matter_is_text(tmp_path, text):
    assert any(block.headings == ("Top",) for block in read(tmp_path, "a.md", text).blocks)


NO_TAGS = "#12 #2024/05 #fff #1a2b3c #C0FFEE #eeeeee C# a#b https://example.com/#top &#x41; # spaced ##two"


@pytest.mark.parametrize(
    ("name", "more"),
    [
        (
            "a.md",
            "\\#escaped `a #code` [a #link](#anchor) [[#own]] <b title='a #b'>"
            "\n\n[name]: #target\n\n```\n#fenced\n```\n\n    #indent",
        ),
        (
            "a.org",
            "~a #code~ =a #verbatim= [[#own]]\n#+begin_src c\n#include\n#+end_src\n: #fixed\n# a #comment",
        ),
    ],
)
def test_tags_are_words_outside_code(tmp_path, name, more):
    text = f"#first, (#cafe) *#Q3-plan*. {NO_TAGS} {more}\n#घर/मरम्मत #仕事。#FIRST"
    assert read(tmp_path, name, text).fields == {"tags": ["first", "cafe", "Q3-plan", "घर/मरम्मत", "仕事"]}


def test_a_notebook_has_front_matter_but_no_hashtags(tmp_path):
    cells = [{"cell_type": "raw", "source": "---\ntitle: Café\ndate: 2024-03-05\n---\n#no"}]
    notebook = json.dumps({"metadata": {"authors": [{"name": "Ana"}]}, "cells": cells}, ensure_ascii=False)
    document = read(tmp_path, "a.ipynb", notebook.encode("cp1252"))
    assert (document.title, document.date, document.fields["author"]) == ("Café", "2024-03-05", ["Ana"])
    assert "tags" not in document.fields
    assert read(tmp_path, "a.txt", "#no").fields == {}


@pytest.mark.parametrize(
    "text",
    ["20240325", "25/03/2024", "3/25/2024", "Mon, 25 Mar 2024 10:00", "March 25th, 2024", "2024年3月25日"],
)
def test_dates_as_people_write_them(text):
    assert iso_day(text) == "2024-03-25"


@pytest.mark.parametrize("text", ["01/02/2024", "2024", "2024-03", "{{date}}", "2024-13-01", "1711360000"])
def test_a_doubtful_date_is_none(text):
    assert iso_day(text) == ""
