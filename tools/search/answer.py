"""A search's ranking as the result that the tools return."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from ...text import printable
from ..citations import cite
from ..results import MOST_BYTES, SearchResult, fitting, size
from ..view import View
from .calibrate import WEAK_BELOW
from .fuse import ranks
from .hit import Request
from .pipeline import Ranking
from .unread import unread_notes

_NOTED_FILES = 3
_NOTED_NAMES = 8


def answer(
    view: View, request: Request, ranking: Ranking, notes: Sequence[str], *, explain: bool
) -> SearchResult:
    results = [cite(rank, hit, view.home) for rank, hit in enumerate(ranking.hits, 1)]
    notes = [*notes, *_ranking_notes(ranking), *unread_notes(view, request.query, request.filters)]
    explanation = _explanation(request, ranking) if explain else None
    count = fitting(results, MOST_BYTES - size(notes) - size(explanation) - 200)
    if count < len(results):
        notes.append(f"The result was cut to {count} of {len(results)} hits to fit; filters reach the rest.")
    return SearchResult(
        results[:count], all(result.score < WEAK_BELOW for result in results), notes, explanation
    )


def _ranking_notes(ranking: Ranking) -> list[str]:
    names = ", ".join(f'"{name[:80]}"' for name in ranking.doubt.missing[:_NOTED_NAMES])
    sources = (hit.copies[0].source for hit in ranking.hits)
    flawed = {
        f"{each.document.member or printable(PurePath(each.path).name)}: {each.document.note}.": None
        for each in sources
        if each.document.note
    }
    typos = [
        f'"{typed}" is nowhere in the folders; searched for "{meant}".'
        for typed, meant in ranking.doubt.corrections.items()
    ]
    return typos + [f"Nowhere in the folders: {names}."] * bool(names) + [*flawed][:_NOTED_FILES]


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
