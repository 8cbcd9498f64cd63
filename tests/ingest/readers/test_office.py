"""Every Office format: its text, its places, its properties and the reasons for a skip."""

import io
import struct
import zipfile
from datetime import datetime
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import office_files
import pytest
from documents import (
    MAKERS,
    assert_damage_is_handled,
    chunks_of,
    docx,
    odf,
    prose,
    read,
    text_of,
    word_paragraph,
    zipped,
)
from mail_files import compound_file
from office_files import OFFICE, Run, doc, flat_odf, pages, spreadsheetml, summary, word, xlsx
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from xlsxwriter import Workbook

from findwell.ingest.readers.office import iwork, package

ALL = MAKERS | office_files.MAKERS
SECTIONS = [("Faults", [prose(n, 4) for n in range(8)]), ("Care", [prose(9, 2), "Grease the bearing."])]
PLACES = {
    **dict.fromkeys(("doc", "docx", "fodt", "odt", "pages", "rtf"), (None, "")),
    **dict.fromkeys(("fodp", "key", "odp", "ppt", "pptx"), (2, "slide 2")),
    **dict.fromkeys(("fods", "ods", "xls", "xlsb", "xlsx"), (None, "Care, rows 1-2")),
}
SIBLINGS = {
    "doc": "dot docx", "docx": "docm dotm dotx doc", "pptx": "potm potx ppsm ppsx pptm pps pot",
    "xlsx": "xlam xlsm xltm xltx xls xlsb", "xls": "xlt xlsx",
    "ppt": "pps pot", "odt": "ott odm docx", "odp": "otp otg",
    "fodt": "xml odt", "fodp": "fodg", "rtf": "doc", "html": "xls doc",
}  # fmt: skip


def run(text: str, properties: str = "") -> str:
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


@pytest.mark.parametrize("extension", PLACES)
def test_every_format_gives_all_its_text_and_its_place(tmp_path, extension):
    name, content = f"A.{extension.upper()}", ALL[extension](SECTIONS)
    chunks = chunks_of(tmp_path, name, content)
    text = " ".join(" ".join(chunk.text for chunk in chunks).split())
    assert all(paragraph in text for _, body in SECTIONS for paragraph in body)
    assert "Grease the bearing." in chunks[-1].text
    assert (chunks[-1].section, chunks[-1].page, chunks[-1].place) == ("Care", *PLACES[extension])
    assert read(tmp_path, name, content).pages == chunks[-1].page


@pytest.mark.parametrize("extension", PLACES)
def test_damage_gives_a_reason_or_storable_text(tmp_path: Path, extension: str):
    assert_damage_is_handled(tmp_path, extension, ALL[extension](SECTIONS))


@pytest.mark.parametrize("extension", SIBLINGS)
def test_siblings_and_misleading_names_are_read_by_their_content(tmp_path, extension):
    content = ALL[extension](SECTIONS)
    expected = read(tmp_path, f"true.{extension}", content)
    for other in SIBLINGS[extension].split():
        assert read(tmp_path, f"a.{other}", content) == expected, other


@pytest.mark.parametrize(("name", "text"), [("a.dot", "digraph { a -> b }"), ("a.pot", 'msgid "Open"')])
def test_text_formats_that_share_an_extension_keep_their_lines(tmp_path, name, text):
    (chunk,) = chunks_of(tmp_path, name, text)
    assert (chunk.text, chunk.lines) == (text, (1, 1))


def test_a_web_archive_named_doc_gives_no_markup(tmp_path):
    content = "Subject: Page\nMIME-Version: 1.0\nContent-Type: text/html\n\n<p>Grease <b>it</b></p>"
    assert text_of(tmp_path, "a.doc", content).endswith("Grease it")


def test_word_files_that_are_one_xml_file(tmp_path):
    old = f"""<w:wordDocument xmlns:w="urn:w"><w:body>
        <w:p><w:pPr><w:listPr><w:t w:val="2.2"/></w:listPr></w:pPr>
        <w:r><w:binData>AAAA</w:binData></w:r>{run("Rent")}</w:p></w:body></w:wordDocument>"""
    assert text_of(tmp_path, "a.xml", old) == "2.2 Rent"
    archive = ZipFile(BytesIO(word(f"<w:p>{run('Rent')}</w:p>")))
    parts = (
        f'<part name="/{name}"><xmlData>{archive.read(name).decode()}</xmlData></part>'
        for name in archive.namelist()
    )
    flat = (
        f'<?xml version="1.0"?><?mso-application progid="Word.Document"?><package>{"".join(parts)}</package>'
    )
    assert text_of(tmp_path, "b.xml", flat) == "Rent"


