"""Every change to the table, and bringing the derived indexes after it.

A commit marks the derived indexes dirty, writes the table, then the catalog, then tantivy, and clears
the mark. Readers see it once tantivy has it. Whoever next finds the mark compares the catalog with
the table and redoes what differs.
"""

import secrets
import shutil
from collections.abc import Collection, Generator, Iterable, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from ...background import check_stopped
from ..home import Home
from ..keywords import analyser
from ..keywords import index as keywords
from ..records import FileRecord, digest
from .catalog import Catalog
from .state import Derived, is_damage, root

if TYPE_CHECKING:
    from .table import FileTable

_COMMITS_BETWEEN_COMPACTIONS = 16
_MOST_DELETED = 0.25  # of the keyword index, before it is rebuilt
_DROPPED_AT_ONCE = 10_000


class Writer:
    def __init__(self, home: Home) -> None:
        self._home = home

    @cached_property
    def _table(self) -> "FileTable":
        from .table import FileTable

        return FileTable(self._home.path)

    def _catalog(self, state: Derived) -> closing[Catalog]:
        return closing(Catalog(state.catalog(self._home.path), state.commits))

    def repair(self, damaged: Derived | None = None) -> Derived:
        """Finish what a dead process left. Rebuild the indexes if they are still the `damaged` ones."""
        with self._home.lock("write"):
            state = self._caught_up()
            return self._rebuild() if damaged and damaged.generation == state.generation else state

    def put(self, folder: str, records: Sequence[FileRecord]) -> None:
        """Store files that were read for `folder`. They stay in the other folders that had them."""
        with self._home.lock("write"):
            known = {digest(path): path for path in self._home.folders()}
            if digest(folder) not in known:
                return  # it was removed while they were being read
            state = self._caught_up()
            with self._catalog(state) as catalog:
                before = {record.id: catalog.folders_of(record.id) for record in records}
            merged = [
                replace(r, folders=tuple(sorted({folder, *(known[f] for f in before[r.id] if f in known)})))
                for r in records
            ]
            replaced = [file for file, folders in before.items() if folders]
            with self._committing(state, replaced, merged):
                self._table.put(merged, all_new=not replaced)

    def drop(self, folder: str, paths: Iterable[str]) -> None:
        """Take files out of `folder`, and out of the index unless another folder has them."""
        files = map(digest, paths)
        while batch := list(islice(files, _DROPPED_AT_ONCE)):
            with self._home.lock("write"):
                self._drop(folder, batch)

    def remove(self, folder: str) -> None:
        """Forget a folder, and leave none of its text on the disk."""
        with self._home.lock("write"):
            with self._catalog(self._caught_up()) as catalog:
                files = [entry.id for entry in catalog.entries(folder)]
            for start in range(0, len(files), _DROPPED_AT_ONCE):
                self._drop(folder, files[start : start + _DROPPED_AT_ONCE])
            self._table.compact(purge=True)
            self._rebuild()
            # Last, so that a removal which was cut short can be run again.
            self._home.save({path: facts for path, facts in self._home.folders().items() if path != folder})

    def tidy(self, *, renew_tokens: bool) -> None:
        """Rebuild the keyword index if it is bloated or, when asked, if another analyser filled it."""

        def is_due() -> bool:
            if not (state := Derived.read(self._home.path)):
                return True
            stored, deleted, _ = keywords.counts(state.keywords(self._home.path))
            return deleted > max(64, _MOST_DELETED * stored) or (
                renew_tokens and state.analyser != analyser.VERSION
            )

        if is_due():
            with self._home.lock("write"):
                if is_due():
                    self._table.compact()
                    self._rebuild()

    def _drop(self, folder: str, files: Sequence[int]) -> None:
        state = self._caught_up()
        with self._catalog(state) as catalog:
            shared = {file for file in files if catalog.folders_of(file) - {digest(folder)}}
        kept = [
            replace(record, folders=tuple(other for other in record.folders if other != folder))
            for record in self._table.records(shared)
        ]
        with self._committing(state, files, kept):
            if kept:
                self._table.put(kept, all_new=False)
            if gone := set(files) - shared:
                self._table.drop(gone)

    @contextmanager
    def _committing(
        self, state: Derived, dropped: Collection[int], added: Iterable[FileRecord]
    ) -> Generator[None]:
        """The block writes the table."""
        replace(state, dirty=True).save(self._home.path)
        yield
        if state.commits % _COMMITS_BETWEEN_COMPACTIONS == _COMMITS_BETWEEN_COMPACTIONS - 1:
            self._table.compact()
        self._derive(state, dropped, added)

    def _caught_up(self) -> Derived:
        if not (state := Derived.read(self._home.path)):
            return self._rebuild()
        try:
            stored, deleted, _ = keywords.counts(state.keywords(self._home.path))
            if not state.dirty and state.table_version == self._table.version:
                return state if stored - deleted == state.chunks else self._rebuild()
            with self._catalog(state) as catalog:
                listed, unfinished = catalog.revisions(), catalog.unfinished()
            true = self._table.revisions()
            differing = {file for file, _ in listed.items() ^ true.items()} | unfinished
            return self._derive(state, differing, self._table.records(differing & true.keys()))
        except BaseException as error:
            if not is_damage(error):
                raise
            return self._rebuild()

    def _derive(self, state: Derived, dropped: Collection[int], added: Iterable[FileRecord]) -> Derived:
        home = self._home.path
        listed: list[tuple[FileRecord, list[int]]] = []
        with keywords.writing(state.keywords(home)) as index:
            for file in dropped:
                keywords.drop(index, file)
            for record in added:
                check_stopped()
                passages = list(record.passages())
                keywords.add(index, record, passages)
                listed.append((replace(record, chunks=()), [passage.key for passage in passages]))
            with self._catalog(state) as catalog:
                catalog.replace(dropped, listed)
        stored, deleted, opstamp = keywords.counts(state.keywords(home))
        tokens = state.analyser if state.analyser == analyser.VERSION else 0  # 0: a mixture
        state = Derived(
            state.generation,
            self._table.version,
            stored - deleted,
            False,
            state.commits + 1,
            tokens,
            opstamp=opstamp,
        )
        state.save(home)
        return state

    def _rebuild(self) -> Derived:
        home = self._home.path
        fresh = Derived(secrets.token_hex(4), 0, 0)
        has_table = (home / "files.lance").exists()  # a new home answers before LanceDB is imported
        try:
            keywords.create(fresh.keywords(home))
            Catalog(fresh.catalog(home), 0, create=True).close()
            if has_table:
                return self._derive(fresh, (), self._table.records())
            fresh.save(home)
            return fresh
        finally:
            current = Derived.read(home)
            for path in root(home).iterdir():
                if path.is_dir() and not (current and path.name == current.generation):
                    shutil.rmtree(path, ignore_errors=True)  # Windows keeps open files until next time
