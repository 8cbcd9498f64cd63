"""The part of the catalog that knows files: which are stored, as of which stamp, and why some are not."""

import os
import sqlite3
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ...ingest.walk.listing import Stamp
from ..damage import Damaged, reporting_damage
from ..records import digest
from .schema import COUNTED, ENTRY, connect


class Entry(NamedTuple):
    """A file in one folder."""

    path: str
    id: int
    revision: int
    stamp: Stamp
    recipe: str
    reason: str
    ignored: bool
    transient: bool
    chunks: int


class Totals(NamedTuple):
    files: int = 0  # that are not skipped
    with_text: int = 0
    chunks: int = 0


class Reason(NamedTuple):
    """Why files were skipped, wholly or in part, or left out for their content."""

    why: str
    ignored: bool
    files: int
    paths: list[str]  # the first of them


class FileCatalog:
    """As of one commit."""

    @reporting_damage(sqlite3.DatabaseError)
    def __init__(self, path: Path, commit: int, *, writable: bool = True) -> None:
        self.commit, self._lock = commit, threading.Lock()
        self.database = connect(path, commit, writable=writable)
        if self._rows("PRAGMA user_version")[0][0] < commit:  # its log of writes was lost
            raise Damaged

    def close(self) -> None:
        if hasattr(self, "database"):
            self.database.close()

    __del__ = close  # a snapshot is shared by running queries, so none of them can close it

    def _rows(self, sql: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self.database.execute(sql, values).fetchall()
        except sqlite3.DatabaseError:
            with reporting_damage(sqlite3.DatabaseError):
                raise

    def _below(self, select: str, folder: str, start: str | None, *values: object) -> list[Any]:
        """The rows of the whole folder, or those at and below `start`, which `select` has as {place}."""
        path, separator = os.fsencode(start or folder), ord(os.sep)
        bounds = path + bytes([separator]), path + bytes([separator + 1])
        place = "folder = ?1"
        if start not in (None, folder):  # the range is for the index, and holds "a b" beside "a" and "a/b"
            place += " AND path >= ?2 AND path < ?4 AND (path = ?2 OR path > ?3)"
        # Each value must be named, also where the whole folder needs none of them.
        return self._rows(
            select.format(place=f"{place} AND ?4 NOT NULL"), digest(folder), path, *bounds, *values
        )

    def entries(self, folder: str, start: str | None = None) -> list[Entry]:
        return list(map(_entry, self._below(f"SELECT {ENTRY} FROM files WHERE {{place}}", folder, start)))

    def entry(self, folder: str, path: str) -> Entry | None:
        sql = f"SELECT {ENTRY} FROM files WHERE folder = ? AND path = ?"
        return next(map(_entry, self._rows(sql, digest(folder), os.fsencode(path))), None)

    def paths_after(self, folders: Iterable[str], after: bytes, most: int) -> list[str]:
        """Of the files that have text, in order."""
        sql = "SELECT path FROM files WHERE folder = ? AND path > ? AND chunks ORDER BY path LIMIT ?"
        paths = {path for folder in folders for (path,) in self._rows(sql, digest(folder), after, most)}
        return [os.fsdecode(path) for path in sorted(paths)[:most]]

    def folders_of(self, file: int) -> set[int]:
        return {folder for (folder,) in self._rows("SELECT folder FROM files WHERE id = ?", file)}

    def revisions(self) -> dict[int, int]:
        return dict(self._rows("SELECT id, revision FROM files"))

    def touched_after(self, commit: int) -> list[int]:
        """The files that later commits have stored or dropped."""
        return [file for (file,) in self._rows("SELECT file FROM touched WHERE number > ?", commit)]

    def totals(self) -> dict[int, Totals]:
        """By the digest of each folder, served or not."""
        rows = self._rows("SELECT folder, files, with_text, chunks FROM totals WHERE number = ?", self.commit)
        return {folder: Totals(*sums) for folder, *sums in rows}

    def totals_below(self, folder: str, start: str) -> Totals:
        sums = ", ".join(f"coalesce(sum({each}), 0)" for each in COUNTED)
        return Totals(*self._below(f"SELECT {sums} FROM files WHERE {{place}}", folder, start)[0])

    def reasons(self, folder: str, start: str, most: int) -> list[Reason]:
        """Each with up to `most` paths."""
        rows = "FROM files WHERE {place} AND reason != ''"
        first = f"SELECT path {rows} AND reason = ?5 AND ignored = ?6 ORDER BY path LIMIT {most}"
        groups = self._below(f"SELECT reason, ignored, count(*) {rows} GROUP BY 1, 2", folder, start)
        return [
            Reason(
                why,
                ignored,
                count,
                [os.fsdecode(path) for (path,) in self._below(first, folder, start, why, ignored)],
            )
            for why, ignored, count in groups
        ]


def _entry(row: tuple[Any, ...]) -> Entry:
    return Entry(os.fsdecode(row[0]), row[1], row[2], row[3:6], *row[6:])
