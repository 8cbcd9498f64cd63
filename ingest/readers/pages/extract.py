"""A page's spans, from PDFium's characters and their boxes."""

import ctypes
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from math import hypot
from typing import Any, NamedTuple

from .characters import HYPHEN, Characters
from .glyphs import GONE, RIGHT_TO_LEFT, Box, in_reading_order, join_accents, reads_from_right, turn_ligatures
from .span import Page, Span, plain_page

_WORD = re.compile(rf"[^\s{GONE}{HYPHEN}]+(?:{GONE}+[^\s{GONE}{HYPHEN}]+)*{HYPHEN}?|{HYPHEN}")
_LEADER = re.compile(r"\.(?: ?\.){4,}")
_AMOUNT = re.compile(r"\d[.,]\d")
_CURRENCY = frozenset("$€£¥₹")
_CLOSERS = frozenset((")", "%", ")%", "%)"))
_LONGEST_CELLS = 10  # words
_ASKEW = 4  # beside the four quarter turns


class _Word(NamedTuple):
    start: int  # in the page's text
    end: int
    left: float
    right: float
    y: float  # the baseline
    size: float


def _turned(box: Box, turn: int) -> tuple[float, float]:
    """Where a box starts and ends, along text that is turned by so many quarters."""
    left, top, right, bottom = box
    return ((left, right), (bottom, top), (-right, -left), (-top, -bottom))[turn % 4]


def _words(characters: Characters, places: list[tuple[int, int]]) -> tuple[list[_Word], list[int]]:
    """Each word in the frame of its own direction, and that direction."""
    starts = [start for start, _ in places]
    words: list[_Word] = []
    turns: list[int] = []
    for (start, end), first, last, (x, y), (a, b, c, d, _, _), size in zip(
        places,
        characters.boxes(starts),
        characters.boxes([end - 1 for _, end in places]),
        characters.filled("GetCharOrigin", starts, "d", 2, outputs=2),
        characters.filled("GetMatrix", starts, "f", 6),
        characters.values("GetFontSize", starts, ctypes.c_double),
        strict=True,
    ):
        if b == 0 and a * size > 0:
            turn, left, right, baseline, height = 0, first[0], last[2], -y, first[1] - first[3]
            size = abs(size * d)
            if last[1] < first[3] - 1 and last[0] < first[2] - 1:  # vertical writing
                turn = _ASKEW
        else:
            a, b = a * size, b * size
            turn = (0 if a > 0 else 2) if abs(a) > abs(b) else (1 if b > 0 else 3)
            left, right, baseline = _turned(first, turn)[0], _turned(last, turn)[1], (-y, x, y, -x)[turn]
            low, high = _turned(first, turn + 1)
            size, height = abs(size) * hypot(c, d), high - low
            if min(abs(a), abs(b)) > 0.1 * max(abs(a), abs(b)):
                turn = _ASKEW
        if not 0.25 * height < size < 8 * height:  # a Type 3 font has a scale of its own
            size = max(height, size if height < 0.5 else 0, 1)
        words.append(_Word(start, end, left, right, baseline, size))
        turns.append(turn)
    return words, turns


