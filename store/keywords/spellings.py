"""Tokens by which a number, a date or a part of a word is found when it is typed another way."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date
from itertools import filterfalse

from ...ingest.dates import dates_in
from .analyser import fold

LONG_WORD = 13  # letters; only such a word is looked into for another in its middle

_DIGIT = re.compile(r"\d")
_LONG_WORDS = re.compile(rf"[^\W\d_]{{{LONG_WORD},64}}")
_MIXED = re.compile(r"(?<![^\W_])(?=[^\W_]{3,40}+(?![^\W_]))[^\W\d_]*+\d[^\W_]*+")
_PIECES = re.compile(r"\d+|\D+")
# Groups of digits or capitals, as in an IBAN, a phone number or 1.249.000.
_GROUP = r"[A-Z]{0,4}+\d[\dA-Z]*+"
_GROUPED = re.compile(
    rf"(?<!\w){_GROUP}(?:(?:[ ./'’-]|\) ?| ?\(| [-/] )(?:[A-Z]{{4}} (?=\d))?{_GROUP}){{1,9}}+(?!\w)"
)
_SEPARATORS = re.compile(r"\(0\)|[\W_]")
_THOUSANDS = re.compile(r"\d{1,3}(?:[ .'’]\d{3})+")
_FEWEST = 7  # characters, in a grouped number that is no amount


def spelling_tokens(text: str) -> set[str]:
    # Each expression sees only the runs that it can match, which saves most of its time.
    long_runs = " ".join([run for run in text.split() if len(run) >= LONG_WORD])
    found = {long_word_token(fold(word.casefold())) for word in _LONG_WORDS.findall(long_runs)}
    if _DIGIT.search(text):
        text = unicodedata.normalize("NFKC", text)
        for word in set(_MIXED.findall(" ".join(filterfalse(str.isalpha, text.split())))):
            if not word.isdigit() and len(pieces := pieces_of(word)) <= 4:  # more is a hash
                found.update(piece_token(piece) for piece in pieces if len(piece) >= 3 and piece.isalpha())
            if word[-3:].isdigit() and (len(word) > 4 or word[0] == "0"):
                found.add(number_token(word.casefold()))
        found.update(number_token(compact) for _, compact in grouped_numbers(text))
        found.update(token for days in dates_in(text) for day in days for token in date_tokens(day))
    return found


def grouped_numbers(text: str) -> Iterator[tuple[str, str]]:
    """Each as it is written, and with its groups joined."""
    for written in _GROUPED.findall(text):
        compact = _SEPARATORS.sub("", written).casefold()
        if len(compact) >= _FEWEST or _THOUSANDS.fullmatch(written):
            yield written, compact


def pieces_of(word: str) -> list[str]:
    """Its runs of digits and of letters: FY2018 is fy and 2018."""
    return _PIECES.findall(fold(word.casefold()))


def number_token(compact: str) -> str:
    """Backwards, so that a search by prefix finds it without its leading zeros, letters or country code."""
    return "#" + compact[::-1]


def date_tokens(day: date) -> tuple[str, str]:
    """For the day, and for its month."""
    return f"@{day.isoformat()}", f"@{day.isoformat()[:7]}"


def piece_token(piece: str) -> str:
    return "~" + piece


def long_word_token(word: str) -> str:
    return "=" + word
