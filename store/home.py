"""The folder that holds an index: its format version, its locks, and the list of indexed folders."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ..errors import FindwellError, UsageError
from ..paths import PathName, is_within, resolved
from .disk import locked, read_json, write_json

FORMAT = 1


@dataclass(frozen=True, slots=True)
class Folder:
    """An indexed folder, as its last whole scan saw it."""

    device: int
    ignored: int = 0
    unreadable: dict[str, str] = field(default_factory=dict[str, str])  # directory -> why


def default_home() -> Path:
    if named := os.environ.get("FINDWELL_HOME"):
        return Path(named)
    from platformdirs import user_data_path

    return user_data_path("findwell", appauthor=False)


class Home:
    def __init__(self, path: PathName | None = None) -> None:
        self.path = Path(resolved(path or default_home()))
        self._registry = self.path / "home.json"
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._registry.exists():
                self._create()
            self.folders()
        except OSError as error:
            raise FindwellError(
                f"The index folder {self.path} cannot be used ({error.strerror}); "
                "set FINDWELL_HOME to a folder that you can write to."
            ) from error

    def _create(self) -> None:
        # findwell deletes and rewrites things here, so it must never adopt a folder of documents.
        names = {entry.name for entry in self.path.iterdir() if entry.name[0] != "."}
        if names and "locks" not in names:
            raise FindwellError(f"{self.path} holds other files; set FINDWELL_HOME to a new or empty folder.")
        self.path.chmod(0o700)
        with self.lock("write"):
            if not self._registry.exists():
                self.save({})

    def lock(self, name: str) -> AbstractContextManager[None]:
        """Nest locks only in this order: a folder's own, "embed", "write"."""
        (self.path / "locks").mkdir(exist_ok=True)
        return locked(self.path / "locks" / name)

    def folders(self) -> dict[str, Folder]:
        try:
            stored = read_json(self._registry)
            if stored["format"] > FORMAT:
                raise FindwellError(
                    f"The index at {self.path} was made by a newer findwell (format {stored['format']}); "
                    "upgrade findwell, or set FINDWELL_HOME to another folder."
                )
            return {path: Folder(**facts) for path, facts in stored["folders"].items()}
        except (TypeError, KeyError, AttributeError) as error:
            raise FindwellError(
                f"{self._registry} is damaged; delete it and index again, which keeps the vectors."
            ) from error

    def save(self, folders: dict[str, Folder]) -> None:
        """The caller holds the "write" lock."""
        listed = {path: asdict(folder) for path, folder in sorted(folders.items())}
        write_json(self._registry, {"format": FORMAT, "folders": listed})

    def check(self, paths: Iterable[PathName]) -> list[str]:
        """Make the paths absolute. Each must be a folder, or a known one that is offline for now."""
        known = self.folders()
        checked = list(dict.fromkeys(map(resolved, paths)))
        for path in checked:
            if path not in known and not Path(path).is_dir():
                problem = "is not a folder" if Path(path).exists() else "does not exist"
                raise UsageError(f"{path} {problem}; name a folder that holds your documents.")
            if is_within(path, str(self.path)):
                raise UsageError(f"{path} is findwell's own index; name a folder that holds your documents.")
        return checked

    def add(self, paths: Iterable[str]) -> None:
        if new := set(paths) - set(self.folders()):
            with self.lock("write"):
                self.save({path: Folder(Path(path).stat().st_dev) for path in new} | self.folders())

    def update(self, path: str, folder: Folder) -> None:
        if self.folders().get(path, folder) != folder:
            with self.lock("write"):
                if path in (folders := self.folders()):  # it may have been removed meanwhile
                    self.save(folders | {path: folder})


def is_offline(path: str, folder: Folder) -> bool:
    """A folder that is missing, unreadable, or the empty mount point of an unplugged drive."""
    try:
        with os.scandir(path) as entries:
            return Path(path).stat().st_dev != folder.device and next(entries, None) is None
    except OSError:
        return True
