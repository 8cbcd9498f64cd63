"""The `path` filter: real names, and failing those globs. No pattern backtracks."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial, reduce
from operator import methodcaller
from pathlib import PurePath

import numpy as np

from ..errors import UsageError
from ..paths import absolute, caseless, expanded, is_within, resolved
from ..text import printable
from .files.catalog import Catalog
from .folders import Folder, innermost, patiently
from .inventory import Inventory, Mask, directory, file_id, source_id
from .records import Source, digest

_BRACES = re.compile(r"\{([^{},]*+(?:,[^{},]*+)++)\}")
_MOST_CHOICES = 256

_FEW_SOURCES = 100
_WILDCARDS = re.compile(r"\[.*\]|[*?/]", re.DOTALL)

# Some rows of the inventory, and for a path among them the folder or file that the filter has named.
_Named = tuple[Mask, Callable[[str], str]]


@dataclass(frozen=True, slots=True)
class Found:
    inventory: Inventory
    rows: Mask
    _named: Sequence[_Named] = ()

    def __bool__(self) -> bool:
        return bool(self.rows.any())

    def sources(self) -> list[Source]:
        return self.inventory.at(self.rows)

    def holds(self, source: Source) -> bool:
        return bool((self.rows & (self.inventory.numbers(source_id) == source.id)).any())

    def named(self, row: int) -> str:
        """The folder or file by which the filter let this source in, or else its served folder."""
        path = self.inventory.sources[row].path
        by_filter = (name(path) for rows, name in reversed(self._named) if rows[row])
        return next(by_filter, "") or innermost(path, self.inventory.folders)


def comparable(path: str) -> str:
    return caseless(printable(path)).replace(os.sep, "/")


def unaliased(path: str, folders: Mapping[str, Folder]) -> str:
    """An absolute path that starts with a link by which a folder was named, under that folder's real path."""
    real = {alias: folder for folder, facts in folders.items() for alias in facts.aliases}
    return real[alias] + path[len(alias) :] if (alias := innermost(path, real)) else path


def single_file(catalog: Catalog, folders: Mapping[str, Folder], paths: Sequence[str]) -> Inventory | None:
    """An inventory of the one file that the filter names by its whole path, if it does."""
    if len(paths) != 1 or not expanded(paths[0]).is_absolute():
        return None
    file = digest(unaliased(absolute(paths[0]), folders))
    sources = catalog.sources(folders, [file]) if catalog.source_count(file) <= _FEW_SOURCES else []
    return Inventory.of(folders, sources) if sources else None


def _whole(source: Source, _: Sequence[str]) -> str:
    return f"/{comparable(source.path).lstrip('/')}/"


def _from_folder(source: Source, folders: Sequence[str]) -> str:
    """From the name of the outermost served folder down."""
    return f"/{comparable(source.path[_top(directory(source, folders), (*folders,)) :]).lstrip('/')}/"


@lru_cache(maxsize=64)
def _top(parent: str, folders: Sequence[str]) -> int:
    return min(
        (len(str(PurePath(folder).parent)) for folder in folders if is_within(parent, folder)), default=0
    )


