"""The file as evidence: a query that names a document, its folder or its date is about that document."""

import math
import re
from calendar import monthrange
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import NamedTuple

from ...ingest.dates import YEAR, dates_in, months_in
from ...store.folders import innermost
from ...store.keywords.analyser import stem_of, tokens
from ...store.keywords.index import Keywords, Match, Scope
from ...store.keywords.names import name_stems, names_of
from ...store.records import Source
from ...store.snapshot import Snapshot
from .query_terms import is_function_word

# What a passage gains, in fused score.
_NAME = 0.17  # if the query holds all of its file's name
_WHOLE_QUERY = 0.4  # more, if that name or the title is all that the query says
_PROPER_NAME = 0.2  # for each name or number of the query that is in this file's path and in no other
_FOLDER = 0.05  # for any other word that names its folder alone
_DATE = 0.2
# Off one whose name has an earlier year than the query's: last year's report cannot tell of this year.
_TOO_EARLY = 0.15

_MOST_PROPER = 2.0
_NAMED = 24  # documents whose names are weighed before any passage is found
_SEARCHED_AGAIN = 4
_CLEARLY_NAMED = 0.75  # of the best name's gain
_LEAST_NAMED = 0.12
_JOINED = 3  # words: "Best Buy" for BESTBUY
_MOST_WORDS = 80
_YEAR = re.compile(YEAR)
_FISCAL_YEAR = re.compile(r"\bFY ?['’]?(\d\d)\b")
_WORD = re.compile(r"[^\W_]+")


class Gain(NamedTuple):
    by_name: float = 0.0
    by_proper_names: float = 0.0  # not for code, where capitals mark symbols


@dataclass(frozen=True, slots=True)
class FileEvidence:
    named: Mapping[int, Gain] = field(default_factory=dict[int, Gain])  # by source
    days: tuple[tuple[int, int], ...] = ()  # the spans that the query names, as `date.toordinal` counts
    naming: "_Naming | None" = None  # kept where the query names more documents than `named` holds

    def covering(self, sources: Mapping[int, Source]) -> "FileEvidence":
        """With these weighed too, so that documents of like names gain alike, however many they are."""
        if self.naming is None:
            return self
        more = {id: self.naming.gain(source) for id, source in sources.items() if id not in self.named}
        return replace(self, named={**self.named, **more})

    def of(self, match: Match, *, is_code: bool) -> float:
        gain = self.named.get(match.source, Gain())
        is_dated = any(first <= match.day <= last for first, last in self.days)
        return gain.by_name + gain.by_proper_names * (not is_code) + _DATE * is_dated

    def best_named(self) -> list[int]:
        """Sources that deserve a search of their own, as their passages may lose to those of their like."""
        gains = {source: sum(gain) for source, gain in self.named.items()}
        floor = max(_CLEARLY_NAMED * max(gains.values(), default=0), _LEAST_NAMED)
        return sorted(
            (source for source in gains if gains[source] >= floor), key=lambda source: -gains[source]
        )[:_SEARCHED_AGAIN]


def file_evidence(query: str, snapshot: Snapshot, within: Scope) -> FileEvidence:
    days = [(day.toordinal(), day.toordinal()) for meanings in dates_in(query) for day in meanings]
    months = [
        (day.toordinal(), day.toordinal() + monthrange(day.year, day.month)[1] - 1)
        for day in months_in(query)
    ]
    naming = _Naming(query, snapshot)
    ids = naming.best_sources(within)
    named = {id: naming.gain(source) for id, source in snapshot.catalog.sources_by_id(ids).items()}
    return FileEvidence(named, tuple(days or months), naming if len(ids) >= _NAMED else None)


class _Naming:
    """The words of a query, as they are held against the names of documents."""

    def __init__(self, query: str, snapshot: Snapshot) -> None:
        self._keywords, self._folders = snapshot.keywords, snapshot.folders
        self._documents = max(sum(each.with_text for each in snapshot.totals.values()), 2)
        words = _WORD.findall(_FISCAL_YEAR.sub(r"FY20\1", query))[:_MOST_WORDS]
        self._telling = {stem for word in words if not is_function_word(word) for stem in name_stems(word)}
        self._proper = _proper_names(words, self._keywords)
        # The C of C++ names no file.
        self._asked = {stem for stem in self._telling | self._proper if len(stem) > 1 or stem.isdigit()}

    def best_sources(self, within: Scope) -> list[int]:
        keywords = self._keywords
        weights = {stem: self._rarity(stem) for stem in self._asked if keywords.count("names", stem)}
        ids = keywords.best_named(weights, within, _NAMED) if weights else []
        if self._asked and self._telling and all(map(self._count, self._telling)):
            ids += keywords.titled(self._telling, within, _NAMED)
        return ids

    def gain(self, source: Source) -> Gain:
        asked, weight = self._asked, self._weight
        own, folders = names_of(source, innermost(source.path, self._folders))
        title = {stem for stem in name_stems(source.document.title) if not is_function_word(stem)}
        is_whole = bool(self._telling) and self._telling in (own, title)
        if not (is_whole or asked & (own | folders)):
            return Gain()
        share = weight(own & asked) / weight(own) if own else 0.0
        return Gain(
            _NAME * share**2 + _WHOLE_QUERY * is_whole + _FOLDER * weight((folders - own) & asked),
            _PROPER_NAME * min(weight((own | folders) & self._proper & asked), _MOST_PROPER)
            - _TOO_EARLY * _share_later(asked, own),
        )

    def _count(self, stem: str) -> int:
        return self._keywords.count("names", stem) + self._keywords.count("titles", stem)

    def _rarity(self, stem: str) -> float:
        """1 for the word of a single name or title, and near 0 for that of all."""
        return max(1 - math.log(max(self._count(stem), 1)) / math.log(self._documents), 0.02)

    def _weight(self, stems: Iterable[str]) -> float:
        return sum(map(self._rarity, stems))


def _share_later(asked: Set[str], name: Set[str]) -> float:
    """Of the query's years, those after the last one in the name. 0 unless both have one."""
    years, own = (list(filter(_YEAR.fullmatch, stems)) for stems in (asked, name))
    return fmean(year > max(own) for year in years) if years and own else 0.0


def _proper_names(words: list[str], keywords: Keywords) -> set[str]:
    """The stems of the words with a capital or a digit, also as a file's name may join or extend them."""
    marked = [
        word for word in words if not (word.isalpha() and word == word.lower()) and not is_function_word(word)
    ]
    stems = {stem for word in marked for stem in name_stems(word)}
    for size in range(2, _JOINED + 1):
        joined = ("".join(words[start : start + size]).lower() for start in range(len(words) - size + 1))
        stems.update(stem_of(word) for word in joined if word.isascii() and word.isalpha())
    for word in marked:  # MGM for MGMRESORTS
        if (
            len(word) >= 3
            and word.isalpha()
            and word != words[0]
            and not keywords.count("names", next(tokens(word)).stem)
        ):
            stems.update(name for name, _ in keywords.prefixed(word.casefold(), "names", 2))
    return stems
