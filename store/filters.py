"""Which documents a query may see: those of the served folders, narrowed by the shared filters."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from ..ingest.document import Fields
from .files.catalog import Catalog
from .folders import Folder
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

    def passes(self, source: Source) -> bool:
        """All but `paths`."""
        types = self.types
        return (
            (
                not types
                or source.type in types
                or source.path.lower().endswith(types)
                or source.document.member.lower().endswith(types)
            )
            and (self.modified_after is None or source.stamp[1] > self.modified_after)
            and source.date >= self.after
            and (not self.before or source.date < self.before)
            and all(_holds(source.document.fields, name, wanted) for name, wanted in self.where)
        )


EVERYTHING = Filters()


def select(catalog: Catalog, folders: Mapping[str, Folder], filters: Filters) -> Found:
    found = PathFilter(catalog, folders).select(filters.paths)
    return {id: each for id, each in found.items() if filters.passes(each[0])}


def _holds(fields: Fields, name: str, wanted: str) -> bool:
    if (value := fields.get(name)) is None:
        return False
    values = [value] if isinstance(value, str) else value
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
