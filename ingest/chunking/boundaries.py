"""Where to cut a section that is too long for one chunk.

Each cut falls on the strongest kind of boundary within reach. Among boundaries of one kind, the
choice rests on the text beside each and on how full it leaves the chunk. Neither depends on where
the chunk began, so after an edit the cuts soon fall back into their old places.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import log
from zlib import crc32

from ...text import LATIN_SENTENCE_END, OTHER_SENTENCE_END, STOPS
from ..document import Block, Kind

# A small letter after a Latin stop shows an abbreviation ("e.g. this").
_SENTENCE = rf"{LATIN_SENTENCE_END}(?![\sa-z])|{OTHER_SENTENCE_END}"
SENTENCE_OR_LINE = re.compile(rf"{_SENTENCE}|\n\s*")
_PARAGRAPH = r"\n(?:[ \t]*\n)++"
_ITEM = r"\n(?=[ \t]*(?:[-*+•]|\d{1,3}[.)])\s)"
_WITHIN_LINE = (r"[;:,]\s+|[、，；：،؛]\s*", r"[\s\u200b]+", r"[,;>}\]/&|]")


def _ladder(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in (*patterns, *_WITHIN_LINE)]


def _indented(most: int) -> str:
    """A line that starts something, at this depth or less."""
    return rf"(?=(?: {{0,{most}}}|\t{{0,{most // 4}}})[^\s)\]}}])"


# Prose is often wrapped in mid-sentence, so there a bare line end ranks below a full stop.
_PROSE = _ladder(_PARAGRAPH, rf"{_ITEM}|\n(?<=[.!?{STOPS}]\n)", _SENTENCE, r"\n")
_LADDERS: dict[Kind, list[re.Pattern[str]]] = {
    "code": _ladder(
        *(_PARAGRAPH + _indented(depth) for depth in (0, 4)),
        _PARAGRAPH,
        *(r"\n" + _indented(depth) for depth in (0, 2, 4, 8)),
        r"\n",
        r"[}\]],|[;}]",
    ),
    "table": _ladder(r"\n", _SENTENCE),
}
_SPACE = re.compile(r"\s*")
_INDENT = 32  # deeper than this, the white space before a chunk is not worth keeping in it

Shifts = Callable[[str], dict[int, float]]  # offsets in a text, with how far its subject turns there


def size(text: str) -> int:
    return len(text) if text.isascii() else len(unicodedata.normalize("NFC", text).encode())


def text_start(text: str, at: int) -> int:
    """Where the next text starts, with its indentation if it opens a line."""
    match = _SPACE.match(text, at)
    end = match.end() if match else at
    line = text.rfind("\n", max(end - _INDENT, at - 1, 0), end) + 1
    return line if line or (at == 0 and end < _INDENT) else end


@dataclass(slots=True)
class _Cutter:
    text: str
    limit: int
    starts: list[int]  # of the blocks
    kinds: list[Kind]
    edges: list[int]  # the block starts where a cut may fall: all but those just below a heading
    whole: list[bool]  # whether each block is a table or a definition that fits in one chunk
    shifts: dict[int, float]

    def cuts(self) -> Iterator[int]:
        start = text_start(self.text, 0)
        while (reach := self._reach(start)) < len(self.text):
            cut = self._cut(start, reach)
            yield cut
            start = text_start(self.text, cut)

    def _reach(self, start: int) -> int:
        window = self.text[start : start + self.limit]
        if not window.isascii():
            window = window.encode()[: self.limit].decode(errors="ignore")
        return start + len(window)

    def _cut(self, start: int, reach: int) -> int:
        room, left = reach - start, len(self.text) - start
        block = bisect_right(self.starts, start) - 1
        while block + 1 < len(self.kinds) and self.kinds[block] == "heading" and self.starts[block] < reach:
            block += 1
        body = self.starts[block] if self.starts[block] < reach - room // 4 else start
        low, high = max(start + room // 4, body + 1), min(reach, len(self.text) - room // 4)
        for candidates in self._boundaries(start, low, high, reach):
            if candidates and self.shifts:
                return max(candidates, key=lambda at: self.shifts.get(at, 0) + (at - start) / room / 4)
            if candidates and left <= 2 * room:  # the last two chunks share what is left
                return min(candidates, key=lambda at: abs(at - start - left / 2))
            if candidates:
                return max(candidates, key=lambda at: self._tiebreak(at) + (at - start) / room)
        cut = min(high, start + left // 2 + 1)
        while cut > low and unicodedata.category(self.text[cut]) in ("Mn", "Mc", "Me", "Cf"):
            cut -= 1
        return cut

    def _boundaries(self, start: int, low: int, high: int, reach: int) -> Iterator[Sequence[int]]:
        """The places to cut, strongest kind first."""
        block = bisect_right(self.starts, high) - 1
        ladder = _LADDERS.get(self.kinds[block], _PROSE)
        edges = self.edges[bisect_left(self.edges, low) : bisect_right(self.edges, high)]
        if self.shifts and ladder is _PROSE:
            turns = [at for at in self._matches(SENTENCE_OR_LINE, low, high) if at in self.shifts]
            yield edges + turns
        yield edges
        if self.whole[block]:  # keeping it so is worth a small chunk before or after it
            yield [at for at in self.starts[block + 1 : block + 2] if at <= reach]
            if self.starts[block] > start and self.kinds[block - 1] != "heading":
                yield [self.starts[block]]
        for pattern in ladder:
            yield self._matches(pattern, low, high)

    def _matches(self, pattern: re.Pattern[str], low: int, high: int) -> list[int]:
        # The search runs on a little, so that a pattern can look at what follows its boundary.
        return [at for match in pattern.finditer(self.text, low, high + 16) if (at := match.end()) <= high]

    def _tiebreak(self, at: int) -> float:
        """Content-defined chunking: a hash of the nearby text picks among equal cuts.

        So an edit moves only the cuts near it.
        """
        return -0.4 * log((crc32(self.text[max(at - 12, 0) : at + 36].encode()) + 1) / 2**32)


def _restore(cuts: Sequence[int], composed: str, text: str) -> Iterator[int]:
    """Offsets in the NFC form of a text, as offsets in the text. Both decompose to the same length."""

    def length(part: str) -> int:
        return len(unicodedata.normalize("NFD", part))

    done = at = 0
    for cut in cuts:
        wanted = length(composed[done:cut])
        at += bisect_left(range(wanted), wanted, key=lambda count, at=at: length(text[at : at + count]))
        done = cut
        yield at


def find_cuts(blocks: Sequence[Block], text: str, limit: int, shifts: Shifts | None) -> Sequence[int]:
    """The offsets at which to cut the blocks' joined text, so that no piece is over `limit` bytes."""
    # Working on NFC gives the same chunks whichever Unicode form a file was saved in.
    parts = [unicodedata.normalize("NFC", block.text) for block in blocks]
    composed = "".join(parts).rstrip()
    if len(composed) <= limit and size(composed) <= limit:
        return ()
    kinds: list[Kind] = [block.kind for block in blocks]
    starts = [0, *accumulate(map(len, parts[:-1]))]
    whole = [
        kind in _LADDERS and size(part.rstrip()) <= limit for kind, part in zip(kinds, parts, strict=True)
    ]
    edges = [starts[index] for index in range(1, len(blocks)) if kinds[index - 1] != "heading"]
    turns = shifts(composed) if shifts and "prose" in kinds else {}
    cuts = list(_Cutter(composed, limit, starts, kinds, edges, whole, turns).cuts())
    return cuts if text.startswith(composed) else list(_restore(cuts, composed, text))
