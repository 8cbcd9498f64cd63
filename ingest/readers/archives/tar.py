"""Tar archives, plain or compressed."""

import tarfile
import zlib
from datetime import date
from functools import partial
from io import BytesIO
from lzma import LZMAError

from ....text import printable
from ...document import Document
from ..recorded import last_change
from .limits import unpacking
from .members import Member, member_path, read_members, wanted


def _load(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> bytes:
    file = archive.extractfile(entry)
    return file.read() if file else b""


def _member(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> Member:
    try:
        modified = last_change(date.fromtimestamp(entry.mtime).isoformat())
    except (OSError, OverflowError, ValueError):
        modified = ""
    return Member(member_path(printable(entry.name)), entry.size, modified, partial(_load, archive, entry))


def read(data: bytes) -> Document:
    with tarfile.open(fileobj=BytesIO(data), encoding="utf-8") as archive, unpacking() as allowance:
        members: list[Member] = []
        folders: list[str] = []
        note = ""
        try:
            for entry in archive:
                # A tar has no index, so even unread members are unpacked, on the way to the next.
                allowance.charge(size=entry.size, members=1)
                if entry.isfile():
                    members.append(_member(archive, entry))
                elif entry.isdir():
                    folders.append(member_path(printable(entry.name)))
        except (tarfile.TarError, EOFError, OSError, zlib.error, LZMAError):
            note = "is cut short or damaged, so its later members are missing"
        return read_members(wanted(members, folders), note)
