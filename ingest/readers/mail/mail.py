"""One mail in a file of its own: EML, a file of a Maildir, Apple's EMLX, or a web page saved as MHTML."""

import re

from ...document import Document
from .mime import MimeReader, in_bytes
from .parsing import parse
from .writer import MailWriter

_EMLX_LENGTH = re.compile(rb"\d++ *+\r?\n")


def _unwrapped(data: bytes) -> bytes:
    """Apple Mail puts a mail's length before it, and a property list after it."""
    if not (length := _EMLX_LENGTH.match(data)):
        return data
    # The list is sought, since the length no longer holds once line ends have been converted.
    start = data.rfind(b"<?xml")
    has_list = start > 0 and b"<plist" in data[start : start + 300] and data.rstrip().endswith(b"</plist>")
    return data[length.end() : start if has_list else None]


def read(data: bytes) -> Document:
    data, saved_in = in_bytes(data)
    writer = MailWriter()
    MimeReader(writer, saved_in).message(parse(_unwrapped(data).lstrip(b"\r\n")))
    return writer.document()
