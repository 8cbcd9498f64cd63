"""The archives in which Pages and Keynote store their objects: Protocol Buffers packed with Snappy."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import cramjam
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from ...document import Unreadable
from .package import MAX_UNPACKED_MB, Package


class Message:
    """Apple publishes no schema, so fields go by their numbers."""

    def __init__(self, data: bytes = b"") -> None:
        self._fields: dict[int, list[Any]] = {}
        found: Any = UnknownFieldSet(Empty.FromString(data))
        for field in found:
            self._fields.setdefault(field.field_number, []).append(field.data)

    def messages(self, number: int) -> list["Message"]:
        return [Message(data) for data in self._fields.get(number, ())]

    def at(self, *path: int) -> "Message":
        """The message within messages, or an empty one."""
        return Message(self._fields.get(path[0], [b""])[0]).at(*path[1:]) if path else self

    def integer(self, number: int, default: int = 0) -> int:
        return self._fields.get(number, [default])[0]

    def text(self, number: int) -> str:
        return b"".join(self._fields.get(number, ())).decode(errors="replace")

    def reference(self, *path: int) -> int:
        """The id of the object that a field points to, or 0."""
        return self.at(*path).integer(1)


class Stored(NamedTuple):
    type: int
    part: str
    data: bytes


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Its value, and where it ends."""
    end = next(end for end in range(at, at + 10) if data[end] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(data[at:end])), end


def _blocks(data: bytes) -> Iterator[bytes]:
    at = 0
    while at < len(data):
        end = at + 4 + int.from_bytes(data[at + 1 : at + 4], "little")
        yield data[at + 4 : end]
        at = end


def objects(package: Package) -> dict[int, Stored]:
    """By id, in the order in which they are stored."""
    found: dict[int, Stored] = {}
    snappy: Any = cramjam.snappy  # pyright: ignore[reportAttributeAccessIssue, reportUnknownMemberType]
    unpacked = 0
    for part in (name for name in package.zip.namelist() if name.endswith(".iwa")):
        blocks = list(_blocks(package.open(part).read()))
        unpacked += sum(map(snappy.decompress_raw_len, blocks))
        if unpacked > MAX_UNPACKED_MB * 1e6:
            raise Unreadable(f"is over the size limit of {MAX_UNPACKED_MB} MB when unpacked")
        data, at = b"".join(map(snappy.decompress_raw, blocks)), 0
        while at < len(data):
            size, at = _varint(data, at)
            header = Message(data[at : at + size])
            at += size
            for info in header.messages(2):  # any after the first are variants for other versions
                found.setdefault(
                    header.integer(1), Stored(info.integer(1), part, data[at : at + info.integer(3)])
                )
                at += info.integer(3)
    return found
