import json
import random
import unicodedata
from datetime import date
from io import BytesIO
from pathlib import Path

import pytest
from documents import (
    MAKERS,
    SCAN,
    chunks_of,
    docx,
    mail,
    odf,
    pdf,
    printed,
    prose,
    read,
    word_paragraph,
    zipped,
)
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from xlsxwriter import Workbook

from findwell.ingest.chunking.chunker import chunk_document
from findwell.ingest.document import Document, Skipped
from findwell.ingest.readers.office import package
from findwell.ingest.readers.office.cells import show
from findwell.ingest.readers.pages import ocr
from findwell.ingest.readers.registry import recipe
from findwell.ingest.settings import ChunkSettings

SECTIONS = [("Faults", [prose(n, 4) for n in range(8)]), ("Care", [prose(9, 2), "Grease the bearing."])]
SENT = "2024-03-05 14:02"


@pytest.fixture
def without_ocr(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(ocr, "installed", lambda: False)


def text_of(folder: Path, name: str, content: str | bytes) -> str:
    return "".join(chunk.gap + chunk.text for chunk in chunks_of(folder, name, content))


@pytest.mark.parametrize(
    ("extension", "section", "page", "place"),
    [
        *[(extension, "Care", None, "") for extension in ("docx", "html", "md", "odt", "org", "rst", "rtf")],
        *[(extension, "Care", 2, "slide 2") for extension in ("odp", "pptx")],
        *[(extension, "Care", None, "Care, rows 1-2") for extension in ("ods", "xlsx")],
        ("csv", "part | text", None, ""),
        ("eml", "Report", None, f"Report, {SENT}"),
        ("epub", "Care", None, "Care"),
        ("ipynb", "Care", None, "cells 3-4"),
        ("mbox", "Care", None, f"Care, {SENT}"),
        ("pdf", "Care", 2, ""),
    ],
)
def test_every_format_gives_all_its_text_and_its_place(tmp_path, extension, section, page, place):
    chunks = chunks_of(tmp_path, f"A.{extension.upper()}", MAKERS[extension](SECTIONS))
    text = " ".join(" ".join(chunk.text for chunk in chunks).split())
    assert all(paragraph in text for _, body in SECTIONS for paragraph in body)
    assert "Grease the bearing." in chunks[-1].text
    assert (chunks[-1].section, chunks[-1].page, chunks[-1].place) == (section, page, place)
    assert (chunks[-1].lines is not None) == (extension in ("csv", "md", "org", "rst"))


@pytest.mark.parametrize("extension", MAKERS)
def test_damage_gives_a_reason_or_storable_text(tmp_path: Path, extension: str):
    content, dice = MAKERS[extension](SECTIONS), random.Random(0)
    for _ in range(12):
        data = bytearray(content.encode() if isinstance(content, str) else content)
        at = dice.randrange(len(data))
        data[at : at + dice.choice([1, 40, len(data)])] = dice.choice([b"\0", b"\xff\xed\xa0\x80", b"<"])
        result = read(tmp_path, f"a.{extension}", bytes(data))
        if isinstance(result, Skipped):
            assert result.reason.startswith(("is damaged", "is binary", "holds no text")), result
        else:
            stored = "".join(f"{c.text}{c.section}{c.place}" for c in chunk_document(result, ChunkSettings()))
            assert b"\0" not in (result.title + stored).encode()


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
        (
            "a.docx",
            docx(word_paragraph("Title", "Manual") + word_paragraph("Normal", "Text")),
            "Manual",
            [""],
        ),
        ("a.rtf", r"{\rtf1{\stylesheet{\s1\b Heading 1;}}\pard\s1 Top\par\pard Text\par}", "Top", ["Top"]),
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


def test_notes_are_in_and_deletions_out(tmp_path: Path):
    rtf = r"{\rtf1{\header Top\par}Kept{\ltrch\deleted\revauthdel1 gone}{\*\annotation Remark} text.\par}"
    assert text_of(tmp_path, "a.rtf", rtf) == "Kept text.\n\nTop\n\nRemark"
    body = """<text:tracked-changes><text:p>gone</text:p></text:tracked-changes><text:p>Kept<text:note>
        <text:note-citation>1</text:note-citation><text:p>Note</text:p></text:note><text:s/>text.</text:p>"""
    assert text_of(tmp_path, "a.odt", odf("text", body)) == "Kept text.\n\nNote"


def test_slides_give_notes_and_charts(tmp_path: Path):
    deck, data = Presentation(), CategoryChartData()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    data.categories = ["East", "West"]
    data.add_series("Sales", (3, 4))
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data)
    slide.notes_slide.notes_text_frame.text = "Speak up."
    deck.save(buffer := BytesIO())
    (chunk,) = chunks_of(tmp_path, "a.pptx", buffer.getvalue())
    assert (chunk.place, chunk.text) == ("slide 2", "| East | West\nSales | 3 | 4\n\nSpeak up.")


