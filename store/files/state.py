"""Where the keyword index and the catalog live, and how far they have caught up with the table."""

from dataclasses import asdict, dataclass
from pathlib import Path

from ..disk import read_json, write_json
from ..keywords import analyser

LAYOUT = 7  # of the tantivy and SQLite schemas; indexes of another layout are rebuilt


@dataclass(frozen=True, slots=True)
class Derived:
    generation: str  # a rebuild fills a new directory, so that readers of the old one carry on
    table_version: int = 0
    table_signature: int = 0
    chunks: int = 0
    dirty: bool = False  # a commit is under way, or its process died
    commits: int = 0
    opstamp: int = 0  # tantivy's own number for the last of the commits
    analyser: int = analyser.VERSION
    layout: int = LAYOUT
    # Text that commits have taken out stays in old files until a rebuild.
    residue_since: float = 0.0  # by the wall clock; 0 if there is none
    residue_is_urgent: bool = False

    @staticmethod
    def read(home: Path) -> "Derived | None":
        try:
            state = Derived(**read_json(root(home) / "state.json"))
        except TypeError:
            return None
        return state if state.layout == LAYOUT else None

    def save(self, home: Path) -> None:
        write_json(root(home) / "state.json", asdict(self))

    def keywords(self, home: Path) -> Path:
        return root(home) / self.generation / "tantivy"

    def catalog(self, home: Path) -> Path:
        return root(home) / self.generation / "catalog.sqlite"


def root(home: Path) -> Path:
    return home / "derived"


def table_path(home: Path) -> Path:
    return home / "files.lance"
