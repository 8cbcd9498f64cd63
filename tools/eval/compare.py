"""One query through several methods, with what they agree on."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

from ...errors import FindwellError
from ..core import Core
from ..results import Result
from ..toolbox import Toolbox
from .methods import default_method, methods


@dataclass(frozen=True, slots=True)
class Column:
    method: str
    results: list[Result]
    only_here: list[str]  # the ids that no other method found


@dataclass(frozen=True, slots=True)
class Overlap:
    methods: tuple[str, str]
    shared: int


@dataclass(frozen=True, slots=True)
class Comparison:
    columns: list[Column]
    overlaps: list[Overlap]
    notes: list[str]


def compare_methods(
    core: Core, query: str, hypotheticals: list[str] | None = None, **shared: Any
) -> Comparison:
    names, notes = (
        ["keyword", "semantic", "score fusion", "RRF", default_method(core.settings.search)],
        list[str](),
    )
    known, toolbox = methods(hyde=True), Toolbox(core)
    answers = {name: known[name].ask(toolbox, query, [], **shared) for name in names}
    try:
        passages = hypotheticals or core.hyde.write(query)
        answers["HyDE + rerank"] = known["HyDE + rerank"].ask(toolbox, query, passages, **shared)
    except FindwellError as error:
        notes.append(f"HyDE is left out. {error}")
    ids = {name: [hit.id for hit in answer.results] for name, answer in answers.items()}
    columns = [
        Column(
            name,
            answer.results,
            [own for own in ids[name] if sum(own in found for found in ids.values()) == 1],
        )
        for name, answer in answers.items()
    ]
    overlaps = [
        Overlap((one, other), len({*ids[one]} & {*ids[other]})) for one, other in combinations(ids, 2)
    ]
    notes += dict.fromkeys(note for answer in answers.values() for note in answer.notes)
    return Comparison(columns, overlaps, notes)
