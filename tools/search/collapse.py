"""Loads the best hits. Copies of a passage collapse into one hit, and those of deleted files are dropped."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from ...store.files.catalog import Catalog
from ..freshness import Freshness, OnDisk
from .hit import Hit, best_first

MOST_COPIES = 10  # that a hit names
_DISTINCTIVE = 120  # characters; a shorter text under other headings is another statement


def collapse(hits: Sequence[Hit], catalog: Catalog, freshness: Freshness, places: int) -> list[Hit]:
    twins: dict[int, dict[int, Hit]] = defaultdict(dict)  # key -> file -> its best hit there
    for hit in hits:
        twins[hit.match.key].setdefault(hit.match.file, hit)
    groups, collapsed = (_newest_first([*group.values()]) for group in twins.values()), dict[object, Hit]()
    while len(collapsed) < places and (some := list(islice(groups, places - len(collapsed)))):
        for hit in _loaded(some, catalog, freshness):
            text = hit.copies[0].chunk.text
            identity = " ".join(text.split()) if len(text) >= _DISTINCTIVE else hit.match.key
            if earlier := collapsed.get(identity):
                hit = earlier._replace(copies=earlier.copies + hit.copies, files=earlier.files + hit.files)
            collapsed[identity] = hit
    return best_first(list(collapsed.values()))


def _newest_first(group: list[Hit]) -> list[Hit]:
    """Unless the query names one of the copies."""
    return sorted(group, key=lambda hit: (-hit.named, -hit.match.day))


def _loaded(groups: list[list[Hit]], catalog: Catalog, freshness: Freshness) -> list[Hit]:
    """For each group of copies, one hit that holds those which are still on the disk."""
    wanted, loaded = MOST_COPIES + 1, list[Hit]()
    passages = catalog.passages(hit.match.id for group in groups for hit in group[: 2 * wanted])
    states = freshness.check(passage.source for passage in passages.values())
    for group in groups:
        seen = [(hit, passages[hit.match.id]) for hit in group[: 2 * wanted] if hit.match.id in passages]
        present = [(hit, passage) for hit, passage in seen if states[passage.path] is not OnDisk.DELETED]
        if not present:
            loaded += _loaded([group[2 * wanted :]], catalog, freshness) if len(group) > 2 * wanted else ()
            continue
        present.sort(
            key=lambda each: (
                states[each[1].path] is OnDisk.CHANGED,
                -each[0].named,
                -each[0].match.day,
                len(each[1].path),
                each[1].path,
            )
        )
        best, first = present[0]
        copies = tuple(passage for _, passage in present)
        files = len(group) - len(seen) + len(present)
        loaded.append(best._replace(copies=copies, files=files, stale=states[first.path] is OnDisk.CHANGED))
    return loaded
