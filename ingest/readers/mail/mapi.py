"""Outlook's items, which MSG, PST and TNEF files all keep as numbered properties (MS-OXPROPS)."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from typing import Any

import compressed_rtf

from ...document import Block, Unreadable
from ..registry import read_bytes
from .charsets import text_of
from .mime import MimeReader, envelope_of
from .parsing import parse
from .quotes import Thread, blocks_body, html_body, plain_body
from .writer import ENCRYPTED, Envelope, MailWriter


class Tag(IntEnum):
    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SUBMIT_TIME = 0x0039
    AUTHOR_NAME = 0x0042
    START = 0x0060
    END = 0x0061
    AUTHOR_ADDRESS = 0x0065
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DISPLAY_CC = 0x0E03
    DISPLAY_TO = 0x0E04
    DELIVERY_TIME = 0x0E06
    SIZE = 0x0E08
    BODY = 0x1000
    RTF = 0x1009
    HTML = 0x1013
    IN_REPLY_TO = 0x1042
    NAME = 0x3001
    ADDRESS = 0x3003
    CREATION_TIME = 0x3007
    ATTACHED_DATA = 0x3701
    SHORT_FILENAME = 0x3704
    ATTACH_METHOD = 0x3705
    FILENAME = 0x3707
    MIME_TYPE = 0x370E
    CONTENT_ID = 0x3712
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02


_compressed_rtf: Any = compressed_rtf  # it has no types

STRING, UNICODE = 0x1E, 0x1F  # the types of a string in a code page, and in UTF-16
_ATTACHED_MAIL, _ATTACHED_OBJECT = 5, 6
_RECIPIENTS = {"to": 1, "cc": 2, "bcc": 3}
_CONTACT = {
    "Company": 0x3A16, "Title": 0x3A17, "Work phone": 0x3A08, "Home phone": 0x3A09, "Mobile phone": 0x3A1C,
    "Address": 0x3A15, "Website": 0x3A51,
}  # fmt: skip
_CODE_PAGES = {
    1200: "utf-16le", 20127: "us-ascii", 20866: "koi8-r", 21866: "koi8-u", 50220: "iso-2022-jp",
    50221: "iso-2022-jp", 50222: "iso-2022-jp", 51932: "euc-jp", 51949: "euc-kr", 54936: "gb18030",
    65001: "utf-8", **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
}  # fmt: skip
_WINDOWS_FOR = {
    "utf-8": "", "utf-16le": "", "iso-2022-jp": "cp932", "euc-jp": "cp932", "koi8-r": "cp1251",
    "koi8-u": "cp1251", "iso-8859-2": "cp1250", "iso-8859-5": "cp1251", "iso-8859-7": "cp1253",
    "iso-8859-15": "cp1252",
}  # fmt: skip
_ADDRESS = re.compile(r"@[\w-]++\.")
_HEADERS_BANNER = re.compile(r"\AMicrosoft Mail Internet Headers.*\n")

Properties = dict[int, tuple[int, bytes]]  # by tag: the type, and the value as it is stored


@dataclass(frozen=True, slots=True)
class Item:
    """A message, or one of its recipients or attachments."""

    properties: Properties
    recipients: Sequence["Item"] = ()
    attachments: Sequence["Item"] = ()
    message: "Callable[[], Item] | None" = None  # of an attachment that is a mail

    def data(self, tag: int) -> bytes:
        return self.properties.get(tag, (0, b""))[1]

    def number(self, tag: int) -> int:
        return int.from_bytes(self.data(tag)[:4], "little")

    def time(self, tag: int) -> datetime | None:
        ticks = int.from_bytes(self.data(tag)[:8], "little")  # of 100 ns
        with suppress(OverflowError):
            time = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10)
            return time if 1601 < time.year < 4500 else None  # Outlook writes either end for "none"
        return None

    def charset(self, tag: int) -> str:
        page = self.number(tag)
        return _CODE_PAGES.get(page, f"cp{page}") if page else ""

    def text(self, tag: int, charset: str) -> str:
        kind, data = self.properties.get(tag, (0, b""))
        if kind == UNICODE:
            return text_of(data, "utf-16le").rstrip("\0")
        return text_of(data.rstrip(b"\0"), charset)


class _Message:
    def __init__(self, item: Item, writer: MailWriter) -> None:
        self.item, self.writer = item, writer
        # Older items keep their strings in a Windows code page. Where they do not say which,
        # the charset that they travelled in tells the script.
        travelled = item.charset(Tag.INTERNET_CODE_PAGE)
        self.charset = item.charset(Tag.CODE_PAGE) or _WINDOWS_FOR.get(travelled, travelled)
        self.kind = self.line(item, Tag.MESSAGE_CLASS).lower()

    def line(self, item: Item, *tags: int) -> str:
        """The first of these properties that is set."""
        return next(filter(None, (" ".join(item.text(tag, self.charset).split()) for tag in tags)), "")

    def person(self, item: Item, name_tag: int, *address_tags: int) -> str:
        name = self.line(item, name_tag).strip("'")
        # Within Exchange, an address is a directory path that means nothing to a reader.
        address = next((each for tag in address_tags if "@" in (each := self.line(item, tag))), "")
        return f"{name} <{address}>" if name and address not in name else name or address

    def envelope(self) -> Envelope:
        item = self.item
        # The headers that it arrived with have real addresses, and the sender's time zone.
        arrived = envelope_of(
            parse(_HEADERS_BANNER.sub("", item.text(Tag.TRANSPORT_HEADERS, self.charset)).encode())
        )
        people = {
            "from": self.person(item, Tag.AUTHOR_NAME, Tag.AUTHOR_SMTP_ADDRESS, Tag.AUTHOR_ADDRESS)
            or self.person(item, Tag.SENDER_NAME, Tag.SENDER_SMTP_ADDRESS, Tag.SENDER_ADDRESS)
        }
        for header, kind in _RECIPIENTS.items():
            people[header] = ", ".join(
                self.person(each, Tag.NAME, Tag.SMTP_ADDRESS, Tag.ADDRESS)
                for each in item.recipients
                if each.number(Tag.RECIPIENT_TYPE) & 0xF == kind
            )
        people["to"] = people["to"] or self.line(item, Tag.DISPLAY_TO)
        people["cc"] = people["cc"] or self.line(item, Tag.DISPLAY_CC)
        people = {
            name: own if _ADDRESS.search(own) else arrived.people[name] or own for name, own in people.items()
        }
        subject = self.line(item, Tag.SUBJECT, Tag.NAME)
        if self.kind.startswith("ipm.appointment") and (start := item.time(Tag.START)):
            return Envelope(subject, people, start)
        times = map(item.time, (Tag.SUBMIT_TIME, Tag.DELIVERY_TIME, Tag.CREATION_TIME))
        sent = arrived.sent or next(filter(None, times), None)
        return Envelope(
            subject, people, sent, arrived.date, arrived.in_reply or Tag.IN_REPLY_TO in item.properties
        )

    def details(self) -> str:
        """What a meeting or a contact has in place of a text."""
        details = {name: self.line(self.item, tag) for name, tag in _CONTACT.items()}
        if self.kind.startswith(("ipm.appointment", "ipm.schedule")):
            times = {"Start": self.item.time(Tag.START), "End": self.item.time(Tag.END)}
            details |= {name: f"{time:%Y-%m-%d %H:%M} UTC" for name, time in times.items() if time}
        return "\n".join(f"{name}: {value}" for name, value in details.items() if value)

    def body(self, thread: Thread) -> list[Block]:
        item = self.item
        markup = item.text(Tag.HTML, item.charset(Tag.INTERNET_CODE_PAGE))
        if markup and (blocks := html_body(markup, thread)):
            return blocks
        if (text := item.text(Tag.BODY, self.charset)).strip() or not item.data(Tag.RTF):
            return plain_body(text, thread)
        return blocks_body(
            read_bytes("body.rtf", _compressed_rtf.decompress(item.data(Tag.RTF))).blocks, thread
        )

    def attachment(self, item: Item) -> None:
        method, data = item.number(Tag.ATTACH_METHOD), item.data(Tag.ATTACHED_DATA)
        name = self.line(item, Tag.FILENAME, Tag.SHORT_FILENAME, Tag.NAME)
        if method == _ATTACHED_MAIL:
            with self.writer.attached_mail() as writer:
                if not item.message:
                    raise Unreadable(f'("{name}") cannot be read here: save it from Outlook')
                write(item.message(), writer)
        elif self.line(item, Tag.MIME_TYPE).lower() == "multipart/signed":  # the whole mail, as it was signed
            MimeReader(self.writer).part(parse(data))
        elif name.lower().endswith(("smime.p7m", ".rpmsg")):
            self.writer.notes.append(ENCRYPTED)
        elif method != _ATTACHED_OBJECT:  # which is a picture pasted into rich text
            self.writer.attach(name, data, shown_in_body=Tag.CONTENT_ID in item.properties)


def write(item: Item, writer: MailWriter, *, enveloped: bool = True) -> None:
    message = _Message(item, writer)
    if enveloped:
        writer.begin(message.envelope())
    if any(message.line(each, Tag.MIME_TYPE) == "application/pgp-encrypted" for each in item.attachments):
        writer.notes.append(ENCRYPTED)
        return
    writer.builder.paragraph(message.details())
    if not message.kind.endswith(".multipartsigned") or not item.attachments:
        writer.body(message.body(writer.envelope.thread))
    for attachment in item.attachments:
        message.attachment(attachment)
