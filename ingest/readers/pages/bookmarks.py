"""Bookmarks, each tied to the line of its page that it names."""

import ctypes
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..builder import label
from .headings import FOUND
from .layout import Item, Paragraph
from .pdfium import raw

_NUMBERING = re.compile(r"\w{0,9} ?[\dIVX.]+[A-Z]?[.:]? ")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_CHOICES = 3  # lines that print the same name
_LONGEST = 3  # lines of a heading


@dataclass(slots=True)
class Bookmark:
    level: int
    name: str
    y: float | None  # where it points on its page, from the top down
    heading: Paragraph | None = None  # its name as the page prints it


def read_bookmarks(file: Any) -> dict[int, list[Bookmark]]:
    """By the index of their page."""
    by_page: defaultdict[int, list[Bookmark]] = defaultdict(list)
    has_x, has_y, has_zoom = (ctypes.c_int() for _ in range(3))
    x, y, zoom = (ctypes.c_float() for _ in range(3))
    for entry in file.get_toc():
        with suppress(UnicodeError):
            if (target := entry.get_dest()) and (name := label(entry.get_title())):
                placed = (
                    raw.FPDFDest_GetLocationInPage(target, has_x, has_y, has_zoom, x, y, zoom) and has_y.value
                )
                by_page[target.get_index()].append(
                    Bookmark(entry.level + 1, name, -y.value if placed else None)
                )
    return by_page


def _key(text: str) -> str:
    return _NOT_A_LETTER.sub("", text).casefold()


def _printed(items: Sequence[Item]) -> dict[str, list[tuple[int, int, int]]]:
    """Every few lines that a bookmark might name: the paragraph's index, and the lines' start and end."""
    places: defaultdict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for at, item in enumerate(items):
        if isinstance(item, Paragraph):
            keys = [_key(line.text) for line in item.lines]
            for start, line in enumerate(item.lines):
                number = _NUMBERING.match(line.text)
                for end in range(start + 1, min(start + _LONGEST, len(keys)) + 1):
                    key = "".join(keys[start:end])
                    for each in {key, key[len(_key(number[0])) :] if number else key}:
                        places[each].append((at, start, end))
    return places


def _is_heading(item: Item) -> bool:
    return isinstance(item, Paragraph) and item.level > 0


def place_bookmarks(items: list[Item], bookmarks: Sequence[Bookmark]) -> list[Item | Bookmark]:
    """A page with its bookmarks in place of the lines that they name, or else where they point."""
    printed = _printed(items)
    cuts: defaultdict[int, list[tuple[int, int, Bookmark]]] = defaultdict(list)
    at = line = 0
    for bookmark in bookmarks:
        places = printed.get(_key(bookmark.name) or " ", [])
        first = bisect_left(places, (at, line))
        if later := places[first : first + _CHOICES]:
            # A running header or a table of contents may print the name too.
            at, start, line = next((place for place in later if _is_heading(items[place[0]])), later[0])
        else:
            top = bookmark.y
            below = at if top is None else next((n for n in range(at, len(items)) if items[n].y > top), at)
            at, line = (below, 0) if below > at else (at, line)
            start = line
        cuts[at].append((start, line, bookmark))
    placed: list[Item | Bookmark] = []
    for index, item in enumerate(items):
        done = 0
        for start, end, bookmark in cuts.pop(index, ()):
            if isinstance(item, Paragraph):
                placed += [Paragraph(item.lines[done:start])] * (start > done)
                if end > start:
                    bookmark.heading = (
                        item if end - start == len(item.lines) else Paragraph(item.lines[start:end])
                    )
            placed.append(bookmark)
            done = end
        if not done:
            placed.append(item)
        elif isinstance(item, Paragraph) and item.lines[done:]:
            placed.append(Paragraph(item.lines[done:]))
    return placed + [bookmark for rest in cuts.values() for _, _, bookmark in rest]


def align_levels(pages: Sequence[Sequence[Item | Bookmark]]) -> None:
    """A heading that the bookmarks left out, as "References" often is, joins those in its own type."""
    levels: defaultdict[tuple[float, bool], Counter[int]] = defaultdict(Counter)
    loose: defaultdict[tuple[float, bool], list[Paragraph]] = defaultdict(list)
    for item in (item for page in pages for item in page):
        heading = item.heading if isinstance(item, Bookmark) else item
        if isinstance(heading, Paragraph) and heading.level >= FOUND and (style := heading.style):
            look = style.size, heading.lines[0].bold
            if isinstance(item, Bookmark):
                levels[look][item.level] += 1
            else:
                loose[look].append(heading)
    for look, seen in levels.items():
        if len(seen) == 1 and seen.total() >= max(len(loose[look]), 2):
            for heading in loose[look]:
                heading.level = min(seen)