def _parted(places: list[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    """Where the direction changes, PDFium misplaces the space. So part the words there."""
    parted: list[tuple[int, int]] = []
    for start, end in places:
        cuts = [
            at
            for at in range(start + 1, end)
            if text[at].isalnum()
            and text[at - 1].isalnum()
            and bool(RIGHT_TO_LEFT.match(text[at])) != bool(RIGHT_TO_LEFT.match(text[at - 1]))
        ]
        parted += pairwise([start, *cuts, end])
    return parted


def _by_place(words: list[_Word], box: Sequence[Box], turn: int, mirror: bool) -> list[_Word]:
    """On a page with text from the right, the words of each line in the order in which they stand."""
    lines: list[list[_Word]] = []
    for start, end, _, _, y, size in words:
        edges = [edge for at in range(start, end) for edge in _turned(box[at], turn)]
        left, right = (-max(edges), -min(edges)) if mirror else (min(edges), max(edges))
        if not lines or abs(lines[-1][-1].y - y) > size / 2:
            lines.append([])
        lines[-1].append(_Word(start, end, left, right, y, size))
    return [word for line in lines for word in sorted(line, key=lambda word: word.left)]


def _breaks(before: str, after: str, gap: float) -> bool:
    """Whether a gap of so many ems between two words of a line parts two cells."""
    if after in _CLOSERS or (before in _CURRENCY and after not in _CURRENCY):
        return False
    if after in _CURRENCY:
        return gap > 0.8 or not before[-1].isalpha()
    # Justified prose stretches its spaces, most of all after a sentence.
    if after[0].islower() or (before[-1] in ".,:;" and not before[0].isdigit()):
        return gap > 1.6
    if before[-1].isalpha() or after[0].isalpha():
        return gap > 0.8
    return gap > 0.65 or bool(_AMOUNT.search(before) and _AMOUNT.search(after))


def _runs(words: list[_Word], text: str) -> list[list[_Word]]:
    runs = [[words[0]]]
    line = words[0]  # the word that gives the run its baseline: the largest, and so no footnote mark
    for before, word in pairwise(words):
        size = max(word.size, line.size)
        gap = (word.left - before.right) / size
        if (
            abs(word.y - line.y) > 0.55 * size
            or gap < -1
            or (
                gap > (0.3 if text[word.start].isdigit() else 0.4)
                and _breaks(text[before.start : before.end], text[word.start : word.end], gap)
            )
        ):
            runs.append([word])
            line = word
        else:
            runs[-1].append(word)
            if word.size > line.size:
                line = word
    return runs


def _joined(run: list[_Word], text: str) -> str:
    whole = text[run[0].start : run[-1].end]
    if whole.isprintable() and whole.count(" ") == len(run) - 1:
        return whole
    parts = [text[run[0].start : run[0].end]]
    for before, (start, end, left, _, y, size) in pairwise(run):
        # PDFium breaks a word at a loose accent, and where its type changes.
        between = text[before.end : start]
        touches = left - before.right < 0.08 * size and abs(y - before.y) < 0.1 * size
        parts += ["" if touches and (GONE in between or " " not in between) else " ", text[start:end]]
    return "".join(parts)


def _clean(text: str, hyphen: str = "-") -> str:
    """With surrogates paired, and without the strokes that only stretch an Arabic word."""
    text = text.replace(GONE, "")
    if text.isascii():
        return text
    text = text.replace(HYPHEN, hyphen).replace("\u0640", "")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore").strip()


def _span(line: str, run: list[_Word], characters: Characters) -> Span:
    # The longest word has the type of the line, unlike a bullet, an initial or a footnote mark.
    main = max(run, key=lambda word: word.end - word.start)
    bold, italic = characters.face(main.start)
    if (bold or italic) and len(run) > 1:
        ends = [characters.face(word.start) for word in (run[0], run[-1]) if word.end - word.start > 1]
        bold, italic = bold and all(end[0] for end in ends), italic and all(end[1] for end in ends)
    return Span(_clean(line), run[0].left, run[-1].right, main.y, main.size, bold, italic)


def extract(page: Any, characters: Characters) -> Page:
    text = join_accents(characters.text, characters.boxes)
    text = _LEADER.sub(lambda dots: " " * len(dots[0]), text)
    box = characters.boxes(range(len(text))) if RIGHT_TO_LEFT.search(text) else []
    text = turn_ligatures(text, box) if box else text
    places = [word.span() for word in _WORD.finditer(text)]
    if not places:
        return Page([])
    words, turns = _words(characters, _parted(places, text) if box else places)
    turn = Counter(turns).most_common(1)[0][0]
    if turn == _ASKEW:
        return plain_page(_clean(text, "-\n"))
    aside: list[str] = []
    if turns.count(turn) < len(turns):
        groups = [
            (own, [word for _, word in group])
            for own, group in groupby(zip(turns, words, strict=True), lambda each: each[0] == turn)
        ]
        aside = [text[group[0].start : group[-1].end] for own, group in groups if not own]
        words = [word for own, group in groups if own for word in group]
    mirror = bool(box) and reads_from_right(text)
    spans: list[Span] = []
    for run in _runs(_by_place(words, box, turn, mirror) if box else words, text):
        if box:
            line = " ".join(
                in_reading_order([text[word.start : word.end] for word in (run[::-1] if mirror else run)])
            )
        else:
            line = _joined(run, text)
        span = _span(line, run, characters)
        if 1 < len(run) <= _LONGEST_CELLS and not box:
            cuts = [at for at in range(1, len(run)) if run[at].left - run[at - 1].right > 0.42 * span.size]
            pieces = [run[start:end] for start, end in pairwise([0, *cuts, len(run)])] if cuts else []
            span.pieces = tuple(
                replace(span, text=_clean(_joined(piece, text)), left=piece[0].left, right=piece[-1].right)
                for piece in pieces
            )
        if span.text:
            spans.append(span)
    left, bottom, right, top = page.get_bbox()
    edges = _turned((left, top, right, bottom), turn + 3)
    return Page(spans, *edges, _clean("\n".join(aside), "-\n"))
