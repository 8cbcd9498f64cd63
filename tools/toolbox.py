"""The five tools. Their docstrings are what an agent reads to choose among them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Literal, TypeVar

from ..errors import FindwellError, UsageError, suggest
from ..store.records import Passage
from ..store.snapshot import Snapshot
from . import excerpts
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
from .citations import cite
from .core import Core
from .notes import destinations, index_notes
from .results import MOST_BYTES, Excerpt, SearchResult, Status, fitting, size
from .schema import TOOLS, tool
from .search.calibrate import WEAK_BELOW
from .search.fuse import ranks
from .search.hit import Request
from .search.pipeline import Ranking
from .settings import Fusion, SearchSettings
from .status import report

__all__ = ["TOOLS", "Toolbox"]  # defining the class is what fills TOOLS

T = TypeVar("T")


class Toolbox:
    def __init__(self, core: Core, search: SearchSettings | None = None) -> None:
        self._core, self._search = core, search or core.settings.search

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
        settings = self._search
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
        settings = replace(self._search, fusion="score", alpha=float(mode == "semantic"))
        example = self._read(lambda snapshot: excerpts.by_id(snapshot, like)) if like else None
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
                passages = self._core.hyde.write(query)
            except FindwellError as error:
                notes.append(f"Ran hybrid_search instead. {error}")
        narrowed = filters(path, types, modified_after)
        request = Request(query, self._search, limit, rerank, narrowed, tuple(passages))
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
            return self._excerpt(lambda snapshot: excerpts.around(snapshot, id))
        return self._excerpt(lambda snapshot: excerpts.within(snapshot, path, lines, page), lines)

    @tool
    def status(self, path: FilePath = "") -> Status:
        """List the folders, indexing progress and skipped files. With `path`: why is that not found?"""
        core, progress = self._core, self._core.readiness.progress

        def work(snapshot: Snapshot) -> Status:
            own = report(snapshot, progress, str(core.home.path), path)
            notes = [*own.notes, *index_notes(snapshot, progress), *destinations(core.settings)]
            count = fitting(own.skipped, MOST_BYTES - size(own.folders) - size(notes) - 200)
            if count < len(own.skipped):
                notes.append(
                    f"The list was cut to {count:,} of {len(own.skipped):,} skipped files; narrow `path`."
                )
            return Status(own.folders, own.skipped[:count], notes)

        return self._read(work)

    def call(self, tool: str, arguments: Mapping[str, Any]) -> SearchResult | Excerpt | Status:
        """Run a tool by name, as a model asks for it."""
        if tool not in TOOLS:
            raise UsageError(f"There is no tool {tool!r}; {suggest(tool, [*TOOLS])}")
        return TOOLS[tool].method(self, **TOOLS[tool].check(arguments))

    def _read(self, work: Callable[[Snapshot], T]) -> T:
        self._core.readiness.wait_for_files()
        return self._core.index.read(work)

    def _excerpt(
        self, find: Callable[[Snapshot], list[Passage]], lines: tuple[int, int] | None = None
    ) -> Excerpt:
        freshness, home = self._core.freshness, self._core.home.path
        return self._read(lambda snapshot: excerpts.excerpt(snapshot, find(snapshot), lines, freshness, home))

    def _answer(self, request: Request, explain: bool, *own_notes: str) -> SearchResult:
        ranking, notes = self._core.searcher.search(request)
        notes += own_notes
        results = [cite(rank, hit, self._core.home.path) for rank, hit in enumerate(ranking.hits, 1)]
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
