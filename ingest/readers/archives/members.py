"""An archive's members as the parts of one document, whatever the archive's format."""

import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from ...document import NEEDS_PASSWORD, Document, Unreadable
from ...walk.rules import IGNORE_FILES, Archive, member_left_out
from ..registry import check_name
from .embedded import as_parts, gathered, holder, read_member, unread

_LARGEST_IGNORE_FILE = 1_000_000


@dataclass(frozen=True, slots=True)
class Member:
    path: str
    size: int
    modified: str
    load: Callable[[], bytes]


def member_path(name: str) -> str:
    """As it would be once unpacked. Windows tools may write backslashes, and macOS detaches accents."""
    steps = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(step for step in steps if step not in ("", ".", ".."))


def _rules_in(member: Member) -> bytes:
    """If an ignore file cannot be read, nothing beside it is known to be allowed."""
    try:
        return member.load() if member.size <= _LARGEST_IGNORE_FILE else b"*"
    except Exception as error:
        # Where it is encrypted, so are the others, and they should say so.
        return b"" if unread(error).note == NEEDS_PASSWORD else b"*"


def wanted(members: Iterable[Member], folders: Iterable[str] = ()) -> list[Member]:
    """Those that the rules let in. Of two with one path the later counts, as it does in unpacking."""
    by_path: dict[str, Member] = {}
    for member in members:
        by_path.pop(member.path, None)  # to keep the archive's order
        by_path[member.path] = member
    # Loaded in the archive's order, since a compressed tar must be unpacked afresh for each step back.
    rules = {
        path: _rules_in(member) for path, member in by_path.items() if path.rpartition("/")[2] in IGNORE_FILES
    }
    archive = Archive([*folders, *by_path], rules.get)
    return [member for path, member in by_path.items() if not member_left_out(path, archive)]


def unpacked_size(members: Iterable[Member]) -> int:
    """Of those that will be read, which photos and films are not."""
    size = 0
    for member in members:
        with suppress(Unreadable):
            check_name(member.path)
            size += member.size
    return size


def _parts(member: Member) -> list[Document]:
    try:
        check_name(member.path)  # so that a film is not unpacked only to be refused
        data = member.load()
    except Exception as error:
        document = unread(error)
    else:
        document = read_member(member.path, data)
    return as_parts(document, member.path, member.size, member.modified) if document else []


def read_members(members: Iterable[Member], note: str = "") -> Document:
    parts = gathered(part for member in members for part in _parts(member))
    return holder(parts, note or ("" if parts else "holds no files but those that the rules leave out"))
