"""Tells without importing LanceDB whether a table's files are as its last commit left them."""

import os
from pathlib import Path

from .records import digest


def files_of(table: Path) -> dict[str, int]:
    """The size of each file, by its path in the table. What a file manager leaves there does not count."""
    paths = (Path(parent, name) for parent, _, names in os.walk(table) for name in names if name[0] != ".")
    return {str(path)[len(str(table)) + 1 :]: path.stat().st_size for path in paths}


def signature(table: Path) -> int:
    try:
        return digest(repr(sorted(files_of(table).items()))) if table.exists() else 0
    except FileNotFoundError:  # another process is tidying it
        return -1