class PathFilter:
    def __init__(self, inventory: Inventory, folders: Mapping[str, Folder]) -> None:
        self._inventory, self._folders = inventory, folders

    def select(self, paths: Iterable[str]) -> Found:
        wanted: list[_Named] | None = None
        unwanted: list[_Named] = []
        for path in paths:
            if path.startswith("!") and not self._by_name(path):
                unwanted += self._named(path[1:]) + self._at_any_depth(path[1:])
            else:
                wanted = (wanted or []) + self._named(path)
        rows = self._inventory.present if wanted is None else self._any(wanted)
        return Found(self._inventory, rows & ~self._any(unwanted), wanted or ())

    def _any(self, named: Iterable[_Named]) -> Mask:
        return reduce(np.logical_or, (rows for rows, _ in named), np.zeros_like(self._inventory.present))

    def _if_any(self, rows: Mask, name: Callable[[str], str]) -> list[_Named]:
        rows = rows & self._inventory.present
        return [(rows, name)] if rows.any() else []

    def _named(self, path: str) -> list[_Named]:
        """A real name comes first, for it may hold brackets, braces or stars."""
        if found := self._by_name(path):
            return found
        for choice in _choices(path):
            found += (choice != path and self._by_name(choice)) or self._by_glob(choice)
        return found or self._through_links(path)

    def _by_name(self, path: str) -> list[_Named]:
        return (self._exactly(path) or self._at_any_depth(path)) if path else []

    def _full(self, folder: str, path: str) -> str:
        return unaliased(absolute(folder / expanded(path)), self._folders)

    def _exactly(self, path: str) -> list[_Named]:
        found: list[_Named] = []
        for start in dict.fromkeys(self._full(folder, path) for folder in self._folders):
            rows = self._inventory.numbers(file_id) == digest(start)
            if not (rows & self._inventory.present).any():
                below = methodcaller("startswith", start.rstrip(os.sep) + os.sep)
                rows = self._inventory.passing(directory, below)
            found += self._if_any(rows, lambda _, start=start: start)
        return found

    def _through_links(self, path: str) -> list[_Named]:
        """Only a path that lies in a served folder as text is looked at on the disk.

        On Windows, merely resolving a UNC path signs in to the host that it names.
        """
        found: list[_Named] = []
        for folder in self._folders:
            if is_within(full := self._full(folder, path), folder):
                with suppress(OSError):
                    found += self._exactly(patiently(folder, partial(resolved, full)))
        return found

    def _at_any_depth(self, path: str) -> list[_Named]:
        """From the served folder's own name down, in any letter case."""
        pattern, folders = expanded(path), (*self._folders,)
        name = f"/{comparable(unaliased(str(pattern), self._folders)).strip('/')}/"

        def named(path: str) -> str:
            own = f"/{comparable(path[0 if pattern.anchor else _top(path, folders) :]).lstrip('/')}/"
            return path.rsplit(os.sep, own.count("/", own.find(name) + len(name)))[0]

        if pattern.anchor:
            return self._if_any(np.strings.startswith(self._inventory.texts(_whole), name), named)
        return self._if_any(self._inventory.holding(_from_folder, name), named)

    def _by_glob(self, path: str) -> list[_Named]:
        """As .gitignore matches."""
        pattern, inventory = expanded(path), self._inventory
        glob = comparable(unaliased(str(pattern), self._folders)).strip("/")
        fact, rows = _whole if pattern.anchor else _from_folder, inventory.present & bool(path)
        # Only a path with the glob's longest plain piece can match.
        rows &= inventory.holding(fact, max(_WILDCARDS.split(glob), key=len))
        matches = _matcher(glob if pattern.anchor else f"**/{glob}")
        rows[rows] = list(map(matches, inventory.texts(fact)[rows].tolist()))
        return self._if_any(rows, lambda _: "")


def _choices(path: str) -> list[str]:
    done, waiting = list[str](), [path]
    while waiting:
        if braces := _BRACES.search(each := waiting.pop()):
            waiting += (
                each[: braces.start()] + choice + each[braces.end() :] for choice in braces[1].split(",")
            )
        else:
            done.append(each)
        if len(done) + len(waiting) > _MOST_CHOICES:
            raise UsageError(f"`path` has over {_MOST_CHOICES} choices in braces; use * or a shorter list.")
    return done


def _matcher(glob: str) -> Callable[[str], bool]:
    """Whether a path that ends in "/", or a folder above it, matches.

    All the ways through `**` are followed at once.
    """
    # fnmatch's expressions take each piece between stars at its first place, and never go back.
    steps = [
        None if step == "**" else re.compile(fnmatch.translate(step.replace("[^", "[!"))).match
        for step in glob.split("/")
    ]

    def with_skips(reached: set[int]) -> set[int]:
        for number, step in enumerate(steps):
            if step is None and number in reached:
                reached.add(number + 1)
        return reached

    def advance(reached: set[int], name: str) -> set[int]:
        if len(steps) in reached:
            return reached
        return with_skips(
            {
                n if (step := steps[n]) is None else n + 1
                for n in reached
                if (step := steps[n]) is None or step(name)
            }
        )

    last = max((number for number, step in enumerate(steps) if step), default=0)
    last_step = steps[last]

    @cache
    def test_for(directory: str) -> Callable[[str], object]:
        reached = reduce(advance, filter(None, directory.split("/")), with_skips({0}))
        if len(steps) in reached:
            return bool
        # A name can complete the match only at the last step that is no `**`.
        return last_step if last_step and last in reached else lambda _: False

    def matches(path: str) -> bool:
        directory, _, name = path[:-1].rpartition("/")
        return bool(test_for(directory)(name))

    return matches
