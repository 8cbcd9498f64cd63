"""What the `ocr` extra can do on this machine. This loads no engine, as every file's recipe asks it."""

import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

ADVICE = 'run pip install ".[ocr]" in the findwell checkout'


# Tesseract's names for the languages that RapidOCR cannot spell.
_LANGUAGES = (
    "vie rus ukr bel bul srp mkd kaz mon ell ara fas urd heb kor tha lao khm mya "
    "hin mar nep ben guj pan tam tel kan mal sin amh hye kat"
)
# Where Debian, Fedora, Arch, Homebrew and the Windows installer put Tesseract's language files.
_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/opt/homebrew/share/tessdata",
    "/usr/local/share/tessdata",
    "C:/Program Files/Tesseract-OCR/tessdata",
)


@cache
def installed() -> bool:
    return find_spec("rapidocr") is not None


@cache
def languages() -> dict[str, Path]:
    """Tesseract's languages that are on this machine, each with its folder."""
    if find_spec("tesserocr") is None:
        return {}
    chosen = os.environ.get("TESSDATA_PREFIX")
    folders = [Path(chosen)] if chosen else [Path(sys.prefix, "share", "tessdata"), *map(Path, _FOLDERS)]
    return {
        name: folder
        for name in _LANGUAGES.split()
        for folder in reversed(folders)
        if os.access(folder / f"{name}.traineddata", os.R_OK)
    }


def recipe() -> str:
    """Changes when a scan would be read better than before."""
    return "+".join(["", "ocr", *languages()]) if installed() else ""