def test_notes_are_in_and_deletions_out(tmp_path: Path):
    rtf = r"{\rtf1{\header Top\par}Kept{\ltrch\deleted\revauthdel1 gone}{\*\annotation Remark} text.\par}"
    assert text_of(tmp_path, "a.rtf", rtf) == "Kept text.\n\nTop\n\nRemark"
    rtf = r"{\rtf1 Kept\deleted gone\deleted0{\v hidden} {\strike C:\\v}{\pict\bin3 \v }{\b\*\cs7  end}\par}"
    assert text_of(tmp_path, "a.rtf", rtf) == "Kept C:\\v end"
    body = """<text:tracked-changes><text:p>gone</text:p></text:tracked-changes><text:p>Kept<text:note>
        <text:note-citation>1</text:note-citation><text:p>Note</text:p></text:note><text:s/>text.</text:p>"""
    assert text_of(tmp_path, "a.odt", odf("text", body)) == "Kept text.\n\nNote"
    runs = [
        Run("Kept"),
        Run(" gone", b"\0\x08\x81"),
        Run(" hidden", b"\x3c\x08\1"),
        Run(" \x13REF a\x14text\x15.\r"),
    ]
    assert text_of(tmp_path, "a.doc", doc(runs, notes="\x02 Note\r")) == "Kept text.\n\nNote"


def test_docx_gives_what_word_shows(tmp_path):
    def mark(kind: str) -> str:
        return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'

    box = f"<w:txbxContent><w:p>{run('Box')}</w:p></w:txbxContent>"
    half = "<f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f>"
    parts = [
        f"<w:ins>{run('Kept ')}</w:ins><w:moveFrom>{run('moved')}</w:moveFrom>{run('hidden', '<w:vanish/>')}",
        mark("begin") + run("code") + mark("separate") + run("5 ") + mark("end"),
        run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g "),
        '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>',
        f"<w:r><AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent></w:r>",
        f'<oMath xmlns="{OFFICE}/officeDocument/2006/math">{half}</oMath>',
    ]
    content = word(
        f"<w:p>{''.join(parts)}</w:p>", footnotes=f"<w:footnote><w:p>{run('Note')}</w:p></w:footnote>"
    )
    assert text_of(tmp_path, "a.docx", content) == "Kept 5 μg ☑1/2\n\nBox\n\nNote"


def test_merged_cells_of_a_table_in_a_text_reach_their_rows(tmp_path):
    rows = [("Region", "Shop", ""), ("North", "A", "restart"), ("Hidden", "B", "continue")]
    expected = "Region | Shop\nNorth | A\nNorth | B"
    cells = (
        f"""<w:tr><w:tc><w:tcPr>{merge and f'<w:vMerge w:val="{merge}"/>'}</w:tcPr>"""
        f"<w:p>{run(left)}</w:p></w:tc><w:tc><w:p>{run(right)}</w:p></w:tc></w:tr>"
        for left, right, merge in rows
    )
    assert text_of(tmp_path, "a.docx", word(f"<w:tbl>{''.join(cells)}</w:tbl>")) == expected
    runs = []
    for left, right, merge in rows:
        flags = {"": 0, "restart": 0x60, "continue": 0x20}[merge]
        row_end = struct.pack("<HBHHB3hH38x", 0x2417, 1, 0xD608, 48, 2, 0, 900, 1800, flags)
        runs += [Run(left + "\x07"), Run(right + "\x07"), Run("\x07", paragraph=row_end)]
    assert text_of(tmp_path, "a.doc", doc(runs)) == expected


