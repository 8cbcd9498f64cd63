"""Any text file with no structure that findwell knows."""

from ...document import Block, Document
from ..decoding import decode


def read(data: bytes) -> Document:
    return Document("", (Block(decode(data)),), verbatim=True)
