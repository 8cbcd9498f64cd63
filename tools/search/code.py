"""Code as code: a definition before its mentions, and source before its tests, examples and changelogs.

These rules hold only where the best hits are source code, so a folder of school tests is left alone.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from ...ingest.code import is_code
from ...store.folders import innermost
from ...store.keywords.index import Keywords
from ...store.keywords.terms import Terms
from ...store.keywords.writer import symbol_token
from ...store.records import Source
from .hit import Hit, best_first
from .query_terms import is_function_word

# Added to the keyword score.
_DEFINITION = 0.8  # where the query is one symbol
_MENTIONED_DEFINITION = 0.3
# Taken off the fused score.
_SIDE_FILE = 0.3
_PROSE = 0.2
_CROWDING = 0.3  # for each better passage of the same file
_MOST_CROWDING = 3

_MEANING = 0.1  # added to alpha, since a question about code seldom has the code's own words
_JUDGED_BY = 20  # hits

_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")
_SYMBOL_SHAPE = re.compile(r"\w*[A-Z]|\w+_\w")
# Each kind of side file, and the words by which a query asks for it.
_SIDE_FILES = [
    (re.compile(path), re.compile(rf"\b(?:{words})", re.IGNORECASE))
    for path, words in (
        (
            r"(?i:[/._-](?:tests?|testing|specs?|conftest|fixtures?|mocks?|testdata)[/._-])|[a-z]Tests?[./]",
            "test|spec|mock|fixture",
        ),
        (
            r"(?i)[/._-](?:examples?|samples?|demos?|benchmarks?|benches)[/._-]",
            "example|sample|demo|bench|usage",
        ),
        (
            r"(?i)/(?:changelog|changes|history|news|release[-_ ]?notes)\b",
            "change|release|version|histor|deprecat|when",
        ),
    )
]


def add_definitions(terms: Terms, query: str, keywords: Keywords) -> None:
    words = [word for word in _IDENTIFIER.findall(query) if not is_function_word(word)]
    for word in words:
        if keywords.count("symbols", symbol := symbol_token(word)):
            if len(words) == 1 or (len(query.split()) == 1 and word == words[-1]):
                terms.constants["symbols", symbol] = _DEFINITION
            elif _SYMBOL_SHAPE.match(word):
                terms.constants["symbols", symbol] = _MENTIONED_DEFINITION


def is_about_code(hits: Sequence[Hit], sources: Mapping[int, Source]) -> bool:
    leaders = [sources[hit.match.source] for hit in hits[:_JUDGED_BY]]
    return 4 * sum(is_code(each.document.member or each.path) for each in leaders) > len(leaders)


def as_code(
    hits: Sequence[Hit], sources: Mapping[int, Source], folders: Collection[str], query: str, alpha: float
) -> list[Hit]:
    unwanted = [path for path, words in _SIDE_FILES if not words.search(query)]

    def penalty(source: Source) -> float:
        path = "/" + source.path_below(innermost(source.path, folders))
        return _SIDE_FILE * any(each.search(path) for each in unwanted) + _PROSE * (not is_code(path))

    penalties = {id: penalty(source) for id, source in sources.items()}
    lean = _MEANING * (0 < alpha < 1)
    return best_first(
        [
            hit._replace(
                score=hit.score - penalties[hit.match.source] + lean * ((hit.semantic or 0) - hit.keyword)
            )
            for hit in hits
        ]
    )


def files_first(hits: Sequence[Hit]) -> list[Hit]:
    """A file's second and later passages are marked down: one wants the files, and can read on in each."""
    places: dict[int, dict[int, int]] = defaultdict(dict)  # source -> key -> how many came before it

    def marked_down(hit: Hit) -> Hit:
        own = places[hit.match.source]
        before = min(own.setdefault(hit.match.key, len(own)), _MOST_CROWDING)
        return hit._replace(score=hit.score - _CROWDING * before) if before else hit

    return best_first([*map(marked_down, hits)])
