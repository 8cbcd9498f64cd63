"""The `list_files` tool."""

import os
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import Any, Literal

from ..paths import is_within, path_order
from ..store.filters import Filters
from ..store.folders import innermost
from ..store.keywords.analyser import fold
from ..store.records import Source
from ..text import printable
from .citations import document_name, openable, public_id, short_fields, title
from .freshness import OnDisk
from .reading.locate import entry_of
from .results import MOST_BYTES, FileList, ListedFile, ListedFolder, fitting, page_notes, size
from .view import View

Order = Literal["newest", "oldest", "name", "largest"]

_MOST_FOLDERS = 100
_SENDERS = 5


def _bytes(source: Source) -> int:
    return source.document.size if source.part else source.stamp[0]


_ORDERS: dict[Order, tuple[Callable[[Source], Any], bool]] = {  # the key, and whether it descends
    "newest": (lambda source: (source.date, source.stamp[1], source.part), True),
    "oldest": (lambda source: (source.date, source.stamp[1], source.part), False),
    "name": (lambda source: (path_order(_plain(source.path)), source.document.member.casefold()), False),
    "largest": (_bytes, True),
}


def list_files(view: View, name: str, order: Order, limit: int, offset: int, filters: Filters) -> FileList:
    documents = _documents(view, name, filters)
    key, descends = _ORDERS[order]
    listed = sorted(sorted(documents, key=lambda each: (each.path, each.part)), key=key, reverse=descends)
    while True:  # a file that was deleted since the last scan is never shown
        states = view.freshness.check(shown := listed[offset : offset + limit])
        if all(states[each.path] is not OnDisk.DELETED for each in shown):
            break
        listed = [each for each in listed if states.get(each.path) is not OnDisk.DELETED]
    below = Counter(filter(None, (_one_level_down(each.path, documents[each]) for each in listed)))
    folders = [
        ListedFolder(printable(path), count) for path, count in sorted(below.most_common(_MOST_FOLDERS))
    ]
    firsts = {file: view.snapshot.catalog.first_passages(file) for file in {each.file for each in shown}}
    files = [_listed(view, each, firsts[each.file].get(each.part)) for each in shown]
    notes = view.notes() + (
        view.filter_notes(filters) if filters and not view.snapshot.found(filters) else []
    )
    if len(below) > len(folders):
        notes.append(f"`folders` holds the {len(folders)} fullest of {len(below):,}.")
    notes += _sender_notes(listed) if len(listed) > len(shown) else []
    files = files[: fitting(files, MOST_BYTES - size(folders) - size(notes) - 300)]
    return FileList(len(listed), files, folders, notes + page_notes(offset, len(files), len(listed)))


def _sender_notes(listed: list[Source]) -> list[str]:
    """So that "who wrote most?" needs no paging."""
    senders = Counter(
        str(sender)[:80]
        for each in listed
        if each.document.fields_json and (sender := each.document.fields.get("from"))
    )
    most = "; ".join(f"{sender} {count:,}" for sender, count in senders.most_common(_SENDERS))
    return [f"From {len(senders):,} senders; the most from: {most}."] if len(senders) > 1 else []


def _documents(view: View, name: str, filters: Filters) -> dict[Source, str]:
    """Each with the folder below which it is counted. A mailbox or an archive is listed by its parts."""
    snapshot, words = view.snapshot, _plain(name).replace("*", " ").split()
    found = snapshot.found(filters).values()
    has_parts = {source.file for source, _ in snapshot.found(Filters(filters.paths)).values() if source.part}
    documents: dict[tuple[int, int], tuple[Source, str]] = {}
    for source, base in found:
        is_container = not source.part and source.file in has_parts and not source.chunks
        if not is_container and (
            not words or _is_named(source, innermost(source.path, snapshot.folders), words)
        ):
            documents.setdefault((source.file, source.part), (source, base))
    return dict(documents.values())


def _is_named(source: Source, folder: str, words: list[str]) -> bool:
    text = _plain(f"{source.path[len(folder) :]}\n{source.document.member}\n{source.document.title}")
    return all(word in text for word in words)


def _plain(text: str) -> str:
    return text.lower() if text.isascii() else fold(unicodedata.normalize("NFKC", text).casefold())


def _one_level_down(path: str, base: str) -> str:
    """The folder just below `base` that holds the file, or "" if it lies in `base` itself."""
    end = path.find(os.sep, len(base.rstrip(os.sep)) + 1) if is_within(path, base) else -1
    return path[:end] if end > 0 else ""


def _listed(view: View, source: Source, first: int | None) -> ListedFile:
    document = source.document
    entry = None if source.part else entry_of(view, source)
    return ListedFile(
        path=openable(source.path, view.home),
        citation=", ".join(filter(None, (document_name(source), document.place))),
        title=title(source),
        date=source.date,
        fields=short_fields(source),
        bytes=_bytes(source),
        pages=document.pages or None,
        id=None if first is None else public_id(first),
        skipped=(entry.reason if entry else document.note) or None,
    )
