"""Charset labels as mail programs mean them, and the headers that use them."""

import codecs
import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from functools import lru_cache

import webencodings

from ..decoding import decode_noting

# What mailers say when they have not looked.
_UNKNOWN = {"", "ascii", "us-ascii", "ansi_x3.4-1968", "unknown-8bit", "x-unknown", "x-user-defined"}
# Mail programs read these with their vendors' additions, as browsers do.
_SUPERSETS = {"gbk": "gb18030", "iso2022_jp": "iso2022_jp_ext", "euc_jp": "euc_jis_2004"}
_WORD = r"=\?[\w*.:-]++\?[BbQq]\?[ ->@-~]*+\?="  # RFC 2047
_ENCODED_WORDS = re.compile(rf"{_WORD}(?: ?{_WORD})*+", re.ASCII)


@lru_cache(256)
def _codec(charset: str) -> str:
    if charset in _UNKNOWN:
        return ""
    try:
        # The web's table reads shift_jis as cp932 and iso-8859-1 as cp1252.
        # It refuses some that mail still uses, by calling them "replacement".
        known = webencodings.lookup(charset) or webencodings.lookup(codecs.lookup(charset).name)
        name = known.codec_info.name if known and known.name != "replacement" else charset
        b"a".decode(name, "replace")  # Python also has codecs that are no charsets, such as base64
    except (LookupError, ValueError):
        return ""
    return _SUPERSETS.get(name, name)


def text_of(data: bytes, charset: str) -> str:
    """With "\\n" for every line end. Only text with no usable label has its encoding detected."""
    return text_noting(data, charset)[0]


def text_noting(data: bytes, charset: str) -> tuple[str, str]:
    """The text, and a note if it may be misread."""
    codec = _codec(charset.strip().lower())
    if codec.startswith("utf-16") and data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        codec = "utf-16"
    if not codec and (not data.isascii() or b"\x1b" in data):  # ISO-2022-JP is ASCII with escapes
        return decode_noting(data)
    return data.decode(codec or "ascii", "replace").replace("\r\n", "\n").replace("\r", "\n"), ""


def raw_bytes(value: str) -> bytes:
    """The bytes that the `email` package read this from."""
    return value.encode("utf-8", "surrogateescape")


def _unlabelled(data: bytes, charset: str) -> str:
    """A header's bare bytes are UTF-8 by RFC 6532. Older mailers wrote them in the body's charset."""
    if b"\x1b" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode()
    return text_of(data, "" if charset.startswith("utf") else charset)


def _encoded_words(run: re.Match[str]) -> str:
    """Decoded together, since mailers split a character between two words."""
    try:
        words = decode_header(run[0])
    except HeaderParseError:
        return run[0]
    # A language may follow the charset, after a star.
    return "".join(text_of(word, (charset or "").partition("*")[0]) for word, charset in words)


def header_text(value: str, charset: str = "") -> str:
    """A header on one line. `email.policy.default` is many times slower, and raises on odd ones."""
    if "\x1b" in value or not value.isascii():
        value = _unlabelled(raw_bytes(value), charset)
    value = " ".join(value.split())
    return " ".join(_ENCODED_WORDS.sub(_encoded_words, value).split()) if "=?" in value else value
