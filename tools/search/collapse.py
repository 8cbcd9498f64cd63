"""Loads the best hits: copies of a passage share one place, and deleted files have none."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from enum import Enum

from ...ingest.walk.listing import stamp_of
from ...paths import is_within
from ...store.home import Folder, is_offline
from ...store.keywords.index import Keywords
from ...store.records import Passage
from .hit import Hit

MOST_COPIES = 50
_DISTINCTIVE = 120  # characters; a shorter text under other headings is another statement


class OnDisk(Enum):
    SAME = "same"
    CHANGED = "changed"  # or out of reach
    DELETED = "deleted"


def on_disk(passage: Passage, folders: Mapping[str, Folder]) -> OnDisk:
    try:
        return OnDisk.SAME if stamp_of(os.lstat(passage.path)) == passage.stamp else OnDisk.CHANGED
    except (FileNotFoundError, NotADirectoryError):
        holders = (path for path in folders if is_within(passage.path, path))
        return OnDisk.CHANGED if any(is_offline(path, folders[path]) for path in holders) else OnDisk.DELETED
    except OSError:
        return OnDisk.CHANGED


def gather(
    hits: Sequence[Hit], keywords: Keywords, check: Callable[[Passage], OnDisk], places: int
) -> list[Hit]:
    twins: dict[int, dict[int, Hit]] = defaultdict(dict)  # key -> file -> its best hit there
    for hit in hits:
        twins[hit.match.key].setdefault(hit.match.file, hit)
    gathered: dict[object, Hit] = {}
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
        score = present[0][0].score
        present.sort(key=lambda each: (each[2], -each[0].score, len(each[1].path), each[1].path))
        copies = tuple(passage for _, passage, _ in present)
        text = copies[0].chunk.text
        identity = " ".join(text.split()) if len(text) >= _DISTINCTIVE else key
        if earlier := gathered.get(identity):
            gathered[identity] = earlier._replace(copies=earlier.copies + copies)
        elif len(gathered) < places:
            gathered[identity] = present[0][0]._replace(score=score, copies=copies, stale=present[0][2])
        else:
            break
    return list(gathered.values())
