"""What a PDF records about itself, and the files that it holds."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ...document import Fields
from ..builder import label
from ..recorded import author_field, last_change
from .pdfium import pdfium, raw

_DATE = re.compile(r"(?:D:)?\s*(\d{4})-?(\d\d)-?(\d\d)")
_NO_TITLE = re.compile(
    r"[a-z]:[\\/]|\\\\|/\w+/|\w+://|.*\.(?:png|jpe?g|tiff?|html?|txt|xml|e?ps|qx[dp]|cdr|fm|wpd|pages|key|pmd|ai|od[gps])$"
    r"|(?:paper |no )?title(?:$| \()",
    re.IGNORECASE,
)
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])|[^\W\d_a-zA-Z]{2}")


def _value(file: Any, key: str) -> str:
    with suppress(UnicodeError):
        return label(file.get_metadata_value(key), 300)
    return ""


def recorded_title(file: Any) -> str:
    """Nothing if it is a path, a file's name or a serial number, as many programs fill in."""
    title = _value(file, "Title")
    letters = sum(map(len, _WORD.findall(title)))
    is_serial = letters < 2 or (" " not in title and sum(map(str.isdigit, title)) > 4)
    return "" if is_serial or _NO_TITLE.match(title) else title


def recorded_author(file: Any) -> Fields:
    return author_field([_value(file, "Author")])


def recorded_date(file: Any) -> str:
    matches = (_DATE.match(_value(file, key)) for key in ("ModDate", "CreationDate"))
    return last_change(*("-".join(match.groups()) for match in matches if match))


def _string(annotation: Any, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")


def annotations(page: Any) -> Iterator[tuple[str, Any]]:
    """Each comment or field of a page: its text, and the file that is attached to it, if any."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(note)
        if subtype not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            held = subtype == raw.FPDF_ANNOT_FILEATTACHMENT and raw.FPDFAnnot_GetFileAttachment(note)
            yield _string(note, b"Contents"), pdfium.PdfAttachment(held, page.pdf) if held else None
        raw.FPDFPage_CloseAnnot(note)
