"""A mail in the Internet's format, with the mails and documents attached to it."""

import re
from base64 import b64decode
from contextlib import suppress
from datetime import datetime
from email.message import Message
from email.utils import parsedate_to_datetime
from itertools import groupby
from mimetypes import MimeTypes
from typing import cast

from ..decoding import decode
from .charsets import header_text, text_noting, text_of
from .parsing import parse
from .quotes import html_body, plain_body
from .writer import ENCRYPTED, Envelope, MailWriter

_QUOTED_NAME = re.compile(r'"([^"\\]*+)"(?= ?<)')
_TWELVE_HOURS = re.compile(r"\b(\d\d?)(:\d\d(?::\d\d)?) ?([AP])M\b", re.IGNORECASE)
_TYPES = MimeTypes()  # Python's own table, which unlike the system's is the same everywhere
# These are read even if they come without a name. Other such parts are a page's styles and pictures.
_DOCUMENTS = {
    "application/pdf": ".pdf",
    "application/rtf": ".rtf",
    "text/calendar": ".ics",
    "text/csv": ".csv",
    "text/markdown": ".md",
    "text/rtf": ".rtf",
    "text/vcard": ".vcf",
    "text/x-vcard": ".vcf",
}
_SIGNED = "its text is sealed in an S/MIME signature: save it as text from the mail program"


def in_bytes(data: bytes) -> tuple[bytes, str]:
    """Windows tools save whole mails as UTF-16. Gives such a one in UTF-8, and the charset that now holds."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) or data[:16].count(0) == 8:
        return decode(data).encode(), "utf-8"
    return data.removeprefix(b"\xef\xbb\xbf"), ""


def _in_24_hours(time: re.Match[str]) -> str:
    return f"{int(time[1]) % 12 + 12 * (time[3] in 'Pp'):02}{time[2]}"


def parse_date(text: str) -> datetime | None:
    """Also as a mail program shows it, which is what some export: "16 May 2016 at 9:30 PM"."""
    text = _TWELVE_HOURS.sub(_in_24_hours, text.replace(" at ", " ")).strip()
    for parser in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            return parser(text)
    return None


def envelope_of(message: Message, delivered: str = "") -> Envelope:
    """`delivered` is a date for a mail that has none."""
    charset = next(filter(None, message.get_charsets()), "")

    def header(name: str) -> str:
        return ", ".join(dict.fromkeys(header_text(value, charset) for value in message.get_all(name, ())))

    people = {name: _QUOTED_NAME.sub(r"\1", header(name)) for name in ("from", "to", "cc", "bcc")}
    if people["from"].lstrip('"<').startswith("Saved by "):  # a browser, in a page saved as MHTML
        people["from"] = ""
    date = header_text(message.get("date", ""))
    sent = (
        parse_date(date)
        or parse_date(message.get("received", "").rpartition(";")[2])
        or parse_date(delivered)
    )
    return Envelope(
        header("subject"), people, sent, date, "in-reply-to" in message or "references" in message
    )


def _bytes(part: Message) -> bytes:
    return cast(bytes | None, part.get_payload(decode=True)) or b""


def _parameter(part: Message, name: str, header: str = "content-type") -> str:
    value = part.get_param(name, "", header)
    if isinstance(value, tuple):  # RFC 2231, where each character stands for a byte
        return text_of(value[2].encode("latin-1", "surrogateescape"), value[0] or "")
    return header_text(value, part.get_content_charset(""))


def _unflowed(text: str, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if both are quoted alike."""
    lines: list[str] = []
    for depth, run in groupby(text.split("\n"), lambda line: len(line) - len(line.lstrip(">"))):
        marks, pieces = ">" * depth + " " * bool(depth), list[str]()
        for line in run:
            line = line[depth:].removeprefix(" ")
            flows = line.endswith(" ") and line != "-- "
            pieces.append(line[:-1] if flows and delete_space else line)
            if not flows:
                lines.append(marks + "".join(pieces))
                pieces = []
        if pieces:
            lines.append(marks + "".join(pieces))
    return "\n".join(lines)


