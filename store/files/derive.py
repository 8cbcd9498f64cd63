"""Writes one commit into the catalog and the keyword index."""

import os
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import closing
from dataclasses import replace
from hashlib import blake2b
from itertools import chain, repeat
from pathlib import Path, PurePath

from ...background import check_stopped
from ...sharing import despite_sharing
from ..damage import reporting_damage
from ..keywords import analyser
from ..keywords.writer import KeywordWriter, counts, writing
from ..records import FileRecord, Passage, Source, chunk_row, digest
from ..vectors.worth import turns
from .catalog import Catalog
from .schema import COUNTED, VERSIONED
from .state import Derived
from .texts import Block, blocks_of

_COMMITS_KEPT = 16  # removed rows stay this long, for queries that are still running
_FILE_COLUMN = {"files": "id", "sources": "file", "passages": "file", "texts": "file"}


def derive(
    home: Path, state: Derived, dropped: Collection[int], added: Callable[[], Iterable[FileRecord]]
) -> Derived:
    """Take out the `dropped` files, and put in or replace the `added`. Returns the next state, unsaved.

    tantivy commits last, which is the moment at which readers see the change. On Windows its commit is
    refused now and then (tantivy #2847), and is then done again, as after a crash.
    """
    states = chain([state], repeat(replace(state, dirty=True)))
    return despite_sharing(lambda: _derive(home, next(states), dropped, added()))


def _derive(home: Path, state: Derived, dropped: Collection[int], added: Iterable[FileRecord]) -> Derived:
    with (
        closing(Catalog(state.catalog(home), state.commits)) as catalog,
        writing(state.keywords(home)) as keywords,
        reporting_damage(sqlite3.DatabaseError),
        catalog.database,
    ):
        commit = _Commit(catalog.database, keywords, state.commits + 1, is_redone=state.dirty)
        for file in dropped:
            commit.drop(file)
        for record in added:
            check_stopped()
            commit.put(record)
        commit.add_up()
    stored, deleted, opstamp = counts(state.keywords(home))
    tokens = state.analyser if state.analyser == analyser.VERSION else 0  # 0: a mixture
    return replace(
        state, chunks=stored - deleted, dirty=False, commits=commit.number, opstamp=opstamp, analyser=tokens
    )


def unfinished(catalog: Catalog) -> set[int]:
    """The files that a commit after the catalog's own has touched."""
    sql = "SELECT id FROM all_files WHERE added > ?1 UNION SELECT id FROM all_files WHERE removed > ?1"
    with reporting_damage(sqlite3.DatabaseError):
        return {file for (file,) in catalog.database.execute(sql, (catalog.commit,))}


def unread_name(source: Source) -> str:
    """The words by which a document with no text is found."""
    return PurePath(source.document.member or source.path).stem


def _source_row(source: Source, passages: list[Passage]) -> tuple[object, ...]:
    keys = array("q", [passage.key for passage in passages]).tobytes()
    return (
        source.id,
        source.file,
        source.part,
        source.type,
        source.date,
        keys,
        turns(passages),
        *source.document,
    )


