"""Bytes to text, for every format that is text underneath.

chardet alone chooses the encoding. What is added here only judges its result, and never tries another.
"""

import re
import unicodedata

import chardet

from ..document import BINARY, Unreadable
from . import unread

MIXED = (
    "some letters may be wrong, as it mixes two encodings: retype those that look wrong, and save it as UTF-8"
)
UNSURE = "some letters may be wrong, as its encoding is uncertain: save it as UTF-8"

_SAMPLE = 8192
_CONTROL = re.compile("[\x01-\x06\x0e-\x19\x1c]")  # not those of terminals, nor the separators of records
_COMMON = re.compile(r"windows-|cp(874|932|949|125)|iso.?8859-15?$|gb|big5|euc|shift|koi8", re.IGNORECASE)
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
# An accent or an apostrophe in UTF-8, after a small letter. In a legacy encoding this would be nonsense.
_UTF8_IN_A_WORD = re.compile(rb"(?<=[a-z])(?:\xc3[\xa0-\xbf]|\xe2\x80[\x93-\xa6])(?![\x80-\xff])")


def decode(data: bytes) -> str:
    """The text, with "\\n" for every line end."""
    return decode_noting(data)[0]


def decode_noting(data: bytes) -> tuple[str, str]:
    """The text, and a note for its owner if it may be misread."""
    sample = data.replace(b"\x1b[", b" [")  # chardet takes the colour codes of a log for binary
    # HZ and UTF-7 are extinct, and ordinary ASCII can look like either.
    found = chardet.detect(
        sample, max_bytes=len(data) + 1, prefer_superset=True, exclude_encodings=("hz", "utf-7")
    )
    if (encoding := found["encoding"]) is None:
        raise Unreadable(unread.by_media_type(found["mime_type"] or ""))
    text = data.decode(encoding, "replace").removeprefix("\ufeff")
    if _is_garbage(text[:_SAMPLE].rstrip("\0"), encoding.lower()):
        raise Unreadable(BINARY)
    note = _doubt(data, text, encoding.lower(), found["confidence"])
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " "), note


def _is_garbage(text: str, encoding: str) -> bool:
    if not encoding.startswith(("utf-16", "utf-32")):
        # chardet makes this test itself, unless the bytes happen to be valid UTF-8.
        return encoding.startswith("utf-8") and len(_CONTROL.findall(text)) > 0.01 * len(text)
    # Any bytes decode as UTF-16, but then give code points that no text holds, and next to no ASCII.
    odd = sum(
        unicodedata.category(c) in ("Cc", "Cn", "Co") or c == "\ufffd"
        for c in text
        if c not in "\t\n\f\r\x1b"
    )
    if not encoding.endswith(("le", "be")):  # it has a byte order mark
        return odd > 1 + 0.05 * len(text)
    return odd > 0.005 * len(text) or sum(map(str.isascii, text)) < 0.02 * len(text)


def _doubt(data: bytes, text: str, encoding: str, confidence: float) -> str:
    if data.isascii() or encoding.startswith(("utf-16", "utf-32")):
        return ""
    if encoding.startswith("utf-8"):
        # A file that is still being written may end in the middle of a letter.
        return MIXED if text.count("\ufffd", 0, -1) > data.count("\ufffd".encode()) else ""
    # chardet is as unsure of a short legacy file, which it reads well, as of a mixed one, which it garbles.
    if (confidence < 0.2 and _is_mostly_utf8(data)) or (
        len(text) == len(data) and _UTF8_IN_A_WORD.search(data)
    ):
        return MIXED
    # With few letters to go by, a rare encoding may win by chance.
    is_guess = confidence < 0.05 and len(data) - len(data.decode("ascii", "ignore")) < 100
    return UNSURE if is_guess and not _COMMON.match(encoding) else ""


def _is_mostly_utf8(data: bytes) -> bool:
    """Whether at least half of the runs of bytes beyond ASCII, by their length, are valid UTF-8."""
    valid = total = 0
    for match in _NOT_ASCII.finditer(data):
        total += len(run := match[0])
        kept = len(run.decode("utf-8", "ignore").encode())
        # Parts of any long run are valid by chance, and so is a letter with a closing quote, as in „Gruß“.
        if kept >= 0.9 * len(run) and (len(run) > 2 or run[0] < 0xC7):
            valid += kept
    return valid * 2 >= total
