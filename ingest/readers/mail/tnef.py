"""Outlook's winmail.dat, which wraps a mail's rich text and all its attachments (MS-OXTNEF)."""

from functools import partial
from io import BytesIO

from ...document import Document
from .mapi import STRING, UNICODE, Item, Properties, Tag, write
from .writer import MailWriter

_NEW_ATTACHMENT = 0x9002
_PROPERTY_LISTS = (0x9003, 0x9005)  # of the message, and of an attachment
# Attributes from before properties, which Outlook still writes.
_AS_TAG = {
    0x8004: Tag.SUBJECT,
    0x800C: Tag.BODY,
    0x800F: Tag.ATTACHED_DATA,
    0x8010: Tag.SHORT_FILENAME,
    0x9007: Tag.CODE_PAGE,
}
_OBJECT, _BINARY, _MULTIPLE = 0x0D, 0x102, 0x1000
_FIXED_SIZES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: 16}  # by type; the others take four bytes
_FIRST_NAMED = 0x8000
_GUID = 16  # bytes


class _Stream(BytesIO):
    def number(self, size: int = 4) -> int:
        if len(data := self.read(size)) < size:
            raise EOFError("it is cut short")
        return int.from_bytes(data, "little")

    def padded(self) -> bytes:
        size = self.number()
        return self.read(size + -size % 4)[:size]


def _properties(data: bytes) -> Properties:
    stream = _Stream(data)
    properties: Properties = {}
    for _ in range(stream.number()):
        kind, tag = stream.number(2), stream.number(2)
        if tag >= _FIRST_NAMED:  # its set follows, and then its name, as a string or a number
            stream.read(_GUID)
            _ = stream.padded() if stream.number() else stream.number()
        single = kind & ~_MULTIPLE
        varies = single in (STRING, UNICODE, _BINARY, _OBJECT)
        for _ in range(stream.number() if varies or kind != single else 1):
            size = _FIXED_SIZES.get(single, 4)
            properties[tag] = (
                single,
                stream.padded() if varies else stream.number(size).to_bytes(size, "little"),
            )
    return properties


def _attachment(properties: Properties) -> Item:
    kind, data = properties.get(Tag.ATTACHED_DATA, (0, b""))
    return Item(properties, message=partial(_item, data[_GUID:]) if kind == _OBJECT else None)


def _item(data: bytes) -> Item:
    stream = _Stream(data)
    stream.read(6)  # the signature and a key
    tables: list[Properties] = [{}]  # the message's, then each attachment's
    while len(data) - stream.tell() > 10:  # some mailers add a line end
        level, attribute, _ = stream.number(1), stream.number(2), stream.number(2)
        value = stream.read(stream.number())
        stream.read(2)  # a checksum
        table = tables[0 if level == 1 else -1]
        if attribute == _NEW_ATTACHMENT:
            tables.append({})
        elif attribute in _PROPERTY_LISTS:
            table |= _properties(value)
        elif attribute in _AS_TAG:
            table.setdefault(_AS_TAG[attribute], (STRING, value))
    return Item(tables[0], attachments=[_attachment(table) for table in tables[1:]])


def read(data: bytes) -> Document:
    item, writer = _item(data), MailWriter()
    # The subject and the sender are usually left to the mail that carries it.
    write(item, writer, enveloped=Tag.SUBJECT in item.properties)
    return writer.document()
