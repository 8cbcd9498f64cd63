"""ZIP archives."""

import re
import stat
import struct
from collections.abc import Sequence
from functools import partial
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZipFile, ZipInfo

import chardet

from ...document import NEEDS_PASSWORD, Document, Unreadable
from ..recorded import last_change
from .limits import unpacking
from .members import Member, member_path, read_members, unpacked_size, wanted

_ENCRYPTED, _UTF8 = 0x1, 0x800  # an entry's flags
_UNICODE_PATH = 0x7075  # Info-ZIP's extra field
# Names that are not marked as UTF-8 are UTF-8 all the same from macOS, and in a DOS code page from Windows.
_NAME_ENCODINGS = ("utf-8", "cp437", "cp850", "cp932", "cp949", "gb18030", "big5hkscs")
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff]{3}")


def _unicode_name(entry: ZipInfo) -> str:
    """The name, if the entry leaves no doubt about it."""
    if entry.flag_bits & _UTF8 or entry.orig_filename.isascii():
        return entry.orig_filename
    at = 0
    while at + 4 <= len(entry.extra):
        kind, size = struct.unpack_from("<HH", entry.extra, at)
        if kind == _UNICODE_PATH:
            return entry.extra[at + 9 : at + 4 + size].decode(errors="replace")  # past a version and a CRC
        at += 4 + size
    return ""


def _encoding(names: bytes) -> str:
    # Names are too short for chardet to tell "café" from Cyrillic, whose letters come in runs.
    candidates = (*_NAME_ENCODINGS, "cp866") if _NON_ASCII_RUN.search(names) else _NAME_ENCODINGS
    return (
        chardet.detect(names, include_encodings=candidates, no_match_encoding="cp437")["encoding"] or "cp437"
    )


def _names(entries: Sequence[ZipInfo]) -> list[str]:
    names = [_unicode_name(entry) for entry in entries]
    # zipfile reads the others as cp437, which gives every byte back.
    raw = {
        index: entries[index].orig_filename.encode("cp437") for index, name in enumerate(names) if not name
    }
    if raw:
        encoding = _encoding(b"\n".join(raw.values()))
        for index, name in raw.items():
            names[index] = name.decode(encoding, "replace")
    return names


def _load(archive: ZipFile, entry: ZipInfo) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise Unreadable(NEEDS_PASSWORD)
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA):
        raise Unreadable("is packed by a rare method, such as Deflate64: unpack it to index it")
    with archive.open(entry) as file:
        return file.read(entry.file_size + 1)  # reading to the end would unpack past a false size


def _modified(entry: ZipInfo) -> str:
    return last_change("{}-{:02}-{:02}".format(*entry.date_time))


def _is_split(data: bytes) -> bool:
    """The closing record gives the number of its disk, from 0. ZIP64 may put 0xFFFF there."""
    at = data.rfind(b"PK\x05\x06") + 4
    return data[at : at + 2] not in (b"\0\0", b"\xff\xff")


def read(data: bytes) -> Document:
    with ZipFile(BytesIO(data)) as archive, unpacking() as allowance:
        entries = archive.infolist()
        allowance.charge(members=len(entries))
        if _is_split(data):
            raise Unreadable("is one piece of a split archive: unpack it to index it")
        names = _names(entries)
        files = (
            Member(member_path(name), entry.file_size, _modified(entry), partial(_load, archive, entry))
            for entry, name in zip(entries, names, strict=True)
            if not name.endswith(("/", "\\")) and not stat.S_ISLNK(entry.external_attr >> 16)
        )
        members = wanted(files, map(member_path, names))
        allowance.charge(size=unpacked_size(members))
        return read_members(members)