class _Commit:
    def __init__(
        self, database: sqlite3.Connection, keywords: KeywordWriter, number: int, *, is_redone: bool
    ) -> None:
        self.number, self._database, self._keywords = number, database, keywords
        self._is_redone = is_redone  # tantivy may or may not hold the first attempt
        for table in VERSIONED:
            database.execute(f"DELETE FROM all_{table} WHERE added >= ?", (number,))
            database.execute(f"DELETE FROM all_{table} WHERE removed < ?", (number - _COMMITS_KEPT,))
            database.execute(f"UPDATE all_{table} SET removed = NULL WHERE removed >= ?", (number,))
        database.execute(f"PRAGMA user_version = {number}")

    def drop(self, file: int) -> None:
        self._remove(file, *VERSIONED)
        self._keywords.drop("file", [file])

    def put(self, record: FileRecord) -> None:
        file, sources = record.id, record.sources()
        passages = list(record.passages(sources))
        by_source: dict[int, list[Passage]] = defaultdict(list)
        for passage in passages:
            by_source[passage.source.id].append(passage)
        if self._is_redone:
            self.drop(file)
        self._remove(file, "files", "sources")
        self._put_passages(record, passages)
        self._put_texts(file, blocks_of(passages, sources[0, ""].id, record.documents[0].tail))
        facts = record.revision, *record.stamp, record.recipe, record.reason, record.ignored, record.transient
        path = os.fsencode(record.path)
        self._insert(
            "files", [(digest(folder), path, file, *facts, len(passages)) for folder in record.folders]
        )
        self._insert("sources", [_source_row(own, by_source[own.id]) for own in sources.values()])
        self._put_unread_names(file, sources.values())

    def _put_unread_names(self, file: int, sources: Collection[Source]) -> None:
        read = {part for own in sources if own.chunks for part in (0, own.part)}
        unread = [own for own in sources if own.part not in read and (own.document.member or not own.part)]
        stems = [
            (stem, own.id)
            for own in unread
            for stem in analyser.analyse(unread_name(own))[0].split()
            if not stem.isdigit()
        ]
        self._database.execute(
            "DELETE FROM unread_names WHERE source IN (SELECT id FROM all_sources WHERE file = ?)", (file,)
        )
        self._database.executemany("INSERT OR IGNORE INTO unread_names VALUES (?, ?)", stems)

    def _put_passages(self, record: FileRecord, passages: list[Passage]) -> None:
        """Only those that differ are written, so a line added to a long log costs little."""
        sql = "SELECT mark, id, rowid FROM all_passages WHERE file = ? AND removed IS NULL"
        old = {mark: (own, row) for mark, own, row in self._database.execute(sql, (record.id,))}
        new: list[tuple[Passage, int]] = []
        firsts = set({passage.source.id: passage.id for passage in reversed(passages)}.values())
        for passage in passages:
            source = passage.source
            where = (
                passage.id,
                passage.ordinal,
                source.id,
                source.date,
                source.document.member,
                record.folders,
                passage.id in firsts,
            )
            if not old.pop(mark := digest(repr((where, chunk_row(passage.chunk)))), None):
                new.append((passage, mark))
        sql = "UPDATE all_passages SET removed = ? WHERE rowid = ?"
        self._database.executemany(sql, [(self.number, row) for _, row in old.values()])
        self._keywords.drop("id", [own for own, _ in old.values()])
        self._keywords.add(record, [passage for passage, _ in new], firsts)
        self._insert(
            "passages",
            [
                (
                    own.source.file,
                    own.ordinal,
                    own.id,
                    own.key,
                    mark,
                    own.source.id,
                    *chunk_row(own.chunk)[1:],
                )
                for own, mark in new
            ],
        )

    def _put_texts(self, file: int, blocks: Iterable[Block]) -> None:
        sql = "SELECT mark, rowid FROM all_texts WHERE file = ? AND removed IS NULL"
        old: dict[bytes, int] = dict(self._database.execute(sql, (file,)))
        new: list[tuple[object, ...]] = []
        for block in blocks:
            mark = blake2b(repr(block[:3]).encode() + block.text, digest_size=8).digest()
            if not old.pop(mark, None):
                new.append((file, mark, *block.packed()))
        sql = "UPDATE all_texts SET removed = ? WHERE rowid = ?"
        self._database.executemany(sql, [(self.number, row) for row in old.values()])
        self._insert("texts", new)

    def add_up(self) -> None:
        """Each folder's totals are those of the commit before, with what this one has added and removed."""
        gained, lost = ", ".join(COUNTED), ", ".join(f"-{each}" for each in COUNTED)
        sql = "DELETE FROM totals WHERE number NOT BETWEEN ? AND ?"
        self._database.execute(sql, (self.number - _COMMITS_KEPT - 1, self.number - 1))
        sql = f"""
            INSERT INTO totals SELECT ?1, folder, sum(files), sum(with_text), sum(chunks) FROM (
                SELECT folder, files, with_text, chunks FROM totals WHERE number = ?1 - 1
                UNION ALL SELECT folder, {gained} FROM all_files WHERE added = ?1
                UNION ALL SELECT folder, {lost} FROM all_files WHERE removed = ?1
            ) GROUP BY folder"""
        self._database.execute(sql, (self.number,))

    def _remove(self, file: int, *tables: str) -> None:
        self._database.execute("INSERT OR REPLACE INTO touched VALUES (?, ?)", (file, self.number))
        for table in tables:
            sql = f"UPDATE all_{table} SET removed = ? WHERE {_FILE_COLUMN[table]} = ? AND removed IS NULL"
            self._database.execute(sql, (self.number, file))

    def _insert(self, table: str, rows: list[tuple[object, ...]]) -> None:
        if rows:
            places = "?, " * len(rows[0])
            self._database.executemany(f"INSERT INTO all_{table} VALUES ({places}{self.number}, NULL)", rows)