@pytest.mark.parametrize("from_1904", [False, True])
def test_sheets_cite_true_rows_and_show_dates(tmp_path: Path, from_1904: bool):
    with Workbook(buffer := BytesIO(), {"date_1904": from_1904, "default_date_format": "d mmm yyyy"}) as book:
        sheet = book.add_worksheet("Sales")
        sheet.write("B2", "Orders by day")
        sheet.write_row("B4", ["Order", "Day"])
        for row in range(6, 300, 2):
            sheet.write_row(f"B{row}", [row, date(1900 + row, 3, 5)])
        sheet.write_row("B310", ["Region", "Total"])
        for row in range(311, 500):
            sheet.write_row(f"B{row}", [row, 0.5], book.add_format({"num_format": "0"}))
        sheet.write_comment("C8", "Paid late")
        sheet.insert_textbox("F2", "Draft")
    first, *rest, comment, box = chunks_of(tmp_path, "a.xlsx", buffer.getvalue())
    assert first.text.startswith("Orders by day\nOrder | Day\n6 | 5 Mar 1906\n")
    for chunk in rest:
        rows = [int(line.split()[0]) for line in chunk.text.splitlines() if line[:1].isdigit()]
        assert chunk.place == f"Sales, rows {310 if rows[0] == 311 else rows[0]}-{rows[-1]}"
        assert chunk.aliases.split() == [f"{1900 + row}-03-05" for row in rows if row < 300]
    assert (rest[0].section, rest[-1].section) == ("Sales › Order | Day", "Sales › Region | Total")
    assert (comment.place, comment.text, box.text) == ("Sales, comments, row 8", "Paid late", "Draft")


