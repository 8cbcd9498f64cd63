"""The eight tools. Their docstrings are what an agent reads to choose among them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Unpack

from ..errors import FindwellError, NotReady, UsageError, suggest
from . import listing
from .arguments import (
    Alpha,
    FilePath,
    FilterArguments,
    Hypotheticals,
    Limit,
    ListLimit,
    Offset,
    Page,
    Query,
    Span,
    Text,
    filters,
)
from .core import Core
from .grep.lines import grep
from .grep.pattern import Pattern
from .reading import excerpts, sections
from .reading.locate import by_id
from .reading.picture import with_picture
from .results import Excerpt, FileList, GrepResult, Outline, SearchResult, Status, ToolResult
from .schema import TOOLS, tool
from .search.answer import answer
from .search.hit import Request
from .settings import Fusion, SearchSettings
from .status import report
from .view import View

__all__ = ["TOOLS", "Toolbox"]  # defining the class is what fills TOOLS

Sort = Literal["best", "newest"]


class Toolbox:
    def __init__(self, core: Core, search: SearchSettings | None = None) -> None:
        self._core, self._search = core, search or core.settings.search

    @tool
    def hybrid_search(
        self,
        query: Query,
        *,
        limit: Limit = 5,
        sort: Sort = "best",
        rerank: bool = True,
        fusion: Fusion | None = None,
        alpha: Alpha | None = None,
        explain: bool = False,
        **given: Unpack[FilterArguments],
    ) -> SearchResult:
        """Find the passages that answer a question, in any language. Try this first. When the file, company
        or year is known, narrow by `path` instead of saying so in the query. `weak`: probably nothing
        answers. Filters, in all tools: `path` (folder, file, glob or a list; {a,b}; !not), `types`
        (extensions), `after` and `before` (ISO, the document's date), `where` ({"from": "anna"}; to, author,
        tags)."""
        settings = replace(
            self._search,
            fusion=fusion or self._search.fusion,
            alpha=self._search.alpha if alpha is None else alpha,
        )
        return self._answer(
            Request(query, settings, limit, rerank, filters(given), newest=sort == "newest"), explain
        )

    @tool
    def search(
        self,
        query: Text = "",
        *,
        limit: Limit = 5,
        mode: Literal["semantic", "keyword"] = "semantic",
        like: str = "",
        sort: Sort = "best",
        rerank: bool = False,
        explain: bool = False,
        **given: Unpack[FilterArguments],
    ) -> SearchResult:
        """One retriever alone. For more like a hit, give its id as `like`."""
        if bool(query.strip()) == bool(like):
            problem = (
                "Give `query` or `like`, not both"
                if like
                else "`query` is empty; give the words to search for"
            )
            raise UsageError(f"{problem}.")
        settings = replace(self._search, fusion="score", alpha=float(mode == "semantic"))
        example = self._core.view(lambda view: by_id(view, like)) if like else None
        request = Request(
            query, settings, limit, rerank, filters(given), newest=sort == "newest", like=example
        )
        return self._answer(request, explain)

    @tool
    def hyde_search(
        self,
        query: Query,
        *,
        limit: Limit = 5,
        hypotheticals: Hypotheticals | None = None,
        sort: Sort = "best",
        rerank: bool = True,
        explain: bool = False,
        **given: Unpack[FilterArguments],
    ) -> SearchResult:
        """If hybrid_search misses: as `hypotheticals`, write 1-3 made-up passages that would answer."""
        passages, notes = [text for text in hypotheticals or () if text.strip()], list[str]()
        if not passages:
            try:
                passages = self._core.hyde.write(query)
            except FindwellError as error:
                notes.append(f"Ran hybrid_search instead. {error}")
        request = Request(
            query, self._search, limit, rerank, filters(given), tuple(passages), sort == "newest"
        )
        return self._answer(request, explain, notes)

    @tool
    def grep(
        self,
        pattern: Text,
        *,
        regex: bool = False,
        case_sensitive: bool = False,
        limit: ListLimit = 50,
        offset: Offset = 0,
        **given: Unpack[FilterArguments],
    ) -> GrepResult:
        """Every line that holds a string or RE2 regex, with the true total; also in PDF, Office and mail. Use
        it instead of a search for exact text, "all of", "how many" and callers."""
        if not pattern:
            raise UsageError("`pattern` is empty; give the text to look for.")
        compiled = Pattern(pattern, regex=regex, case_sensitive=case_sensitive)
        return self._core.view(lambda view: grep(view, compiled, limit, offset, filters(given)))

    @tool
    def list_files(
        self,
        name: Text = "",
        *,
        sort: listing.Order = "newest",
        limit: ListLimit = 50,
        offset: Offset = 0,
        **given: Unpack[FilterArguments],
    ) -> FileList:
        """List and count files, mails and events, also unread ones such as photos. For "which", "latest" and
        "from whom". `name`: words of the title or path. A small `limit` still gives the total."""
        return self._core.view(
            lambda view: listing.list_files(view, name, sort, limit, offset, filters(given))
        )

    @tool
    def outline(self, path: FilePath) -> Outline:
        """A file's headings, with pages and sizes."""
        return self._core.view(lambda view: sections.outline(view, path))

    @tool
    def read(
        self,
        id: str = "",
        *,
        path: FilePath = "",
        section: Text = "",
        lines: Span | None = None,
        page: Page | None = None,
        pages: Span | None = None,
        image: bool = False,
    ) -> Excerpt:
        """Text around an `id`, or from a `path` by `section` (a heading), `page`, or `lines` or `pages`
        [first, last]. `image` adds a PDF page's picture. Pass `next` as `id` to go on."""
        places = sum(map(bool, (section.strip(), lines, page, pages)))
        if bool(id) == bool(path) or places > bool(path):
            raise UsageError(
                "Give either a hit's `id`, or a `path` with at most one of `section`, `lines` and `page(s)`."
            )
        if image and not page:
            raise UsageError("`image` needs a `path` and a `page`; add them.")

        def work(view: View) -> Excerpt:
            if id:
                return excerpts.around(view, id)
            if section.strip():
                return excerpts.section(view, path, section)
            if image and page:
                return with_picture(view, path, page, self._core.settings.reading)
            return excerpts.within(view, path, lines, (page, page) if page else pages)

        return self._core.view(work)

    @tool
    def status(self, path: FilePath = "") -> Status:
        """Folders, progress and skipped files. With `path`: why is that not found?"""
        return self._core.view(lambda view: report(view, self._core.settings, path))

    def call(self, tool: str, arguments: Mapping[str, Any]) -> ToolResult:
        """Run a tool by name, as a model asks for it."""
        if tool not in TOOLS:
            raise UsageError(f"There is no tool {tool!r}; {suggest(tool, [*TOOLS])}")
        return TOOLS[tool].method(self, **TOOLS[tool].check(arguments))

    def _answer(self, request: Request, explain: bool, own_notes: Sequence[str] = ()) -> SearchResult:
        def work(view: View) -> SearchResult:
            ranking, notes = self._core.searcher.search(view, request)
            return answer(view, request, ranking, [*notes, *own_notes], explain=explain)

        try:
            return self._core.view(work)
        except NotReady as error:
            return SearchResult([], True, [str(error), *own_notes])
