"""Text to tokens, the same for documents and queries and for every language at once.

Each token has a broad spelling, which goes into the field `stems`, and most have an exact one,
which goes into `forms`. Matching both scores more than matching the first alone.
"""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple, cast

import regex
import Stemmer

from ...text import UNSPACED

VERSION = 2  # raise it when any text's tokens change: keyword indexes are then rebuilt
COMPOUND_LETTERS = 7  # a shorter word is not looked into for a second one
_LONGEST_TOKEN = 128  # a SHA-512 in hex

_WORD = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}][[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]*"
_RUNS = regex.compile(
    rf"((?:[{UNSPACED}&&[\p{{L}}\p{{N}}]]\p{{M}}*)+)"
    rf"|({_WORD}(?:(?:[-‐_./]+|::){_WORD})*)((?<=[A-Za-z])(?:\+\+|#)(?!\w))?"
    r"|(\p{Extended_Pictographic})",
    regex.V1,
)
_CHARACTERS = regex.compile(r"\P{M}\p{M}*")
_JOINERS = regex.compile(r"[-‐_./:]+")
_HUMPS = regex.compile(r"(?<=\p{Ll}\d*)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")
_BETWEEN_DIGITS = regex.compile(r"(?<=\d)[-‐_./:]+(?=\d)")
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}(?!\d))")
# Soft hyphens, joiners, variation selectors, the Arabic stretch, and Markdown's escapes.
_INVISIBLE = regex.compile(r"[[\p{Cf}\p{Variation_Selector}ـ]--\u200b]|\\(?=[-_.+#])", regex.V1)
# Accents, and the vowel points of Hebrew and Arabic. Other scripts' marks are letters in their own right.
_ACCENTS = regex.compile(r"[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]")
_PLAIN_LETTERS = str.maketrans(
    {"đ": "d", "ð": "d", "ø": "o", "ł": "l", "ı": "i", "æ": "ae", "œ": "oe", "ی": "ي", "ى": "ي", "ک": "ك"}
)

# By the first word of a letter's Unicode name. The first language stems every word of the script;
# the others tell which words of the index are inflections of a query's word.
_LANGUAGES = {
    "LATIN": (
        "english", "german", "french", "spanish", "portuguese", "italian", "dutch", "swedish", "danish",
        "norwegian", "finnish", "estonian", "hungarian", "turkish", "polish", "czech", "serbian",
        "lithuanian", "romanian",
    ),
    "CYRILLIC": ("russian", "serbian"),
    "GREEK": ("greek",),
    "ARABIC": ("arabic", "persian"),
    "DEVANAGARI": ("hindi", "nepali"),
    "TAMIL": ("tamil",),
    "ARMENIAN": ("armenian",),
}  # fmt: skip


class Token(NamedTuple):
    stem: str
    form: str  # "hauser|häuser", so that a search by prefix ignores accents; "" for unspaced scripts
    kind: Literal["word", "whole", "character", "pair"]  # a whole is followed by its parts, as words


def tokens(text: str) -> Iterator[Token]:
    text = _THOUSANDS.sub("", _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)))
    for unspaced, spaced, sign, picture in _RUNS.findall(text):
        if spaced:
            yield from _words(spaced, sign)
        elif picture:
            yield Token(picture, "", "word")
        else:
            before = ""
            for character in _CHARACTERS.findall(unspaced):
                if before:
                    yield Token(before + character, "", "pair")
                yield Token(character, "", "character")
                before = character


def _words(run: str, sign: str) -> Iterator[Token]:
    is_plain = run.isalpha() and run[1:].islower()  # as most are, which saves two expressions
    parts = [run] if is_plain else [part for piece in _JOINERS.split(run) for part in _HUMPS.split(piece)]
    if len(parts) > 1 or sign:
        # XR-200 is xr200, but 3.12.4 must not be 31.24.
        whole = _JOINERS.sub("", _BETWEEN_DIGITS.sub("·", run)) + sign
        yield _word(whole, "whole")
    for part in parts:
        yield _word(part, "word")


@lru_cache(maxsize=20_000)
def _word(text: str, kind: Literal["word", "whole"]) -> Token:
    exact = text[:_LONGEST_TOKEN].replace("İ", "i").casefold()
    if not exact.isascii():
        exact = "".join(str(unicodedata.decimal(letter, letter)) for letter in exact)
    plain = fold(exact)
    stemmers = stemmers_for(exact)
    if stemmers and not exact[-1].isdigit():
        stem = stemmers[0].stemWord(plain) if plain.isascii() else fold(stemmers[0].stemWord(exact))
    else:
        stem = plain
    return Token(stem or plain, plain if plain == exact else f"{plain}|{exact}", kind)


def stem_of(word: str) -> str:
    """Of small letters alone."""
    return _word(word, "word").stem


def fold(word: str) -> str:
    if word.isascii():
        return word
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word)).translate(_PLAIN_LETTERS)
    return unicodedata.normalize("NFC", bare)


def stemmers_for(word: str) -> tuple[Any, ...]:
    return _stemmers(unicodedata.name(word[0], "").partition(" ")[0])


@cache
def _stemmers(script: str) -> tuple[Any, ...]:
    return tuple(cast(Any, Stemmer).Stemmer(language, 0) for language in _LANGUAGES.get(script, ()))


def ending_token(plain: str) -> str:
    """The word backwards, so that a search by prefix finds "Vertrag" at the end of "Mietvertrag"."""
    return "<" + plain[::-1]


class _Fields(dict[str, tuple[str, str]]):
    """The fields of each run of non-space characters. Most runs recur, so they are remembered."""

    def __missing__(self, run: str) -> tuple[str, str]:
        stems: list[str] = []
        forms: list[str] = []
        for stem, form, kind in tokens(run):
            stems.append(stem)
            if form:
                forms.append(form)
                plain = form.partition("|")[0]
                if kind == "word" and len(plain) >= COMPOUND_LETTERS and plain.isalpha():
                    forms.append(ending_token(plain))
        fields = " ".join(stems), " ".join(forms)
        if len(run) <= 40:
            if len(self) >= 60_000:
                self.clear()
            self[run] = fields
        return fields


_fields = _Fields()


def forget() -> None:
    """Empty the caches, which a large folder fills with tens of megabytes."""
    _fields.clear()
    _word.cache_clear()


def analyse(text: str) -> tuple[str, str]:
    """The text's stems and forms, each joined by spaces."""
    runs = list(map(_fields.__getitem__, text.split()))
    return " ".join([stems for stems, _ in runs]), " ".join([forms for _, forms in runs])
