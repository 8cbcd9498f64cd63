"""A query as weighted terms and phrases. Its text is never parsed as a query language."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from ...store.keywords.analyser import Token, tokens
from ...store.keywords.index import Keywords
from ...store.keywords.terms import Terms
from .other_spellings import add_other_spellings, add_word_spellings
from .word_forms import compound_parts, relatives

# Weights, beside 1 for a word's stem or a single character.
_SPELLING = 0.2  # the share of a word's weight that needs its exact spelling
_ACCENTED_SPELLING = 0.6
_FUNCTION_WORD = 0.1
_JOINED_WORDS = 0.5
_CHARACTER_PAIR = 0.6
_RELATIVE = 0.5  # another inflection, or a part of a compound
_NEIGHBOURS = 0.15  # two words side by side, as in the query
_QUOTED_PHRASE = 1.0
_PRESENCE = 0.65  # so that holding every word beats repeating some

_QUOTED = re.compile(r'["“„«「『]([^"“”„«»「」『』]+)["”“»」』]')
_MOST_PAIRS = 24
_MOST_EXPANDED = 16
_MOST_PASSAGE_STEMS = 40

# Documents seldom ask questions, so IDF alone would take "what" or "wie" for the query's subject.
_ENGLISH_WORDS = """
a about also am an and any anyone are as at be been being but by can could did do does for from had has
have he her his how i if in into is it its me my of on or our please s she should so some such t tell than
that the their them then there these they this those to us was we were what when where which who whom whose
why will with would you your
"""
_QUESTION_WORDS = """
wann warum welche welcher welches wer wie wieviel wo wofür quand quel quelle quelles quels pourquoi combien
où quoi cómo cuál cuáles cuándo cuánto cuántos cuántas dónde qué quién quiénes qual quais quando quanto
quantos onde quem quale quali quanti perché hoe waarom wanneer welke gì nào đâu nhiêu где зачем как какая
какие какое какой когда кто почему сколько что ماذا كيف متى أين لماذا كم هل क्या कौन कब कहाँ कैसे क्यों कितने
कितना 何 誰 谁 什 么 什么 哪 吗
"""
_ENGLISH = frozenset(_ENGLISH_WORDS.split())
_FUNCTION_WORDS = _ENGLISH | frozenset(_QUESTION_WORDS.split())


def query_terms(query: str, vocabulary: Keywords) -> Terms:
    found = list(tokens(query))
    terms = Terms(_PRESENCE)
    words = {_exact(token) for token in found}
    # English is stemmed in the index already, so an English question needs no relatives of known words.
    english = len(words & _ENGLISH) >= 2
    expansions = _MOST_EXPANDED
    for token in dict.fromkeys(found):
        weight = _weight(token)
        count = vocabulary.count("stems", token.stem)
        exactness = 0.0 if not token.form else _ACCENTED_SPELLING if "|" in token.form else _SPELLING
        terms.tokens["stems", token.stem] += weight * (1 - exactness)
        if token.form:
            # A rare spelling of a common word is no more telling than the word, unless accents set it apart.
            idf = vocabulary.idf(vocabulary.count("forms", token.form))
            share = 1.0 if "|" in token.form else vocabulary.idf(count) / idf
            terms.tokens["forms", token.form] += weight * exactness * share
        if token.kind == "word" and token.form and weight == 1 and expansions and not (english and count):
            expansions -= 1
            count = _add_relatives(terms, token, count, vocabulary)
        terms.shares[token.stem] += weight * vocabulary.idf(count)
        if token.kind == "word" and token.form and weight == 1:
            add_word_spellings(
                terms,
                token,
                vocabulary,
                terms.shares[token.stem],
                in_compounds=not english and len(words) <= _MOST_EXPANDED,
            )
    add_other_spellings(terms, query, vocabulary)
    _add_phrases(terms, query, found)
    total = sum(terms.shares.values())
    return Terms(_PRESENCE).add(terms, 1 / total) if total else terms


def passage_terms(text: str, vocabulary: Keywords) -> Terms:
    """The most telling stems of a whole passage, to find others like it."""
    weights: dict[str, float] = defaultdict(float)
    for token in tokens(text):
        weights[token.stem] += _weight(token)
    shares = {
        stem: weight * vocabulary.idf(count)
        for stem, weight in weights.items()
        if (count := vocabulary.count("stems", stem))
    }
    kept = sorted(shares, key=lambda stem: -shares[stem])[:_MOST_PASSAGE_STEMS]
    total = sum(shares[stem] for stem in kept)
    return Terms(_PRESENCE, {("stems", stem): weights[stem] / total for stem in kept})


def telling_stems(query: str) -> set[str]:
    """What is worth highlighting in a hit."""
    return {
        token.stem for token in tokens(query) if token.kind != "character" and _weight(token) > _FUNCTION_WORD
    }


def is_function_word(word: str) -> bool:
    return word.casefold() in _FUNCTION_WORDS


def _exact(token: Token) -> str:
    return token.form.rpartition("|")[2] or token.stem


def _weight(token: Token) -> float:
    if _exact(token) in _FUNCTION_WORDS:
        return _FUNCTION_WORD
    if token.kind == "pair":
        return _CHARACTER_PAIR
    # The parts of "boundary-layer" say as much as the whole; those of "XR-200" or "C++" do not.
    return _JOINED_WORDS if token.kind == "whole" and token.stem.isalpha() else 1.0


def _add_relatives(terms: Terms, token: Token, count: int, vocabulary: Keywords) -> int:
    """Return how many passages hold the word, or failing that its relatives."""
    plain = token.form.partition("|")[0]
    if any(map(str.isdigit, plain)):
        if not count and len(pieces := re.findall(r"\d+|\D+", plain)) == 2:  # "12mm" for "12 mm"
            terms.seek(" ".join(pieces), _RELATIVE)
        return count
    family = relatives(token.form, vocabulary.prefixed)
    family_idf = vocabulary.idf(count + sum(family.values()))
    for form, own in family.items():
        if _stem_of(form) != token.stem:
            terms.tokens["forms", form] += _RELATIVE * family_idf / vocabulary.idf(own)
    if not count:
        for part in compound_parts(plain, lambda part: vocabulary.count("stems", _stem_of(part)) > 0):
            terms.tokens["stems", _stem_of(part)] += _RELATIVE
    return count or sum(family.values())


def _stem_of(form: str) -> str:
    return next(tokens(form.rpartition("|")[2])).stem


def _add_phrases(terms: Terms, query: str, found: Sequence[Token]) -> None:
    neighbours = [pair for pair in pairwise(found) if all(t.kind == "word" and _weight(t) == 1 for t in pair)]
    for first, second in neighbours[:_MOST_PAIRS]:
        terms.phrases[first.stem, second.stem] = _NEIGHBOURS
        if first.stem[-1].isdigit() != second.stem[0].isdigit():  # "XR 200" for "XR200"
            terms.tokens["stems", _stem_of(_exact(first) + _exact(second))] += _NEIGHBOURS
    for text in _QUOTED.findall(query):
        terms.seek(text, _QUOTED_PHRASE)
