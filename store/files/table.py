"""The LanceDB table of files and their chunks: the truth, from which the other indexes are derived.

Only the holder of the "write" lock opens it, so old versions can be deleted at once.
"""

import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from ...ingest.chunking.chunk import Chunk
from ..lance import among, arrow, compact, open_table
from ..records import FileRecord

_CHUNK = arrow.struct(
    [(name, arrow.large_string()) for name in ("text", "gap", "section", "place", "aliases")]
    + [("first_line", arrow.int64()), ("last_line", arrow.int64()), ("page", arrow.int64())]
)
_SCHEMA = arrow.schema(
    [(name, arrow.int64()) for name in ("id", "revision", "size", "modified", "changed")]
    + [(name, arrow.string()) for name in ("recipe", "title", "reason")]
    + [("path", arrow.binary()), ("folders", arrow.list_(arrow.binary()))]  # names need not be UTF-8
    + [("ignored", arrow.bool_()), ("chunks", arrow.list_(_CHUNK))]
)
_FRAGMENT_FILES = 1024
_READ_FILES = 128


class FileTable:
    def __init__(self, home: Path) -> None:
        self._table = open_table(home, "files", _SCHEMA)

    @property
    def version(self) -> int:
        return self._table.version

    def put(self, records: Sequence[FileRecord], *, all_new: bool) -> None:
        """One commit, which is the moment at which the files become part of the index."""
        rows = arrow.Table.from_pylist([_to_row(record) for record in records], _SCHEMA)
        if all_new:
            self._table.add(rows)
        else:
            self._table.merge_insert("id").when_matched_update_all().when_not_matched_insert_all().execute(
                rows
            )

    def drop(self, files: Collection[int]) -> None:
        self._table.delete(among("id", files))

    def revisions(self) -> dict[int, int]:
        rows = self._table.search().select(["id", "revision"]).limit(None).to_arrow()
        return dict(zip(rows["id"].to_pylist(), rows["revision"].to_pylist(), strict=True))

    def records(self, files: Collection[int] | None = None) -> Iterator[FileRecord]:
        if files is not None and not files:
            return
        query = self._table.search().limit(None)
        for batch in (query if files is None else query.where(among("id", files))).to_batches(_READ_FILES):
            yield from map(_from_row, batch.to_pylist())

    def compact(self, *, purge: bool = False) -> None:
        compact(self._table, _FRAGMENT_FILES, purge=purge)


def _to_row(record: FileRecord) -> dict[str, Any]:
    size, modified, changed = record.stamp
    return {
        "id": record.id, "revision": record.revision, "size": size, "modified": modified, "changed": changed,
        "recipe": record.recipe, "title": record.title, "reason": record.reason, "ignored": record.ignored,
        "path": os.fsencode(record.path), "folders": [os.fsencode(folder) for folder in record.folders],
        "chunks": [
            (c.text, c.gap, c.section, c.place, c.aliases, *(c.lines or (None, None)), c.page)
            for c in record.chunks
        ],
    }  # fmt: skip


def _from_row(row: dict[str, Any]) -> FileRecord:
    chunks = tuple(
        Chunk(
            text=c["text"], gap=c["gap"], section=c["section"], place=c["place"], aliases=c["aliases"],
            lines=c["first_line"] and (c["first_line"], c["last_line"]), page=c["page"],
        )
        for c in row["chunks"]
    )  # fmt: skip
    return FileRecord(
        path=os.fsdecode(row["path"]),
        folders=tuple(os.fsdecode(folder) for folder in row["folders"]),
        stamp=(row["size"], row["modified"], row["changed"]),
        recipe=row["recipe"],
        title=row["title"],
        chunks=chunks,
        reason=row["reason"],
        ignored=row["ignored"],
    )
