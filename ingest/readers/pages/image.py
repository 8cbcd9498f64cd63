"""Photographs and scans, through OCR. A TIFF may have many pages."""

from importlib import import_module
from io import BytesIO

from ...document import Document
from ..builder import Builder
from .ocr import recognise


def read(data: bytes) -> Document:
    pillow, operations = import_module("PIL.Image"), import_module("PIL.ImageOps")
    image = pillow.open(BytesIO(data))
    pages: int = image.n_frames if image.format == "TIFF" else 1
    builder = Builder()
    for index in range(pages):
        image.seek(index)
        builder.page = index + 1 if pages > 1 else None
        upright = operations.exif_transpose(image).convert("RGBA")
        # What is transparent would otherwise turn black, like the text on it.
        builder.paragraph(
            recognise(pillow.alpha_composite(pillow.new("RGBA", upright.size, "white"), upright))
        )
    return builder.document()
