"""The LanceDB table of files and their chunks, from which the catalog and the keyword index are derived.

Only the holder of the "write" lock opens it, so old versions can be deleted at once.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, get_type_hints

from ...background import check_stopped
from ..damage import reporting_damage
from ..lance import ERRORS, among, arrow, compact, durably, last_good, open_table, rewrite
from ..records import CHUNK_COLUMNS, DocumentRecord, FileRecord, chunk_from, chunk_row
from .state import table_path

_TYPES = {str: arrow.large_string(), int: arrow.int64(), bool: arrow.bool_()}
_COMPRESSED = {"lance-encoding:compression": "zstd"}


def _list_of(columns: dict[str, Any]) -> Any:
    fields = [
        arrow.field(name, _TYPES[kind], metadata=_COMPRESSED if name == "text" else None)
        for name, kind in columns.items()
    ]
    return arrow.list_(arrow.struct(fields))


_SCHEMA = arrow.schema(
    [(name, arrow.int64()) for name in ("id", "revision", "size", "modified", "changed")]
    + [(name, arrow.string()) for name in ("recipe", "reason")]
    + [("path", arrow.binary()), ("folders", arrow.list_(arrow.binary()))]  # names need not be UTF-8
    + [(name, arrow.bool_()) for name in ("ignored", "transient")]
    + [("documents", _list_of(get_type_hints(DocumentRecord))), ("chunks", _list_of(CHUNK_COLUMNS))]
)
_FRAGMENT_FILES = 1024
_READ_FILES = 128
_CHUNKS_AT_ONCE = 40_000


class FileTable:
    def __init__(self, home: Path, table: Any = None) -> None:
        self._path = table_path(home)
        self._table = open_table(self._path) if table is None else table

    @staticmethod
    def last_good(home: Path) -> "FileTable | None":
        table = last_good(table_path(home))
        return None if table is None else FileTable(home, table)

    @staticmethod
    def written_anew(home: Path, records: Iterable[FileRecord]) -> "FileTable":
        return FileTable(home, rewrite(table_path(home), _SCHEMA, _batches(records)))

    @property
    def version(self) -> int:
        return self._table.version

    @staticmethod
    def rows(records: Sequence[FileRecord]) -> Any:
        """Raises if a record holds something that cannot be stored."""
        return arrow.Table.from_pylist([_to_row(record) for record in records], _SCHEMA)

    @reporting_damage(*ERRORS)
    def put(self, rows: Any, *, all_new: bool) -> None:
        with durably(self._path):
            if all_new:
                self._table.add(rows)
            else:
                merge = self._table.merge_insert("id").when_matched_update_all()
                merge.when_not_matched_insert_all().execute(rows)

    @reporting_damage(*ERRORS)
    def drop(self, files: Collection[int]) -> None:
        with durably(self._path):
            self._table.delete(among("id", files))

    @reporting_damage(*ERRORS)
    def revisions(self) -> dict[int, int]:
        rows = self._table.search().select(["id", "revision"]).limit(None).to_arrow()
        return dict(zip(rows["id"].to_pylist(), rows["revision"].to_pylist(), strict=True))

    def records(self, files: Collection[int] | None = None) -> Iterator[FileRecord]:
        if files is not None and not files:
            return
        query = self._table.search().limit(None)
        for batch in (query if files is None else query.where(among("id", files))).to_batches(_READ_FILES):
            yield from map(_from_row, batch.to_pylist())

    @reporting_damage(*ERRORS)
    def compact(self) -> None:
        compact(self._table, self._path, _FRAGMENT_FILES)


def _batches(records: Iterable[FileRecord]) -> Iterator[Any]:
    batch, chunks = list[FileRecord](), 0
    for record in records:
        check_stopped()
        batch.append(record)
        chunks += len(record.chunks) + 1
        if chunks >= _CHUNKS_AT_ONCE:
            yield FileTable.rows(batch)
            batch, chunks = [], 0
    if batch:
        yield FileTable.rows(batch)


def _to_row(record: FileRecord) -> dict[str, Any]:
    size, modified, changed = record.stamp
    return {
        "id": record.id, "revision": record.revision, "size": size, "modified": modified, "changed": changed,
        "recipe": record.recipe, "reason": record.reason,
        "path": os.fsencode(record.path), "folders": [os.fsencode(folder) for folder in record.folders],
        "ignored": record.ignored, "transient": record.transient,
        "documents": list(map(tuple, record.documents)), "chunks": list(map(chunk_row, record.chunks)),
    }  # fmt: skip


def _from_row(row: dict[str, Any]) -> FileRecord:
    record = FileRecord(
        path=os.fsdecode(row["path"]),
        folders=tuple(os.fsdecode(folder) for folder in row["folders"]),
        stamp=(row["size"], row["modified"], row["changed"]),
        recipe=row["recipe"],
        reason=row["reason"],
        ignored=row["ignored"],
    )
    if "documents" not in row:
        from .migration import from_format_1

        return from_format_1(record, row["title"], row["chunks"])
    return replace(
        record,
        documents=tuple(DocumentRecord(**document) for document in row["documents"]),
        chunks=tuple(chunk_from([*chunk.values()]) for chunk in row["chunks"]),
        transient=row["transient"],
    )
