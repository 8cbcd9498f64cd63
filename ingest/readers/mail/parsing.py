"""A mail's bytes to its tree of parts.

The `email` package looks at every line of every attachment, and compiles a pattern for every boundary. That
is most of the time that a mailbox takes, so well-formed mails are cut up here and it parses only their
headers. It parses anything else whole.
"""

import re
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32

from .charsets import raw_bytes

END_OF_HEADERS = re.compile(rb"\n\r?\n")
_AFTER_BOUNDARY = re.compile(rb"(--)?[ \t]*+(?:\r?\n|\r?\Z)")


class _RawHeaders(Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


PARSER = BytesParser(policy=_RawHeaders())


def _pieces(body: bytes, boundary: str) -> list[bytes]:
    """Nothing, unless every boundary is well formed and the last one closes the parts."""
    pieces: list[bytes] = []
    for piece in (b"\n" + body).split(b"\n--" + raw_bytes(boundary))[1:]:
        if not (after := _AFTER_BOUNDARY.match(piece)):
            break
        if after[1]:
            return pieces
        pieces.append(piece[after.end() :].removesuffix(b"\r"))
    return []


def parse(data: bytes) -> Message:
    if end := END_OF_HEADERS.search(data):
        message, body = PARSER.parsebytes(data[: end.end()], headersonly=True), data[end.end() :]
        kind = message.get_content_type()
        if not (message.get_payload() or kind.startswith("message/") or kind == "multipart/digest"):
            if not kind.startswith("multipart/"):
                message.set_payload(body.decode("ascii", "surrogateescape"))
                return message
            if (boundary := message.get_boundary()) and (pieces := _pieces(body, boundary)):
                message.set_payload(list(map(parse, pieces)))
                return message
    return PARSER.parsebytes(data)
