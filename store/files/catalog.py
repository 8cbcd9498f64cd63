"""The files, their documents and their passages, in SQLite. It is derived, like the keyword index.

It lets every query, and a start on unchanged folders, do without LanceDB, whose import alone takes
longer than they do.
"""

import json
import os
import sqlite3
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any

from ..damage import reporting_damage
from ..records import DocumentRecord, FileRecord, Passage, Source, chunk_from, digest
from .file_catalog import FileCatalog
from .schema import CHUNK, DOCUMENT_COLUMNS, ENTRY
from .texts import Block

Span = tuple[int, int]  # inclusive

_JOINED = "FROM files JOIN sources ON file = files.id"
_SOURCES = f"""
    SELECT sources.id, file, path, size, modified, changed, part, type, date, length(turns),
        {DOCUMENT_COLUMNS}
    {_JOINED}"""
_LISTED = "IN (SELECT value FROM json_each(?))"
_REMEMBERED = 4096  # sources
_BLOCKS_AT_ONCE = 64
_BLOCK = "source, first, spans, data"


class Catalog(FileCatalog):
    """As of one commit."""

    def __init__(self, path: Path, commit: int, *, writable: bool = True) -> None:
        super().__init__(path, commit, writable=writable)
        self._sources: dict[int, Source] = {}

    def _of_files(self, select: str, folders: Iterable[str], files: Collection[int] | None) -> list[Any]:
        """`select` joins `files`, of which all those of the folders count, or only these."""
        listed = json.dumps([*map(digest, folders)])
        if files is None:
            return self._rows(f"{select} WHERE NOT ignored AND folder {_LISTED}", listed)
        sql = f"{select} WHERE NOT ignored AND +folder {_LISTED} AND files.id {_LISTED}"
        return self._rows(sql, listed, json.dumps([*files]))

    def sources(self, folders: Iterable[str], files: Collection[int] | None = None) -> list[Source]:
        """Those of the files that no rule leaves out."""
        return list(map(_source, {row[0]: row for row in self._of_files(_SOURCES, folders, files)}.values()))

    def source_count(self, file: int) -> int:
        return self._rows("SELECT count(*) FROM sources WHERE file = ?", file)[0][0]

    def keyed(
        self, folders: Iterable[str], files: Collection[int] | None = None
    ) -> list[tuple[int, int, int, int, bytes, bytes]]:
        """Each source's id, file, folder and time of modification, and its passages' keys and turns."""
        return self._of_files(
            f"SELECT sources.id, file, folder, modified, keys, turns {_JOINED}", folders, files
        )

    def sources_by_id(self, ids: Iterable[int]) -> dict[int, Source]:
        """Each stage of a search asks for much the same ones, so they are remembered."""
        wanted = {*ids}
        if len(known := self._sources) > _REMEMBERED:
            known = self._sources = {}
        if new := [id for id in wanted if id not in known]:
            rows = self._rows(f"{_SOURCES} WHERE sources.id {_LISTED}", json.dumps(new))
            known |= {row[0]: _source(row) for row in rows}
        return {id: known[id] for id in wanted if id in known}

    def unread_named(self, stems: Collection[str], folders: Iterable[str], most: int) -> list[Source]:
        """Documents with no text, whose names hold the most of these stems; of equals, the shortest paths."""
        named = f"SELECT source, count(*) AS shared FROM unread_names WHERE stem {_LISTED} GROUP BY source"
        sql = (
            f"{_SOURCES} JOIN ({named}) AS named ON named.source = sources.id "
            f"WHERE +folder {_LISTED} AND NOT ignored ORDER BY shared DESC, length(path), path LIMIT ?"
        )
        return list(
            map(_source, self._rows(sql, json.dumps([*stems]), json.dumps([*map(digest, folders)]), most))
        )

    def keys(self, sources: Sequence[int] | None = None) -> bytes:
        """The keys of these sources' passages, or of all in the home, as 64-bit integers."""
        if sources is None:
            rows = self._rows("SELECT keys FROM sources")
        else:
            rows = self._rows(f"SELECT keys FROM sources WHERE id {_LISTED}", json.dumps(sources))
        return b"".join([keys for (keys,) in rows])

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
        rows = self._rows("SELECT spans FROM texts WHERE file = ? ORDER BY first", file)
        spans = array("I", b"".join([own for (own,) in rows]))
        return [end - start for start, end in zip(spans[::2], spans[1::2], strict=True)]

    def blocks(self, files: Sequence[int]) -> Iterator[Block]:
        """The text of each file in turn. A few blocks are read at a time, to bound the memory."""
        sql = f"SELECT {_BLOCK} FROM texts WHERE file {_LISTED} ORDER BY file, first"
        with reporting_damage(sqlite3.DatabaseError):
            with self._lock:
                cursor = self.database.execute(sql, (json.dumps(files),))
            while True:
                with self._lock:
                    rows = cursor.fetchmany(_BLOCKS_AT_ONCE)
                if not rows:
                    return
                yield from starmap(Block.unpacked, rows)

    def _passages(self, where: str, *values: object) -> list[Passage]:
        rows = self._rows(f"SELECT id, key, ordinal, source, {CHUNK} FROM passages WHERE {where}", *values)
        sources = self.sources_by_id({row[3] for row in rows})
        texts = self._texts((sources[row[3]].file, row[2]) for row in rows)
        return [
            Passage(id, key, ordinal, chunk_from((texts[sources[own].file, ordinal], *rest)), sources[own])
            for id, key, ordinal, own, *rest in rows
        ]

    def _texts(self, places: Iterable[tuple[int, int]]) -> dict[tuple[int, int], str]:
        """By file and ordinal."""
        sql = f"SELECT {_BLOCK} FROM texts WHERE file = ? AND first <= ? ORDER BY first DESC LIMIT 1"
        texts: dict[tuple[int, int], str] = {}
        last, block = 0, None
        for file, ordinal in sorted(places):
            if not block or file != last or not block.holds(ordinal):
                last, block = file, Block.unpacked(*self._rows(sql, file, ordinal)[0])
            texts[file, ordinal] = block.text_of(ordinal)
        return texts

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
        chunks = tuple(passage.chunk for passage in self.of_file(file))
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
