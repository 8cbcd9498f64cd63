"""What changes the index: `index`, `watch` and `remove`."""

import shutil
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from functools import cache

from ..errors import FindwellError, UsageError
from ..models.protocols import Embedder
from ..paths import PathName, absolute, resolved
from ..store.index import Index
from ..store.path_filter import unaliased
from ..store.sync.indexer import Indexer
from ..store.sync.prune import prune
from ..store.sync.reading import RecordReader
from ..text import printable
from .citations import links_folder
from .readiness import Readiness
from .settings import Settings

_LETTING_GO_SECONDS = 15  # a server closes replaced files within a second or two


class Indexing:
    def __init__(self, index: Index, readiness: Readiness, settings: Settings) -> None:
        self._index, self._readiness, self._settings = index, readiness, settings
        self._lock = threading.Lock()
        self._running: set[Indexer] = set()

    def _start(self, embedder: Callable[[], Embedder], *, watch: bool) -> Indexer:
        settings = self._settings
        reader = RecordReader(
            self._index, settings.chunking, settings.reading, lambda texts: embedder().embed_passages(texts)
        )
        indexer = Indexer(
            self._index,
            reader,
            embedder,
            self._readiness.progress,
            watch=watch,
            is_remote=bool(settings.models.base_url),
        )
        self._running.add(indexer)
        indexer.start()
        return indexer

    def once(self, ray: str | None = None) -> None:
        embedder = self._readiness.embedder.get
        if ray:
            from ..models.remote.cluster import ray_embedder

            embedder = cache(lambda: ray_embedder(self._settings.models, ray))
        with self._lock:
            indexer = self._start(embedder, watch=False)
        try:
            indexer.wait()
        except CancelledError:
            raise FindwellError("Indexing was stopped by close(); index again to carry on.") from None
        finally:
            indexer.stop()
            self._running.discard(indexer)
        if self._has_vectors():
            self._readiness.fetch_models()  # so that the first search needs no network

    def watch(self) -> None:
        with self._lock:
            if not self._readiness.progress.is_watching:
                self._readiness.begin_watch(has_vectors=self._has_vectors())
                self._start(self._readiness.embedder_after_keywords, watch=True)

    def stop(self) -> None:
        with self._lock:
            self._readiness.end_watch()
            for indexer in [*self._running]:
                indexer.stop()
            self._running.clear()

    def notice(self, paths: Iterable[str]) -> None:
        """Have these files read again, if the folders are being watched."""
        for indexer in [*self._running]:
            indexer.notice(paths)

    def remove(self, folder: PathName) -> None:
        folders = self._index.home.folders()
        holders = {mount: own for own, facts in folders.items() for mount in facts.mounts} | {
            own: own for own in folders
        }
        if (path := unaliased(absolute(folder), folders)) not in holders and (
            path := resolved(folder)
        ) not in holders:
            raise UsageError(f"{printable(path)} is not an indexed folder; `findwell status` lists them.")
        self._index.writer.remove(holders[path], path)
        prune(self._index, every=True)
        shutil.rmtree(links_folder(self._index.home.path), ignore_errors=True)
        deadline = time.monotonic() + _LETTING_GO_SECONDS
        while not self._index.sweep():
            if time.monotonic() > deadline:
                raise FindwellError(
                    f"{printable(path)} is out of the index, but a program has the old index files open; "
                    "end it, and run `findwell index` to delete them."
                )
            time.sleep(0.2)

    def _has_vectors(self) -> bool:
        return bool(self._index.matrix(self._index.fingerprint()).shape.rows)
