"""Automatic numbers. A file stores only the rules of a list, so the numbers are counted here."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from .numerals import IN_WORDS, numeral

BULLET = "-"
_PLACEHOLDER = re.compile(r"%(10(?=%)|[1-9])(?:(?<=10)%)?")
_SYMBOL = re.compile("[\ue000-\uf8ff]")  # a letter of a symbol font, which means nothing without it


@dataclass(frozen=True, slots=True)
class Level:
    pattern: str  # as "%1.%2", with the counters of the first two levels. The tenth is "%10%".
    style: str = "decimal"
    start: int = 1
    legal: bool = False  # shows the counters of all levels in digits
    restart_after: int | None = None  # only this many of the top levels restart it; all above, if None


@dataclass(frozen=True, slots=True)
class ListRules:
    sequence: Hashable  # lists with the same sequence continue one another
    levels: Mapping[int, Level]  # by depth, from 0
    restarts: frozenset[int] = frozenset()  # the levels that start afresh when this list first uses them


@dataclass(slots=True)
class Counters:
    english: bool = True
    _values: dict[Hashable, dict[int, int]] = field(default_factory=dict[Hashable, dict[int, int]])
    _restarted: set[tuple[int, int]] = field(default_factory=set[tuple[int, int]])

    def label(self, rules: ListRules | None, depth: int, value: int | None = None) -> str:
        """Count one more item, or set its `value`, and give the number or bullet in front of it."""
        if rules is None or depth not in rules.levels:
            return ""
        values = self._values.setdefault(rules.sequence, {})
        for at in rules.restarts:
            if at <= depth and (id(rules), at) not in self._restarted:
                self._restarted.add((id(rules), at))
                values.pop(at, None)
        if value is None:
            value = values[depth] + 1 if depth in values else rules.levels[depth].start
        values[depth] = value
        for at, level in rules.levels.items():
            if at < depth:  # a level that was skipped counts as begun
                values.setdefault(at, level.start)
            elif at > depth and (level.restart_after is None or depth < level.restart_after):
                values.pop(at, None)
        return self._shown(rules.levels, depth, values)

    def _shown(self, levels: Mapping[int, Level], depth: int, values: Mapping[int, int]) -> str:
        own = levels[depth]
        if own.style == "bullet":
            return BULLET
        parts = _PLACEHOLDER.split(own.pattern)
        for index in range(1, len(parts), 2):
            at = int(parts[index]) - 1
            if at > depth or at not in levels:
                return ""
            style = levels[at].style
            if own.legal and style not in ("decimalZero", "none"):
                style = "decimal"
            text = numeral(values[at], style) if self.english or style not in IN_WORDS else None
            if text is None:
                return ""
            parts[index] = text
        return _SYMBOL.sub("", "".join(parts)).strip()
