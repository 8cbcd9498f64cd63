"""OCR, on pictures that the tests draw."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import pytest
from pdf_maker import at, flat, make, mapped_font

from findwell.ingest.readers.pages import image, ocr, pdf

pytestmark = pytest.mark.skipif(not ocr.installed(), reason="needs the ocr extra")

SAMPLES = {
    "vie": "Tiền thuê phải được trả trước ngày mùng năm",
    "rus": "Плата вносится до пятого числа месяца",
    "ara": "تم توقيع العقد في مدينة القاهرة",
}


@pytest.fixture(autouse=True)
def offline(monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    monkeypatch.setattr("socket.socket.connect", None)
    monkeypatch.setattr("socket.getaddrinfo", None)
    yield
    ocr.languages.cache_clear()


@pytest.fixture
def language_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    ocr.languages.cache_clear()
    return tmp_path


def drawn(*texts: tuple[int, int, str], angle: int = 0, kind: str = "PNG") -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    try:
        font = ImageFont.truetype("DejaVuSans.ttf", 32)
    except OSError:
        if not all(text.isascii() for _, _, text in texts):
            pytest.skip("needs the font DejaVu Sans")
        font = ImageFont.load_default(32)
    picture = Image.new("RGBA", (900, 740), "white" if kind == "PDF" else 0)
    for x, y, text in texts:
        ImageDraw.Draw(picture).text((x, y), text, "black", font)
    picture.rotate(angle, expand=True).convert("RGB" if kind == "PDF" else "RGBA").save(
        buffer := BytesIO(), kind
    )
    return buffer.getvalue()


@pytest.mark.parametrize("angle", [0, 90, 180])
def test_a_picture_is_read_whichever_way_it_lies(angle: int):
    document = image.read(
        drawn((40, 40, "Grease the bearing monthly"), (40, 84, "and check the oil"), angle=angle)
    )
    assert (flat(document), document.note) == ("Grease the bearing monthly and check the oil", "")


@pytest.mark.parametrize("language", SAMPLES)
def test_a_script_that_rapidocr_lacks_is_read_by_tesseract(language: str):
    from PIL import features

    if language not in ocr.languages():
        pytest.skip(f"needs Tesseract's language file {language}")
    if language == "ara" and not features.check("raqm"):
        pytest.skip("this Pillow cannot draw Arabic")
    document = image.read(drawn((40, 40, SAMPLES[language]), (40, 100, "Grease the bearing monthly")))
    assert (flat(document), document.note) == (f"{SAMPLES[language]} Grease the bearing monthly", "")


@pytest.mark.parametrize("language", ["vie", "rus"])
def test_without_a_usable_language_file_a_note_says_what_to_install(language: str, language_folder: Path):
    (language_folder / f"{language}.traineddata").write_bytes(b"")
    assert "install Tesseract's file for its language" in image.read(drawn((40, 40, SAMPLES[language]))).note


def test_a_scanned_table_keeps_its_empty_cells():
    rows = [["Item", "Paid", "Owed"], ["Rent", "950.00", ""], ["Wages", "", "2100.00"]]
    cells = [(40 + 300 * x, 200 + 56 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    assert flat(pdf.read(drawn(*cells, kind="PDF"))) == "Item | Paid | Owed Rent | 950.00 Wages | | 2100.00"


def test_a_page_whose_font_maps_to_nothing_is_read_from_its_picture():
    font = mapped_font([chr(0xE000 + code) for code in range(26)])
    document = pdf.read(make(at(50, 130, "GREASE THE BEARING", 20, "M"), extra=font))
    assert (flat(document), document.note) == ("GREASE THE BEARING", "")


def test_a_new_language_changes_the_recipe(language_folder: Path):
    before = ocr.recipe()
    (language_folder / "vie.traineddata").touch()
    ocr.languages.cache_clear()
    assert (before, ocr.recipe()) == ("+ocr", "+ocr+vie")
