"""What a query's numbers, dates and words may look like in the files. An exact spelling scores more."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Any

from ...ingest.dates import dates_in, months_in
from ...store.keywords.analyser import Token, ending_token, tokens
from ...store.keywords.index import Keywords, Scope
from ...store.keywords.spellings import (
    LONG_WORD,
    date_tokens,
    grouped_numbers,
    long_word_token,
    number_token,
    piece_token,
    pieces_of,
)
from ...store.keywords.terms import Terms

# Of what the query's own spelling would earn.
_OTHER = 0.7
_PART = 0.5

_TAIL = 9  # digits by which a phone number is known, whatever its prefix
_TRANSCRIBED = {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"}
_HIRAGANA = "".join(map(chr, range(0x3041, 0x3097)))
_KATAKANA = "".join(map(chr, range(0x30A1, 0x30F7)))
_OTHER_KANA = str.maketrans(_HIRAGANA + _KATAKANA, _KATAKANA + _HIRAGANA)
_KANA = re.compile(f"[{_HIRAGANA}{_KATAKANA}ー]{{2,}}")
_HAN = re.compile("[\u3400-\u9fff]+")
_SHORTEST_TYPO = 5  # letters; in a shorter word, one more is another word


def add_other_spellings(terms: Terms, query: str, keywords: Keywords) -> None:
    """`terms.shares` must hold what each of the query's stems is worth."""
    query = unicodedata.normalize("NFKC", query)

    def worth(text: str) -> float:
        return sum(terms.shares.get(stem, 0.0) for stem in {token.stem for token in tokens(text)})

    numbers = [
        *grouped_numbers(query),
        *((word, word.casefold()) for word in re.findall(r"[^\W_]*\d{3}\b", query)),
    ]
    for written, compact in dict.fromkeys(numbers):
        for token in _same_number(compact, keywords, is_grouped=written.casefold() != compact):
            terms.constants[token] = max(terms.constants[token], _OTHER * worth(written))
    days = [day for meanings in dates_in(query) for day in meanings]
    for token in [date_tokens(day)[0] for day in days] or [date_tokens(day)[1] for day in months_in(query)]:
        # A date is worth about three words, and a month two.
        if count := keywords.count("spellings", token):
            terms.constants["spellings", token] = (2 if days else 1) * keywords.idf(count)
    for typed, other in _other_scripts(query):
        for ours, theirs in zip(tokens(typed), tokens(other), strict=False):
            is_missing = not keywords.count("stems", ours.stem)
            if (
                ours.stem != theirs.stem
                and (is_missing or _HAN.fullmatch(typed))
                and keywords.count("stems", theirs.stem)
            ):
                terms.constants["stems", theirs.stem] = _OTHER * terms.shares.get(ours.stem, 0.0)


def add_word_spellings(
    terms: Terms, token: Token, keywords: Keywords, worth: float, *, in_compounds: bool
) -> None:
    plain, exact = token.form.partition("|")[0], token.form.rpartition("|")[2]
    for other in _transcriptions(exact):
        if keywords.count("forms", form := next(tokens(other)).form):
            terms.constants["forms", form] = _OTHER * worth
    if not plain.isalpha():
        if not keywords.count("stems", token.stem):  # FY2018 for 2018
            for piece in pieces_of(plain):
                if len(piece) >= 3 and keywords.count("forms", piece):
                    terms.tokens["stems", next(tokens(piece)).stem] += _PART
    elif keywords.count("spellings", piece_token(plain)):
        terms.constants["spellings", piece_token(plain)] = _PART * worth
    if in_compounds and plain.isalpha() and len(plain) >= LONG_WORD // 2:
        letter = "[a-z]" if plain.isascii() else "."  # any character at all takes milliseconds to compile
        terms.patterns["spellings", long_word_token(f"{letter}{{3,}}{plain}{letter}{{3,}}")] = _PART * worth


def _same_number(compact: str, keywords: Keywords, *, is_grouped: bool) -> Iterator[tuple[str, str]]:
    bare = compact.lstrip("0")
    if len(bare) < 3:
        return
    yield from (
        ("stems", own)
        for own in {bare, compact}
        if (is_grouped or own != compact) and keywords.count("stems", own)
    )
    for token, _ in keywords.prefixed(number_token(bare[-_TAIL:]), "spellings"):
        other = token[:0:-1]
        front = other.removesuffix(bare)
        if front != other:  # a short number ends many others, so it must stand after zeros or letters
            if len(compact) > 4 or not front.rstrip("0")[-1:].isdigit():
                yield "spellings", token
        elif bare.isdigit() and bare.endswith(other.lstrip("0")):
            yield "spellings", token


def _transcriptions(word: str) -> Iterable[str]:
    """Mueller for Müller, and the other way round."""
    spelt_out = word.translate(str.maketrans(_TRANSCRIBED))
    german = word.replace("ae", "ä").replace("oe", "ö").replace("ue", "ü")
    return {spelt_out, german, word.replace("aa", "å").replace("oe", "ø")} - {word}


def _other_scripts(query: str) -> Iterator[tuple[str, str]]:
    """Runs of kana in the other kana, and of Chinese in simplified and in traditional characters."""
    if runs := _KANA.findall(query):
        yield from ((run, run.translate(_OTHER_KANA)) for run in runs)
    else:
        yield from (
            (run, converter.convert(run)) for run in _HAN.findall(query) for converter in _converters()
        )


@cache
def _converters() -> list[Any]:
    return [import_module("opencc").OpenCC(direction) for direction in ("s2t", "t2s")]


def corrected(word: str, keywords: Keywords, scope: Scope) -> str | None:
    """The commonest form in the served folders that is one slip of the finger from this word.

    A slip leaves either the start or the end of a word as it was.
    """
    if len(word) < _SHORTEST_TYPO or not word.isalpha():
        return None
    half = (len(word) - 1) // 2
    by_start = keywords.prefixed(word[:half], most=2000)
    by_end = [
        (form[:0:-1], count) for form, count in keywords.prefixed(ending_token(word[-half:]), most=2000)
    ]
    close = sorted(
        (-count, form) for form, count in (*by_start, *by_end) if _is_one_edit(word, form.partition("|")[0])
    )
    return next((form for _, form in close if keywords.occurs("forms", form, scope)), None)


def _is_one_edit(ours: str, theirs: str) -> bool:
    """A letter added, dropped or changed, or two swapped."""
    if abs(len(ours) - len(theirs)) > 1 or ours == theirs:
        return False
    at = next(
        (at for at, pair in enumerate(zip(ours, theirs, strict=False)) if pair[0] != pair[1]),
        min(len(ours), len(theirs)),
    )
    ours, theirs = ours[at:], theirs[at:]
    return (
        ours[1:] in (theirs, theirs[1:])
        or ours == theirs[1:]
        or (ours[:2] == theirs[1::-1] and ours[2:] == theirs[2:])
    )
