"""Brings a folder's rows in line with its files. Afterwards it can be searched by keyword."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from ...ingest.readers.registry import recipe
from ...ingest.settings import ChunkSettings, ReadSettings
from ...ingest.walk.listing import Listing, Stamp, walk
from ...models.protocols import Vectors
from ...paths import is_within
from ..files.state import Derived
from ..home import Folder, is_offline
from ..index import Index
from ..records import FileRecord, digest
from .progress import Progress

_COMMIT_CHUNKS = (250, 8000)  # the first commits are small, so that the first answers come soon
_COMMIT_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class _Changes:
    listing: Listing
    changed: dict[str, Stamp]
    gone: list[str]


@dataclass(frozen=True, slots=True)
class Scanner:
    index: Index
    chunking: ChunkSettings
    reading: ReadSettings
    embed: Callable[[Sequence[str]], Vectors]  # for semantic chunking alone
    progress: Progress
    committed: Callable[[], None]

    def scan(self, folder: str, starts: Sequence[str] | None = None, *, renew: bool = False) -> float:
        """Look at the whole folder, or only at and below `starts`.

        With `renew`, files that were read or chunked under other settings are read again. A process
        asks for that once, at its start, so that two with different settings cannot take turns for ever.
        Returns the processor seconds that the looking took, without the reading.
        """
        home = self.index.home
        facts = home.folders().get(folder)
        if facts is None or is_offline(folder, facts):
            return 0.0
        with home.lock(f"folder-{digest(folder):x}"):  # else every server would read the same files
            if not (state := Derived.read(home.path)) or state.dirty:
                self.index.writer.repair()
            started = time.thread_time()
            changes = [self._compare(folder, start, renew) for start in starts or [None]]
            cost = time.thread_time() - started
            if is_offline(folder, facts):
                return cost  # it went away during the walk, so nothing is known to be deleted
            self._store(folder, {path: stamp for each in changes for path, stamp in each.changed.items()})
            # Last, so that a moved file's vectors are never without a file that uses them.
            if gone := {path for each in changes for path in each.gone}:
                self.index.writer.drop(folder, gone)
            if not starts:
                listing = changes[0].listing
                home.update(folder, Folder(Path(folder).stat().st_dev, listing.ignored, listing.unreadable))
        return cost

    def _recipe(self, path: str) -> str:
        return f"{recipe(path)} {self.chunking.method} {self.chunking.tokens}"

    def _compare(self, folder: str, start: str | None, renew: bool) -> _Changes:
        listing = walk(folder, str(self.index.home.path), start)
        known = self.index.read(lambda snapshot: snapshot.catalog.stamps(folder, start))
        changed: dict[str, Stamp] = {}
        for path, stamp in listing.files.items():
            before = known.pop(path, None)
            if not before or before[0] != stamp or (renew and before[1] != self._recipe(path)):
                changed[path] = stamp
        gone = [path for path in known if not any(is_within(path, closed) for closed in listing.unreadable)]
        return _Changes(listing, changed, gone)

    def _store(self, folder: str, changed: dict[str, Stamp]) -> None:
        if not changed:
            return
        self.progress.folder, self.progress.files = folder, (0, len(changed))
        batch: list[FileRecord] = []
        chunks, since, most = 0, time.monotonic(), _COMMIT_CHUNKS[0]
        try:
            with closing(self._read(folder, changed)) as records:
                for done, record in enumerate(records, 1):
                    batch.append(record)
                    chunks += len(record.chunks)
                    if done == len(changed) or chunks >= most or time.monotonic() - since > _COMMIT_SECONDS:
                        self.index.writer.put(folder, batch)
                        self.progress.files = (done, len(changed))
                        self.committed()
                        batch, chunks, since = [], 0, time.monotonic()
                        most = min(8 * most, _COMMIT_CHUNKS[1])
        finally:
            self.progress.files = (0, 0)

    def _read(self, folder: str, changed: dict[str, Stamp]) -> Generator[FileRecord]:
        from ...ingest.chunking.chunker import chunk_document
        from ...ingest.document import Skipped
        from ...ingest.workers.pool import ReaderPool

        embed = self.embed if self.chunking.method == "semantic" else None
        with ReaderPool(self.reading) as pool:
            for path, document in pool.read(sorted(changed, key=lambda path: -changed[path][1])):
                # The stamp is from before the reading, so a write in between is seen by the next scan.
                record = FileRecord(path, (folder,), changed[path], self._recipe(path))
                if isinstance(document, Skipped):
                    yield replace(record, reason=document.reason, ignored=document.ignored)
                else:
                    chunks = tuple(chunk_document(document, self.chunking, embed))
                    yield replace(record, title=document.title, chunks=chunks, reason=document.note)
