"""Where the keyword index and the catalog live, and how far they have caught up with the table."""

import sqlite3
from dataclasses import asdict, dataclass
from pathlib import Path

from ..disk import read_json, write_json
from ..keywords import analyser

LAYOUT = 2  # of the tantivy and SQLite schemas; indexes of another layout are rebuilt


@dataclass(frozen=True, slots=True)
class Derived:
    generation: str  # a rebuild fills a new directory, so that readers of the old one carry on
    table_version: int
    chunks: int
    dirty: bool = False  # a commit is under way, or its process died
    commits: int = 0
    analyser: int = analyser.VERSION
    layout: int = LAYOUT
    opstamp: int = 0  # tantivy's own number for the last of the commits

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


def is_damage(error: BaseException) -> bool:
    """Whether tantivy or SQLite may have raised this over a lost or broken file."""
    panic = type(error).__name__ == "PanicException"  # Rust's, which no module exports
    return panic or isinstance(error, ValueError | TypeError | OSError | sqlite3.DatabaseError)
