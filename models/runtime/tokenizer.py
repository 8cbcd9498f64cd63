"""Text to token ids, by whichever library preparation found to be both right and quick to load."""

import json
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...text import scrubbed
from .shutdown import native

SPEC = "tokens.json"
VOCABULARY = "vocabulary"
IDS = "ids.npy"

# A far longer run of one character overflows the stack of tiktoken's pattern matcher.
_SLICE = 50_000

Encode = Callable[[str], list[int]]


@dataclass(frozen=True, slots=True)
class Tokens:
    """One input to a model, with its special tokens."""

    ids: list[int]
    second: int  # where the tokens of type 1 start; the length if there are none


class Tokenizer:
    def __init__(self, folder: Path) -> None:
        spec = json.loads((folder / SPEC).read_bytes())
        self._encode = _LIBRARIES[spec["library"]](folder, spec)
        self._before: list[int] = spec["before"]
        self._between: list[int] = spec["between"]
        self._after: list[int] = spec["after"]
        self._typed_tail: int | None = spec["typed_tail"]

    @native()
    def encode(self, text: str) -> list[int]:
        """Text that spells a special token stays text."""
        text = well_formed(text)
        slices = (text[start : start + _SLICE] for start in range(0, len(text), _SLICE))
        return list(chain.from_iterable(map(self._encode, slices)))

    def parts(self, prompt: str, text: str, limit: int) -> list[Tokens]:
        """The text in as few inputs as hold it, each under the prompt."""
        ids = self.encode(prompt + text)
        lead = len(self.encode(prompt.rstrip())) if prompt else 0
        head, body = self._before + ids[:lead], ids[lead:]
        spans = even_spans(len(body), limit - len(head) - len(self._after))
        parts = (head + body[start:end] + self._after for start, end in spans)
        return [Tokens(part, len(part)) for part in parts]

    def pair(self, query: list[int], passage: list[int], limit: int) -> Tokens:
        """Both in one input. The longer is cut first."""
        room = limit - len(self._before) - len(self._between) - len(self._after)
        query = query[: max(room // 2, room - len(passage))]
        head = self._before + query + self._between
        ids = head + passage[: room - len(query)] + self._after
        return Tokens(ids, len(ids) if self._typed_tail is None else len(head) - self._typed_tail)


def even_spans(length: int, room: int) -> list[tuple[int, int]]:
    """Cut evenly, so that the parts' vectors deserve equal weight."""
    count = max(1, -(-length // max(1, room)))
    return list(pairwise(length * part // count for part in range(count + 1)))


def well_formed(text: str) -> str:
    """Fit to encode, and with accents composed, as models learnt them."""
    return unicodedata.normalize("NFC", scrubbed(text))


def _tiktoken(folder: Path, spec: dict[str, Any]) -> Encode:
    import tiktoken

    data = (folder / VOCABULARY).read_bytes()
    ends: list[int] = np.load(folder / IDS).tolist()
    ranks = {data[start:end]: rank for rank, (start, end) in enumerate(pairwise(ends))}
    # A pruned vocabulary can lack single bytes. The original drops those, where tiktoken would panic.
    size = len(ranks)
    for byte in range(256):
        ranks.setdefault(bytes([byte]), len(ranks))
    encoding = tiktoken.Encoding("", pat_str=spec["pattern"], mergeable_ranks=ranks, special_tokens={})
    ranks.clear()  # 20 MB that the encoding has copied, and would keep only in order to be pickled
    return lambda text: [token for token in encoding.encode_ordinary(text) if token < size]


def _sentencepiece(folder: Path, _spec: dict[str, Any]) -> Encode:
    import sentencepiece

    processor: Any = sentencepiece.SentencePieceProcessor(model_proto=(folder / VOCABULARY).read_bytes())
    model_ids = np.load(folder / IDS)
    return lambda text: model_ids[processor.encode(text)].tolist()


def _tokenizers(folder: Path, _spec: dict[str, Any]) -> Encode:
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(folder / VOCABULARY))
    tokenizer.encode_special_tokens = True
    return lambda text: tokenizer.encode(text, add_special_tokens=False).ids


_LIBRARIES = {"tiktoken": _tiktoken, "sentencepiece": _sentencepiece, "tokenizers": _tokenizers}