def test_embedded_office_files_are_read_and_others_counted(tmp_path):
    files = {
        ("package", "in.xlsx"): xlsx({"S": [["Oil", 3]]}),
        ("oleObject", "old.bin"): compound_file({"Package": xlsx({"S": [["Wax"]]})}),
        ("oleObject", "in.bin"): compound_file({"Sound": b""}),
    }
    objects = "".join(f'<w:r><OLEObject r:id="{name}"/></w:r>' for _, name in files)
    document = read(tmp_path, "a.docx", word(f"<w:p>{objects}</w:p>", files))
    assert [block.text.strip() for block in document.blocks] == ["Oil | 3", "Wax"]
    assert document.note.startswith("1 embedded object is not read")


def test_flat_opendocument_gives_no_markup_or_pictures(tmp_path):
    picture = (
        "<draw:frame><draw:image><office:binary-data>AAAA</office:binary-data></draw:image></draw:frame>"
    )
    content = flat_odf("text", f"<text:p>The\n    <text:span>gate</text:span>{picture}</text:p>")
    assert text_of(tmp_path, "a.fodt", content) == "The gate"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.rtf", "\ufeff\r\n" + r"{\rtf The gate\par}"),
        ("a.rtf", r"{\rtf1{\header\intbl The\cell gate\cell\row}}"),
        ("a.fodt", "\ufeff\n" + flat_odf("text", "<text:p>The gate</text:p>")),
        ("a.fodt", flat_odf("text", "<text:p>The gate</text:p>").encode("utf-16")),
        ("a.xls", spreadsheetml({"S": [["The gate"]]}).encode("utf-16")),
        ("a.docx", word(f'<w:p><w:fldChar w:fldCharType="begin"/></w:p><w:p>{run("The gate")}</w:p>')),
    ],
    ids=lambda value: str(value)[:12],
)
def test_carelessly_written_files_give_their_text(tmp_path, name, content):
    assert text_of(tmp_path, name, content) == "The gate"


def test_an_opendocument_chart_is_read(tmp_path):
    def content(body: str) -> bytes:
        return ZipFile(BytesIO(odf("text", body))).read("content.xml")

    frame = '<text:p><draw:frame><draw:object href="./Object 1"/></draw:frame></text:p>'
    parts = {"content.xml": content(frame), "Object 1/content.xml": content("<text:p>Sales</text:p>")}
    assert text_of(tmp_path, "a.odt", zipped(parts)) == "Sales"


def workbook_with_properties() -> bytes:
    with Workbook(buffer := BytesIO()) as book:
        book.set_properties({"title": "План", "author": "Анна", "created": datetime(2024, 3, 5)})
        book.add_worksheet().write(0, 0, "Text")
    return buffer.getvalue()


PROPERTIES = {
    "doc": lambda: doc(
        [Run("Text\r")],
        **{"\x05SummaryInformation": summary(*(text.encode("cp1251") for text in ("План", "Анна")), 1251)},
    ),
    "fodt": lambda: flat_odf(
        "text",
        "<text:p>Text</text:p>",
        meta="<dc:title>План</dc:title><dc:creator>Editor</dc:creator><dc:date>2024-03-05T10:00:00</dc:date>"
        "<meta:initial-creator>Анна</meta:initial-creator>",
    ),
    "rtf": lambda: (
        r"{\rtf1\ansi\ansicpg1251{\info{\title \'cf\'eb\'e0\'ed}{\author \'c0\'ed\'ed\'e0}"
        r"{\creatim\yr2020\mo1\dy1}{\revtim\yr2024\mo3\dy5}}Text\par}"
    ),
    "xlsx": workbook_with_properties,
}


@pytest.mark.parametrize("extension", PROPERTIES)
def test_title_author_and_last_change(tmp_path, extension):
    document = read(tmp_path, f"a.{extension}", PROPERTIES[extension]())
    assert (document.title, document.fields, document.modified) == ("План", {"author": "Анна"}, "2024-03-05")


@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        ("a.docx", docx(word_paragraph("Title", "Manual") + word_paragraph("Normal", "Text")), "Manual"),
        ("a.rtf", r"{\rtf1{\stylesheet{\s1\b Heading 1;}}\pard\s1 Top\par\pard Text\par}", "Top"),
        ("a.rtf", r"{\rtf1{\stylesheet{\s1 Title;}}{\info{\title Template}}\pard\s1 Lease\par}", "Lease"),
        ("a.rtf", r"{\rtf1{\stylesheet{\s1 Table Title;}}\pard\s1 Costs\par}", ""),
        ("a.rtf", r"{\rtf1{\info{\title ????}{\author Unknown}{\revtim\yr1601\mo1\dy1}}Text\par}", ""),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_title_is_a_real_one(tmp_path, name, content, title):
    document = read(tmp_path, name, content)
    assert (document.title, document.fields, document.modified) == (title, {}, "")


