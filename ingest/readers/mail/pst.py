"""Outlook's data files, through the `pst` extra."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from io import BytesIO
from typing import Any

from ...document import Document
from ..archives.embedded import holder
from .mapi import UNICODE, Item, Properties, Tag, write
from .writer import MailWriter, mailbox_part

_SEARCH_FOLDER = 3  # the type in the low bits of its identifier (MS-PST 2.2.2.1)


def _properties(record_set: Any) -> Properties:
    return {entry.entry_type: (entry.value_type, entry.data or b"") for entry in record_set.entries}


def _item(message: Any) -> Item:
    properties = _properties(message.get_record_set(0))
    # A subject may start with U+0001 and the length of its prefix, such as "Re: ".
    kind, subject = properties.get(Tag.SUBJECT, (0, b""))
    if subject.startswith(b"\x01"):
        properties[Tag.SUBJECT] = kind, subject[4 if kind == UNICODE else 2 :]
    recipients = message.recipients.record_sets if message.recipients else ()
    return Item(
        properties,
        [Item(_properties(each)) for each in recipients],
        [Item(_properties(each.get_record_set(0))) for each in message.attachments],
    )


def _mail(folder: Any, index: int) -> Document:
    size = 0

    def write_mail(writer: MailWriter) -> None:
        nonlocal size
        item = _item(folder.get_sub_message(index))
        size = item.number(Tag.SIZE)
        write(item, writer)

    return replace(mailbox_part(write_mail, 0), size=size)


def _mails(folder: Any) -> Iterator[Document]:
    if folder.identifier & 0x1F == _SEARCH_FOLDER:  # it only shows the mails of other folders
        return
    yield from map(partial(_mail, folder), range(folder.number_of_sub_messages))
    for inner in folder.sub_folders:
        yield from _mails(inner)


def read(data: bytes) -> Document:
    file = import_module("pypff").file()
    file.open_file_object(BytesIO(data))
    try:
        return holder(_mails(file.root_folder))
    finally:
        file.close()
