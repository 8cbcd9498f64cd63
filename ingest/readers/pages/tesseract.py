"""Lines in the scripts that RapidOCR lacks, read by Tesseract with the language files on this machine."""

import unicodedata
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from . import ocr

SURE = 0.7

Reading = tuple[str, float]  # a line's text, and the confidence in it from 0 to 1

_AS_TYPED = str.maketrans({"µ": "μ", "\u200d": None, "\u200e": None, "\u200f": None})


def read_lines(pictures: Sequence[Any], language: str, with_english: bool = False) -> list[Reading]:
    """From Pillow images of one line each."""
    if not pictures:
        return []
    tesserocr, operations = import_module("tesserocr"), import_module("PIL.ImageOps")
    folder = ocr.languages()[language]
    if with_english and (folder / "eng.traineddata").exists():
        language += "+eng"
    readings: list[Reading] = []
    with tesserocr.PyTessBaseAPI(str(folder), language) as engine:
        for picture in pictures:
            # Tesseract misreads letters that touch the edge.
            padded, text = operations.expand(picture, picture.height // 3, picture.getpixel((0, 0))), ""
            # The first mode reads better, but finds no line in Arabic with many marks.
            for mode in (tesserocr.PSM.SINGLE_LINE, tesserocr.PSM.RAW_LINE):
                engine.SetPageSegMode(mode)
                engine.SetImage(padded if mode == tesserocr.PSM.SINGLE_LINE else picture)
                if text := " ".join(engine.GetUTF8Text().translate(_AS_TYPED).split()):
                    break
            # It spells Thai's vowel "am" as two characters, which nobody types.
            text = unicodedata.normalize("NFC", text.replace("\u0e4d\u0e32", "\u0e33"))
            readings.append((text, engine.MeanTextConf() / 100))
    return readings


def _score(pictures: Sequence[Any], language: str) -> float:
    try:
        readings = read_lines(pictures, language)
    except RuntimeError:  # a damaged language file; the page then gets the note for a missing one
        return 0
    # Any language is sure of digits, and of a few letters that it makes out of a long line.
    scores = [
        score
        for (text, score), picture in zip(readings, pictures, strict=True)
        if not text.isascii() and len(text) > 0.5 * picture.width / picture.height
    ]
    return sum(scores) / len(scores) if len(scores) * 2 >= len(pictures) else 0


def best_language(pictures: Sequence[Any]) -> str | None:
    """The language in which these lines are read with most confidence, if any will do."""
    scores = {language: _score(pictures, language) for language in ocr.languages()}
    best = max(scores, key=scores.__getitem__, default=None)
    if not best or scores[best] < SURE:
        return None
    # Some languages, such as Thai, are fairly sure of any marks. True text reads far worse upside down.
    upside_down = _score([picture.rotate(180) for picture in pictures], best)
    return best if scores[best] > min(upside_down + 0.15, 0.88) else None
