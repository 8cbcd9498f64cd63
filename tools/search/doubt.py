"""The names and codes in a query that occur nowhere in the served folders.

Meaning alone takes one company's revenue for another's. A name that is missing shows that.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import regex

from ...ingest.dates import MONTHS
from ...store.keywords.analyser import fold, tokens
from ...store.keywords.terms import Terms
from ...store.snapshot import Snapshot
from ...text import UNSPACED
from .other_spellings import corrected
from .query_terms import is_function_word, query_terms

_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]"
_WORDS = regex.compile(rf"({_LETTER}+(?:[-_./]{_LETTER}+)*)(['’]s\b)?", regex.V1)
_SENTENCE_START = regex.compile(r"(?:^|[.!?:\n])\W*$")
# German writes every noun with a capital, so there a capital marks no name.
_GERMAN = regex.compile(
    r"\b(?:der|das|und|ist|sind|wie|wann|wo|wer|welche\w*|mein\w*|für|eine?|von|im|zum|ich)\b", regex.I
)
_WORDY = 20  # other words, among which one missing name decides nothing
_MOST_CORRECTED = 3
_SAMPLES = 8  # passages
_FEW_WORDS = 4  # a query this short with no function word is keywords, and its first capital counts too


class Doubt(NamedTuple):
    missing: Sequence[str] = ()
    corrections: Mapping[str, str] = {}  # missing names that look like typos, and what is searched instead
    is_grave: bool = False  # it is not if the query seems to be in another language than the folders

    def corrected(self, query: str) -> str:
        return (
            _WORDS.sub(lambda match: self.corrections.get(match[1], match[1]) + (match[2] or ""), query)
            if self.corrections
            else query
        )


def doubt_of(query: str, snapshot: Snapshot) -> Doubt:
    names, others = _names_and_others(query)
    missing = [name for name in dict.fromkeys(names) if not _occurs(name, snapshot)]
    if not missing:
        return Doubt()
    is_same_language = 2 * sum(_is_spelt_so(word, snapshot) for word in others) >= len(others)
    corrections = {
        name: form.rpartition("|")[2].title() if name.istitle() else form.rpartition("|")[2]
        for name in missing[:_MOST_CORRECTED]
        if (form := corrected(fold(name.casefold()), snapshot.keywords, snapshot.scope))
        and _is_a_name(form, snapshot)
    }
    # A lone word in small letters may be a name, which is worth correcting but not reporting.
    missing = [name for name in missing if name not in corrections and (not name.islower() or _is_code(name))]
    return Doubt(missing, corrections, bool(missing) and is_same_language and len(others) <= _WORDY)


def _names_and_others(query: str) -> tuple[list[str], list[str]]:
    every = list(_WORDS.finditer(query))
    words = [match for match in every if not is_function_word(match[1])]
    is_keywords = len(words) == len(every) <= _FEW_WORDS
    capitals_count = not _GERMAN.search(query) and (is_keywords or any(match[1].islower() for match in words))
    names, others = list[str](), list[str]()
    for match in words:
        word, opens = match[1], _SENTENCE_START.search(query[: match.start()][-8:])
        is_capital = (
            word != word.lower() and word[0].isalpha() and len(word) > 2 and word.lower() not in MONTHS
        )
        is_name = (capitals_count and is_capital and (is_keywords or match[2] or not opens)) or (
            len(every) == 1 and word.islower()
        )
        (names if is_name or _is_code(word) else others).append(word)
    return names, others


def _is_code(word: str) -> bool:
    """Such as XR-200, E04 or 0004836, but no year, amount or ordinal."""
    digits = sum(map(str.isdigit, word))
    return (digits >= 5 and "." not in word) or bool(digits and word[0].isalpha() and len(word) > 2)


def _is_a_name(form: str, snapshot: Snapshot) -> bool:
    """Whether the folders write it with a capital alone. "Horse" is no typo for "house"."""
    keywords = snapshot.keywords
    keys = keywords.best(Terms(constants={("forms", form): 1.0}), snapshot.scope, _SAMPLES)
    passages = snapshot.catalog.passages(
        match.id for match in keywords.score(Terms(), snapshot.scope, keys)[:_SAMPLES]
    )
    small = regex.compile(rf"(?<!\S){regex.escape(form.rpartition('|')[2])}(?![\w@]|\.\w)")
    return not any(small.search(passage.chunk.text) for passage in passages.values())


def _is_spelt_so(word: str, snapshot: Snapshot) -> bool:
    """With its accents, without which many short words of one language are words of another."""
    token = next(tokens(word), None)
    field = "forms" if token and "|" in token.form else "stems"
    return bool(
        token
        and snapshot.keywords.occurs(field, token.form if field == "forms" else token.stem, snapshot.scope)
    )


def _occurs(word: str, snapshot: Snapshot) -> bool:
    """As a whole, by all of its parts, or in another inflection or spelling."""
    keywords, scope = snapshot.keywords, snapshot.scope
    found = list(tokens(word))
    if not found or keywords.occurs("stems", found[0].stem, scope):
        return True
    if len(found) > 1 and all(keywords.occurs("stems", part.stem, scope) for part in found[1:]):
        return True
    terms = query_terms(word, keywords)
    own = {part for token in found for part in (token.stem, token.form)}
    others = Terms(
        terms.presence,
        {token: weight for token, weight in terms.tokens.items() if token[1] not in own},
        constants=terms.constants,
        patterns=terms.patterns,
    )
    return bool(keywords.best(others, scope, 1))
