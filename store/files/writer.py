"""Every change to the table, with the derived stores kept in step, and the repair of either from the other.

A commit marks the state dirty, writes the table, derives the catalog and the keyword index, and clears
the mark. Whoever next finds the mark compares the catalog with the table and redoes what differs.
"""

import secrets
import shutil
import sys
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ...background import in_background
from ..damage import Damaged
from ..home import Home
from ..keywords import analyser
from ..keywords import writer as keywords
from ..records import FileRecord, digest
from ..signature import signature
from . import schema
from .catalog import Catalog
from .derive import derive, unfinished
from .state import Derived, root, table_path

if TYPE_CHECKING:
    from .table import FileTable

_COMMITS_BETWEEN_COMPACTIONS = 16
_MOST_DELETED = 0.25  # of the keyword index, before it is rebuilt
_DROPPED_AT_ONCE = 10_000
_RESIDUE_SECONDS = 12 * 3600
_QUICK_TO_REBUILD = 2000  # passages. From a home this small, a deleted file's text is purged at once


class Unstorable(Exception):
    """One of the records holds a value that the table cannot take."""


class Writer:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._open: tuple[int, FileTable] | None = None  # with the signature at which we left it
        self.is_rebuilding = False

    def put(self, folder: str, records: Sequence[FileRecord], expected: Mapping[str, int | None]) -> bool:
        """Store files that were read for `folder`. They stay in the other folders that had them.

        A file whose stored revision is no longer the `expected` one is left alone, since someone has
        stored it meanwhile. Returns whether there was no such file.
        """
        with self._home.lock("write"):
            known = {digest(path): path for path in self._home.folders()}
            if digest(folder) not in known:
                return True  # it was removed while they were being read
            state, added = self._caught_up(), list[FileRecord]()
            is_all_new, is_urgent, undisturbed = True, False, 0
            with self._catalog(state) as catalog:
                for record in records:
                    before = catalog.entry(folder, record.path)
                    if (before and before.revision) != expected[record.path]:
                        continue
                    undisturbed += 1
                    holders = catalog.folders_of(record.id)
                    record = replace(
                        record, folders=tuple(sorted({folder, *(known[f] for f in holders if f in known)}))
                    )
                    if not before or before.revision != record.revision:
                        added.append(record)
                        is_all_new &= not holders
                        is_urgent |= bool(before and before.chunks and record.ignored)
            if added:
                self._commit(state, (), added, is_all_new=is_all_new, is_urgent=is_urgent)
            return undisturbed == len(records)

    def drop(self, folder: str, expected: Mapping[str, int | None], *, is_urgent: bool) -> bool:
        """Take files out of `folder`, and out of the index unless another folder has them. See `put`."""
        paths, undisturbed = [*expected], 0
        for start in range(0, len(paths), _DROPPED_AT_ONCE):
            with self._home.lock("write"):
                state = self._caught_up()
                with self._catalog(state) as catalog:
                    entries = [
                        catalog.entry(folder, path) for path in paths[start : start + _DROPPED_AT_ONCE]
                    ]
                files = [each.id for each in entries if each and each.revision == expected[each.path]]
                undisturbed += len(files) + entries.count(None)
                self._drop(state, folder, files, is_urgent=is_urgent or state.chunks <= _QUICK_TO_REBUILD)
        return undisturbed == len(paths)

    def remove(self, folder: str, start: str) -> None:
        """Forget a folder, or only the drive `start` below it, and leave none of its text on the disk."""
        with self._home.lock("write"):
            with self._catalog(self._caught_up()) as catalog:
                files = [entry.id for entry in catalog.entries(folder, start)]
            for first in range(0, len(files), _DROPPED_AT_ONCE):
                self._drop(self._caught_up(), folder, files[first : first + _DROPPED_AT_ONCE], is_urgent=True)
            self._rebuild()
            # Last, so that a removal which was cut short can be run again.
            folders = self._home.folders()
            if (facts := folders.pop(folder, None)) and start != folder:
                folders[folder] = replace(facts, mounts=[mount for mount in facts.mounts if mount != start])
            self._home.save(folders)

    def is_sound(self) -> bool:
        """A quick look, with no lock: whether the last commit ended, and the table is as it left it."""
        state = Derived.read(self._home.path)
        return bool(
            state and not state.dirty and state.table_signature == signature(table_path(self._home.path))
        )

    def repair(self, damaged: Derived | None = None) -> Derived:
        """Finish what a dead process left. Rebuild the derived stores if they are still `damaged`."""
        with self._home.lock("write"):
            state = self._caught_up()
            return self._rebuild() if damaged and damaged.generation == state.generation else state

    def verify(self) -> bool:
        """Read every row of the table, and restore it if that fails. Returns whether it was whole."""
        with self._home.lock("write"):
            before = Derived.read(self._home.path)
            after = self._caught_up(is_suspect=bool(before and before.table_signature))
            return not before or before.dirty or before.table_signature == after.table_signature

    def tidy(self, *, renew_tokens: bool, purge: bool) -> None:
        """Rebuild if the keyword index is bloated, or if old text must leave the disk.

        With `renew_tokens`, also if another analyser filled it. Without `purge`, old text may wait.
        """

        def is_due() -> bool:
            if not (state := Derived.read(self._home.path)):
                return True
            # A clock that was set back makes the age negative, and must not put the purge off.
            is_old = state.residue_since and not 0 <= time.time() - state.residue_since < _RESIDUE_SECONDS
            try:
                stored, deleted, _ = keywords.counts(state.keywords(self._home.path))
            except Damaged:
                return True
            return bool(
                (purge and (is_old or state.residue_is_urgent))
                or deleted > max(64, _MOST_DELETED * stored)
                or (renew_tokens and state.analyser != analyser.VERSION)
            )

        if is_due():
            with self._home.lock("write"):
                self._caught_up()
                if is_due():
                    self._rebuild()

    def sweep(self) -> bool:
        """Delete the generations that were left behind, and return whether all are gone."""
        if len(self._generations()) > 1:
            with self._home.lock("write"):
                self._delete_old_generations()
                return len(self._generations()) <= 1
        return True

    def warm_up(self) -> None:
        """Import LanceDB in the background, which takes longer than reading the first files."""
        if (module := f"{__package__}.table") not in sys.modules:
            in_background(partial(import_module, module))

    def forget_table(self) -> None:
        """An open table holds on to memory."""
        self._open = None

    def _generations(self) -> list[Path]:
        return [*root(self._home.path).glob("*/")]

    def _catalog(self, state: Derived) -> closing[Catalog]:
        return closing(Catalog(state.catalog(self._home.path), state.commits))

    def _table(self, state: Derived) -> "FileTable":
        """An open table caches its files' contents, so it is opened anew after another process's writes."""
        from .table import FileTable

        if self._open and self._open[0] == state.table_signature:
            return self._open[1]
        return (
            FileTable(self._home.path)
            if state.table_signature
            else FileTable.written_anew(self._home.path, ())
        )

    def _drop(self, state: Derived, folder: str, files: Sequence[int], *, is_urgent: bool) -> None:
        others = self._home.folders().keys() - {folder}
        with self._catalog(state) as catalog:
            kept = [record for file in files if others and (record := catalog.record(file, others))]
        if files:
            self._commit(
                state,
                set(files) - {record.id for record in kept},
                kept,
                is_all_new=False,
                is_urgent=is_urgent,
            )

    def _commit(
        self,
        state: Derived,
        dropped: Collection[int],
        added: Sequence[FileRecord],
        *,
        is_all_new: bool,
        is_urgent: bool,
    ) -> None:
        from .table import FileTable

        try:
            rows = FileTable.rows(added)
        except (ValueError, TypeError, OverflowError) as error:
            raise Unstorable from error
        if not is_all_new:
            since, is_urgent = state.residue_since or time.time(), is_urgent or state.residue_is_urgent
            state = replace(state, residue_since=since, residue_is_urgent=is_urgent)
        replace(state, dirty=True).save(self._home.path)
        table, self._open = self._table(state), None
        if added:
            table.put(rows, all_new=is_all_new)
        if dropped:
            table.drop(dropped)
        if state.commits % _COMMITS_BETWEEN_COMPACTIONS == _COMMITS_BETWEEN_COMPACTIONS - 1:
            table.compact()
        self._save(derive(self._home.path, state, dropped, lambda: added), table)

    def _save(self, state: Derived, table: "FileTable") -> Derived:
        self._open = signature(table_path(self._home.path)), table
        state = replace(state, table_version=table.version, table_signature=self._open[0])
        state.save(self._home.path)
        return state

    def _caught_up(self, *, is_suspect: bool = False) -> Derived:
        home = self._home.path
        if not (state := Derived.read(home)):
            return self._rebuild()
        try:
            stored, deleted, opstamp = keywords.counts(state.keywords(home))
            if not state.dirty and (stored - deleted, opstamp) != (state.chunks, state.opstamp):
                raise Damaged
            with self._catalog(state) as catalog:
                return state if self.is_sound() and not is_suspect else self._reconcile(state, catalog)
        except Damaged:
            return self._rebuild()

    def _reconcile(self, state: Derived, catalog: Catalog) -> Derived:
        """Make the derived stores match the table, after restoring from the catalog any rows it has lost."""
        from .table import FileTable

        home, listed = self._home.path, catalog.revisions()
        table = FileTable.last_good(home)
        if not table or table.version < state.table_version:
            folders = self._home.folders()
            table = FileTable.written_anew(
                home, filter(None, (catalog.record(file, folders) for file in listed))
            )
        true = table.revisions()
        differing = {file for file, _ in listed.items() ^ true.items()} | unfinished(catalog)
        (state := replace(state, dirty=True)).save(home)
        added = partial(table.records, differing & true.keys())
        return self._save(derive(home, state, differing - true.keys(), added), table)

    def _rebuild(self) -> Derived:
        """Write the table and the derived stores anew, which also migrates format 1 and purges old text."""
        home, fresh = self._home.path, Derived(secrets.token_hex(4))
        self.is_rebuilding = True
        try:
            self.forget_table()
            self._home.save(self._home.folders())  # from here on, an older findwell refuses this home
            keywords.create(fresh.keywords(home))
            schema.create(fresh.catalog(home))
            if not any(home.glob("*.lance")):  # a new home answers before LanceDB is imported
                fresh.save(home)
                return fresh
            from .table import FileTable

            old = FileTable.last_good(home)
            table = FileTable.written_anew(home, old.records() if old else ())
            return self._save(derive(home, fresh, (), table.records), table)
        finally:
            self.is_rebuilding = False
            self._delete_old_generations()

    def _delete_old_generations(self) -> None:
        current = Derived.read(self._home.path)
        for path in self._generations():
            if not (current and path.name == current.generation):
                shutil.rmtree(path, ignore_errors=True)  # Windows keeps open files until a `sweep`
