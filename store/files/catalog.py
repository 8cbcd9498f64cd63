"""The files, their documents and their passages, in SQLite. It is derived, like the keyword index.

It lets every query, and a start on unchanged folders, do without LanceDB, whose import alone takes
longer than they do.
"""

import json
import os
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from ...ingest.walk.listing import Stamp
from ..damage import Damaged, reporting_damage
from ..records import DocumentRecord, FileRecord, Passage, Source, chunk_from, digest
from .schema import CHUNK, DOCUMENT_COLUMNS, ENTRY, connect

Span = tuple[int, int]  # inclusive

_SOURCES = f"""
    SELECT sources.id, file, path, size, modified, changed, part, type, date, length(keys) / 8,
        {DOCUMENT_COLUMNS}
    FROM files JOIN sources ON file = files.id"""
_LISTED = "IN (SELECT value FROM json_each(?))"
_TEXTS_AT_ONCE = 2000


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


class Catalog:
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

    def _below(self, select: str, folder: str, start: str | None) -> list[Any]:
        """The rows of the whole folder, or those at and below `start`."""
        select = f"{select} folder = ?1"
        if start is None or start == folder:
            return self._rows(select, digest(folder))
        path, separator = os.fsencode(start), ord(os.sep)
        bounds = path + bytes([separator]), path + bytes([separator + 1])
        sql = f"{select} AND path = ?2 UNION ALL {select} AND path > ?3 AND path < ?4"
        return self._rows(sql, digest(folder), path, *bounds)

    def entries(self, folder: str, start: str | None = None) -> list[Entry]:
        rows = self._below(f"SELECT {ENTRY} FROM files WHERE", folder, start)
        return [Entry(os.fsdecode(row[0]), row[1], row[2], row[3:6], *row[6:]) for row in rows]

    def entry(self, folder: str, path: str) -> Entry | None:
        return next((entry for entry in self.entries(folder, path) if entry.path == path), None)

    def paths_after(self, folders: Iterable[str], after: bytes, most: int) -> list[str]:
        """Of the files that have text, in order."""
        sql = "SELECT path FROM files WHERE folder = ? AND path > ? AND chunks ORDER BY path LIMIT ?"
        paths = {path for folder in folders for (path,) in self._rows(sql, digest(folder), after, most)}
        return [os.fsdecode(path) for path in sorted(paths)[:most]]

    def folders_of(self, file: int) -> set[int]:
        return {folder for (folder,) in self._rows("SELECT folder FROM files WHERE id = ?", file)}

    def revisions(self) -> dict[int, int]:
        return dict(self._rows("SELECT id, revision FROM files"))

    def sources(self, folder: str, start: str | None = None) -> list[Source]:
        """Those of the files that no rule leaves out."""
        return list(map(_source, self._below(f"{_SOURCES} WHERE NOT ignored AND", folder, start)))

    def sources_by_id(self, ids: Iterable[int]) -> dict[int, Source]:
        rows = self._rows(f"{_SOURCES} WHERE sources.id {_LISTED}", json.dumps([*ids]))
        return {row[0]: _source(row) for row in rows}

    def unread_named(self, stems: Collection[str], folders: Iterable[str], most: int) -> list[Source]:
        """Documents with no text, whose names hold any of these stems."""
        named = f"SELECT source FROM unread_names WHERE stem {_LISTED}"
        sql = f"{_SOURCES} WHERE sources.id IN ({named}) AND +folder {_LISTED} AND NOT ignored LIMIT ?"
        return list(
            map(_source, self._rows(sql, json.dumps([*stems]), json.dumps([*map(digest, folders)]), most))
        )

    def keys(self, folders: Iterable[str] | None = None, start: str | None = None) -> bytes:
        """The passages' keys as 64-bit integers, those of the most recently changed files first."""
        select = "SELECT modified, sources.id, keys FROM files JOIN sources ON file = files.id"
        if folders is None:
            rows = self._rows(select)
        else:
            rows = [row for folder in folders for row in self._below(f"{select} WHERE", folder, start)]
        rows.sort(key=itemgetter(0), reverse=True)
        return b"".join({source: keys for _, source, keys in rows}.values())

    def keys_of(self, sources: Sequence[int]) -> bytes:
        rows = self._rows(f"SELECT keys FROM sources WHERE id {_LISTED}", json.dumps(sources))
        return b"".join(keys for (keys,) in rows)

    def passages(self, ids: Iterable[int]) -> dict[int, Passage]:
        return {each.id: each for each in self._passages(f"id {_LISTED}", json.dumps([*ids]))}

    def of_file(self, file: int, ordinals: Span = (0, 2**62)) -> list[Passage]:
        return self._passages("file = ? AND ordinal BETWEEN ? AND ? ORDER BY ordinal", file, *ordinals)

    def ordinals(self, file: int, *, part: int = 0, span: Span | None = None) -> Span | None:
        """The first and last of a file's passages that touch these lines or pages, or else of this part."""
        touches = "coalesce(last_line, page) >= ? AND coalesce(first_line, page) <= ?"
        sql = "SELECT min(ordinal), max(ordinal) FROM passages WHERE file = ? AND "
        sql += touches if span else "part = ?"
        ((first, last),) = self._rows(sql, file, *span or [part])
        return None if first is None else (first, last)

    def keys_near(self, places: Iterable[tuple[int, int, int]]) -> list[int]:
        """Of the passages around each of these, given by file, ordinal and reach."""
        sql = """SELECT DISTINCT passages.key FROM json_each(?) CROSS JOIN passages
            ON file = json_extract(value, '$[0]')
            AND ordinal BETWEEN json_extract(value, '$[1]') - json_extract(value, '$[2]')
            AND json_extract(value, '$[1]') + json_extract(value, '$[2]')"""
        return [key for (key,) in self._rows(sql, json.dumps([*places]))]

    def first_passages(self, file: int) -> dict[int, int]:
        """By part, the id of its first passage."""
        rows = self._rows("SELECT part, id, min(ordinal) FROM passages WHERE file = ? GROUP BY part", file)
        return {part: id for part, id, _ in rows}

    def opening_sections(self, file: int) -> list[Passage]:
        """The passages in which a section or a part starts."""
        firsts = "SELECT min(ordinal) FROM passages WHERE file = ?1 GROUP BY part"
        return self._passages(
            f"file = ?1 AND (headings != '' OR ordinal IN ({firsts})) ORDER BY ordinal", file
        )

    def sizes(self, file: int) -> list[int]:
        """The bytes of text in each of a file's passages."""
        sql = "SELECT length(CAST(text AS BLOB)) FROM passages WHERE file = ? ORDER BY ordinal"
        return [size for (size,) in self._rows(sql, file)]

    def texts(self, file: int) -> Iterator[list[tuple[int, int, bytes]]]:
        """Each passage's id, source, and gap and text in UTF-8. They come in batches, to bound the memory."""
        sql = "SELECT id, source, CAST(gap || text AS BLOB) FROM passages"
        sql += " WHERE file = ? AND ordinal >= ? ORDER BY ordinal LIMIT ?"
        done = 0
        while done % _TEXTS_AT_ONCE == 0 and (rows := self._rows(sql, file, done, _TEXTS_AT_ONCE)):
            yield rows
            done += len(rows)

    def _passages(self, where: str, *values: object) -> list[Passage]:
        rows = self._rows(f"SELECT id, key, ordinal, source, {CHUNK} FROM passages WHERE {where}", *values)
        sources = self.sources_by_id({row[3] for row in rows})
        return [Passage(row[0], row[1], row[2], chunk_from(row[4:]), sources[row[3]]) for row in rows]

    def record(self, file: int, folders: Iterable[str]) -> FileRecord | None:
        """A file's row of the table, put together again. None if it is in none of these folders."""
        own = self.folders_of(file)
        if not (holders := tuple(sorted(folder for folder in folders if digest(folder) in own))):
            return None
        path, _, _, *stamp, recipe, reason, ignored, transient, _ = self._rows(
            f"SELECT {ENTRY} FROM files WHERE id = ?", file
        )[0]
        sql = f"SELECT {DOCUMENT_COLUMNS} FROM sources WHERE file = ? AND type = '' ORDER BY part"
        documents = tuple(
            DocumentRecord(*row)._replace(verbatim=bool(row[-2])) for row in self._rows(sql, file)
        )
        rows = self._rows(f"SELECT {CHUNK} FROM passages WHERE file = ? ORDER BY ordinal", file)
        chunks = tuple(map(chunk_from, rows))
        return FileRecord(
            os.fsdecode(path),
            holders,
            (stamp[0], stamp[1], stamp[2]),
            recipe,
            documents,
            chunks,
            reason,
            bool(ignored),
            bool(transient),
        )


def _source(row: Sequence[Any]) -> Source:
    return Source._make(
        (row[0], row[1], os.fsdecode(row[2]), row[3:6], *row[6:10], DocumentRecord._make(row[10:]))
    )
