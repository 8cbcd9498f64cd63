"""PDFium's characters of a page, with their boxes and their fonts."""

import ctypes
import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import repeat
from math import atan2, degrees
from statistics import mode
from typing import Any

from .glyphs import Box
from .pdfium import raw

HYPHEN = "\ufffe"  # PDFium's mark for a hyphen at the end of a line

_SAMPLE = 40  # characters of a page
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|[cs][mf]bx|[-,.]bd?i?$", re.IGNORECASE)
_ITALIC = re.compile(rb"ital|obli|cmti|[-,.]b?it?$", re.IGNORECASE)


@cache
def _function(name: str, outputs: int, result: Any = ctypes.c_int) -> Any:
    """A PDFium function that takes plain addresses, which halves the cost of a call."""
    signature = ctypes.CFUNCTYPE(result, ctypes.c_void_p, ctypes.c_int, *[ctypes.c_void_p] * outputs)
    return ctypes.cast(getattr(raw, f"FPDFText_{name}"), signature)


@cache
def _face(name: bytes) -> tuple[bool, bool]:
    return _BOLD.search(name) is not None, _ITALIC.search(name) is not None


class Characters:
    """Asks PDFium about many characters of a page at once."""

    def __init__(self, page: Any) -> None:
        self._load(page)
        # PDFium sorts the words of each line as the page is shown, and so jumbles text that lies on its side.
        if (rotation := self._rotation()) != page.get_rotation() and self._page.count_chars():
            page.set_rotation(rotation)
            self._load(page)
        self._name = ctypes.create_string_buffer(256)
        self.text: str = self._page.get_text_range()
        if len(self.text) != (count := self._page.count_chars()):
            # PDFium leaves some characters out of its text, and then the indexes of the rest are off.
            codes = self.values("GetUnicode", range(count))
            self.text = "".join(chr(code) if 0 <= code < 0x110000 else "\ufffd" for code in codes)
            self.text = self.text.replace("\x02", HYPHEN)

    def _load(self, page: Any) -> None:
        self._page = page.get_textpage()
        self._address = ctypes.cast(self._page.raw, ctypes.c_void_p).value

    def _sample(self) -> list[int]:
        count = self._page.count_chars()
        indexes = range(0, count, count // _SAMPLE + 1)
        return [
            at
            for at, code in zip(indexes, self.values("GetUnicode", indexes), strict=True)
            if code not in (10, 13, 32)
        ]

    def _rotation(self) -> int:
        """The degrees, clockwise, that would set most of the text upright."""
        sample = self._sample()
        matrices, sizes = (
            self.filled("GetMatrix", sample, "f", 6),
            self.values("GetFontSize", sample, ctypes.c_double),
        )
        angles = [atan2(b * size, a * size) for (a, b, *_), size in zip(matrices, sizes, strict=True)]
        return mode([round(degrees(angle) / 90) % 4 * 90 for angle in angles] or [0])

    def values(self, name: str, indexes: Sequence[int], result: Any = ctypes.c_int) -> list[Any]:
        return list(map(_function(name, 0, result), repeat(self._address), indexes))

    def filled(self, name: str, indexes: Sequence[int], kind: str, width: int, outputs: int = 1) -> list[Any]:
        """For a function that fills in `width` numbers, as floats ("f") or doubles ("d")."""
        if not indexes:
            return []
        size = 4 if kind == "f" else 8
        buffer = ctypes.create_string_buffer(size * width * len(indexes))
        start = ctypes.addressof(buffer)
        addresses = [range(start + at * size, start + len(buffer), size * width) for at in range(outputs)]
        fill: Callable[..., int] = _function(name, outputs)
        list(map(fill, repeat(self._address), indexes, *addresses))
        view: Any = memoryview(buffer).cast("B")
        return view.cast(kind, (len(indexes), width)).tolist()

    def boxes(self, indexes: Sequence[int]) -> list[Box]:
        return self.filled("GetLooseCharBox", indexes, "f", 4)

    def face(self, index: int) -> tuple[bool, bool]:
        """Whether a character is bold, and whether it is italic."""
        self._name.value = b""
        raw.FPDFText_GetFontInfo(self._page.raw, index, self._name, len(self._name), None)
        bold, italic = _face(self._name.value)
        return bold or raw.FPDFText_GetFontWeight(self._page.raw, index) == 700, italic

    def lack_a_map(self) -> bool:
        """Whether most of them are in a font that does not say which letters its glyphs are."""
        sample = self._sample()
        return self.values("HasUnicodeMapError", sample).count(1) * 2 > len(sample)
