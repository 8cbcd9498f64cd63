"""Makes mails, archives, calendars, contacts and subtitles from the same sections of text as `documents`."""

import bz2
import gzip
import lzma
import struct
import tarfile
from collections.abc import Callable, Mapping
from io import BytesIO
from textwrap import wrap

from documents import MAKERS as DOCUMENTS
from documents import Sections, zipped

from findwell.ingest.readers.mail.mapi import Tag

SENT = 133_541_209_200_000_000  # 2024-03-05 14:02 UTC, as Windows counts
_END, _FAT_SECTOR, _NONE = 0xFFFFFFFE, 0xFFFFFFFD, 0xFFFFFFFF


def tarred(members: Mapping[str, str | bytes], compression: str = "", mtime: int = 1_709_640_000) -> bytes:
    with tarfile.open(fileobj=(buffer := BytesIO()), mode=f"w:{compression}") as archive:
        for name, content in members.items():
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(data), mtime
            archive.addfile(entry, BytesIO(data))
    return buffer.getvalue()


class _Sectors:
    def __init__(self, size: int) -> None:
        self.size, self.data, self.next = size, bytearray(), []

    def add(self, data: bytes) -> int:
        first, count = len(self.next), -(-len(data) // self.size)
        self.data += data.ljust(count * self.size, b"\0")
        self.next += [*range(first + 1, first + count), _END][:count]
        return first if count else _END

    def table(self) -> bytes:
        padded = self.next + [_NONE] * (-len(self.next) % 1024)
        return struct.pack(f"<{len(padded)}I", *padded)


def compound_file(tree: dict) -> bytes:
    """From a dict of streams (bytes) and storages (dicts), as MS-CFB lays it out in sectors of 4 kB."""
    big, small, entries = _Sectors(4096), _Sectors(64), [b""]

    def entry(name, kind, sibling, child, start, size):
        name = name.encode("utf-16-le") + b"\0\0"
        return struct.pack("<64sHBB3I36xIQ", name, len(name), kind, 1, _NONE, sibling, child, start, size)

    def add(storage):
        sibling = _NONE
        for name, content in storage.items():
            if isinstance(content, dict):
                entries.append(entry(name, 1, sibling, add(content), 0, 0))
            else:
                start = (small if len(content) < 4096 else big).add(content)
                entries.append(entry(name, 2, sibling, _NONE, start, len(content)))
            sibling = len(entries) - 1
        return sibling

    entries[0] = entry("Root Entry", 5, _NONE, add(tree), big.add(bytes(small.data)), len(small.data))
    directory, small_table = big.add(b"".join(entries)), big.add(small.table())
    tables = range(len(big.next), len(big.next) + len(big.next) // 1023 + 1)
    big.next += [_FAT_SECTOR] * len(tables)
    header = struct.pack(
        "<8s16x5H6x9I109I",
        *(bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 4, 0xFFFE, 12, 6, -(-len(entries) // 32), len(tables)),
        *(directory, 0, 4096, small_table, len(small.table()) // 4096, _END, 0),
        *tables,
        *[_NONE] * (109 - len(tables)),
    )
    return header.ljust(4096, b"\0") + big.data + big.table()


def outlook_item(properties: dict, recipients=(), attachments=(), header: int = 32) -> dict:
    """Its values are text, numbers, bytes, or for an attached mail another item."""
    storage, fixed = {}, bytes(header)
    for tag, value in properties.items():
        name = f"__substg1.0_{tag:04X}"
        if isinstance(value, int):
            fixed += struct.pack("<HH4xQ", 0x40 if value >> 32 else 0x03, tag, value)
        elif isinstance(value, str):
            storage[name + "001F"] = value.encode("utf-16-le")
        elif isinstance(value, dict):
            storage[name + "000D"] = value
        else:
            storage[name + ("0102" if tag in (Tag.ATTACHED_DATA, Tag.RTF, Tag.HTML) else "001E")] = value
    for kind, items in (("recip", recipients), ("attach", attachments)):
        for number, item in enumerate(items):
            storage[f"__{kind}_version1.0_#{number:08X}"] = outlook_item(item, header=8)
    return storage | {"__properties_version1.0": fixed}


def winmail(body: str, attachments: Mapping[str, bytes]) -> bytes:
    def attribute(level, number, data):
        return struct.pack("<BHHI", level, number, 6, len(data)) + data + struct.pack("<H", sum(data) % 65536)

    def text(tag, value):
        data = value.encode("utf-16-le") + b"\0\0"
        return struct.pack("<IHHII", 1, 0x1F, tag, 1, len(data)) + data + bytes(-len(data) % 4)

    return (bytes.fromhex("789f3e220100") + attribute(1, 0x9003, text(Tag.BODY, body))) + b"".join(
        attribute(2, 0x9002, bytes(14))
        + attribute(2, 0x800F, data)
        + attribute(2, 0x9005, text(Tag.FILENAME, name))
        for name, data in attachments.items()
    )


def _text(sections: Sections) -> str:
    return DOCUMENTS["txt"](sections)


def _notes(sections: Sections) -> dict[str, str]:
    return {f"notes/{number}.md": DOCUMENTS["md"]([section]) for number, section in enumerate(sections)}


def _emlx(sections: Sections) -> bytes:
    mail = DOCUMENTS["eml"](sections)
    return b'%d\n%s<?xml version="1.0"?>\n<plist version="1.0"><dict/></plist>\n' % (len(mail), mail)


def _msg(sections: Sections) -> bytes:
    return compound_file(
        outlook_item({Tag.SUBJECT: "Report", Tag.SUBMIT_TIME: SENT, Tag.BODY: _text(sections)})
    )


def folded(*lines: str) -> str:
    return "".join(
        "\r\n ".join(line[at : at + 74] for at in range(0, len(line), 74)) + "\r\n" for line in lines
    )


def _records(sections: Sections, kind: str, title: str, text: str, *more: str) -> str:
    return "".join(
        folded(f"BEGIN:{kind}", f"{title}:{name}", *more, f"{text}:{paragraph}", f"END:{kind}")
        for name, body in sections
        for paragraph in body
    )


def _ics(sections: Sections) -> str:
    events = _records(sections, "VEVENT", "SUMMARY", "DESCRIPTION", "DTSTART:20240305T140200")
    return f"BEGIN:VCALENDAR\r\n{events}END:VCALENDAR\r\n"


def _cues(sections: Sections, form: str) -> str:
    def clock(second):
        return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02}"

    lines = (line for name, body in sections for text in (name, *body) for line in wrap(text, 42))
    return "".join(form.format(n + 1, clock(2 * n), clock(2 * n + 2), line) for n, line in enumerate(lines))


MAKERS: dict[str, Callable[[Sections], str | bytes]] = {
    "ass": lambda sections: "[Events]\n" + _cues(sections, "Dialogue: 0,{1}.00,{2}.00,Default,,0,0,0,,{3}\n"),
    "emlx": _emlx,
    "ics": _ics,
    "log.bz2": lambda sections: bz2.compress(_text(sections).encode()),
    "log.gz": lambda sections: gzip.compress(_text(sections).encode()),
    "log.xz": lambda sections: lzma.compress(_text(sections).encode(), preset=1),
    "msg": _msg,
    "sbv": lambda sections: _cues(sections, "{1}.000,{2}.000\n{3}\n\n"),
    "srt": lambda sections: _cues(sections, "{0}\n{1},000 --> {2},000\n{3}\n\n"),
    "tar": lambda sections: tarred(_notes(sections)),
    "tar.gz": lambda sections: tarred(_notes(sections), "gz"),
    "tnef": lambda sections: winmail(_text(sections), {}),
    "vcf": lambda sections: _records(sections, "VCARD", "FN", "NOTE"),
    "vtt": lambda sections: "WEBVTT\n\n" + _cues(sections, "{1}.000 --> {2}.000\n{3}\n\n"),
    "zip": lambda sections: zipped(_notes(sections)),
}
