"""PDF, page by page, under the headings that its bookmarks give."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from itertools import groupby
from typing import Any

from ...document import NEEDS_PASSWORD, Document, Unreadable
from ..builder import Builder, as_seen, label
from . import ocr

pdfium: Any = import_module("pypdfium2")  # it has no type hints
raw = pdfium.raw

_STAMP = 40  # characters; a scanner or a court may print this much on a page that is a picture
_SAMPLE = 12  # objects of a page
_OCR_PIXELS = 2000
_UNSPACED = "[\u0e00-\u0eff\u3001\u3040-\u30ff\u3400-\u9fff\uff0c]"
_WRAP = re.compile(rf"\n(?<=[^\n]{{15}}{_UNSPACED}\n)(?={_UNSPACED})")  # a short line is a heading or a cell
_HYPHEN = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
_LAST_WORD, _FIRST_WORD = re.compile(r"\b\w*\Z"), re.compile(r"\w*")


def _rejoin(text: str) -> str:
    """Undo line ends within words. A hyphen stays in a code, or in a compound seen elsewhere on the page."""
    first, *rest = text.split(_HYPHEN)
    parts = [first]
    for part in rest:
        before, after = "".join(_LAST_WORD.findall(parts[-1][-30:])), _FIRST_WORD.findall(part[:30])[0]
        one_word = after.isalpha() and before.isalpha() and after[0].isupper() == before[-1].isupper()
        parts += ["" if one_word and f"{before}-{after}" not in text else "-", part]
    return _WRAP.sub("", as_seen("".join(parts)).replace(" \n", "\n"))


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


def _comments(page: Any) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(note) not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            size = raw.FPDFAnnot_GetStringValue(note, b"Contents", None, 0)
            buffer = (ctypes.c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(note, b"Contents", buffer, size)
            yield bytes(buffer)[:-2].decode("utf-16-le", "replace")
        raw.FPDFPage_CloseAnnot(note)


def _add_page(builder: Builder, text: str, bookmarks: Sequence[tuple[int, str]]) -> None:
    done = 0
    for level, name in bookmarks:
        words = r"\s*".join(map(re.escape, name.split()))
        if match := re.compile(rf"^(?:\w{{0,9}} ?[\d.]+ )?{words}$", re.I | re.M).search(text, done):
            builder.paragraph(text[done : match.start()])
            done = match.end()
        builder.enter(level, name)
        builder.add(match[0] + "\n" if match else "", "heading")
    builder.paragraph(text[done:])


def _name_pages(numbers: Sequence[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    spans = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    listed = ", ".join(spans[:20]) + (" and more" if len(spans) > 20 else "")
    return f"pages {listed} are" if len(numbers) > 1 else f"page {listed} is"


class _Pdf:
    def __init__(self, data: bytes) -> None:
        self.data = data
        try:
            self.file = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise Unreadable(NEEDS_PASSWORD) from error
            raise
        self.is_form = self.file.get_formtype() != raw.FORMTYPE_NONE
        self.file.init_forms()

    @cached_property
    def second_opinion(self) -> Any:
        """A parser that needs no fonts, but now and then glues words together."""
        return import_module("pdf_oxide").PdfDocument.from_bytes(self.data)

    def bookmarks(self) -> dict[int, list[tuple[int, str]]]:
        by_page: defaultdict[int, list[tuple[int, str]]] = defaultdict(list)
        for bookmark in self.file.get_toc():
            with suppress(UnicodeError):
                if (target := bookmark.get_dest()) and (name := label(bookmark.get_title())):
                    by_page[target.get_index()].append((bookmark.level + 1, name))
        return by_page

    def text(self, index: int) -> tuple[str, bool]:
        """A page's text, and whether it is a scan that was left unread."""
        page = self.file[index]
        comments = list(_comments(page))
        # Flattening turns what was typed into a form into page content.
        if self.is_form and comments and raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY):
            page.close()
            page = self.file[index]
        text: str = page.get_textpage().get_text_range()
        if _lost_text(page):
            with suppress(Exception):
                other: str = self.second_opinion.extract_text(index)
                text = other if len("".join(other.split())) > 1.1 * len("".join(text.split())) else text
        scanned = _is_scan(page, text)
        if scanned and ocr.installed():
            picture = page.render(_OCR_PIXELS / max(page.get_size())).to_pil()
            text, scanned = max(text, ocr.recognise(picture), key=len), False
        page.close()
        return "\n\n".join([_rejoin(text), *(note for note in comments if note not in text)]), scanned


def read(data: bytes) -> Document:
    pdf = _Pdf(data)
    builder, bookmarks = Builder(), pdf.bookmarks()
    with suppress(UnicodeError):
        builder.name(pdf.file.get_metadata_value("Title"))
    scans: list[int] = []
    damaged: list[int] = []
    for index in range(len(pdf.file)):
        builder.page = index + 1
        try:
            text, scanned = pdf.text(index)
        except pdfium.PdfiumError:
            damaged.append(builder.page)
            continue
        scans += [builder.page] * scanned
        _add_page(builder, text, bookmarks.get(index, ()))
    pdf.file.close()
    notes = [f"{_name_pages(scans)} scanned: {ocr.ADVICE} to read scans"] if scans else []
    notes += [f"{_name_pages(damaged)} damaged"] if damaged else []
    return builder.document("; ".join(notes))
