"""Facts about text that several layers share."""

import os
import re
from urllib.parse import quote_from_bytes

BYTES_PER_TOKEN = 4  # a fair mean for UTF-8 in any script, where counting real tokens would need a model

# Scripts written without spaces, and Korean, whose particles are joined to the word. For `regex`, not `re`.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"

# A sentence ends at a stop, with its closing quotes and space. Latin stops need that space; others do not.
STOPS = "。！？｡।॥۔؟։።፧။។៕།"
_CLOSERS = "\"'”’»)\\]」』）】"
LATIN_SENTENCE_END = rf"[.!?…\u037e][{_CLOSERS}]*\s+"
OTHER_SENTENCE_END = rf"[{STOPS}][{STOPS}{_CLOSERS}]*\s*"

# Half an emoji from JSON, or a byte that is not UTF-8 from a file name or a shell. UTF-8 cannot hold these.
_SURROGATE = re.compile("[\ud800-\udfff]")


def scrubbed(text: str) -> str:
    """The text without its lone surrogates, so that it can be encoded."""
    return text if text.isascii() else _SURROGATE.sub("", text)


def printable(name: str) -> str:
    """A file's name with %XX for each byte that is not UTF-8, so that two such names stay apart."""
    return _SURROGATE.sub(lambda byte: quote_from_bytes(os.fsencode(byte[0])), name)