def test_repeated_rows_keep_their_numbers(tmp_path: Path):
    empty = '<table:table-row table:number-rows-repeated="999999"><table:table-cell/></table:table-row>'
    cell = (
        '<table:table-cell office:date-value="2024-03-05T00:00:00"><text:p>5.3.24</text:p></table:table-cell>'
    )
    body = (
        f'<table:table table:name="Log">{empty}<table:table-row>{cell}</table:table-row>{empty}</table:table>'
    )
    (chunk,) = chunks_of(tmp_path, "a.ods", odf("spreadsheet", body))
    assert (chunk.place, chunk.text, chunk.aliases) == ("Log, row 1000000", "5.3.24", "2024-03-05")


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (-1234567.891, "#,##0.00", "-1,234,567.89"),
        (-1234.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "($1,234.50)"),
        (12.5, r"_-* #,##0.00\ [$€-407]_-;\-* #,##0.00\ [$€-407]_-", "12.50 €"),
        (0, '#,##0;-#,##0;"nil"', "nil"),
        (123, "00000", "00123"),
        (2.675, "0.00", "2.68"),
        (0.125, "0%", "13%"),
        (12345.678, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (12_500_000, '0.0,,"M"', "12.5M"),
        (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (45000, "[$-409]ddd, d mmmm yy;@", "Wed, 15 March 23"),
        (45000.5, 'yyyy"年"m"月"d"日" hh:mm', "2023年3月15日 12:00"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
        (1.5, "[h]:mm", "36:00"),
        (0.0012345, "mm:ss.0", "01:46.7"),
    ],
)
def test_numbers_are_as_a_spreadsheet_shows_them(value: float, code: str, shown: str):
    assert show(value, code)[0] == shown


def test_mail_gives_one_alternative_and_its_attachments(tmp_path: Path):
    message = mail("Héllo", "Plain form")
    message.add_alternative("<p>Rich form</p>", subtype="html")
    for name, data in [("m.pdf", MAKERS["pdf"](SECTIONS)), ("bad.docx", b"PK broken"), ("n.txt", b"A note")]:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    chunks = chunks_of(tmp_path, "a.eml", bytes(message))
    assert "Rich form" in chunks[0].text and "Plain form" not in chunks[0].text
    places = {chunk.text.split()[-1]: chunk.place for chunk in chunks}
    assert (places["bearing."], places["note"]) == (f"Héllo, {SENT}, m.pdf, p. 2", f"Héllo, {SENT}, n.txt")
    assert read(tmp_path, "a.eml", bytes(message)).note.startswith("attachment bad.docx is damaged")


def test_careless_mail_is_still_read(tmp_path: Path):
    raw = 'From: <@>, "\nSubject: Grüße\nDate: soon\nContent-Type: text/plain; charset=odd\n\nSchöne Grüße'
    (chunk,) = chunks_of(tmp_path, "a.eml", raw)
    assert (chunk.place, chunk.text[-12:]) == ("Grüße", "Schöne Grüße")


def test_a_bad_mail_costs_only_itself(tmp_path: Path):
    bad = b"From a Tue Mar  5 14:02:00 2024\nSubject: Junk\n\n" + bytes(range(9)) * 9 + b"\n"
    document = read(tmp_path, "a.mbox", bad + MAKERS["mbox"](SECTIONS))
    assert document.note.startswith('the mail "Junk" is binary')
    assert "Grease the bearing." in document.blocks[-1].text


def test_notebooks_give_text_outputs_only(tmp_path: Path):
    outputs = [
        {"text": ["\x1b[1mloss\x1b[0m 0.3\ud800"]},
        {"data": {"image/png": "AAAA", "text/plain": "<Figure size 1x1>"}},
        {"ename": "KeyError", "evalue": "'x'", "traceback": ["noise"]},
    ]
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": "fit()", "outputs": outputs}]})
    assert text_of(tmp_path, "a.ipynb", notebook) == "fit()\n\nloss 0.3\n\nKeyError: 'x'"


def test_pdf_words_are_rejoined_but_codes_keep_their_hyphen(tmp_path: Path):
    page = printed("A self-made im-", "peller is self-", "made for Anglo-", "Saxon pumps.")
    assert (
        text_of(tmp_path, "a.pdf", pdf([page])) == "A self-made impeller is self-made for Anglo-Saxon pumps."
    )


def test_pdf_forms_and_comments_are_read(tmp_path: Path):
    field = (
        "<< /Type /Annot /Subtype /Widget /FT /Tx /T (n) /V (Typed in) /DA (/Helv 9 Tf) /Rect [9 9 200 40] >>"
    )
    notes = f"/Annots [{field} << /Subtype /Text /Contents (A remark) /Rect [9 90 20 99] >>]"
    text = text_of(tmp_path, "a.pdf", pdf([printed("Name:")], {}, "/AcroForm << /Fields [] >>", notes))
    assert "Typed in" in text and "A remark" in text


@pytest.mark.usefixtures("without_ocr")
def test_scans_are_named_with_the_way_to_read_them(tmp_path: Path):
    document = read(
        tmp_path, "a.pdf", pdf([printed("Text"), "", SCAN, SCAN + " " + printed("Stamp"), "", SCAN])
    )
    assert document.note.startswith('pages 3-4, 6 are scanned: run pip install ".[ocr]"')
    assert ".[ocr]" in read(tmp_path, "b.pdf", pdf([SCAN])).reason
    assert ".[ocr]" in read(tmp_path, "c.JPG", b"\xff\xd8").reason


def test_installing_ocr_changes_the_recipe_of_what_may_need_it(monkeypatch: pytest.MonkeyPatch):
    recipes = []
    for installed in (False, True):
        monkeypatch.setattr(ocr, "installed", lambda installed=installed: installed)
        recipes.append([recipe(name) for name in ("a.PDF", "a.png", "a.md")])
    assert [before != after for before, after in zip(*recipes, strict=True)] == [True, True, False]


@pytest.mark.skipif(not ocr.installed(), reason="needs the ocr extra")
@pytest.mark.parametrize("angle", [0, 180])
def test_ocr_reads_a_picture_with_no_network(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, angle: int):
    from PIL import Image, ImageDraw

    monkeypatch.setattr("socket.socket.connect", None)
    monkeypatch.setattr("socket.getaddrinfo", None)
    picture = Image.new("RGBA", (900, 700))
    ImageDraw.Draw(picture).text((40, 40), "Grease the bearing monthly", "black", font_size=40)
    picture.rotate(angle).save(buffer := BytesIO(), "PNG")
    assert text_of(tmp_path, "a.png", buffer.getvalue()) == "Grease the bearing monthly"


@pytest.mark.parametrize(
    ("name", "extension"),
    [("download", "pdf"), ("Inbox", "mbox"), ("a.doc", "rtf"), ("a.xls", "html"), ("a.doc", "docx")],
)
def test_content_outweighs_a_misleading_name(tmp_path: Path, name: str, extension: str):
    content = MAKERS[extension](SECTIONS)
    assert read(tmp_path, name, content) == read(tmp_path, f"true.{extension}", content)


@pytest.mark.parametrize("extension", ["txt", "py", "docx", "pdf", "html", "ipynb", "xlsx", "eml"])
@pytest.mark.parametrize("kind", ["PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"])
def test_a_private_key_keeps_any_file_out(tmp_path: Path, extension: str, kind: str):
    content = MAKERS[extension]([("Access", ["Use this:", f"-----BEGIN {kind}-----"])])
    assert read(tmp_path, f"a.{extension}", content) == Skipped("holds a private key", ignored=True)


def test_other_keys(tmp_path: Path):
    assert read(tmp_path, "a", f"PuTTY-User-Key-File-{3}: ssh-rsa\n".encode("utf-16")).ignored
    assert isinstance(read(tmp_path, "b", "-----BEGIN PUBLIC KEY-----\nNot the private key."), Document)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.xyz", random.Random(0).randbytes(5000), "is binary"),
        ("a.mp4", b"", "is binary"),
        ("a.pdf", b"", "holds no text"),
        ("a.pdf", b"not one", "is damaged"),
        ("a.xlsx", package.OLE + "EncryptedPackage".encode("utf-16-le"), "needs a password"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "needs a password"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_reasons(tmp_path: Path, name: str, content: bytes, reason: str):
    assert read(tmp_path, name, content).reason.startswith(reason)


def test_an_empty_text_file_is_no_fault(tmp_path: Path):
    assert chunks_of(tmp_path, "__init__.py", "") == []


@pytest.mark.parametrize("extension", ["docx", "xlsx", "pptx", "odt", "epub"])
def test_a_zip_bomb_is_refused_unopened(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, extension: str):
    monkeypatch.setattr(package, "MAX_UNPACKED_MB", 1)
    assert "when unpacked" in read(tmp_path, f"a.{extension}", zipped({"a.xml": bytes(2_000_000)})).reason
