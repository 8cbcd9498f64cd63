"""The names and codes in a query that occur nowhere in the served folders.

Meaning alone takes one company's revenue for another's. A name that is missing shows that.
"""

from collections.abc import Callable

import regex

from ...store.keywords.analyser import tokens
from ...store.snapshot import Snapshot
from ...text import UNSPACED
from .query_terms import is_function_word
from .word_forms import relatives

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]"
_WORDS = regex.compile(rf"({_LETTER}+(?:[-_./]{_LETTER}+)*)(['’]s\b)?", regex.V1)
_SENTENCE_START = regex.compile(r"(?:^|[.!?:\n])\W*$")
# German writes every noun with a capital, so there a capital marks no name.
_GERMAN = regex.compile(
    r"\b(?:der|das|und|ist|sind|wie|wann|wo|wer|welche\w*|mein\w*|für|eine?|von|im|zum|ich)\b", regex.I
)
_FEW_WORDS = 4  # a query this short with no function word is keywords, and its first capital counts too


def missing_names(query: str, snapshot: Snapshot) -> tuple[list[str], bool]:
    """Also whether that casts doubt: it does not if the query seems to be in another language."""
    keywords, scope = snapshot.keywords, snapshot.scope

    def is_there(word: str) -> bool:
        return _occurs(word, lambda field, token: keywords.occurs(field, token, scope), keywords.prefixed)

    words = [match for match in _WORDS.finditer(query) if not is_function_word(match[1])]
    is_keywords = len(words) == len(_WORDS.findall(query)) <= _FEW_WORDS
    capitals_count = not _GERMAN.search(query) and (is_keywords or any(match[1].islower() for match in words))
    names, others = list[str](), list[str]()
    for match in words:
        word, opens = match[1], _SENTENCE_START.search(query[: match.start()][-8:])
        is_name = (
            capitals_count
            and word != word.lower()
            and word[0].isalpha()
            and (is_keywords or match[2] or not opens)
        )
        (names if _is_code(word) or (is_name and len(word) > 2) else others).append(word)
    missing = [name for name in dict.fromkeys(names) if not is_there(name)]
    return missing, bool(missing) and (not others or 2 * sum(map(is_there, others)) >= len(others))


def _is_code(word: str) -> bool:
    """Such as XR-200, E04 or 0004836, but no year, amount or ordinal."""
    digits = sum(map(str.isdigit, word))
    return (digits >= 5 and "." not in word) or bool(digits and word[0].isalpha() and len(word) > 2)


def _occurs(
    word: str, has: Callable[[str, str], bool], prefixed: Callable[[str], list[tuple[str, int]]]
) -> bool:
    """As a whole, by all of its parts, or in another inflection."""
    found = list(tokens(word))
    if not found or has("stems", found[0].stem):
        return True
    if parts := found[1:]:
        return all(has("stems", part.stem) for part in parts)
    return (
        bool(found[0].form)
        and word.isalpha()
        and any(has("forms", form) for form in relatives(found[0].form, prefixed))
    )
