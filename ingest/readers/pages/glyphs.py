"""What PDFium's characters need before they are words: ligatures, accents, and text from the right."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import groupby

Box = Sequence[float]  # left, top, right, bottom, with y upward
Boxes = Callable[[Sequence[int]], list[Box]]  # of the characters at these indexes

GONE = "\0"  # holds the place of a character that was taken out, so that indexes stay true
RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f2\u0620-\u065f\u066e-\u06d3\u0750-\u077f\ufb1d-\ufdff\ufe70-\ufefc]")

_COMBINING = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_COMBINING)}]")
_REACH = 120  # characters; PDFium may put an accent as far off as the end of its line
_LOOSE_VOWEL = re.compile("(?<=[\u0620-\u0652]) ([\u064b-\u0652]+)([\u0620-\u064a])")
_LAM_ALEF = re.compile("ل[اأإآ]")
_PRESENTATION_FORM = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]")
# What a font with no map to Unicode gives: control codes, private use, and the replacement character.
_UNMAPPED = re.compile("[\x01-\x08\x0e-\x1b\x7f-\x9f\ue000-\uf8ff\ufffd]")
_PLAIN_WORD = re.compile(r"\W{0,2}(?:[A-Z]?[a-z]*[aeiouy][a-z]*|[\d.,/:-]+)\W{0,2}")


def join_accents(text: str, boxes: Boxes) -> str:
    """TeX prints an accent as a character of its own, over the letter. One that stands free is kept."""
    accents = [match.start() for match in _ACCENT.finditer(text)]
    if not accents:
        return text
    characters, box = list(text), boxes(range(len(text)))
    for at in accents:
        left, top, right, bottom = box[at]
        middle = (left + right) / 2
        for index in range(max(at - _REACH, 0), min(at + _REACH, len(text))):
            start, high, end, low = box[index]
            if start < middle < end and min(top, high) - max(bottom, low) > (top - bottom) / 2:
                letter = unicodedata.normalize(
                    "NFC", characters[index].replace("ı", "i") + _COMBINING[text[at]]
                )
                if len(letter) == 1 and letter.isalpha():
                    characters[index], characters[at] = letter, GONE
                    break
    return "".join(characters)


def turn_ligatures(text: str, box: Sequence[Box]) -> str:
    """PDFium reverses Arabic into reading order letter by letter, and so also the letters of one glyph."""
    glyphs = ["".join(text[index] for index in run) for _, run in groupby(range(len(text)), box.__getitem__)]
    ligatures = {glyph for glyph in glyphs if len(glyph) > 1 and all(map(RIGHT_TO_LEFT.match, glyph))}
    # A font that maps its ligatures to presentation forms comes out right, as its lam-alef shows.
    if any(map(_LAM_ALEF.fullmatch, ligatures)):
        ligatures = {glyph for glyph in ligatures if _LAM_ALEF.fullmatch(glyph[::-1])}
    text = "".join(glyph[::-1] if glyph in ligatures else glyph for glyph in glyphs)

    def close_up(match: re.Match[str]) -> str:
        """A vowel sign has no width, so PDFium may take it for a new word, and put it before its letter."""
        before, after = box[match.start() - 1], box[match.end() - 1]
        touches = before[0] - after[2] < 0.05 * (before[1] - before[3])
        return (GONE if touches else " ") + match[2] + match[1]

    return _LOOSE_VOWEL.sub(close_up, text)


def reads_from_right(text: str) -> bool:
    return len(RIGHT_TO_LEFT.findall(text)) * 2 > sum(map(str.isalpha, text))


def in_reading_order(words: list[str]) -> list[str]:
    """From the words of a line as they stand from left to right, when some are read from the right."""
    from_right = reads_from_right("".join(words))
    ordered: list[str] = []
    run: list[str] = []  # words that go against the line's direction, with any numbers between them
    for word in [*(words[::-1] if from_right else words), ""]:
        has_letters = any(map(str.isalpha, word))
        if word and (bool(RIGHT_TO_LEFT.search(word)) != from_right if has_letters else run):
            run.append(word)
            continue
        end = max((at + 1 for at, each in enumerate(run) if any(map(str.isalpha, each))), default=0)
        ordered += [*run[:end][::-1], *run[end:], word]
        run = []
    return [
        _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), w) for w in ordered[:-1]
    ]


def is_legible(text: str) -> bool:
    """Whether a fair share of it is words in the Latin alphabet, or numbers."""
    words = text.split()
    plain = [word for word in words if _PLAIN_WORD.fullmatch(word.lower() if word.isalpha() else word)]
    return sum(map(len, plain)) > 0.4 * sum(map(len, words))


def is_garbage(text: str, unmapped_font: bool) -> bool:
    """Whether these are a font's own codes, and not letters. Codes may happen to be ASCII, and right."""
    length = len(text) - text.count(" ") - 2 * text.count("\n")
    return length >= 12 and (
        len(_UNMAPPED.findall(text)) > 0.3 * length or (unmapped_font and not is_legible(text))
    )
