"""A file's text as the catalog keeps it: in compressed blocks of whole lines, each of a single source.

`grep` reads the blocks as they are. A passage's text is a span of one block.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, cast

import cramjam

from ..damage import reporting_damage
from ..records import Passage

_BLOCK_BYTES = 32_000
_MOST_BYTES = 8 * _BLOCK_BYTES  # here a block ends even within a line

_lz4 = cast(Any, cramjam).lz4  # of the compressors, it is several times the quickest to undo


class Block(NamedTuple):
    source: int
    first: int  # the ordinal of its first passage
    spans: bytes  # for each passage, where its text starts and ends
    text: bytes  # UTF-8, with the gaps between the passages

    def packed(self) -> tuple[int, int, bytes, bytes]:
        return self.source, self.first, self.spans, bytes(_lz4.compress_block(self.text))

    @staticmethod
    def unpacked(source: int, first: int, spans: bytes, data: bytes) -> "Block":
        try:
            return Block(source, first, spans, bytes(_lz4.decompress_block(data)))
        except Exception:
            with reporting_damage(cast(Any, cramjam).DecompressionError):
                raise

    def ordinal_at(self, offset: int) -> int:
        """A gap belongs to the passage after it, or else to the last."""
        return self.first + bisect_right(array("I", self.spans)[1:-1:2], offset)

    def holds(self, ordinal: int) -> bool:
        return 0 <= ordinal - self.first < len(self.spans) // 8

    def text_of(self, ordinal: int) -> str:
        start, end = array("I", self.spans[8 * (ordinal - self.first) :][:8])
        return self.text[start:end].decode()


def joined(blocks: Sequence[Block]) -> Block:
    """Of neighbours from one source."""
    if len(blocks) == 1:
        return blocks[0]
    starts = accumulate((len(block.text) for block in blocks), initial=0)
    spans = [
        start + at for block, start in zip(blocks, starts, strict=False) for at in array("I", block.spans)
    ]
    return blocks[0]._replace(
        spans=array("I", spans).tobytes(), text=b"".join([each.text for each in blocks])
    )


def blocks_of(passages: Sequence[Passage], source: int, tail: str) -> Iterator[Block]:
    """`source` is the file's own, and `tail` the white space after its last passage."""
    first, spans, text = 0, array("I"), bytearray()
    for passage in passages:
        gap, is_other = passage.chunk.gap.encode(), passage.source.id != source
        if spans and (is_other or len(text) > (_BLOCK_BYTES if b"\n" in gap else _MOST_BYTES)):
            cut = 0 if is_other else gap.find(b"\n") + 1
            yield Block(source, first, spans.tobytes(), bytes(text + gap[:cut]))
            first, spans, text, gap = passage.ordinal, array("I"), bytearray(), gap[cut:]
        source = passage.source.id
        text += gap
        spans.append(len(text))
        text += passage.chunk.text.encode()
        spans.append(len(text))
    if text or tail:
        yield Block(source, first, spans.tobytes(), bytes(text + tail.encode()))
