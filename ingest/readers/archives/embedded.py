"""Reads a file that another file holds: an attachment, or a member of an archive or a portfolio."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ...document import Block, Document, Unreadable
from ...secrets import secret_file
from ...walk import clutter
from ...walk.rules import member_left_out
from .. import heartbeat
from ..builder import Builder, label
from ..read_file import MAX_TEXT_MB, explain, is_transient
from ..registry import VERBATIM, check_name, read_bytes, reader_name
from .limits import OverLimit, in_archive, one_level_down

WITHIN = " › "


def summary(notes: Sequence[str]) -> str:
    return "; ".join(notes[:3]) + (f"; and {len(notes) - 3:,} more" if len(notes) > 3 else "")


def unread(error: BaseException) -> Document:
    """What stands for an inner file that failed, since one must not cost the others."""
    if isinstance(error, OverLimit) and in_archive():
        raise error
    if isinstance(error, KeyboardInterrupt | SystemExit) or is_transient(error):  # the file is tried again
        raise error
    return Document("", (), explain(error))


def _note(part: Document) -> str:
    return f"{part.member}{':' if part.blocks else ''} {part.note}" if part.member else part.note


def gathered(parts: Iterable[Document]) -> list[Document]:
    """Refuse as soon as the parts hold more text than a file may, without reading the rest."""
    length, kept = 0, list[Document]()
    for part in parts:
        length += sum(len(block.text) for block in part.blocks)
        if length > MAX_TEXT_MB * 1e6:
            raise OverLimit(f"is over the size limit of {MAX_TEXT_MB} MB of text")
        kept.append(part)
    return kept


def holder(parts: Sequence[Document], note: str = "") -> Document:
    """An archive or a mailbox. A part's note is its own, unless no part could be read at all."""
    notes = [note] if note else []
    if not any(part.blocks for part in parts):
        notes += [_note(part) for part in parts if part.note]
    return Document("", (), summary(notes), parts=tuple(parts))


def _placed(block: Block, extension: str) -> Block:
    """Pages and lines belong to the outer file, so the inner one's page becomes a place."""
    place = block.place or (f"p. {block.page}" if block.page else "")
    return replace(block, page=None, lines=None, place=place, type=block.type or extension)


def _detached(document: Document, extension: str) -> Document:
    return replace(
        document,
        blocks=tuple(_placed(block, extension) for block in document.blocks),
        parts=tuple(_detached(part, extension) for part in document.parts),
        verbatim=False,
    )


def _read(path: str, data: bytes) -> Document:
    check_name(path)
    if len(data) > MAX_TEXT_MB * 1e6 and reader_name(path, data) in VERBATIM:
        raise Unreadable(f"is over the size limit of {MAX_TEXT_MB} MB")
    with one_level_down():
        return read_bytes(path, data) if data else Document("", ())


def read_member(path: str, data: bytes) -> Document | None:
    """`read_embedded` for a file whose path has passed the rules."""
    file = PurePosixPath(path)
    if clutter.by_content(file.name, data):
        return None
    heartbeat.beat()
    try:
        document = _read(path, data)
    except BaseException as error:  # a panic in a parser written in Rust is not an Exception
        failure = unread(error)
        return None if secret_file(file.name, data) else failure
    if secret_file(file.name, data, document):
        return None
    if not document.parts and not any(block.text.strip() for block in document.blocks):
        document = replace(document, blocks=(), note=document.note or "holds no text")
    return _detached(document, _type(path, data))


def _type(path: str, data: bytes) -> str:
    """A mail in a Maildir has no extension, though its name has dots."""
    suffix = PurePosixPath(path).suffix.lower()
    return ".eml" if reader_name(path, data) == "mail" != reader_name(path) else suffix


def read_embedded(name: str, data: bytes) -> Document | None:
    """None if a rule leaves the file out. An unreadable one has no blocks, and the reason as its note."""
    return None if member_left_out(name) else read_member(name, data)


def as_parts(document: Document, member: str, size: int, modified: str = "") -> list[Document]:
    """A member as parts of its archive. Parts have no parts, so its own become its siblings."""
    modified = document.modified or modified
    own = replace(document, parts=(), member=member, size=size, modified=modified)
    inner = [
        replace(
            part, member=WITHIN.join(filter(None, (member, part.member))), modified=part.modified or modified
        )
        for part in document.parts
    ]
    return [own, *inner] if document.blocks or not inner else inner


def _as_blocks(document: Document, name: str, builder: Builder) -> Iterator[Block]:
    for each in (document, *document.parts):
        shown = WITHIN.join(filter(None, (name, each.member)))
        for number, block in enumerate(each.blocks, start=1):
            yield replace(
                block,
                text=block.text.rstrip("\n") + "\n\n" if number == len(each.blocks) else block.text,
                headings=(*builder.path[:1], shown, *block.headings),
                place=", ".join(filter(None, (builder.place, shown, block.place))),
            )


def add_embedded(builder: Builder, name: str, data: bytes) -> list[str]:
    """Add an attachment to the document that holds it. Gives notes on what could not be read."""
    name = name.replace("\\", "/").rpartition("/")[2].strip() or "unnamed"  # some senders give a whole path
    if (document := read_embedded(name, data)) is None:
        return []
    shown = label(name, 80)
    builder.paragraph(f"Attachment: {shown}")
    builder.blocks += _as_blocks(document, shown, builder)
    if not document.blocks and not document.parts:
        return [f"attachment {shown} {document.note}"] if document.note else []
    notes = [document.note] if document.note else [_note(part) for part in document.parts if part.note]
    return [f"in attachment {shown}, {note}" for note in notes]
