"""Bytes to text, for every format that is text underneath."""

import chardet

from ..document import BINARY, Unreadable


def decode(data: bytes) -> str:
    """The text, with "\\n" for every line end."""
    sample = data.replace(b"\x1b[", b" [")  # chardet takes the colour codes of a log for binary
    # HZ and UTF-7 are extinct, and ordinary ASCII can look like either.
    encoding = chardet.detect(
        sample, max_bytes=len(data) + 1, prefer_superset=True, exclude_encodings=("hz", "utf-7")
    )["encoding"]
    if encoding is None:
        raise Unreadable(BINARY)
    text = data.decode(encoding, "replace").removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
