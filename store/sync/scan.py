"""Brings a folder's rows in line with its files. Afterwards it can be searched by keyword."""

import logging
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field

from ...ingest.document import Skipped
from ...ingest.walk.listing import Stamp
from ..files.state import Derived
from ..files.writer import Unstorable
from ..index import Index
from ..records import FileRecord, digest
from .changes import Changes, compare
from .delays import Delays
from .progress import Progress
from .reading import ASKED_FOR, RecordReader

_log = logging.getLogger(__name__)

_COMMIT_CHUNKS = (250, 4000)  # the first commits are small, so that the first answers come soon
_COMMIT_SECONDS = 2.0
_EDIT_FILES, _EDIT_BYTES = 64, 8_000_000  # more than this is no edit, but bulk work
_STALLED_SECONDS = 15.0
_PASSES = 3


@dataclass(frozen=True, slots=True)
class Scanner:
    index: Index
    reader: RecordReader
    progress: Progress
    delays: Delays | None  # None: every changed file is read now
    walked: Callable[[str, Changes], None]
    committed: Callable[[], None]
    # By folder, the files that an older reader or other settings have read. They keep answering meanwhile.
    outdated: dict[str, list[str]] = field(default_factory=dict[str, list[str]])

    def scan(self, folder: str, starts: Sequence[str], *, renew: bool = False) -> float:
        """Look at and below each of the `starts`. Returns the processor seconds that the looking took.

        With `renew`, outdated files are read again, or listed for `renew`. A process asks for that once,
        at its start, so that two with different settings cannot take turns for ever.
        """
        seconds = 0.0
        for _ in range(_PASSES):  # another scan may store a file between our look and our commit
            if not (changes := self._compare(folder, starts)):
                break
            seconds, changed, is_done = changes.seconds, self._changed(changes), True
            if renew:
                changed |= self._outdated(folder, changes, changed)
            if changed:
                with self._turn(f"folder-{digest(folder):x}"):
                    unread = self._still_unread(folder, changes, changed)
                    is_done = self._store(folder, changes, unread, self.progress) and len(unread) == len(
                        changed
                    )
            # Last, so that a moved file's vectors are never without a file that uses them.
            if self._drop(folder, changes) and is_done:
                break
        return seconds

    def scan_edits(self, folder: str, starts: Sequence[str]) -> list[str]:
        """As `scan`, but beside a running one. Returns the paths that are too much work for that."""
        if not (changes := self._compare(folder, starts)):
            return []
        if len(changed := self._changed(changes)) > _EDIT_FILES:
            return [*starts]
        small = {path: stamp for path, stamp in changed.items() if stamp[0] <= _EDIT_BYTES}
        is_done = True
        if small:
            with self._turn(f"edits-{digest(folder):x}"):
                unread = self._still_unread(folder, changes, small)
                is_done = self._store(folder, changes, unread, Progress()) and len(unread) == len(small)
        return [*changed.keys() - small.keys()] if self._drop(folder, changes) and is_done else [*starts]

    def renew(self, folder: str, paths: Sequence[str], embed: Callable[[Sequence[FileRecord]], None]) -> None:
        """Read outdated files again. Each is stored only once `embed` has made its vectors."""
        with self._turn(f"renewal-{digest(folder):x}"):
            if changes := self._compare(folder, paths):
                files = {
                    path: stamp for path, stamp in changes.files.items() if self._is_outdated(changes, path)
                }
                self._store(folder, changes, files, Progress(), embed)

    def _compare(self, folder: str, starts: Sequence[str]) -> Changes | None:
        home, today = self.index.home, int(time.time() // 86400)
        if not (facts := home.folders().get(folder)):
            return None
        if not (changes := compare(self.index, folder, facts, starts)) or changes.is_offline:
            home.update(folder, seen=facts.seen or today)
            return None
        if (whole := changes.listings.get(folder)) and folder in whole.directories:
            counts = {"ignored": whole.ignored, "rules": dict(whole.rules), "unreadable": whole.unreadable}
            home.update(folder, device=whole.directories[folder], mounts=changes.mounts, seen=today, **counts)
        else:
            home.update(folder, mounts=changes.mounts)
        self.walked(folder, changes)
        return changes

    def _changed(self, changes: Changes) -> dict[str, Stamp]:
        changed: dict[str, Stamp] = {}
        for path, stamp in changes.files.items():
            entry = changes.known.get(path)
            if (
                entry
                and entry.stamp == stamp
                and not entry.transient
                and entry.recipe.endswith(ASKED_FOR) == (path in changes.asked_for)
            ):
                continue
            if not (self.delays and self.delays.must_wait(path, entry and entry.stamp, stamp)):
                changed[path] = stamp
        return changed

    def _is_outdated(self, changes: Changes, path: str) -> bool:
        entry = changes.known.get(path)
        return bool(entry and entry.recipe != self.reader.recipe(path, path in changes.asked_for))

    def _outdated(self, folder: str, changes: Changes, changed: Mapping[str, Stamp]) -> dict[str, Stamp]:
        """Those with no vectors to lose are returned, to be read now. The others are listed for `renew`."""
        paths = [path for path in changes.files if path not in changed and self._is_outdated(changes, path)]
        has_vectors = paths and self.index.matrix(self.index.fingerprint()).shape.rows
        self.outdated[folder] = [path for path in paths if has_vectors and changes.known[path].chunks]
        self.progress.outdated[folder] = len(self.outdated[folder])
        return {path: changes.files[path] for path in set(paths).difference(self.outdated[folder])}

    def _turn(self, lock: str) -> AbstractContextManager[None]:
        """It only keeps servers from reading the same files, so a holder that stalls is passed over."""
        last: tuple[Derived | None, float] = None, 0.0

        def has_stalled(waited: float) -> bool:
            nonlocal last
            if waited > 1 and (state := Derived.read(self.index.home.path)) != last[0]:
                last = state, waited
            return waited > last[1] + _STALLED_SECONDS

        return self.index.home.lock(lock, has_stalled)

    def _still_unread(self, folder: str, changes: Changes, changed: dict[str, Stamp]) -> dict[str, Stamp]:
        """Without those that another process has stored while we waited for our turn."""
        expected = changes.expected([*changed])
        now = self.index.read(
            lambda snapshot: {path: snapshot.catalog.entry(folder, path) for path in changed}
        )
        return {
            path: changed[path] for path, entry in now.items() if (entry and entry.revision) == expected[path]
        }

    def _store(
        self,
        folder: str,
        changes: Changes,
        files: dict[str, Stamp],
        progress: Progress,
        before_commit: Callable[[Sequence[FileRecord]], None] = lambda _: None,
    ) -> bool:
        expected, done, is_done = changes.expected([*files]), 0, True
        progress.folder, progress.files = folder, (0, len(files))
        if files:
            self.index.writer.warm_up()
        try:
            with closing(self.reader.read(folder, files, changes.asked_for)) as records:
                for batch in _batches(records):
                    before_commit(batch)
                    is_done &= self._put(folder, batch, expected)
                    if self.delays:
                        for record in batch:
                            self.delays.tried(record.path, files[record.path], has_failed=record.transient)
                    progress.files = (done := done + len(batch), len(files))
                    self.committed()
        finally:
            progress.files = (0, 0)
        return is_done

    def _put(self, folder: str, batch: list[FileRecord], expected: Mapping[str, int | None]) -> bool:
        """A batch that cannot be stored is halved, until the file that is to blame stands alone."""
        try:
            return self.index.writer.put(folder, batch, expected)
        except Unstorable as error:
            if middle := len(batch) // 2:
                return self._put(folder, batch[:middle], expected) & self._put(
                    folder, batch[middle:], expected
                )
            _log.debug("A file could not be stored:", exc_info=error)
            skip = Skipped(f"could not be stored ({type(error.__cause__).__name__})")
            return self.index.writer.put(folder, [self.reader.skipped(batch[0], skip)], expected)

    def _drop(self, folder: str, changes: Changes) -> bool:
        return not changes.gone or self.index.writer.drop(
            folder, changes.expected(changes.gone), is_urgent=changes.is_hiding
        )


def _batches(records: Iterable[FileRecord]) -> Generator[list[FileRecord]]:
    batch: list[FileRecord] = []
    chunks, since, most = 0, time.monotonic(), _COMMIT_CHUNKS[0]
    for record in records:
        batch.append(record)
        chunks += len(record.chunks)
        if chunks >= most or time.monotonic() - since > _COMMIT_SECONDS:
            yield batch
            batch, chunks, since, most = [], 0, time.monotonic(), min(8 * most, _COMMIT_CHUNKS[1])
    if batch:
        yield batch
