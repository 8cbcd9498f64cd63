"""A mailbox: mails one after another, each a document of its own."""

import re
from collections.abc import Iterator
from functools import partial

from ...document import Document
from ..archives.embedded import gathered, holder
from .mime import MimeReader, in_bytes
from .parsing import END_OF_HEADERS, parse
from .writer import MailWriter, mailbox_part

# Not every program escapes a "From " in a body. A separator is bare, as Thunderbird's are, or has a
# sender and perhaps a date.
_FROM_LINE = (
    rb"From (?:\S*+[ \t]*+|.{0,300}?\b(?P<date>[A-Z][a-z]{2},? ++(?:[A-Z][a-z]{2} ++\d|\d\d? [A-Z]).{0,60}?))"
    rb"\r?\n(?=[\w-]++:|\r?\n)"
)
_FIRST = re.compile(rb"\s*+" + _FROM_LINE)
_NEXT = re.compile(rb"\n" + _FROM_LINE)
_STRICT_DATE = re.compile(rb"\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}")
_KNOWN_HEADER = re.compile(rb"^(?:From|Date|Subject|Received|Message-ID|Return-Path|X-[\w-]++):", re.I | re.M)
_ESCAPED = re.compile(rb"\n>(>*+From )")
# Thunderbird only flags a deleted or moved mail, until the folder is compacted: bit 0x8 of its status, or
# 0x200000 of the second. The last is the record that UW IMAP and Pine keep at the top of a mailbox.
_NO_MAIL = re.compile(
    rb"^X-Mozilla-Status: *+\w{3}[89a-f]\b|^X-Mozilla-Status2: *+\w\w[2367abef]\w{5}\b|^X-IMAP: \d",
    re.I | re.M,
)
_LONGEST_HEADERS = 65_536


def _headers(data: bytes, start: int) -> bytes:
    end = END_OF_HEADERS.search(data, start, start + _LONGEST_HEADERS)
    return data[start : end.start() if end else start + _LONGEST_HEADERS]


def _starts_mail(data: bytes, separator: re.Match[bytes]) -> bool:
    if data.startswith((b"\n", b"\r\n"), separator.end()):  # a mail with no headers at all
        return bool(_STRICT_DATE.fullmatch(separator["date"] or b""))
    return bool(_KNOWN_HEADER.search(_headers(data, separator.end())))


def _mails(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each mail, with the date in its separator."""
    first = _FIRST.match(data)
    start, date = (first.end(), first["date"]) if first else (0, b"")
    for separator in _NEXT.finditer(data, start):
        if _starts_mail(data, separator):
            yield data[start : separator.start()], date or b""
            start, date = separator.end(), separator["date"]
    yield data[start:], date or b""


def _write(mail: bytes, delivered: bytes, saved_in: str, writer: MailWriter) -> None:
    writer.size = len(mail)
    message = parse(_ESCAPED.sub(rb"\n\1", mail))
    MimeReader(writer, saved_in).message(message, delivered.decode("latin-1"))


def read(data: bytes) -> Document:
    data, saved_in = in_bytes(data)
    if b"\n" not in data:  # from the classic Mac OS
        data = data.replace(b"\r", b"\n")
    mails = gathered(
        mailbox_part(partial(_write, mail, date, saved_in))
        for mail, date in _mails(data)
        if mail.strip() and not _NO_MAIL.search(_headers(mail, 0))
    )
    return holder(mails)
