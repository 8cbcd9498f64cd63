"""Runs a search with whatever is ready, and says what was not."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from ...errors import FindwellError
from ...models.priority import foreground
from ...store.index import Index
from ...store.snapshot import Snapshot
from ..freshness import Freshness
from ..notes import index_notes
from ..readiness import Model, Readiness
from .hit import Request
from .pipeline import Ranking, rank
from .retrieve import Retriever

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Searcher:
    index: Index
    readiness: Readiness
    freshness: Freshness

    def search(self, request: Request) -> tuple[Ranking, list[str]]:
        self.readiness.wait_for_files(
            lambda: not self.index.read(lambda snapshot: len(snapshot.select().keys))
        )
        return self.index.read(partial(self._search, request))

    def _search(self, request: Request, snapshot: Snapshot) -> tuple[Ranking, list[str]]:
        ready = self.readiness
        selection, notes = snapshot.select(request.filters), index_notes(snapshot, ready.progress)
        if not len(selection.keys):
            if len(snapshot.select().keys):
                notes.append(
                    "No indexed file passes the filters; loosen `path`, `types` or `modified_after`."
                )
            return Ranking([], [], {}), notes
        rerank = request.rerank and request.settings.rerank_depth > 0 and not request.like
        embedder, reranker, done = None, None, 1.0
        if request.settings.alpha > 0:
            if done := 1 - len(selection.pending(snapshot.vectors)) / len(selection.keys):
                if rerank:
                    ready.reranker.start()  # so that the two load side by side
                embedder = _or_note(ready.embedder, "Searched by keyword alone", notes)
            if done < 1:
                how = "the rest was searched by keyword" if done else "searched by keyword alone"
                advice = "" if ready.progress.is_watching else " `findwell index` makes them."
                notes.append(f"Vectors {int(100 * done)}% done; {how}.{advice}")
                if request.settings.alpha == 1:
                    request = replace(request, settings=replace(request.settings, alpha=0.9))
        if rerank and (done == 1 or ready.reranker.is_loaded or (embedder and ready.reranker.is_prepared())):
            reranker = _or_note(ready.reranker, "Not reranked", notes)
        elif rerank:
            notes.append("Not reranked: the reranker is not ready yet.")
        check = partial(self.freshness.check, folders=snapshot.folders)
        with foreground():
            try:
                return rank(request, Retriever(snapshot, selection, embedder), reranker, check), notes
            except FindwellError as error:  # an embeddings endpoint is down
                notes.append(f"Searched by keyword alone. {error}")
                return rank(request, Retriever(snapshot, selection, None), reranker, check), notes


def _or_note(model: Model[T], consequence: str, notes: list[str]) -> T | None:
    try:
        return model.get()
    except FindwellError as error:
        notes.append(f"{consequence}. {error}")
        return None
