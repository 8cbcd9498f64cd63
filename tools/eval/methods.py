"""Every way to search, by name: what `eval` scores and `compare` sets side by side."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..results import SearchResult
from ..settings import SearchSettings
from ..toolbox import Toolbox


class Method(NamedTuple):
    tool: str
    arguments: Mapping[str, Any]

    def ask(self, toolbox: Toolbox, query: str, hypotheticals: list[str], **more: Any) -> SearchResult:
        if self.tool == "hyde_search":
            more["hypotheticals"] = hypotheticals
        return getattr(toolbox, self.tool)(query, **self.arguments, **more)


_BASES = {
    "keyword": Method("search", {"mode": "keyword"}),
    "semantic": Method("search", {"mode": "semantic"}),
    "score fusion": Method("hybrid_search", {"fusion": "score"}),
    "RRF": Method("hybrid_search", {"fusion": "rrf"}),
    "HyDE": Method("hyde_search", {}),
}


def methods(*, hyde: bool) -> dict[str, Method]:
    return {
        name + " + rerank" * rerank: Method(tool, {**arguments, "rerank": rerank})
        for name, (tool, arguments) in _BASES.items()
        for rerank in (False, True)
        if hyde or tool != "hyde_search"
    }


def default_method(settings: SearchSettings) -> str:
    return f"{'RRF' if settings.fusion == 'rrf' else 'score fusion'} + rerank"
