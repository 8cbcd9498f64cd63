"""Whether the files on the disk still are as they were indexed."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum

from ..ingest.walk.listing import stamp_of
from ..paths import is_within
from ..store.home import Folder, is_offline
from ..store.records import Passage


class OnDisk(Enum):
    SAME = "same"
    CHANGED = "changed"  # or out of reach
    DELETED = "deleted"


@dataclass(frozen=True, slots=True)
class Freshness:
    notice: Callable[[Iterable[str]], None]  # is told of each file that differs

    def check(self, passage: Passage, folders: Mapping[str, Folder]) -> OnDisk:
        if (state := _on_disk(passage, folders)) is not OnDisk.SAME:
            self.notice([passage.path])
        return state


def _on_disk(passage: Passage, folders: Mapping[str, Folder]) -> OnDisk:
    try:
        return OnDisk.SAME if stamp_of(os.lstat(passage.path)) == passage.stamp else OnDisk.CHANGED
    except (FileNotFoundError, NotADirectoryError):
        holders = (path for path in folders if is_within(passage.path, path))
        return OnDisk.CHANGED if any(is_offline(path, folders[path]) for path in holders) else OnDisk.DELETED
    except OSError:
        return OnDisk.CHANGED
