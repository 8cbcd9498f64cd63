"""Which documents a query may see: those of the served folders, narrowed by the shared filters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from .folders import Folder
from .inventory import Fact, Inventory, as_number, day_number, modified_at
from .keywords.analyser import fold, tokens
from .path_filter import Found, PathFilter
from .records import Source


@dataclass(frozen=True, slots=True)
class Filters:
    paths: tuple[str, ...] = ()  # folders, files or globs; absolute, or at any depth below a served folder
    types: tuple[str, ...] = ()  # extensions in lower case, each with its dot
    modified_after: int | None = None  # nanoseconds since 1970
    after: str = ""  # ISO dates, against a document's own
    before: str = ""
    where: tuple[tuple[str, str], ...] = ()  # fields in lower case, each with the words that it must hold

    def __bool__(self) -> bool:
        return self != EVERYTHING


EVERYTHING = Filters()
_ENDING = re.compile(r"(?:\.[^./\\]*){1,2}$")


def select(inventory: Inventory, folders: Mapping[str, Folder], filters: Filters) -> Found:
    found = PathFilter(inventory, folders).select(filters.paths)
    rows = found.rows.copy()
    if types := filters.types:
        rows &= inventory.passing(_endings, lambda own: any(ending.endswith(types) for ending in own))
    if filters.modified_after is not None:
        rows &= inventory.numbers(modified_at) > filters.modified_after
    if filters.after:
        rows &= inventory.numbers(day_number) >= as_number(filters.after)
    if filters.before:
        rows &= inventory.numbers(day_number) < as_number(filters.before)
    for name, wanted in filters.where:
        rows &= inventory.passing(field_named(name), partial(_holds, name, wanted))
    return replace(found, rows=rows)


def _endings(source: Source, _: Sequence[str]) -> tuple[str, ...]:
    """Its own type, and the last two extensions of its file and of its member, as in .tar.gz."""
    names = (_ENDING.search(name[-40:]) for name in (source.path, source.document.member))
    return source.type, *(ending[0].lower() for ending in names if ending)


@lru_cache(maxsize=64)
def field_named(name: str) -> Fact[tuple[str, ...]]:
    def values(source: Source, _: Sequence[str]) -> tuple[str, ...]:
        value = source.document.fields.get(name, ())
        return (value,) if isinstance(value, str) else tuple(value)

    return values


def _holds(name: str, wanted: str, values: Sequence[str]) -> bool:
    if not values:
        return False
    if name != "tags":
        return _words(wanted) <= _words(" ".join(values))
    tags = [fold(tag.casefold()) + "/" for tag in values]

    def is_there(tag: str) -> bool:
        return any(own.startswith(fold(tag.casefold()).strip("#/") + "/") for own in tags)

    return is_there(wanted) or all(map(is_there, re.findall(r"[^\s,]+", wanted)))


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    """Whole words without case or accents. In scripts with no spaces, characters and their pairs."""
    return frozenset(
        each.form.partition("|")[0] or each.stem for each in tokens(text.casefold()) if each.kind != "whole"
    )
