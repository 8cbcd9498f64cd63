"""What one query reads: the passages of the served folders as of one commit, and their vectors."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from .files.catalog import Catalog
from .files.file_catalog import Totals
from .files.state import Derived
from .filters import EVERYTHING, Filters, select
from .folders import Folder
from .home import Home
from .inventory import Inventory, passage_count, source_id
from .keywords.index import Keywords, Scope
from .path_filter import Found, single_file
from .records import Passage, digest
from .selection import Selection
from .vectors.backlog import Backlog
from .vectors.cache import Matrix

T = TypeVar("T")

_REMEMBERED = 4  # filters


class _Carried(Generic[T]):
    """A value that passes from each snapshot to the next, and is updated by the files that changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: tuple[T, object, Derived, int] | None = None

    def get(
        self,
        snapshot: "Snapshot",
        read: Callable[[], T],
        update: Callable[[T, list[int]], T],
        basis: str = "",
    ) -> T:
        """With another `basis` or set of folders, the value is read anew."""
        state, catalog = snapshot.state, snapshot.catalog
        whole_basis = basis, *snapshot.folders
        with self._lock:
            if not self._last or self._last[1] != whole_basis:
                value = read()
            else:
                value, _, before, commit = self._last
                is_same = (before, commit) == (state, catalog.commit)
                # A slow call may bring an older snapshot than the last one.
                value = update(
                    value, [] if is_same else catalog.touched_after(min(before.commits, state.commits))
                )
            self._last = value, whole_basis, state, catalog.commit
            return value


@dataclass(frozen=True, slots=True)
class _Heritage:
    """What the snapshots of one process and generation share."""

    inventory: _Carried[Inventory] = field(default_factory=_Carried[Inventory])
    backlog: _Carried[Backlog] = field(default_factory=_Carried[Backlog])


@dataclass(frozen=True, slots=True)
class Snapshot:
    """Later commits change nothing in it, so the parts of an answer always agree."""

    state: Derived
    folders: Mapping[str, Folder]  # the served ones
    totals: Mapping[str, Totals]  # of each of those
    keywords: Keywords
    catalog: Catalog
    scope: Scope
    vectors: Matrix
    _heritage: _Heritage
    _found: dict[Filters, Found] = field(default_factory=dict[Filters, Found])
    _selections: dict[Filters, Selection] = field(default_factory=dict[Filters, Selection])

    @staticmethod
    def open(
        home: Home, state: Derived, folders: Mapping[str, Folder], vectors: Matrix, last: "Snapshot | None"
    ) -> "Snapshot":
        """It inherits what the `last` one has mapped and worked out, unless the index was rebuilt."""
        last = last if last and last.state.generation == state.generation else None
        earlier, heritage = (last.keywords, last._heritage) if last else (None, _Heritage())
        keywords = Keywords(state.keywords(home.path), writable=home.is_writable, earlier=earlier)
        # tantivy is written last, so if it is ahead of the state, the catalog has that commit too.
        commit = state.commits + (keywords.opstamp != state.opstamp)
        catalog = Catalog(state.catalog(home.path), commit, writable=home.is_writable)
        others = catalog.totals()
        totals = {folder: others.pop(digest(folder), Totals()) for folder in folders}
        scope = keywords.in_folders(folders) if any(each.chunks for each in others.values()) else None
        return Snapshot(state, folders, totals, keywords, catalog, scope, vectors, heritage)

    @property
    def passages(self) -> int:
        """How many there are. Here, as in the backlog, one counts for each served folder that holds it."""
        return sum(each.chunks for each in self.totals.values())

    def inventory(self) -> Inventory:
        return self._heritage.inventory.get(
            self,
            lambda: Inventory.of(self.folders, self.catalog.sources(self.folders)),
            lambda last, files: last.updated(self.catalog, files),
        )

    def backlog(self) -> Backlog:
        own = self.catalog, self.folders, self.vectors
        return self._heritage.backlog.get(
            self,
            lambda: Backlog.read(*own),
            lambda last, files: last.updated(*own, files),
            self.vectors.shape.generation,
        )

    def found(self, filters: Filters = EVERYTHING) -> Found:
        def find() -> Found:
            # A command that reads one file should not have to load the inventory of all.
            inventory = single_file(self.catalog, self.folders, filters.paths) or self.inventory()
            return select(inventory, self.folders, filters)

        return _remembered(self._found, filters, find)

    def select(self, filters: Filters = EVERYTHING) -> Selection:
        def selection() -> Selection:
            if filters:
                found = self.found(filters)
                counts = found.inventory.numbers(passage_count)
                is_wanted = found.rows & (counts > 0)
                passages, ids = int(counts[is_wanted].sum()), found.inventory.numbers(source_id)[is_wanted]
                if passages < self.passages:
                    within = self.keywords.in_sources(ids, passages)
                    return Selection(self.keywords, self.catalog, within, passages, ids)
            return Selection(self.keywords, self.catalog, self.scope, self.passages, [*self.folders])

        return _remembered(self._selections, filters, selection)

    def passage(self, id: int) -> Passage | None:
        """None also for a passage of a folder that is not served."""
        found = self.catalog.passages([id]).get(id)
        return (
            found
            if found and self.catalog.folders_of(found.source.file) & {*map(digest, self.folders)}
            else None
        )


def _remembered(known: dict[Filters, T], filters: Filters, work: Callable[[], T]) -> T:
    if (value := known.get(filters)) is None:
        for old in [each for each in [*known] if each][:-_REMEMBERED]:
            known.pop(old, None)
        value = known[filters] = work()
    return value
