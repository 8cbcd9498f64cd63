"""A PDF's letters, properties, forms and attached files, and the notes on what cannot be read."""

import random
from pathlib import Path

import pytest
from documents import read as read_saved
from pdf_maker import BODY, SCAN, at, flat, lines, make, mapped_font

from findwell.ingest.document import Document, Skipped
from findwell.ingest.readers.pages import ocr
from findwell.ingest.readers.pages.pdf import read


@pytest.fixture(autouse=True)
def without_ocr(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(ocr, "installed", lambda: False)


def test_words_are_rejoined_but_codes_keep_their_hyphen():
    page = lines(50, 130, ["A self-made im-", "peller is self-", "made for Anglo-", "Saxon pumps."])
    assert flat(read(make(page))) == "A self-made impeller is self-made for Anglo-Saxon pumps."


def test_an_accent_that_is_printed_over_a_letter_joins_it():
    # In Helvetica's own encoding, octal 310 is a diaeresis, 302 an acute and 365 an i with no dot.
    page = (
        r"BT /R 10 Tf 50 600 Td [(Sch) -111 (\310) 444 (utze and Mart) 27 (\302) 306 (\365n, don\302t)] TJ ET"
    )
    assert flat(read(make(page))) == "Schütze and Martín, don´t"


@pytest.mark.parametrize("ligature", ["لا", "\ufefb"])
def test_an_arabic_ligature_keeps_the_order_of_its_letters(ligature: str):
    font = mapped_font(["س", ligature, "م", "ع", "ل", "ي", "ك"])
    assert flat(read(make(at(300, 130, "CGFED CBA", font="M"), extra=font))) == "سلام عليكم"


def test_a_table_that_reads_from_the_right_starts_at_the_right():
    font = mapped_font("שםמחירת")
    page = (
        at(400, 130, "BA", font="M")
        + at(200, 130, "FEDC", font="M")
        + at(400, 144, "GA", font="M")
        + at(200, 144, "45")
    )
    assert flat(read(make(page, extra=font))) == "שם | מחיר שת | 45"


def test_a_font_that_maps_to_nothing_gets_a_note_and_is_not_indexed():
    font = mapped_font([chr(0xE000 + code) for code in range(8)])
    document = read(
        make(lines(50, 130), at(50, 130, "ABCD EFGH " * 5, font="M") + at(50, 300, "Signed"), extra=font)
    )
    assert document.note.startswith("page 2 is set in a font that does not say which letters it shows")
    assert flat(document, 2) == "Signed"


def test_a_stamp_up_the_margin_comes_after_the_text():
    stamp = "BT /R 10 Tf 0 1 -1 0 20 400 Tm (Draft copy) Tj ET "
    assert flat(read(make(lines(50, 130, BODY[:1]) + stamp + lines(50, 142, BODY[1:])))) == " ".join(
        [*BODY, "Draft copy"]
    )


@pytest.mark.parametrize(
    "recorded",
    [
        "",
        "0001564590-21-009205",
        "d123456d10k",
        "Microsoft Word - a.doc",
        r"C:\\work\\draft",
        "Scan 3.png",
        "draft_v2",
    ],
)
def test_a_title_that_is_none_gives_way_to_the_printed_one(recorded: str):
    page = at(50, 130, "Pump Manual", 24) + lines(50, 170)
    assert read(make(page, info=f"/Title ({recorded})")).title == "Pump Manual"


def test_a_real_title_is_kept_and_a_late_subheading_is_none():
    page = lines(50, 130) + at(50, 200, "Spare parts", font="B") + lines(50, 220)
    assert read(make(page, info="/Title (Report for 2031)")).title == "Report for 2031"
    assert read(make(page, info="/Title (0001564590-21-009205)")).title == ""


@pytest.mark.parametrize(
    ("dates", "day"),
    [
        ("/CreationDate (D:20240102) /ModDate (D:20250304101500+01'00')", "2025-03-04"),
        ("/CreationDate (D:20240102) /ModDate (D:20251399)", "2024-01-02"),
        ("/CreationDate (D:19700101000000Z)", ""),
    ],
)
def test_the_date_the_author_and_the_number_of_pages(dates: str, day: str):
    document = read(make(lines(50, 130), "", info=f"{dates} /Author (Pump Works)"))
    assert (document.modified, document.fields, document.pages) == (day, {"author": "Pump Works"}, 2)


def test_what_is_typed_into_a_form_follows_its_label_and_comments_follow_the_page():
    field = "<< /Subtype /Widget /FT /Tx /T (n) /V (Typed in) /DA (/Helv 9 Tf) /Rect [120 657 300 673] >>"
    notes = f"/Annots [{field} << /Subtype /Text /Contents (A remark) /Rect [9 90 20 99] >>]"
    page = at(50, 130, "Name:") + at(50, 160, "Town:")
    document = read(make(page, catalogue="/AcroForm << /Fields [] >>", each_page=notes))
    assert flat(document) == "Name: Typed in Town: A remark"


def test_text_in_a_font_that_the_machine_lacks_is_not_lost():
    system = "/CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >>"
    font = (
        "<< /Type /Font /Subtype /Type0 /BaseFont /Absent /Encoding /UniJIS-UCS2-H /DescendantFonts "
        f"[<< /Type /Font /Subtype /CIDFontType0 /BaseFont /Absent {system} >>] >>"
    )
    text = "毎月ポンプを点検する"
    page = "".join(
        f"BT /M 10 Tf {50 + 10 * n} 600 Td <{ord(letter):04X}> Tj ET " for n, letter in enumerate(text)
    )
    assert flat(read(make(page, extra=[font]))).replace(" ", "") == text


def test_scans_are_named_with_the_way_to_read_them(tmp_path: Path):
    document = read(make(at(50, 130, "Text"), "", SCAN, SCAN + " " + at(50, 130, "Stamp"), "", SCAN))
    assert document.note.startswith('pages 3-4, 6 are scanned: run pip install ".[ocr]"')
    assert ".[ocr]" in read_saved(tmp_path, "b.pdf", make(SCAN)).reason
    assert ".[ocr]" in read_saved(tmp_path, "c.JPG", b"\xff\xd8").reason


def test_a_damaged_file_is_read_in_part_or_gets_a_reason(tmp_path: Path):
    dice, whole = random.Random(1), make(lines(50, 130), lines(50, 130), bookmarks=[("Seals", 2, 0)])
    assert "damaged" in read_saved(tmp_path, "a.pdf", whole[:60]).reason
    for _ in range(40):
        cut = dice.randrange(20, len(whole))
        result = read_saved(tmp_path, "a.pdf", whole[:cut] + whole[cut + 30 :])
        assert isinstance(result, Document) or (isinstance(result, Skipped) and "(" not in result.reason)
