"""Finds base64, which is no use to a search and can outweigh the text around it."""

import re
import string
from collections.abc import Iterator
from dataclasses import replace

from ..document import Block, Document

_ALPHABET = (string.ascii_letters + string.digits + "+/").encode()
_MASK = bytes(byte in _ALPHABET for byte in range(256))
_RUN = bytes([True]) * 60
_CHARACTER = "[A-Za-z0-9+/]"
# A line end as it is in a file or a quotation, in a string of JSON, or in XML.
_LINE_END = r"(?:(?:&#(?:13|xD);)?\n[ \t>]*+|(?:\\r)?\\n|(?:&#(?:1[03]|x[AD]);){1,2})"
_LAST_LINE = rf"{_LINE_END}(?:{_CHARACTER}+(?==)|(?:{_CHARACTER}{{4}}){{4,}}$)"
_WRAPPED = re.compile(
    rf"{_CHARACTER}{{60,}}(?:(?:{_LINE_END}{_CHARACTER}{{60,}})++(?:{_LAST_LINE})?)?=?=?", re.M
)
_SHORTEST = 256  # keys, tokens and digests are shorter, and people search for those


def _is_base64(run: str) -> bool:
    # Hex, gene sequences and paths use the same characters, but not all the kinds in like shares.
    sample = run[:: len(run) // 512 + 1]
    shares = (sum(map(kind, sample)) / len(sample) for kind in (str.isupper, str.islower))
    return min(shares) > 0.2 and any(map(str.isdigit, sample))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    text = text.replace("\\/", "//")  # JSON may escape its slashes
    # Searching a mask is far faster than letting the pattern try every word.
    mask = text.encode("ascii", "replace").translate(_MASK)
    end = 0
    while (start := mask.find(_RUN, end)) >= 0 and (match := _WRAPPED.match(text, start)):
        end = match.end()
        if text.endswith(";base64,", 0, start) or (end - start >= _SHORTEST and _is_base64(match[0])):
            yield start, end


def _split(block: Block) -> Iterator[Block]:
    done = 0
    for start, end in () if block.rows else _spans(block.text):
        yield replace(block, text=block.text[done:start], header_at=block.header_at - done)
        yield replace(block, text="\n" * block.text.count("\n", start, end), kind="payload")
        done = end
    yield replace(block, text=block.text[done:], header_at=block.header_at - done) if done else block


def set_aside(document: Document, text: str) -> Document:
    """Make each payload a block of its own, which keeps only its line ends. `text` is the whole text."""
    if not any(_spans(text)):
        return document
    return _apart(document)


def _apart(document: Document) -> Document:
    blocks = tuple(piece for block in document.blocks for piece in _split(block))
    return replace(document, blocks=blocks, parts=tuple(map(_apart, document.parts)))
