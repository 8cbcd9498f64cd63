"""A picture of one page of a PDF."""

import struct
import zlib
from contextlib import closing
from threading import Lock

from ...document import Unreadable
from .pdfium import open_pdf, pdfium, raw

LONG_SIDE = 1400  # pixels

_ONE_AT_A_TIME = Lock()  # PDFium is not thread-safe, and a server answers in threads


def _png(pixels: bytes, width: int, height: int, stride: int) -> bytes:
    """Rows of RGB as a PNG file. Pillow would do this, but comes only with the `ocr` extra."""
    rows = b"".join(b"\0" + pixels[at : at + 3 * width] for at in range(0, height * stride, stride))
    chunks = [
        b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(rows),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )


def render_page(data: bytes, page: int) -> bytes:
    """A PNG of this page, counted from 1. Its long side is the same whatever the size of the paper."""
    with _ONE_AT_A_TIME, closing(open_pdf(data)) as file:
        if not 1 <= page <= len(file):
            raise Unreadable(f"has no page {page}: its pages are 1 to {len(file)}")
        try:
            sheet = file[page - 1]
            # PDFium rounds a size up, so aim just below.
            scale = (LONG_SIDE - 0.01) / max(sheet.get_size())
            bitmap = sheet.render(scale, force_bitmap_format=raw.FPDFBitmap_BGR, rev_byteorder=True)
        except (pdfium.PdfiumError, ValueError, ZeroDivisionError) as error:
            raise Unreadable(f"is damaged on page {page}") from error
        with closing(bitmap):
            return _png(bytes(bitmap.buffer), bitmap.width, bitmap.height, bitmap.stride)