class MimeReader:
    def __init__(self, writer: MailWriter, saved_in: str = "") -> None:
        self.writer = writer
        self.saved_in = saved_in  # the whole file's charset, if it was saved in another than its labels say
        self._invitations: set[bytes] = set()

    def message(self, message: Message, delivered: str = "") -> None:
        self.writer.begin(envelope_of(message, delivered))
        self.part(message)

    def part(self, part: Message) -> None:
        kind = part.get_content_type()
        inner = cast(list[Message], part.get_payload()) if part.is_multipart() else []
        if kind in ("message/rfc822", "message/global", "message/news"):
            for message in inner:
                self._attached_mail(part, message)
        elif kind == "multipart/encrypted":
            self.writer.notes.append(ENCRYPTED)
        elif kind.endswith("pkcs7-mime"):
            signed = _parameter(part, "smime-type") == "signed-data"
            self.writer.notes.append(_SIGNED if signed else ENCRYPTED)
        elif kind == "multipart/alternative" and inner:
            self._alternatives(inner)
        elif kind.startswith("message/") and inner:  # a report of delivery, which is all headers
            lines = (f"{name}: {header_text(value)}" for each in inner for name, value in each.items())
            self.writer.builder.paragraph("\n".join(lines))
        elif inner:
            for each in inner:
                self.part(each)
        elif not kind.endswith(("-signature", "/applefile")):
            self._leaf(part, kind)

    def _attached_mail(self, part: Message, message: Message) -> None:
        with self.writer.attached_mail() as writer:
            # The standard forbids this encoding here, so the parser does not undo it.
            if _transfer_encoding(part) == "base64" and not message.keys():
                message = parse(b64decode(_bytes(message) + b"=="))
            MimeReader(writer, self.saved_in).message(message)

    def _alternatives(self, parts: list[Message]) -> None:
        """A mail program shows the last that it can, and an invitation besides."""
        invitations = [part for part in parts if part.get_content_type() == "text/calendar"]
        before = len(self.writer.builder.blocks)
        for part in reversed(parts):
            if part not in invitations and len(self.writer.builder.blocks) == before:
                self.part(part)
        for part in invitations:
            self.part(part)

    def _leaf(self, part: Message, kind: str) -> None:
        name = _parameter(part, "filename", "content-disposition") or _parameter(part, "name")
        disposition = part.get_content_disposition()
        thread = self.writer.envelope.thread
        if not name and kind == "text/html":
            self.writer.body(html_body(self._text(part), thread))
        elif not name and (kind == "text/plain" or kind.startswith("multipart/")):  # it has lost its boundary
            self.writer.body(plain_body(self._text(part), thread))
        elif name or disposition == "attachment" or kind in _DOCUMENTS:
            self._attachment(part, kind, name)

    def _attachment(self, part: Message, kind: str, name: str) -> None:
        if not name:
            name = "unnamed" + (_DOCUMENTS.get(kind) or _TYPES.guess_extension(kind) or "")
        data = _bytes(part)
        if name.lower().endswith(".ics"):  # an invitation often comes twice, as a text and as a file
            if (letters := b"".join(data.split())) in self._invitations:
                return
            self._invitations.add(letters)
        if kind == "text/calendar":  # the mailer wrote this itself, whereas it labels a file's charset unseen
            data = text_of(data, self._charset(part)).encode()
        self.writer.attach(name, data, shown_in_body="content-id" in part)

    def _charset(self, part: Message) -> str:
        if self.saved_in and _transfer_encoding(part) not in ("base64", "quoted-printable"):
            return self.saved_in
        return part.get_content_charset("")

    def _text(self, part: Message) -> str:
        text, note = text_noting(_bytes(part), self._charset(part))
        self.writer.notes += filter(None, [note])
        if _parameter(part, "format").lower() == "flowed" and part.get_content_subtype() == "plain":
            return _unflowed(text, _parameter(part, "delsp").lower() == "yes")
        return text


def _transfer_encoding(part: Message) -> str:
    return part.get("content-transfer-encoding", "").strip().lower()
