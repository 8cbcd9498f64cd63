"""The five tools. Their docstrings are what an agent reads to choose among them."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from ..errors import FindwellError, UsageError
from ..store.filters import Filters
from ..store.records import Passage
from ..store.snapshot import Snapshot
from ..text import printable
from . import excerpts as reading
from .arguments import (
    Alpha,
    FilePath,
    Hypotheticals,
    Limit,
    Lines,
    Moment,
    Page,
    PathFilter,
    Query,
    Text,
    Types,
    filters,
)  # fmt: skip
from .citations import cite, uri
from .engine import Engine
from .results import MOST_BYTES, Excerpt, SearchResult, Status, fitting, size
from .schema import tool
from .search.calibrate import WEAK_BELOW
from .search.fuse import ranks
from .search.hit import Request
from .search.pipeline import Ranking
from .settings import Fusion
from .status import report


class Toolbox:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    @tool
    def hybrid_search(
        self,
        query: Query,
        *,
        limit: Limit = 5,
        rerank: bool = True,
        fusion: Fusion | None = None,
        alpha: Alpha | None = None,
        path: PathFilter = "",
        types: Types | None = None,
        modified_after: Moment | None = None,
        explain: bool = False,
    ) -> SearchResult:
        """Search the user's files by keywords and meaning. Try this first. Ask a full question in any
        language; "quotes" favour a phrase. `weak` means that probably nothing answers."""
        settings = self.engine.settings.search
        settings = replace(
            settings, fusion=fusion or settings.fusion, alpha=settings.alpha if alpha is None else alpha
        )
        return self._answer(
            Request(query, settings, limit, rerank, filters(path, types, modified_after)), explain
        )

    @tool
    def search(
        self,
        query: Text = "",
        *,
        limit: Limit = 5,
        mode: Literal["semantic", "keyword"] = "semantic",
        rerank: bool = False,
        like: str = "",
        path: PathFilter = "",
        types: Types | None = None,
        modified_after: Moment | None = None,
        explain: bool = False,
    ) -> SearchResult:
        """One retriever alone: keyword for exact names and codes, semantic for meaning. For more passages
        like a hit, give its id as `like` instead of `query`."""
        if bool(query.strip()) == bool(like):
            problem = (
                "Give `query` or `like`, not both"
                if like
                else "`query` is empty; give the words to search for"
            )
            raise UsageError(f"{problem}.")
        settings = replace(self.engine.settings.search, fusion="score", alpha=float(mode == "semantic"))
        example = self.engine.read(lambda snapshot: reading.by_id(snapshot, like)) if like else None
        request = Request(query, settings, limit, rerank, filters(path, types, modified_after), like=example)
        return self._answer(request, explain)

    @tool
    def hyde_search(
        self,
        query: Query,
        *,
        limit: Limit = 5,
        hypotheticals: Hypotheticals | None = None,
        rerank: bool = True,
        path: PathFilter = "",
        types: Types | None = None,
        modified_after: Moment | None = None,
        explain: bool = False,
    ) -> SearchResult:
        """Use when hybrid_search misses or the question is vague. As `hypotheticals`, write 1-3 short
        passages that would answer, worded as the documents might be; they need not be true."""
        passages, notes = [text for text in hypotheticals or () if text.strip()], list[str]()
        if not passages:
            try:
                passages = self.engine.imagine(query)
            except FindwellError as error:
                notes.append(f"Ran hybrid_search instead. {error}")
        narrowed = filters(path, types, modified_after)
        request = Request(query, self.engine.settings.search, limit, rerank, narrowed, tuple(passages))
        return self._answer(request, explain, *notes)

    @tool
    def read(
        self, id: str = "", *, path: FilePath = "", lines: Lines | None = None, page: Page | None = None
    ) -> Excerpt:
        """Get more text: around a hit's `id`, or from an indexed `path`, by `lines` [first, last] or
        `page`. Pass `next` or `previous` as `id` to go on."""
        if bool(id) == bool(path) or (id and (lines or page)) or (lines and page):
            raise UsageError("Give either a hit's `id`, or a `path` with `lines`, with `page` or alone.")
        if id:
            return self._excerpt(lambda snapshot: reading.around(snapshot, id))
        return self._excerpt(lambda snapshot: reading.within(snapshot, path, lines, page), lines)

    @tool
    def status(self, path: FilePath = "") -> Status:
        """List the folders, indexing progress and skipped files. With `path`: why is that not found?"""
        engine = self.engine

        def work(snapshot: Snapshot) -> Status:
            home, unread = str(engine.home.path), engine.keeper.unread()
            own = report(snapshot, engine.index.folders(), engine.matrix(), unread, home, path)
            notes = [*own.notes, *engine.notes(snapshot), *engine.destinations()]
            count = fitting(own.skipped, MOST_BYTES - size(own.folders) - size(notes) - 200)
            if count < len(own.skipped):
                notes.append(
                    f"The list was cut to {count:,} of {len(own.skipped):,} skipped files; narrow `path`."
                )
            return Status(own.folders, own.skipped[:count], notes)

        return engine.read(work)

    def documents(self, after: str, most: int) -> list[tuple[str, str]]:
        """The URI and name of each indexed file, in the order of the URIs, from just past `after`."""
        entries = self.engine.read(lambda snapshot: snapshot.entries(Filters()))
        listed = sorted(
            (own, entry.path) for entry in entries if entry.chunks and (own := uri(entry.path)) > after
        )
        return [(own, printable(Path(path).name)) for own, path in listed[:most]]

    def document(self, address: str) -> Excerpt:
        """As much of a file as one result holds, or the one page that a hit's `uri` names."""
        page = int(found[1]) if (found := re.search(r"#page=([1-9]\d{0,8})$", address)) else None
        return self._excerpt(lambda snapshot: reading.within(snapshot, address, None, page, whole=True))

    def _excerpt(
        self, find: Callable[[Snapshot], list[Passage]], lines: tuple[int, int] | None = None
    ) -> Excerpt:
        check, home = self.engine.checker(), self.engine.home.path
        return self.engine.read(
            lambda snapshot: reading.excerpt(snapshot, find(snapshot), lines, check, home)
        )

    def _answer(self, request: Request, explain: bool, *own_notes: str) -> SearchResult:
        ranking, notes = self.engine.rank(request)
        notes += own_notes
        results = [cite(rank, hit, self.engine.home.path) for rank, hit in enumerate(ranking.hits, 1)]
        explanation = _explanation(request, ranking) if explain else None
        count = fitting(results, MOST_BYTES - size(notes) - size(explanation) - 200)
        if count < len(results):
            notes.append(
                f"The result was cut to {count} of {len(results)} hits to fit; filters reach the rest."
            )
        return SearchResult(results[:count], not results or results[0].score < WEAK_BELOW, notes, explanation)


def _explanation(request: Request, ranking: Ranking) -> dict[str, Any]:
    stages = {"keyword": "keyword", "semantic": "semantic", "fused": "fused", "rerank": "logit"}
    pool = [*ranking.hits, *ranking.candidates]
    ranked = {stage: ranks(pool, lambda hit, of=of: getattr(hit, of) or None) for stage, of in stages.items()}
    hits = [
        {
            stage: {"rank": ranked[stage][hit.match.key], "score": round(getattr(hit, of), 3)}
            for stage, of in stages.items()
            if getattr(hit, of)
        }
        for hit in ranking.hits
    ]
    passages = list(request.hypotheticals[: fitting(list(request.hypotheticals), MOST_BYTES // 3)])
    return {"hits": hits, "milliseconds": ranking.milliseconds, "hypotheticals": passages}
