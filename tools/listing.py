"""The `list_files` tool."""

import heapq
import os
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..paths import is_within, path_order
from ..store.filters import Filters, field_named
from ..store.folders import innermost
from ..store.inventory import (
    Inventory,
    Mask,
    day_number,
    directory,
    file_id,
    modified_at,
    part_number,
    passage_count,
)
from ..store.keywords.analyser import fold
from ..store.path_filter import Found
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


def _bytes(source: Source, _: Sequence[str] = ()) -> int:
    return source.document.size if source.part else source.stamp[0]


def _name_order(source: Source, _: Sequence[str]) -> str:
    return path_order(_plain(source.path)) + "\1" + _plain(source.document.member)


def _names(source: Source, folders: Sequence[str]) -> str:
    below = source.path[len(innermost(source.path, folders)) :]
    return _plain(f"{below}\n{source.document.member}\n{source.document.title}")


def _document_id(source: Source, _: Sequence[str]) -> int:
    return source.file ^ source.part


def _is_attachment(source: Source, _: Sequence[str]) -> int:
    return bool(source.type)


def list_files(view: View, name: str, order: Order, limit: int, offset: int, filters: Filters) -> FileList:
    found = view.snapshot.found(filters)
    inventory, rows = found.inventory, _documents(found, name)
    while True:  # a file that was deleted since the last scan is never shown
        states = view.freshness.check(shown := _first(inventory, rows, order, offset + limit)[offset:])
        if not (deleted := [each.file for each in shown if states[each.path] is OnDisk.DELETED]):
            break
        rows &= np.isin(inventory.numbers(file_id), deleted, invert=True)
    total, below = int(np.count_nonzero(rows)), _by_folder(found, rows)
    fullest = heapq.nsmallest(_MOST_FOLDERS, below.items(), key=lambda each: (-each[1], each[0]))
    folders = [ListedFolder(printable(path), count) for path, count in sorted(fullest)]
    firsts = {file: view.snapshot.catalog.first_passages(file) for file in {each.file for each in shown}}
    files = [_listed(view, each, firsts[each.file].get(each.part)) for each in shown]
    notes = view.notes() + (view.filter_notes(filters) if filters and not found else [])
    if len(below) > len(folders):
        notes.append(f"`folders` holds the {len(folders)} fullest of {len(below):,}.")
    notes += _sender_notes(inventory, rows) if total > len(shown) else []
    files = files[: fitting(files, MOST_BYTES - size(folders) - size(notes) - 300)]
    return FileList(total, files, folders, notes + page_notes(offset, len(files), total))


def _documents(found: Found, name: str) -> Mask:
    """One source of each. A mailbox or an archive is listed by its parts."""
    inventory, rows = found.inventory, found.rows.copy()
    for word in _plain(name).replace("*", " ").split():
        rows &= inventory.holding(_names, word)
    files, parts = inventory.numbers(file_id), inventory.numbers(part_number)
    is_bare = rows & (parts == 0) & (inventory.numbers(passage_count) == 0)
    if is_bare.any():
        rows[is_bare] = np.isin(files[is_bare], files[inventory.present & (parts > 0)], invert=True)
    if (is_attached := rows & (inventory.numbers(_is_attachment) > 0)).any():
        documents, attached = inventory.numbers(_document_id), np.flatnonzero(is_attached)
        rows[attached] = False
        ids, firsts = np.unique(documents[attached], return_index=True)
        rows[attached[firsts[np.isin(ids, documents[rows], invert=True)]]] = True
    return rows


def _first(inventory: Inventory, rows: Mask, order: Order, count: int) -> list[Source]:
    """In this order. Only those that can be among the first `count` are sorted."""
    if order == "name":
        keys = [inventory.texts(_name_order), inventory.numbers(part_number)]
    elif order == "largest":
        keys = [~inventory.numbers(_bytes)]
    else:
        keys = [inventory.numbers(fact) for fact in (day_number, modified_at, part_number)]
        keys = [~key for key in keys] if order == "newest" else keys
    sure, tied = np.empty(0, np.intp), np.flatnonzero(rows)
    for key in keys:
        if (room := count - len(sure)) < len(tied):
            own = key[tied]
            last = (
                heapq.nsmallest(room, own.tolist())[-1]
                if order == "name"
                else np.partition(own, room - 1)[room - 1]
            )
            sure, tied = np.concatenate([sure, tied[own < last]]), tied[own == last]
    chosen = np.concatenate([sure, tied])
    ranked = zip(*(key[chosen].tolist() for key in keys), inventory.at(chosen), strict=True)
    return [
        each[-1]
        for each in heapq.nsmallest(count, ranked, key=lambda each: (each[:-1], each[-1].path, each[-1].part))
    ]


def _by_folder(found: Found, rows: Mask) -> Counter[str]:
    """How many lie in each folder one level down."""
    places, directories = found.inventory.values(directory)
    counts, examples = np.bincount(places[rows]), np.zeros(len(directories), np.intp)
    examples[places[rows]] = np.flatnonzero(rows)
    below = Counter[str]()
    for place in np.flatnonzero(counts).tolist():
        if folder := _one_level_down(directories[place], found.named(examples[place])):
            below[folder] += int(counts[place])
    return below


def _sender_notes(inventory: Inventory, rows: Mask) -> list[str]:
    """So that "who wrote most?" needs no paging."""
    senders = inventory.tally(field_named("from"), rows)
    del senders[()]
    first = heapq.nsmallest(_SENDERS, senders.items(), key=lambda each: (-each[1], each[0]))
    most = "; ".join(f"{', '.join(sender)[:80]} {count:,}" for sender, count in first)
    return [f"From {len(senders):,} senders; the most from: {most}."] if len(senders) > 1 else []


def _plain(text: str) -> str:
    return text.lower() if text.isascii() else fold(unicodedata.normalize("NFKC", printable(text)).casefold())


def _one_level_down(path: str, base: str) -> str:
    """The folder just below `base` that holds the directory, or "" if that is `base` itself."""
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
