"""Which files a query may see: the served folders, narrowed by the shared filters."""

import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from ..paths import expanded, resolved
from .files.catalog import Catalog, Entry


@dataclass(frozen=True, slots=True)
class Filters:
    path: str = ""  # a folder, a file or a glob; absolute, or relative to an indexed folder
    types: tuple[str, ...] = ()  # extensions in lower case, each with its dot
    modified_after: int | None = None  # nanoseconds since 1970

    def __bool__(self) -> bool:
        return bool(self.path or self.types or self.modified_after is not None)


EVERYTHING = Filters()


def select(catalog: Catalog, folders: Sequence[str], filters: Filters) -> list[Entry]:
    entries = _named(catalog, folders, filters.path) if filters.path else _all(catalog, folders)
    return [
        entry
        for entry in entries
        if (not filters.types or entry.path.lower().endswith(filters.types))
        and (filters.modified_after is None or entry.modified > filters.modified_after)
    ]


def comparable(path: str) -> str:
    return unicodedata.normalize("NFC", path).replace(os.sep, "/").casefold()


def _all(catalog: Catalog, folders: Sequence[str]) -> list[Entry]:
    return [entry for folder in folders for entry in catalog.entries(folder)]


def _named(catalog: Catalog, folders: Sequence[str], path: str) -> list[Entry]:
    """A real name comes first, for it may hold brackets or stars. Only then is `path` taken as a glob."""
    found: list[Entry] = []
    for folder in folders:
        found += catalog.entries(folder, resolved(folder / expanded(path)))
    if found:
        return found
    for folder in folders:
        matches = _matcher(folder, path)
        found += [entry for entry in catalog.entries(folder) if matches(entry.path)]
    return found


def _matcher(folder: str, path: str) -> Callable[[str], bool]:
    """Match as .gitignore does, at any depth from the folder's own name down, in any letter case."""
    from pathspec import GitIgnoreSpec

    pattern = expanded(path)
    start = 0 if pattern.anchor else len(str(PurePath(folder).parent))
    glob = comparable(str(pattern))
    literal = f"/{glob.strip('/')}/"
    try:
        spec = GitIgnoreSpec.from_lines(["/" + glob.lstrip("/") if pattern.anchor else f"**/{glob}"])
    except (ValueError, re.error):
        spec = GitIgnoreSpec.from_lines([])

    def matches(candidate: str) -> bool:
        name = comparable(candidate[start:]).lstrip("/")
        return spec.match_file(name) or (not pattern.anchor and literal in f"/{name}/")

    return matches
