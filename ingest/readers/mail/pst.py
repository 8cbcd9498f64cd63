"""Outlook's data files, through the `pst` extra."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from io import BytesIO
from typing import Any

from ...document import Document
from ..archives.embedded import gathered, holder, summary
from ..builder import label
from .mapi import UNICODE, Item, Properties, Tag, write
from .writer import MailWriter, mailbox_part

_SEARCH_FOLDER = 3  # the type in the low bits of its identifier (MS-PST 2.2.2.1)


def _properties(record_set: Any) -> Properties:
    return {entry.entry_type: (entry.value_type, entry.data or b"") for entry in record_set.entries}


def _item(message: Any, notes: list[str]) -> Item:
    properties = _properties(message.get_record_set(0))
    # A subject may start with U+0001 and the length of its prefix, such as "Re: ".
    kind, subject = properties.get(Tag.SUBJECT, (0, b""))
    if subject.startswith(b"\x01"):
        properties[Tag.SUBJECT] = kind, subject[4 if kind == UNICODE else 2 :]
    recipients: list[Item] = []
    attachments: list[Item] = []
    with suppress(OSError):  # their names are among the message's own properties too
        recipients += (
            (Item(_properties(each)) for each in message.recipients.record_sets) if message.recipients else ()
        )
    try:
        attachments += (Item(_properties(each.get_record_set(0))) for each in message.attachments)
    except OSError:
        notes.append("its attachments cannot all be read")
    return Item(properties, recipients, attachments)


def _write(folder: Any, index: int, writer: MailWriter) -> None:
    item = _item(folder.get_sub_message(index), writer.notes)
    writer.size = item.number(Tag.SIZE)
    write(item, writer)


def _mails(folder: Any, notes: list[str]) -> Iterator[Document]:
    if folder.identifier & 0x1F == _SEARCH_FOLDER:  # it only shows the mails of other folders
        return
    try:
        for index in range(folder.number_of_sub_messages):
            yield mailbox_part(partial(_write, folder, index))
        for inner in folder.sub_folders:
            yield from _mails(inner, notes)
    except OSError:
        notes.append(f'its folder "{label(folder.name or "")}" is damaged')


def read(data: bytes) -> Document:
    file = import_module("pypff").file()
    file.open_file_object(BytesIO(data))
    try:
        notes: list[str] = []
        mails = gathered(_mails(file.root_folder, notes))
        return holder(mails, summary(notes))
    finally:
        file.close()
