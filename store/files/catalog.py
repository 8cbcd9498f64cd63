"""The list of indexed files, in SQLite. It is derived, like the keyword index.

It lets a start on unchanged folders, a filter and `status` do without LanceDB, whose import alone
takes longer than all of them. Each row records the commits that added and removed it, so a reader sees
the list as of one commit without holding a transaction open.
"""

import json
import os
import sqlite3
import threading
from array import array
from collections.abc import Iterable, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from ...ingest.walk.listing import Stamp
from ..records import FileRecord, digest

_COMMITS_KEPT = 32  # for queries that are still running
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE files (
    folder INTEGER, path BLOB, id INTEGER, revision INTEGER, size INTEGER, modified INTEGER,
    changed INTEGER, recipe TEXT, reason TEXT, ignored INTEGER, keys BLOB, added INTEGER, removed INTEGER
);
CREATE INDEX files_by_path ON files (folder, path);
CREATE INDEX files_by_addition ON files (added);
CREATE INDEX files_by_removal ON files (removed) WHERE removed IS NOT NULL;
CREATE INDEX files_by_id ON files (id);
"""


class Entry(NamedTuple):
    """A file in one folder. Where folders overlap, a file has an entry in each."""

    path: str
    id: int
    modified: int
    chunks: int
    reason: str
    ignored: bool


class Catalog:
    def __init__(self, path: Path, commit: int, *, create: bool = False) -> None:
        self._commit = commit
        address = f"{path.as_uri()}?mode={'rwc' if create else 'rw'}"
        self._db = sqlite3.connect(address, uri=True, timeout=30, check_same_thread=False)
        self._lock = threading.Lock()
        if create:
            self._db.executescript(_SCHEMA)
        # Views are the connection's own, so this writes nothing.
        self._db.execute(
            f"CREATE TEMP VIEW listed AS SELECT * FROM files WHERE +added <= {commit} "
            f"AND coalesce(removed > {commit}, true)"
        )

    def close(self) -> None:
        self._db.close()

    __del__ = close  # a snapshot is shared by running queries, so none of them can close it

    def _rows(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, values).fetchall()

    def _below(self, columns: str, folder: str, start: str | None) -> list[Any]:
        select = f"SELECT {columns} FROM listed WHERE folder = ?1"
        if start is None or start == folder:
            return self._rows(select, digest(folder))
        path, separator = os.fsencode(start), ord(os.sep)
        bounds = path + bytes([separator]), path + bytes([separator + 1])
        sql = f"{select} AND path = ?2 UNION ALL {select} AND path > ?3 AND path < ?4"
        return self._rows(sql, digest(folder), path, *bounds)

    def stamps(self, folder: str, start: str | None = None) -> dict[str, tuple[Stamp, str]]:
        """Each file's stamp and recipe: for the whole folder, or at and below `start`."""
        rows = self._below("path, size, modified, changed, recipe", folder, start)
        return {os.fsdecode(row[0]): (row[1:4], row[4]) for row in rows}

    def entries(self, folder: str, start: str | None = None) -> list[Entry]:
        rows = self._below("path, id, modified, length(keys) / 8, reason, ignored", folder, start)
        return [Entry(os.fsdecode(path), *rest) for path, *rest in rows]

    def keys(self, folders: Sequence[str] | None = None, files: Sequence[int] | None = None) -> bytes:
        """The passages' keys as 64-bit integers, those of the most recently changed files first."""
        sql = "SELECT modified, id, keys FROM listed"
        if files is not None:
            rows = self._rows(f"{sql} WHERE id IN (SELECT value FROM json_each(?))", json.dumps(files))
        elif folders is not None:
            rows = [
                row for folder in folders for row in self._rows(f"{sql} WHERE folder = ?", digest(folder))
            ]
        else:
            rows = self._rows(sql)
        rows.sort(key=itemgetter(0), reverse=True)
        return b"".join({file: keys for _, file, keys in rows}.values())

    def folders_of(self, file: int) -> set[int]:
        return {folder for (folder,) in self._rows("SELECT folder FROM listed WHERE id = ?", file)}

    def revisions(self) -> dict[int, int]:
        return dict(self._rows("SELECT id, revision FROM listed"))

    def unfinished(self) -> set[int]:
        """The files that a later commit has touched."""
        sql = "SELECT id FROM files WHERE added > ?1 UNION SELECT id FROM files WHERE removed > ?1"
        return {file for (file,) in self._rows(sql, self._commit)}

    def replace(self, dropped: Iterable[int], added: Iterable[tuple[FileRecord, Sequence[int]]]) -> None:
        """Write the next commit, over any earlier attempt at it. Records come with their passages' keys."""
        rows = (
            (digest(folder), os.fsencode(record.path), record.id, record.revision, *record.stamp,
             record.recipe, record.reason, record.ignored, array("q", keys).tobytes(), self._commit + 1)
            for record, keys in added
            for folder in record.folders
        )  # fmt: skip
        with self._lock, self._db:
            run, commit = self._db.execute, self._commit
            run("DELETE FROM files WHERE added > ? OR removed < ?", (commit, commit - _COMMITS_KEPT))
            run("UPDATE files SET removed = NULL WHERE removed > ?", (commit,))
            for file in dropped:
                run("UPDATE files SET removed = ? WHERE id = ? AND removed IS NULL", (commit + 1, file))
            self._db.executemany("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)", rows)
