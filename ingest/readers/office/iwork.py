"""Apple's Pages and Keynote, and the way to the reader for Numbers."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from itertools import pairwise

from ...document import NEEDS_PASSWORD, Document, Unreadable
from ..builder import Builder
from ..registry import read_bytes
from .flow import Paragraph, add_items, flow_document, style_level
from .iwa import Message, Stored, objects
from .package import Package
from .properties import Properties, finish
from .sniff import reads

EXPORT = "export it as PDF or to an Office format"
_ROOT, _PAGES_ROOT, _TEXT, _TABLE_DATA = 1, 10000, (2001, 2005), 6005
_PARAGRAPH = re.compile("[^\n\x04\x05\x0c\u2029]+")
_CHARACTERS = str.maketrans({"\u2028": "\n", "\ufffc": ""})  # the second stands for a picture or a table
_TABLES_NOTE = f"its tables give their words alone, without rows or numbers: {EXPORT}"


class _Archive:
    def __init__(self, stored: dict[int, Stored]) -> None:
        self.stored = stored
        self.texts = [key for key, each in stored.items() if each.type in _TEXT]

    def get(self, key: int) -> Message:
        return Message(self.stored[key].data) if key in self.stored else Message()

    def _level(self, key: int) -> int:
        """Of a paragraph style. One that was changed by hand has no name, only a parent."""
        style = self.get(key).at(1)
        name = style.text(1) or self.get(style.reference(3)).at(1).text(1)
        return 1 if name == "Heading" else style_level(name)

    def paragraphs(self, key: int) -> Iterator[Paragraph]:
        storage = self.get(key)
        # Positions count UTF-16 units. Tracked deletions are blanked, so that the positions hold.
        units = bytearray(storage.text(3).encode("utf-16-le"))
        changes = [(entry.integer(1), entry.reference(2)) for entry in storage.at(22).messages(1)]
        for (start, deletion), (end, _) in pairwise([*changes, (len(units) // 2, 0)]):
            if deletion:
                units[2 * start : 2 * end] = "\ufffc".encode("utf-16-le") * (
                    len(units[2 * start : 2 * end]) // 2
                )
        # A paragraph with no style of its own has that of the one before.
        styles = [
            (entry.integer(1), style) for entry in storage.at(5).messages(1) if (style := entry.reference(2))
        ]
        levels = {style: self._level(style) for style in {style for _, style in styles}}
        wide = 0  # characters so far that take two units
        for found in _PARAGRAPH.finditer(units.decode("utf-16-le", "replace")):
            at = bisect_right(styles, found.start() + wide, key=lambda style: style[0])
            wide += len(found[0].encode("utf-16-le")) // 2 - len(found[0])
            yield Paragraph(found[0].translate(_CHARACTERS), levels[styles[at - 1][1]] if at else 0)

    def table_words(self) -> list[Paragraph]:
        lists = (self.get(key) for key, each in self.stored.items() if each.type == _TABLE_DATA)
        words = [entry.text(3) for each in lists if each.integer(1) == 1 for entry in each.messages(3)]
        return [Paragraph(text) for text in words if text]

    def slides(self) -> Iterator[int]:
        tree = self.get(self.get(_ROOT).reference(2)).at(3)
        waiting = [each.integer(1) for each in reversed(tree.messages(2) or tree.messages(1))]
        seen: set[int] = set()
        while waiting:
            if (key := waiting.pop()) not in seen:
                seen.add(key)
                node = self.get(key)
                if (slide := node.reference(2)) in self.stored:
                    yield slide
                waiting += [child.integer(1) for child in reversed(node.messages(1))]


def _pages(archive: _Archive) -> Document:
    body, cells = archive.get(_ROOT).reference(4), archive.table_words()
    others = (archive.paragraphs(key) for key in archive.texts if key != body)
    return flow_document(
        archive.paragraphs(body), [*others, cells], Properties(), _TABLES_NOTE if cells else ""
    )


def _keynote(archive: _Archive) -> Document:
    by_part: dict[str, list[int]] = {}  # each slide has a part to itself
    for key in archive.texts:
        by_part.setdefault(archive.stored[key].part, []).append(key)
    builder, slides = Builder(), list(archive.slides())
    for number, slide in enumerate(slides, start=1):
        builder.turn_to(number, "slide")
        shape = archive.get(archive.get(slide).reference(5)).at(1)
        title = shape.reference(4) or shape.reference(2)
        builder.heading(1, " ".join(each.text for each in archive.paragraphs(title)))
        for key in by_part.get(archive.stored[slide].part, ()):
            add_items(builder, (Paragraph(each.text) for each in archive.paragraphs(key) if key != title))
    builder.leave()
    builder.page, builder.place = None, "tables"
    cells = archive.table_words()
    for part, keys in by_part.items():
        cells += [each for key in keys if "Tables/" in part for each in archive.paragraphs(key)]
    builder.paragraph("\n".join(each.text for each in cells))
    return finish(builder, Properties(), _TABLES_NOTE if cells else "", len(slides))


def _from_2009(package: Package) -> Document:
    """No library reads its XML, but it often holds a PDF of itself."""
    if any(part.compress_type > 99 or part.flag_bits & 1 for part in package.zip.infolist()):
        raise Unreadable(NEEDS_PASSWORD)
    if "QuickLook/Preview.pdf" not in package:
        raise Unreadable(f"is from Apple's iWork '09: {EXPORT}")
    preview = read_bytes("Preview.pdf", package.open("QuickLook/Preview.pdf").read())
    return replace(preview, note=preview.note or "was read from its PDF preview, which has no comments")


@reads("iwork")
def read(data: bytes) -> Document:
    package = Package(data)
    names = package.zip.namelist()
    if any(name.endswith(".iwph") for name in names):
        raise Unreadable(NEEDS_PASSWORD)
    if index := next((name for name in names if name.endswith("Index.zip")), None):
        package = Package(package.open(index).read())
    archive = _Archive(objects(package))
    if _ROOT not in archive.stored:
        return _from_2009(package)
    if archive.stored[_ROOT].type == _PAGES_ROOT:
        return _pages(archive)
    if any("Slide" in each.part for each in archive.stored.values()):
        return _keynote(archive)
    if not find_spec("numbers_parser"):
        raise Unreadable(
            'is a Numbers workbook: run pip install ".[iwork]" in the findwell checkout to read it'
        )
    return import_module(".iwork_numbers", __package__).read(data)