def test_slides_give_notes_and_charts(tmp_path: Path):
    deck, data = Presentation(), CategoryChartData()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    data.categories = ["East", "West"]
    data.add_series("Sales", (3, 0.1 + 0.2))
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data)
    slide.notes_slide.notes_text_frame.text = "Speak up."
    deck.save(buffer := BytesIO())
    (chunk,) = chunks_of(tmp_path, "a.pptx", buffer.getvalue())
    assert (chunk.place, chunk.text) == ("slide 2", "| East | West\nSales | 3 | 0.3\n\nSpeak up.")


def test_a_slides_automatic_numbers(tmp_path):
    deck = Presentation()
    frame = deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text_frame
    frame.text = "One\nInner\nTwo\nPlain\nAgain"
    for paragraph, kind in zip(
        frame.paragraphs, ["arabicPeriod", "alphaLcParenR", "arabicPeriod", "", "arabicPeriod"], strict=True
    ):
        paragraph.level = int(kind.startswith("alpha"))
        if kind:
            own = paragraph._p.get_or_add_pPr()
            own.append(own.makeelement(own.tag.replace("pPr", "buAutoNum"), {"type": kind}))
    deck.save(buffer := BytesIO())
    assert text_of(tmp_path, "a.pptx", buffer.getvalue()) == "1. One\na) Inner\n2. Two\nPlain\n1. Again"


def test_pages_leaves_out_tracked_deletions(tmp_path):
    chunks = chunks_of(tmp_path, "a.pages", pages([("😀😀", ["Kept gone."]), ("Next", ["Text"])], (9, 14)))
    assert [chunk.text for chunk in chunks] == ["😀😀\n\nKept.", "Next\n\nText"]


@pytest.mark.skipif("numbers" not in ALL, reason="needs the iwork extra")
def test_numbers_is_read_with_the_extra_and_names_it_without(tmp_path, monkeypatch):
    content = ALL["numbers"]([("Oil", ["Weekly", "Daily"])])
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    with zipfile.ZipFile(io.BytesIO(content)) as whole:
        parts = {name: whole.read(name) for name in whole.namelist() if "Tables" not in name}
    assert not read(tmp_path, "cut.numbers", zipped(parts)).transient
    (chunk,) = chunks_of(tmp_path, "a.numbers", content)
    assert (chunk.place, chunk.text) == ("Sheet 1, Table 1, rows 1-2", "Oil | Weekly\nOil | Daily")
    assert not [*scratch.iterdir()]  # no copy stays, whether the reading went well or not
    monkeypatch.setattr(iwork, "find_spec", lambda _: None)
    assert ".[iwork]" in read(tmp_path, "a.numbers", content).reason


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.xlsx", compound_file({"EncryptedPackage": b""}), "needs a password"),
        ("a.doc", compound_file({"WordDocument": struct.pack("<10xH", 0x100)}), "needs a password"),
        (
            "a.doc",
            compound_file({"WordDocument": b"", "\tDRMContent": b""}),
            "is locked by rights management",
        ),
        ("a.odt", zipped({"META-INF/manifest.xml": "<m><encryption-data/></m>"}), "needs a password"),
        ("a.pages", zipped({".iwph": "hint"}), "needs a password"),
        ("a.key", zipped({"index.apxl": "<a/>"}), "is from Apple's iWork '09: export"),
        ("a.doc", b"\xffWPC\0\0", "is a WordPerfect document"),
        ("a.docx", b"PK broken", "is damaged"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_reasons(tmp_path: Path, name: str, content: bytes, reason: str):
    assert read(tmp_path, name, content).reason.startswith(reason)


@pytest.mark.parametrize("extension", ["docx", "xlsx", "pptx", "odt", "epub"])
def test_a_zip_bomb_is_refused_unopened(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, extension: str):
    monkeypatch.setattr(package, "MAX_UNPACKED_MB", 1)
    assert "when unpacked" in read(tmp_path, f"a.{extension}", zipped({"a.xml": bytes(2_000_000)})).reason
