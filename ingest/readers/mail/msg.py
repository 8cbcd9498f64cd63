"""Outlook's MSG: one item, whose properties are the streams of a compound file (MS-OXMSG)."""

import re
import struct
from functools import partial
from io import BytesIO
from typing import Any

import olefile

from ...document import Document
from ..registry import read_bytes
from .mapi import Item, Properties, write
from .writer import MailWriter

_olefile: Any = olefile  # it has no types
_PROPERTY = re.compile(r"__substg1\.0_([0-9a-f]{4})([0-9a-f]{4})")
_ATTACHED_MAIL = "__substg1.0_3701000d"
_FIXED = "__properties_version1.0"
_FIXED_TYPES = (0x02, 0x03, 0x0B, 0x14, 0x40)  # integers, Booleans and times
# The bytes before the table of fixed-size properties.
_TOP_HEADER, _ATTACHED_MAIL_HEADER, _OTHER_HEADER = 32, 24, 8


def _item(file: Any, storage: Any, path: list[str], header: int) -> Item:
    properties: Properties = {}
    recipients: list[Item] = []
    attachments: list[Item] = []
    message = None
    for entry in storage.kids:
        name, below = entry.name.lower(), [*path, entry.name]
        if name.startswith("__recip_"):
            recipients.append(_item(file, entry, below, _OTHER_HEADER))
        elif name.startswith("__attach_"):
            attachments.append(_item(file, entry, below, _OTHER_HEADER))
        elif name == _ATTACHED_MAIL:
            message = partial(_item, file, entry, below, _ATTACHED_MAIL_HEADER)
        elif name == _FIXED:
            table = file.openstream(below).read()[header:]
            for kind, tag, value in struct.iter_unpack("<HH4x8s", table[: len(table) // 16 * 16]):
                if kind in _FIXED_TYPES:
                    properties[tag] = kind, value
        elif (match := _PROPERTY.fullmatch(name)) and entry.entry_type == olefile.STGTY_STREAM:
            properties[int(match[1], 16)] = int(match[2], 16), file.openstream(below).read()
    return Item(properties, recipients, attachments, message)


def read(data: bytes) -> Document:
    if not data.startswith(olefile.MAGIC):  # other programs give this extension to mails and to plain text
        return read_bytes("text", data)
    with _olefile.OleFileIO(BytesIO(data)) as file:
        writer = MailWriter()
        write(_item(file, file.root, [], _TOP_HEADER), writer)
    return writer.document()
