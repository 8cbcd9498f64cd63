"""A row of format 1 as a record of format 2, with its secrets cleared. No file is read for this."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePath
from typing import Any

from ...ingest.chunking.chunk import Chunk, Heading
from ...ingest.secrets import masked, secret_content, secret_name
from ..records import DocumentRecord, FileRecord

_MAIL_PLACE = re.compile(r", \d{4}-\d\d-\d\d \d\d:\d\d$")


def from_format_1(record: FileRecord, title: str, rows: Sequence[dict[str, Any]]) -> FileRecord:
    if sys.platform == "win32":  # format 1 took the time of creation for the time of change
        record = replace(record, stamp=(*record.stamp[:2], 0))
    if not rows:  # format 1 did not tell a passing failure from a lasting one, so each gets another try
        return replace(record, transient=bool(record.reason) and not record.ignored)
    name = PurePath(record.path).name
    if _MAIL_PLACE.search(rows[0]["place"]) or name.lower().endswith((".eml", ".mbox")):
        rows = _without_secret_attachments(rows)
    elif why := secret_name(name) or secret_content(name, _text(rows)):
        return replace(record, reason=why, ignored=True)
    document = DocumentRecord(
        title=masked([title])[0],
        pages=max((row["page"] or 0 for row in rows), default=0),
        note=record.reason,
        verbatim=any(row["first_line"] for row in rows),
    )
    return replace(record, documents=(document,), chunks=tuple(_chunks(rows)))


def _text(rows: Sequence[dict[str, Any]]) -> str:
    return "".join(row["gap"] + row["text"] for row in rows)


def _without_secret_attachments(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """The place of an attachment's chunks is that of its mail, followed by its name."""
    by_place: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        by_place.setdefault(row["place"], []).append(row)

    def is_secret(place: str) -> bool:
        names = [name for name in place.split(", ")[1:] if name in by_place[place][0]["section"].split(" › ")]
        return any(secret_name(name) or secret_content(name, _text(by_place[place])) for name in names)

    secret = set(filter(is_secret, by_place))
    return [row for row in rows if row["place"] not in secret]


def _chunks(rows: Sequence[dict[str, Any]]) -> Iterator[Chunk]:
    pieces = masked([piece for row in rows for piece in (row["gap"], row["text"])])
    carried, path = "", list[str]()
    for row, gap, text in zip(rows, pieces[::2], pieces[1::2], strict=True):
        if not text.strip():  # it was all key
            carried += gap + text
            continue
        section, place = (masked([row[label]])[0] for label in ("section", "place"))
        before, path = path, section.split(" › ") if section else []
        shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, path, strict=False))))
        yield Chunk(
            text=text,
            gap=carried + gap,
            section=section,
            lines=row["first_line"] and (row["first_line"], row["last_line"]),
            page=row["page"],
            place=place,
            aliases=row["aliases"] if text == row["text"] else "",
            headings=tuple(Heading(level, each, 0) for level, each in enumerate(path, 1))[shared:],
        )
        carried = ""
