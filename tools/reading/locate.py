"""From an `id` or a `path` to what the index holds. No path can lead anywhere else."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from ...errors import UsageError
from ...paths import absolute, expanded, is_within, resolved
from ...store.files.file_catalog import Entry
from ...store.filters import Filters
from ...store.path_filter import comparable
from ...store.records import Passage, Source
from ...text import printable
from ..citations import links_folder, path_of
from ..freshness import OnDisk
from ..view import View

_CANDIDATES = 8


def by_id(view: View, public: str) -> Passage:
    if re.fullmatch("[0-7][0-9a-f]{15}", public) and (found := view.snapshot.passage(int(public, 16))):
        return found
    raise UsageError("No passage has that id, perhaps because its file has changed; search again.")


def behind_links(view: View, path: str) -> str:
    """A hit's `path` may be a link in the home, where its own name is not UTF-8."""
    return resolved(path) if is_within(absolute(path), str(links_folder(view.home))) else path


def files_named(view: View, path: str) -> list[Source]:
    """As the `path` filter, but the last part must be a file's own name: no folder and no glob."""
    path = behind_links(view, path)
    name = comparable(expanded(path).name)
    found = view.snapshot.found(Filters((path,)))
    return [
        source
        for row, source in zip(found.rows.nonzero()[0].tolist(), found.sources(), strict=True)
        if not source.part
        and not source.type
        and (comparable(PurePath(source.path).name) == name or found.named(row) == source.path)
    ]


def one_file(view: View, path: str) -> tuple[Source, int | None]:
    """The file, and the part of it if the path goes on as a citation does: `taxes.zip › 2025/refund.txt`."""
    path, member = path_of(path) if path.startswith("file://") else path, ""
    if not (found := files_named(view, path)) and " › " in path:
        path, _, member = path.partition(" › ")
        found = files_named(view, path)
    if not found:
        raise UsageError(
            "`path` is not an indexed file; give the `path` of a hit, or find it with `list_files`."
        )
    if len(found) > 1:
        raise UsageError(
            f"`path` names {len(found)} indexed files; give one of {_some([each.path for each in found])}."
        )
    (file,) = found
    if view.freshness.check(found)[file.path] is OnDisk.DELETED:
        raise UsageError(f"{printable(PurePath(file.path).name)} has been deleted; search again.")
    if not member:
        return file, None
    members = {
        each.document.member: each.part
        for each in view.snapshot.found(Filters((file.path,))).sources()
        if each.document.member
    }
    if member not in members:
        raise UsageError(f"That file has no member {member!r}; `list_files` with its `path` names them.")
    return file, members[member]


def entry_of(view: View, file: Source) -> Entry | None:
    holders = (folder for folder in view.snapshot.folders if is_within(file.path, folder))
    return next(filter(None, (view.snapshot.catalog.entry(folder, file.path) for folder in holders)), None)


def _some(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _CANDIDATES} more" * (len(paths) > _CANDIDATES)
    return ", ".join(printable(path) for path in sorted(paths)[:_CANDIDATES]) + more
