"""Runs a search with whatever is ready, and says what was not."""

from dataclasses import dataclass, replace
from typing import TypeVar

from ...errors import FindwellError
from ...models.priority import foreground
from ...store.index import Index
from ..readiness import Model, Readiness
from ..view import View
from .hit import Request
from .pipeline import Ranking, rank
from .retrieve import Retriever

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Searcher:
    index: Index
    readiness: Readiness

    def search(self, view: View, request: Request) -> tuple[Ranking, list[str]]:
        ready, snapshot, notes = self.readiness, view.snapshot, view.notes()
        if not len((selection := snapshot.select(request.filters)).keys):
            return Ranking([], [], {}), notes + view.filter_notes(request.filters)
        rerank = request.rerank and request.settings.rerank_depth > 0 and not request.like
        embedder, reranker, done = None, None, 1.0
        if request.settings.alpha > 0:
            if done := 1 - len(selection.pending(snapshot.vectors)) / len(selection.keys):
                if rerank:
                    ready.reranker.start()  # so that the two load side by side
                embedder = _or_note(ready.embedder, "Searched by keyword alone", notes)
            if embedder:  # an endpoint may turn out to serve another model than when we last asked
                snapshot = replace(snapshot, vectors=self.index.matrix(embedder.fingerprint))
                done = 1 - len(selection.pending(snapshot.vectors)) / len(selection.keys)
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
        with foreground():
            try:
                return rank(
                    request, Retriever(snapshot, selection, embedder), reranker, view.freshness
                ), notes
            except FindwellError as error:  # an embeddings endpoint is down
                notes.append(f"Searched by keyword alone. {error}")
                return rank(request, Retriever(snapshot, selection, None), reranker, view.freshness), notes


def _or_note(model: Model[T], consequence: str, notes: list[str]) -> T | None:
    try:
        if (loaded := model.if_at_hand()) is None:
            notes.append(
                f"{consequence}: the model is still being downloaded; `findwell index` waits for that."
            )
        return loaded
    except FindwellError as error:
        notes.append(f"{consequence}. {error}")
        return None
