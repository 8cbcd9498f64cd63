"""Any text file with no structure that findwell knows."""

from ...document import Block, Document
from ..decoding import decode_noting


def read(data: bytes) -> Document:
    text, note = decode_noting(data)
    return Document("", (Block(text),), note, verbatim=True)
