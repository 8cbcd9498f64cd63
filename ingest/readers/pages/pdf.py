"""PDF: its pages with their layout, and the files that it holds."""

import ctypes
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from typing import Any

from ...document import Document
from ..builder import Builder
from . import ocr
from .bookmarks import read_bookmarks
from .characters import Characters
from .columns import beside_labels
from .compose import compose
from .extract import extract
from .glyphs import is_garbage, is_legible
from .notes import page_notes
from .pdfium import open_pdf, pdfium, raw
from .properties import annotations, recorded_author, recorded_date, recorded_title
from .recognition import UNSURE, recognise
from .span import Page, plain_page

_STAMP = 40  # characters; a scanner or a court may print this much on a page that is a picture
_SAMPLE = 12  # objects of a page
_OCR_PIXELS = 2000
_SCANNED = f"scanned: {ocr.ADVICE} to read scans"
_DYNAMIC_FORM = "is an XFA form, whose content only Adobe Reader shows: print it to PDF from there"
_GARBLED = f"set in a font that does not say which letters it shows: {ocr.ADVICE} to read such pages"


def _lost_text(page: Any) -> bool:
    """PDFium drops text that has no width, and so has any in a font that this machine lacks."""
    count = raw.FPDFPage_CountObjects(page)
    left, bottom, right, top = edges = [ctypes.c_float() for _ in range(4)]
    sample = range(0, count, count // _SAMPLE + 1)
    empty = 0
    for index in sample:
        item = raw.FPDFPage_GetObject(page, index)
        if raw.FPDFPageObj_GetType(item) == raw.FPDF_PAGEOBJ_TEXT and raw.FPDFPageObj_GetBounds(item, *edges):
            # A lone space has no width either, but then no height.
            empty += (right.value - left.value < 0.01) * (_SAMPLE if top.value > bottom.value + 1 else 1)
    return empty * 2 > len(sample)


def _is_scan(page: Any, text: str) -> bool:
    if len(text.strip()) > _STAMP:
        return False
    images = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    if not text.strip():  # text turned into curves needs OCR too
        return bool(images) or raw.FPDFPage_CountObjects(page) > 200
    boxes = (image.get_bounds() for image in images)
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return covered > 0.7 * page.get_width() * page.get_height()


def _length(text: str) -> int:
    return len("".join(text.split()))


class _Pdf:
    def __init__(self, file: Any, data: bytes) -> None:
        self.file, self.data = file, data
        self.is_form = file.get_formtype() != raw.FORMTYPE_NONE
        self.attachments: list[Any] = [file.get_attachment(at) for at in range(file.count_attachments())]

    @cached_property
    def second_opinion(self) -> Any:
        """A parser that needs no fonts, but now and then glues words together."""
        return import_module("pdf_oxide").PdfDocument.from_bytes(self.data)

    def _content(self, sheet: Any, index: int) -> tuple[Page, str]:
        characters = Characters(sheet)
        text, page = characters.text, extract(sheet, characters)
        if _lost_text(sheet):
            with suppress(Exception):
                other: str = self.second_opinion.extract_text(index)
                if _length(other) > 1.1 * _length(text):
                    return plain_page(other), ""
        if is_garbage(text, characters.lack_a_map()):
            fault = _GARBLED
            page.spans = [span for span in page.spans if is_legible(span.text)]
            page.aside = ""
        elif _is_scan(sheet, text):
            fault = _SCANNED
        else:
            return page, ""
        if not ocr.installed():
            return page, fault
        seen, unsure = recognise(sheet.render(_OCR_PIXELS / max(sheet.get_size())).to_pil())
        return max(page, seen, key=lambda each: sum(len(span.text) for span in each.spans)), UNSURE * unsure

    def page(self, index: int) -> tuple[Page, str]:
        """A page, and what is wrong with it."""
        try:
            sheet = self.file[index]
            notes = list(annotations(sheet))
            # Flattening turns what was typed into a form into page content.
            printed = len(extract(sheet, Characters(sheet)).spans) if self.is_form and notes else None
            if printed is not None and raw.FPDFPage_Flatten(sheet, raw.FLAT_NORMALDISPLAY):
                sheet.close()
                sheet = self.file[index]
            with closing(sheet):
                page, fault = self._content(sheet, index)
            if printed and not fault:
                page.spans = beside_labels(page.spans[:printed], page.spans[printed:])
        except pdfium.PdfiumError:
            return Page([]), "damaged"
        self.attachments += [attachment for _, attachment in notes if attachment]
        shown = " ".join(span.text for span in page.spans) if notes else ""
        comments = [text for text, _ in notes if " ".join(text.split()) not in shown]
        page.aside = "\n\n".join([page.aside, *comments])
        return page, fault

    def parts(self) -> tuple[Document, ...]:
        if not self.attachments:
            return ()
        from .attachments import read_attachments  # it brings in the rules of the walk

        return tuple(read_attachments(self.attachments))


def read(data: bytes) -> Document:
    with closing(open_pdf(data)) as file:
        pdf, builder = _Pdf(file, data), Builder(recorded_title(file))
        pages = [pdf.page(index) for index in range(len(file))]
        shown_title = compose(builder, [page for page, _ in pages], read_bookmarks(file))
        notes = page_notes({number: fault for number, (_, fault) in enumerate(pages, start=1)})
        notes += [_DYNAMIC_FORM] * (file.get_formtype() == raw.FORMTYPE_XFA_FULL)
        parts = pdf.parts()
        if len(parts) > 1 and len(pages) == 1:  # a portfolio's cover only advertises a viewer
            shown_title = ""
        return replace(
            builder.document("; ".join(notes)),
            # A recorded title of one word is most often the name of the file that it was printed from.
            title=builder.title if " " in builder.title else shown_title or builder.title,
            modified=recorded_date(file),
            fields=recorded_author(file),
            pages=len(pages),
            parts=parts,
        )
