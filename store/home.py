"""The folder that holds an index: its format version, its locks, and the list of indexed folders."""

import os
import stat
import time
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import FindwellError, UsageError
from ..locations import BESIDE_THE_INDEX, default_home
from ..paths import PathName, absolute, is_within, resolved
from .disk import locked, read_json, write_json
from .folders import Folder, patiently

FORMAT = 2


class Home:
    def __init__(self, path: PathName | None = None) -> None:
        self.path = Path(resolved(path or default_home()))
        self.waiting_since: float | None = None  # for the "write" lock, by time.monotonic
        self._registry = self.path / "home.json"
        self._spare = self.path / "home-spare.json"  # the list of folders can be derived from nothing else
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._registry.exists() and not self._spare.exists():
                self._create()
            self.folders()
        except OSError as error:
            raise FindwellError(
                f"The index folder {self.path} cannot be used ({error.strerror}); "
                "set FINDWELL_HOME to a folder that you can write to."
            ) from error

    @property
    def is_writable(self) -> bool:
        return os.access(self.path, os.W_OK)

    def _create(self) -> None:
        # findwell deletes and rewrites things here, so it must never adopt a folder of documents.
        names = {entry.name for entry in self.path.iterdir() if entry.name[0] != "."} - BESIDE_THE_INDEX
        if names and "locks" not in names:
            raise FindwellError(f"{self.path} holds other files; set FINDWELL_HOME to a new or empty folder.")
        self.path.chmod(0o700)
        with self.lock("write"):
            if not self._registry.exists():
                self.save({})

    @contextmanager
    def lock(self, name: str, go_on: Callable[[float], bool] = lambda _: False) -> Generator[None]:
        """Nest locks only in this order: a folder's own, "embed", "write"."""
        if not self.is_writable:
            raise FindwellError(f"The index at {self.path} is read-only; make it writable to change it.")
        (self.path / "locks").mkdir(exist_ok=True)
        with ExitStack() as stack:
            if name == "write":
                self.waiting_since = self.waiting_since or time.monotonic()
            try:
                stack.enter_context(locked(self.path / "locks" / name, go_on))
            finally:
                if name == "write":
                    self.waiting_since = None
            yield

    def folders(self) -> dict[str, Folder]:
        for file in (self._registry, self._spare):
            with suppress(TypeError, KeyError, AttributeError):
                stored = read_json(file)
                if stored["format"] > FORMAT:
                    raise FindwellError(
                        f"The index at {self.path} was made by a newer findwell (format {stored['format']}); "
                        "upgrade findwell, or set FINDWELL_HOME to another folder."
                    )
                return {path: Folder(**facts) for path, facts in stored["folders"].items()}
        raise FindwellError(
            f"{self._registry} is damaged; delete it, with {self._spare.name} if that is there, "
            "and index again, which keeps the vectors."
        )

    def save(self, folders: dict[str, Folder]) -> None:
        """The caller holds the "write" lock."""
        listed = {path: asdict(folder) for path, folder in sorted(folders.items())}
        for file in (self._registry, self._spare):
            write_json(file, {"format": FORMAT, "folders": listed})

    def check(self, paths: Iterable[PathName]) -> dict[str, str]:
        """Map each folder's real path to the one given. A folder that is missing must be a known one."""
        known, checked = self.folders(), dict[str, str]()
        aliases = {alias: path for path, facts in known.items() for alias in facts.aliases}
        for name in paths:
            given = absolute(name)
            try:
                path, problem = patiently(
                    given,
                    partial(_examine, name),
                    "query" if given in known or given in aliases else "indexing",
                )
            except TimeoutError:
                path, problem = given, "does not respond"
            if not problem and path not in known:  # release 0.1.0 kept the letter case that was typed
                path = next(
                    (own for own in known if own.lower() == path.lower() and resolved(own) == path), path
                )
            if problem and (path := aliases.get(given, path)) not in known:
                raise UsageError(f"{path} {problem}; name a folder that holds your documents.")
            if is_within(path, str(self.path)):
                raise UsageError(f"{path} is findwell's own index; name a folder that holds your documents.")
            checked[path] = given
        return checked

    def add(self, named: Mapping[str, str]) -> None:
        """Enter folders as `check` gave them, and write again whichever copy of the list is damaged."""

        def with_named() -> dict[str, Folder]:
            folders = self.folders()
            for path, given in named.items():
                facts = folders.get(path, Folder(0))
                folders[path] = replace(facts, aliases=sorted({*facts.aliases, given} - {path}))
            return folders

        if with_named() != self.folders() or read_json(self._registry) != read_json(self._spare):
            with self.lock("write"):
                self.save(with_named())

    def update(self, path: str, **facts: Any) -> None:
        if (folder := self.folders().get(path)) and replace(folder, **facts) != folder:
            with self.lock("write"):
                if path in (folders := self.folders()):  # it may have been removed meanwhile
                    self.save(folders | {path: replace(folders[path], **facts)})


def _examine(given: PathName) -> tuple[str, str]:
    """The real path, and what is wrong with it. One that we may not look at is served with a note."""
    path = resolved(given)
    try:
        return path, "" if stat.S_ISDIR(Path(path).stat().st_mode) else "is not a folder"
    except PermissionError:
        return path, ""
    except OSError:
        return path, "does not exist"
