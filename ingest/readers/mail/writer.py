"""Puts one mail together, whichever format it was kept in."""

from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

from ...document import Block, Document, Fields
from .. import heartbeat
from ..archives.embedded import add_embedded, summary, unread
from ..archives.limits import one_level_down
from ..builder import Builder, as_seen, label
from . import phrases
from .quotes import Thread

ENCRYPTED = "its text is encrypted: save a decrypted copy from the mail program"
# Small pictures within the text are logos and signatures. Larger ones may be photos of documents.
_PICTURES = (".bmp", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")
_LARGEST_LOGO = 100_000


@dataclass(frozen=True, slots=True)
class Envelope:
    subject: str
    people: dict[str, str]  # by header, in lower case: "from", "to", "cc", "bcc"
    sent: datetime | None
    date: str = ""  # as the mail spells it
    in_reply: bool = False  # it refers to an earlier mail, as replies and many forwards do

    @property
    def place(self) -> str:
        subject = label(self.subject, 80) or "no subject"
        return f"{subject}, {self.sent:%Y-%m-%d %H:%M}" if self.sent else subject

    @property
    def day(self) -> str:
        return self.sent.date().isoformat() if self.sent else ""

    @property
    def thread(self) -> Thread:
        forwards = bool(phrases.FORWARD.match(self.subject))
        return Thread(not forwards and (self.in_reply or bool(phrases.REPLY.match(self.subject))), forwards)


class MailWriter:
    def __init__(self) -> None:
        self.builder = Builder()
        self.notes: list[str] = []
        self.envelope = Envelope("", {}, None)
        self.size = 0  # of a mail in a mailbox

    def begin(self, envelope: Envelope) -> None:
        self.envelope = envelope
        self.builder.place = envelope.place
        self.builder.leave()
        self.builder.heading(0, envelope.subject)
        date = envelope.date or (f"{envelope.sent:%a, %d %b %Y %H:%M %Z}".strip() if envelope.sent else "")
        shown = {**envelope.people, "date": f"{date} ({envelope.day})" if envelope.sent else date}
        self.builder.paragraph(
            "\n".join(f"{name.title()}: {value}" for name, value in shown.items() if value)
        )

    def body(self, blocks: Sequence[Block]) -> None:
        path, place = self.builder.path, self.builder.place
        self.builder.blocks += (
            replace(block, headings=(*path, *block.headings), place=place, lines=None) for block in blocks
        )

    def attach(self, name: str, data: bytes, *, shown_in_body: bool = False) -> None:
        if shown_in_body and len(data) < _LARGEST_LOGO and name.lower().endswith(_PICTURES):
            return
        self.notes += add_embedded(self.builder, name, data)

    @contextmanager
    def attached_mail(self) -> Generator["MailWriter"]:
        """Its blocks join this mail's, and are cited by its own subject and date."""
        inner = MailWriter()
        try:
            with one_level_down():
                yield inner
        except Exception as error:
            inner.notes.append(f"an attached mail {unread(error).note}")
        self.builder.blocks += (replace(block, type=block.type or ".eml") for block in inner.builder.blocks)
        self.notes += inner.notes

    def document(self) -> Document:
        people = self.envelope.people
        fields: Fields = {name: as_seen(people[name]) for name in ("from", "to", "cc") if people.get(name)}
        return Document(
            label(self.envelope.subject),
            tuple(self.builder.blocks),
            summary(self.notes),
            date=self.envelope.day,
            fields=fields,
            size=self.size,
        )


def mailbox_part(write: Callable[[MailWriter], None]) -> Document:
    """One mail of many. If it fails, what was read of it stays, and so do the others."""
    heartbeat.beat()
    writer = MailWriter()
    try:
        write(writer)
    except Exception as error:
        writer.notes.append(f'the mail "{writer.envelope.place}" {unread(error).note}')
    return writer.document()
