"""One file under gzip, bzip2 or xz, which may be a tar archive."""

import bz2
import gzip
import lzma
import tarfile
from io import BufferedIOBase, BytesIO
from pathlib import PurePath

from ...document import Document
from . import tar
from .limits import Allowance, unpacking
from .members import Member, read_members, wanted

_STEP = 1 << 22


def _opened(data: bytes) -> BufferedIOBase:
    if data.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=BytesIO(data))
    if data.startswith(b"BZh"):
        return bz2.BZ2File(BytesIO(data))
    if data.startswith(b"\xfd7zXZ"):
        return lzma.LZMAFile(BytesIO(data))
    return BytesIO(data)  # a browser may unpack a download and leave its name


def _is_tar(data: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(_opened(data).read(tarfile.BLOCKSIZE), "utf-8", "replace")
    except tarfile.HeaderError:
        return False
    return True


def _measure(data: bytes, allowance: Allowance) -> int:
    """These formats record no size that can be trusted, so it is counted, in little memory."""
    size, file = 0, _opened(data)
    while step := len(file.read(_STEP)):
        allowance.charge(size=step)
        size += step
    return size


def read(data: bytes, name: str) -> Document:
    if _is_tar(data):
        return tar.read(data)
    with unpacking() as allowance:
        member = Member(PurePath(name).stem, _measure(data, allowance), "", lambda: _opened(data).read())
        return read_members(wanted([member]))
