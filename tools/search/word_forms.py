"""Finds the index's own words that are inflections or compounds of a query's word.

No language is ever named or guessed. Two words are related when any stemmer of their script gives
both one stem, or when one is part of the other.
"""

from collections.abc import Callable
from functools import lru_cache
from os.path import commonprefix

from ...store.keywords.analyser import COMPOUND_LETTERS, ending_token, fold, stemmers_for

# Gives the forms with a prefix, and their counts, commonest first.
Prefixed = Callable[[str], list[tuple[str, int]]]

_SHORTEST_PART = 4
_MOST_RELATIVES = 8
# What Germanic languages put between the parts of a compound, or after its last.
_LINKS = ("", "s", "e", "n", "en", "er", "es", "et")
_HEBREW_FRONTS = ("", "ה", "ו", "ב", "ל", "מ", "ש", "כ", "וה", "וב", "ול", "שה", "מה")


def relatives(form: str, prefixed: Prefixed) -> dict[str, int]:
    """Return related tokens of the field `forms`, each with the number of chunks that hold it."""
    plain, exact = form.partition("|")[0], form.rpartition("|")[2]
    stems = _stems(exact)
    found: dict[str, int] = {}
    if len(root := commonprefix([plain, min(filter(_is_telling, stems), key=len, default=plain)])) >= 3:  # noqa: RUF071
        for other, count in prefixed(root):
            if other != form and (_begins_with(other, plain) or _share_a_stem(stems, other)):
                found[other] = count
    if len(plain) >= _SHORTEST_PART and plain.isascii():
        bases = {base for link in _LINKS if len(base := plain.removesuffix(link)) >= _SHORTEST_PART}
        for ending in {ending_token(base + link) for base in bases for link in _LINKS}:
            found.update((other, count) for other, count in prefixed(ending) if len(other) - len(ending) >= 3)
    elif "א" <= plain[0] <= "ת":  # Hebrew joins its articles and prepositions to the front of a word
        bases = {base for front in _HEBREW_FRONTS if len(base := plain.removeprefix(front)) >= 3}
        for spelling in {front + base for base in bases for front in _HEBREW_FRONTS}:
            found.update(prefixed(spelling))
    return dict(sorted(found.items(), key=lambda item: (-item[1], item[0]))[:_MOST_RELATIVES])


def compound_parts(plain: str, is_known: Callable[[str], bool]) -> list[str]:
    """Cut a word in two where the index knows both halves, as evenly as can be."""
    if len(plain) < COMPOUND_LETTERS:
        return []
    cuts = range(_SHORTEST_PART, len(plain) - _SHORTEST_PART + 1)
    for cut in sorted(cuts, key=lambda cut: abs(2 * cut - len(plain))):
        if is_known(last := plain[cut:]):
            for link in _LINKS:
                first = plain[:cut].removesuffix(link)
                if len(first) >= _SHORTEST_PART and is_known(first):
                    return [first, last]
    return []


@lru_cache(maxsize=4096)
def _stems(exact: str) -> tuple[str, ...]:
    if stemmers := stemmers_for(exact):
        return tuple(fold(stemmer.stemWord(exact)) for stemmer in stemmers)
    return ()


def _is_telling(stem: str) -> bool:
    return len(stem) >= 3


def _share_a_stem(stems: tuple[str, ...], form: str) -> bool:
    others = _stems(form.rpartition("|")[2])
    return any(ours == theirs and _is_telling(ours) for ours, theirs in zip(stems, others, strict=False))


def _begins_with(form: str, plain: str) -> bool:
    """Also stands in for a stemmer in scripts that have none, where letters carry more than in Latin."""
    return form.startswith(plain) and (len(plain) >= _SHORTEST_PART or not plain.isascii())
