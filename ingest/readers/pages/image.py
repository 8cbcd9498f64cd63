"""Photographs and scans, through OCR. A TIFF may have many pages."""

from dataclasses import replace
from importlib import import_module
from io import BytesIO

from ...document import Document
from ..builder import Builder
from .compose import compose
from .notes import page_notes
from .recognition import UNSURE, recognise
from .span import Page


def read(data: bytes) -> Document:
    pillow, operations = import_module("PIL.Image"), import_module("PIL.ImageOps")
    image = pillow.open(BytesIO(data))
    count: int = image.n_frames if image.format == "TIFF" else 1
    pages: list[Page] = []
    faults: dict[int, str] = {}
    for index in range(count):
        image.seek(index)
        upright = operations.exif_transpose(image).convert("RGBA")
        # What is transparent would otherwise turn black, like the text on it.
        page, unsure = recognise(pillow.alpha_composite(pillow.new("RGBA", upright.size, "white"), upright))
        pages.append(page)
        faults[index + 1] = UNSURE if unsure else ""
    builder = Builder()
    title = compose(builder, pages, {}, numbered=count > 1)
    note = "; ".join(page_notes(faults)) if count > 1 else faults[1] and f"is {UNSURE}"
    return replace(builder.document(note), title=title, pages=count if count > 1 else None)
