"""The core behind every interface: an index, its models, and what keeps the two current."""

import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from ..background import in_background
from ..errors import FindwellError, UsageError
from ..models.load import load_embedder, load_reranker, prepared_fingerprint, reranker_prepared
from ..models.priority import foreground
from ..models.protocols import Embedder
from ..paths import resolved
from ..store.filters import Filters
from ..store.home import Home, is_offline
from ..store.index import Index
from ..store.records import Passage
from ..store.snapshot import Snapshot
from ..store.sync.embed import prune
from ..store.sync.indexer import Keeper
from ..store.vectors.cache import Matrix
from ..text import printable
from .citations import links_folder
from .readiness import Lazy
from .search.collapse import OnDisk, on_disk
from .search.hit import Request
from .search.pipeline import Ranking, rank
from .search.retrieve import Retriever
from .settings import Settings

if TYPE_CHECKING:
    from ..models.remote.llm import PassageWriter

T = TypeVar("T")

# How long after its start a server lets a query wait for the first scan, and for anything at all to search.
_FIRST_SCAN_SECONDS = 3.0
_FIRST_FILES_SECONDS = 10.0


class Engine:
    def __init__(self, home: Home, folders: Sequence[str], settings: Settings) -> None:
        """With no `folders`, every indexed folder is served."""
        self.home, self.settings = home, settings
        self.index = Index(home, folders)
        self.embedder = Lazy(lambda: load_embedder(settings.models))
        self.reranker = Lazy(lambda: load_reranker(settings.models))
        self.keeper = Keeper(
            self.index, settings.chunking, settings.reading, self.embedder.get, self.fingerprint
        )
        self._started = 0.0

    @cached_property
    def _passage_writer(self) -> "PassageWriter":
        from ..models.remote.llm import PassageWriter

        return PassageWriter(self.settings.hyde)

    def imagine(self, query: str) -> list[str]:
        if not self.settings.hyde.base_url:
            raise FindwellError("No LLM configured and no `hypotheticals` given; write some and pass them.")
        return self._passage_writer.write(query)

    def destinations(self) -> list[str]:
        """Where text leaves this machine for, by the person's own settings."""
        sent = {
            "Passages and queries": self.settings.models.base_url,
            "HyDE queries": self.settings.hyde.base_url,
        }
        return [
            f"{what} are sent to {urlsplit(url).netloc.rpartition('@')[2]}."
            for what, url in sent.items()
            if url
        ]

    def fingerprint(self) -> str | None:
        if self.embedder.is_loaded:
            return self.embedder.get().fingerprint
        return prepared_fingerprint(self.settings.models)

    def matrix(self) -> Matrix:
        return self.index.matrix(self.fingerprint())

    def watch(self) -> None:
        """Load the models, and keep the index current from now on."""
        if not self._started:
            self._started = time.monotonic()
            self.keeper.start()
            if len(self.matrix().keys):  # a query may need both at once
                self.embedder.start()
                self.reranker.start()
            else:
                in_background(self._load_in_turn)

    def _load_in_turn(self) -> None:
        """On a new index keywords come first, then what makes the vectors."""
        if self.fingerprint():  # else there is a download, which holds up nothing
            self.keeper.scanned.wait()
        self.embedder.start().add_done_callback(lambda _: self.reranker.start())

    def refresh(self, ray: str | None = None) -> None:
        embedder: Callable[[], Embedder] | None = None
        if ray:
            from ..models.remote.cluster import ray_embedder

            embedder = Lazy(lambda: ray_embedder(self.settings.models, ray)).get
        self.keeper.refresh(embedder)
        if len(self.matrix().keys):
            self.fetch_models()  # so that the first search needs no network

    def fetch_models(self) -> None:
        if not self.fingerprint():
            self.embedder.get()
        if not reranker_prepared(self.settings.models):
            self.reranker.get()

    @property
    def is_preparing(self) -> bool:
        if self.embedder.is_loading and not self.fingerprint():
            return True
        return self.reranker.is_loading and not reranker_prepared(self.settings.models)

    def remove(self, folder: str) -> None:
        if (path := resolved(folder)) not in self.home.folders():
            raise UsageError(f"{printable(path)} is not an indexed folder; `findwell status` lists them.")
        self.index.writer.remove(path)
        prune(self.index, self.fingerprint(), every=True)
        shutil.rmtree(links_folder(self.home.path), ignore_errors=True)

    def read(self, work: Callable[[Snapshot], T]) -> T:
        if self._started:
            self.keeper.scanned.wait(self._started + _FIRST_SCAN_SECONDS - time.monotonic())
        return self.index.read(work)

    def checker(self) -> Callable[[Passage], OnDisk]:
        """Compares passages with their files, and has any that differ read again."""
        folders = self.index.folders()

        def check(passage: Passage) -> OnDisk:
            if (state := on_disk(passage, folders)) is not OnDisk.SAME:
                self.keeper.notice([passage.path])
            return state

        return check

    def rank(self, request: Request) -> tuple[Ranking, list[str]]:
        """Search with whatever is ready, and say what was not."""
        while self._is_about_to_fill():
            self.keeper.scanned.wait(0.05)
        return self.read(lambda snapshot: self._rank(snapshot, request))

    def _is_about_to_fill(self) -> bool:
        is_starting = self.keeper.is_running and not self.keeper.scanned.is_set()
        is_early = is_starting and time.monotonic() < self._started + _FIRST_FILES_SECONDS
        return is_early and not self.index.read(lambda snapshot: len(snapshot.select(Filters()).keys))

    def _rank(self, snapshot: Snapshot, request: Request) -> tuple[Ranking, list[str]]:
        selection, notes = snapshot.select(request.filters), self.notes(snapshot)
        if not len(selection.keys):
            if len(snapshot.select(Filters()).keys):
                notes.append(
                    "No indexed file passes the filters; loosen `path`, `types` or `modified_after`."
                )
            return Ranking([], [], {}), notes
        rerank = request.rerank and request.settings.rerank_depth > 0 and not request.like
        embedder = reranker = None
        matrix, is_complete = self.index.matrix(None), True
        if request.settings.alpha > 0:
            matrix = self.matrix()
            done = 1 - len(selection.pending(matrix)) / len(selection.keys)
            is_complete = done == 1
            if done:
                if rerank:
                    self.reranker.start()
                embedder = _or_note(self.embedder.get, "Searched by keyword alone", notes)
            if not is_complete:
                how = "the rest was searched by keyword" if done else "searched by keyword alone"
                notes.append(f"Vectors {int(100 * done)}% done; {how}.{self._advice()}")
                if request.settings.alpha == 1:
                    request = replace(request, settings=replace(request.settings, alpha=0.9))
        if rerank and (
            is_complete or self.reranker.is_loaded or (embedder and reranker_prepared(self.settings.models))
        ):
            reranker = _or_note(self.reranker.get, "Not reranked", notes)
        elif rerank:
            notes.append("Not reranked: the reranker is not ready yet.")
        check = self.checker()
        with foreground():
            try:
                return rank(
                    request, Retriever(self.index, snapshot, selection, matrix, embedder), reranker, check
                ), notes
            except FindwellError as error:  # an embeddings endpoint is down
                notes.append(f"Searched by keyword alone. {error}")
                return rank(
                    request, Retriever(self.index, snapshot, selection, matrix, None), reranker, check
                ), notes

    def _advice(self) -> str:
        return "" if self.keeper.is_running else " `findwell index` makes them."

    def notes(self, snapshot: Snapshot) -> list[str]:
        """What limits every answer just now."""
        folders, progress = self.index.folders(), self.keeper.progress
        notes = [
            f"{printable(path)} is offline, so its passages are as they were last read."
            for path, facts in folders.items()
            if is_offline(path, facts)
        ]
        done, total = progress.files
        if total or (self._started and not self.keeper.scanned.is_set()):
            notes.append(
                f"Still reading files ({done:,} of {total:,})." if total else "Still looking for files."
            )
        elif not folders:
            notes.append("The index is empty; add a folder with `findwell index FOLDER`.")
        elif not len(snapshot.select(Filters()).keys):
            notes.append(
                "The index is empty: no file in the folders has text that could be read; see `status`."
            )
        return notes + list(dict.fromkeys(map(printable, list(progress.problems.values()))))


def _or_note(load: Callable[[], T], consequence: str, notes: list[str]) -> T | None:
    try:
        return load()
    except FindwellError as error:
        notes.append(f"{consequence}. {error}")
        return None
