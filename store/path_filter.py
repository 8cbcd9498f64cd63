"""The `path` filter: real names, and failing those globs. No pattern backtracks."""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial, reduce
from pathlib import PurePath

from ..errors import UsageError
from ..paths import absolute, expanded, is_within, resolved
from .files.catalog import Catalog
from .folders import Folder, innermost, patiently
from .records import Source

_BRACES = re.compile(r"\{([^{},]*+(?:,[^{},]*+)++)\}")
_MOST_CHOICES = 256

Found = dict[int, tuple[Source, str]]  # by id, with the folder that the filter named, or else the served one


def comparable(path: str) -> str:
    return unicodedata.normalize("NFC", path).replace(os.sep, "/").casefold()


def unaliased(path: str, folders: Mapping[str, Folder]) -> str:
    """An absolute path that starts with a link by which a folder was named, under that folder's real path."""
    real = {alias: folder for folder, facts in folders.items() for alias in facts.aliases}
    return real[alias] + path[len(alias) :] if (alias := innermost(path, real)) else path


class PathFilter:
    def __init__(self, catalog: Catalog, folders: Mapping[str, Folder]) -> None:
        self._catalog, self._folders = catalog, folders
        self._all: dict[str, list[Source]] = {}

    def select(self, paths: Iterable[str]) -> Found:
        wanted: Found | None = None
        unwanted: Found = {}
        for path in paths:
            if path.startswith("!") and not self._by_name(path):
                unwanted |= self._named(path[1:]) | self._at_any_depth(path[1:])
            else:
                wanted = (wanted or {}) | self._named(path)
        if wanted is None:
            wanted = {
                source.id: (source, folder) for folder in self._folders for source in self._sources(folder)
            }
        return {id: found for id, found in wanted.items() if id not in unwanted}

    def _named(self, path: str) -> Found:
        """A real name comes first, for it may hold brackets, braces or stars."""
        if found := self._by_name(path):
            return found
        for choice in _choices(path):
            found |= (choice != path and self._by_name(choice)) or self._by_glob(choice)
        return found or self._through_links(path)

    def _by_name(self, path: str) -> Found:
        return (self._exactly(path) or self._at_any_depth(path)) if path else {}

    def _sources(self, folder: str) -> list[Source]:
        if folder not in self._all:
            self._all[folder] = self._catalog.sources(folder)
        return self._all[folder]

    def _full(self, folder: str, path: str) -> str:
        return unaliased(absolute(folder / expanded(path)), self._folders)

    def _exactly(self, path: str) -> Found:
        starts = {folder: self._full(folder, path) for folder in self._folders}
        return {
            source.id: (source, start)
            for folder, start in starts.items()
            for source in self._catalog.sources(folder, start)
        }

    def _through_links(self, path: str) -> Found:
        """Only a path that lies in a served folder as text is looked at on the disk.

        On Windows, merely resolving a UNC path signs in to the host that it names.
        """
        found: Found = {}
        for folder in self._folders:
            if is_within(full := self._full(folder, path), folder):
                with suppress(OSError):
                    found |= self._exactly(patiently(folder, partial(resolved, full)))
        return found

    def _at_any_depth(self, path: str) -> Found:
        """From the served folder's own name down, in any letter case."""
        pattern = expanded(path)
        name = f"/{comparable(unaliased(str(pattern), self._folders)).strip('/')}/"
        found: Found = {}
        for folder in self._folders:
            top = 0 if pattern.anchor else len(str(PurePath(folder).parent))
            for source in self._sources(folder):
                own = f"/{comparable(source.path[top:]).lstrip('/')}/"
                if (at := own.find(name)) == 0 or (at > 0 and not pattern.anchor):
                    below = own.count("/", at + len(name))
                    found[source.id] = source, source.path.rsplit(os.sep, below)[0]
        return found

    def _by_glob(self, path: str) -> Found:
        """As .gitignore matches."""
        pattern = expanded(path)
        glob = comparable(unaliased(str(pattern), self._folders)).strip("/")
        matches = _matcher(glob if pattern.anchor else f"**/{glob}")
        found: Found = {}
        for folder in self._folders if path else ():
            top = 0 if pattern.anchor else len(str(PurePath(folder).parent))
            for source in self._sources(folder):
                if matches(comparable(source.path[top:]).lstrip("/")):
                    found[source.id] = source, folder
        return found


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
    """Whether a path, or a folder above it, matches. All the ways through `**` are followed at once."""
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

    directories: dict[str, set[int]] = {}

    def matches(path: str) -> bool:
        directory, _, name = path.rpartition("/")
        if directory not in directories:
            directories[directory] = reduce(advance, filter(None, directory.split("/")), with_skips({0}))
        return len(steps) in advance(directories[directory], name)

    return matches
