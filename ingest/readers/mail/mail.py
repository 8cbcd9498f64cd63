"""One mail, with the mails and documents attached to it."""

import re
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from email.utils import parsedate_to_datetime
from typing import cast

from ...document import Document
from ..builder import Builder, label
from ..decoding import decode
from ..read_file import explain
from ..registry import check_name, read_bytes, reader_name
from ..web.html import add_html

_FOLD = re.compile(r"\r?\n")


def _header(message: MIMEPart, name: str) -> str:
    """Parsed as plain text whatever the header, since the parser of addresses raises on odd ones."""
    raw = next((str(value) for key, value in message.raw_items() if key.lower() == name), "")
    return (
        raw
        if raw.isascii() and "=?" not in raw
        else policy.default.header_factory("Subject", _FOLD.sub("", raw))
    )


def _bytes(part: MIMEPart) -> bytes:
    return cast(bytes | None, part.get_payload(decode=True)) or b""


def _text(part: MIMEPart) -> str:
    charset = part.get_content_charset("us-ascii")
    if charset != "us-ascii":  # which is what mailers say when they have not looked
        with suppress(LookupError):
            return _bytes(part).decode(charset, "replace")
    return decode(_bytes(part))


class Mails:
    def __init__(self) -> None:
        self.builder = Builder()
        self._unread: list[str] = []

    def add(self, data: bytes) -> None:
        try:
            self._message(message_from_bytes(data, EmailMessage, policy=policy.default))
        except Exception as error:  # one mail must not cost a mailbox
            self._unread.append(f'the mail "{self.builder.place}" {explain(error)}')

    def document(self) -> Document:
        more = f"; and {len(self._unread) - 3} more" if len(self._unread) > 3 else ""
        return self.builder.document("; ".join(self._unread[:3]) + more)

    def _message(self, message: MIMEPart) -> None:
        subject, date = _header(message, "subject"), _header(message, "date")
        place = label(subject, 80) or "no subject"
        with suppress(ValueError, OverflowError):
            sent = parsedate_to_datetime(date)
            place, date = f"{place}, {sent:%Y-%m-%d %H:%M}", f"{date} ({sent:%Y-%m-%d})"
        self.builder.place = place
        self.builder.leave()
        self.builder.heading(0, subject)  # above any heading in the body
        fields = {name: _header(message, name.lower()) for name in ("From", "To", "Cc")} | {"Date": date}
        lines = [f"{name}: {' '.join(value.split())}" for name, value in fields.items() if value]
        self.builder.paragraph("\n".join(lines))
        self._part(message, place)

    def _part(self, part: MIMEPart, place: str) -> None:
        self.builder.place = place
        kind, name = part.get_content_type(), part.get_filename()
        inner = cast(list[MIMEPart], part.get_payload()) if part.is_multipart() else []
        if kind in ("message/rfc822", "message/global"):
            for message in inner:
                self._message(message)
        elif inner:
            before = len(self.builder.blocks)
            # Of alternatives, a mail program shows the last that it can.
            for each in reversed(inner) if kind == "multipart/alternative" else inner:
                self._part(each, place)
                if kind == "multipart/alternative" and len(self.builder.blocks) > before:
                    break
        elif name and not kind.endswith("-signature"):
            self._attachment(part, label(name, 80), name)
        elif kind == "text/html":
            add_html(self.builder, _text(part))
        elif kind == "text/plain" or kind.startswith("multipart/"):  # the latter has lost its boundary
            self.builder.paragraph(_text(part))

    def _attachment(self, part: MIMEPart, shown: str, name: str) -> None:
        if reader_name(name) == "image" and "content-id" in part:  # a logo or a signature
            return
        self.builder.paragraph(f"Attachment: {shown}")
        try:
            check_name(name)
            document = read_bytes(name, _bytes(part))
        except Exception as error:
            self._unread.append(f"attachment {shown} {explain(error)}")
            return
        if document.note:
            self._unread.append(f"in attachment {shown}, {document.note}")
        for block in document.blocks:
            within = block.place or (f"p. {block.page}" if block.page else "")
            place = ", ".join(filter(None, (self.builder.place, shown, within)))
            text = block.text + "\n\n" * (block is document.blocks[-1] and document.verbatim)
            headings = (*self.builder.path[:1], shown, *block.headings)
            self.builder.blocks.append(replace(block, text=text, headings=headings, page=None, place=place))


def read(data: bytes) -> Document:
    mails = Mails()
    mails.add(data.removeprefix(b"\xef\xbb\xbf"))
    return mails.document()
