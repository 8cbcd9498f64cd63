"""The sources of the served folders as columns, so that a filter, a count or a sort loops over no file.

A column is worked out when it is first asked for, and after a change only for the files that changed.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .files.catalog import Catalog
from .records import Source

H = TypeVar("H", bound=Hashable)
Mask = NDArray[np.bool_]
# Something to know of a source, given the served folders. The function itself names its column.
Fact = Callable[[Source, Sequence[str]], H]


def source_id(source: Source, _: Sequence[str]) -> int:
    return source.id


def file_id(source: Source, _: Sequence[str]) -> int:
    return source.file


def passage_count(source: Source, _: Sequence[str]) -> int:
    return source.chunks


def part_number(source: Source, _: Sequence[str]) -> int:
    return source.part


def day_number(source: Source, _: Sequence[str]) -> int:
    return as_number(source.date)


def modified_at(source: Source, _: Sequence[str]) -> int:
    return source.stamp[1]


def directory(source: Source, _: Sequence[str]) -> str:
    """With its closing separator."""
    return source.path[: source.path.rfind(os.sep) + 1]


def as_number(day: str) -> int:
    """An ISO date as 20260512."""
    return int(day.replace("-", ""))


@dataclass(frozen=True, slots=True)
class Inventory:
    folders: Sequence[str]
    sources: list[Source]  # with those that a change has since replaced
    present: Mask
    _columns: dict[Fact[Any], NDArray[Any]] = field(default_factory=dict[Fact[Any], NDArray[Any]])
    _values: dict[Fact[Any], tuple[NDArray[np.intp], dict[Any, int]]] = field(
        default_factory=dict[Fact[Any], tuple[NDArray[np.intp], dict[Any, int]]]
    )

    @staticmethod
    def of(folders: Collection[str], sources: list[Source]) -> "Inventory":
        return Inventory([*folders], sources, np.ones(len(sources), np.bool_))

    def updated(self, catalog: Catalog, files: Collection[int]) -> "Inventory":
        if not files:
            return self
        kept = self.present & np.isin(self.numbers(file_id), [*files], invert=True)
        added = catalog.sources(self.folders, files)
        if 2 * np.count_nonzero(kept) < len(kept):
            return Inventory.of(self.folders, self.at(kept) + added)
        present = np.concatenate([kept, np.ones(len(added), np.bool_)])
        return Inventory(self.folders, self.sources + added, present, {**self._columns}, {**self._values})

    def at(self, rows: Mask | NDArray[np.intp]) -> list[Source]:
        return [self.sources[row] for row in np.arange(len(self.sources))[rows].tolist()]

    def numbers(self, fact: Fact[int]) -> NDArray[np.int64]:
        return self._column(fact, np.int64)

    def texts(self, fact: Fact[str]) -> NDArray[Any]:
        """The fact must give no lone surrogate."""
        return self._column(fact, np.dtypes.StringDType())

    def holding(self, fact: Fact[str], text: str) -> Mask:
        return np.strings.find(self.texts(fact), text) >= 0

    def values(self, fact: Fact[H]) -> tuple[NDArray[np.intp], list[H]]:
        """For a fact that many sources share: its distinct values, after each source's place among them."""
        places, values = self._values.get(fact) or (np.empty(0, np.intp), dict[H, int]())
        if len(places) < len(self.sources):
            values = {**values}
            new = [values.setdefault(own, len(values)) for own in self._facts(fact, len(places))]
            self._values[fact] = (places := np.concatenate([places, new])), values
        return places, [*values]

    def passing(self, fact: Fact[H], test: Callable[[H], object]) -> Mask:
        """Each distinct value is tested once."""
        places, values = self.values(fact)
        return np.array([bool(test(value)) for value in values], np.bool_)[places]

    def tally(self, fact: Fact[H], rows: Mask) -> Counter[H]:
        places, values = self.values(fact)
        counts = np.bincount(places[rows], minlength=len(values)).tolist()
        return Counter({value: count for value, count in zip(values, counts, strict=True) if count})

    def _column(self, fact: Fact[Any], kind: Any) -> NDArray[Any]:
        column = self._columns.get(fact, np.empty(0, kind))
        if len(column) < len(self.sources):
            new = np.array(self._facts(fact, len(column)), kind)
            column = self._columns[fact] = np.concatenate([column, new])
        return column

    def _facts(self, fact: Fact[H], start: int) -> list[H]:
        return [fact(source, self.folders) for source in self.sources[start:]]
