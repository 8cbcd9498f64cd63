"""PDFium, and how a file is opened with it."""

import logging
from importlib import import_module
from typing import Any

from ...document import NEEDS_PASSWORD, Unreadable

pdfium: Any = import_module("pypdfium2")  # it has no type hints
raw = pdfium.raw

logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # it advises another build for each XFA form


def open_pdf(data: bytes) -> Any:
    try:
        file = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable(NEEDS_PASSWORD if locked else "is damaged, or is not a PDF") from error
    file.init_forms()
    return file
