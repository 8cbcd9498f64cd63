"""Loads the best hits. Copies of a passage collapse into one hit, and those of deleted files are dropped."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from ...store.keywords.index import Keywords
from ...store.records import Passage
from ..freshness import OnDisk
from .hit import Hit, best_first

MOST_COPIES = 50
_DISTINCTIVE = 120  # characters; a shorter text under other headings is another statement


def collapse(
    hits: Sequence[Hit], keywords: Keywords, check: Callable[[Passage], OnDisk], places: int
) -> list[Hit]:
    twins: dict[int, dict[int, Hit]] = defaultdict(dict)  # key -> file -> its best hit there
    for hit in hits:
        twins[hit.match.key].setdefault(hit.match.file, hit)
    collapsed: dict[object, Hit] = {}
    for key, group in twins.items():
        present: list[tuple[Hit, Passage, bool]] = []
        for hit in group.values():
            passage = keywords.load(hit.match.address)
            if (state := check(passage)) is not OnDisk.DELETED:
                present.append((hit, passage, state is OnDisk.CHANGED))
                if len(present) > MOST_COPIES:
                    break
        if not present:
            continue
        present.sort(key=lambda each: (each[2], -each[0].score, len(each[1].path), each[1].path))
        copies = tuple(passage for _, passage, _ in present)
        text = copies[0].chunk.text
        identity = " ".join(text.split()) if len(text) >= _DISTINCTIVE else key
        if earlier := collapsed.get(identity):
            collapsed[identity] = earlier._replace(copies=earlier.copies + copies)
        elif len(collapsed) < places:
            collapsed[identity] = present[0][0]._replace(copies=copies, stale=present[0][2])
        else:
            break
    return best_first(list(collapsed.values()))
