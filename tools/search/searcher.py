"""Runs a search with whatever is ready, and says what was not."""

import math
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
        if not (selection := snapshot.select(request.filters)).passages:
            return Ranking([], [], {}), notes + view.filter_notes(request.filters)
        rerank = request.rerank and request.settings.rerank_depth > 0 and not request.like
        embedder, reranker, pending = None, None, 0
        if request.settings.alpha > 0:
            # With no vector to compare with, the embedder is not worth a download.
            if snapshot.vectors.shape.rows or ready.embedder.is_prepared():
                if rerank and ready.reranker.is_prepared():
                    ready.reranker.start()  # so that the two load side by side
                embedder = _or_note(ready.embedder, "Searched by keyword alone", notes)
            if embedder:  # an endpoint may turn out to serve another model than when we last asked
                snapshot = replace(snapshot, vectors=self.index.matrix(embedder.fingerprint))
            if pending := selection.pending(snapshot.backlog()):
                notes.append(self._pending_note(pending / selection.passages, has_embedder=bool(embedder)))
                if request.settings.alpha == 1:
                    request = replace(request, settings=replace(request.settings, alpha=0.9))
        if rerank and (not pending or ready.reranker.is_prepared()):
            reranker = _or_note(ready.reranker, "Not reranked", notes)
        elif rerank:
            notes.append("Not reranked: the reranker is not ready yet.")
        early = self.index.early_vectors(embedder.fingerprint if embedder else "")
        retriever = Retriever(snapshot, selection, embedder, early)
        with foreground():
            try:
                return rank(request, retriever, reranker, view.freshness), notes
            except FindwellError as error:  # an embeddings endpoint is down
                notes.append(f"Searched by keyword alone. {error}")
                return rank(request, replace(retriever, embedder=None), reranker, view.freshness), notes

    def _pending_note(self, share: float, *, has_embedder: bool) -> str:
        missed = "passages that share no word with the query may be missed"
        how = missed if has_embedder else "searched by keyword alone"
        advice = "" if self.readiness.progress.is_watching else " `findwell index` makes them."
        return f"Vectors {100 - math.ceil(100 * share)}% done; {how}.{advice}"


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
