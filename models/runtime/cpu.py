"""The embedder and the reranker on a CPU, from their prepared graphs."""

from collections.abc import Sequence
from pathlib import Path

from ...background import Pool, cores
from ..cache import Card
from ..pooling import Described
from ..priority import foreground, in_foreground
from ..protocols import Vectors
from .session import Network, Row
from .tokenizer import Tokenizer

_bulk = Pool(cores(), low_priority=True)


class CpuEmbedder(Described):
    def __init__(self, card: Card, tokenizer: Tokenizer, folder: Path) -> None:
        super().__init__(card)
        self._tokenizer = tokenizer
        self._network = Network(folder)

    def embed_query(self, text: str) -> Vectors:
        with foreground():
            return self._embed_now(self.card.query_prompt, [text])[0]

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        if in_foreground():
            return self._embed_now(self.card.passage_prompt, texts)
        # Longest first, so that no core is left alone with a long text at the end.
        distinct = sorted(set(texts), key=len, reverse=True)
        rows = dict(zip(distinct, _bulk.map(self._embed_between_searches, distinct), strict=True))
        return self._average(
            [row for text in texts for row in rows[text]], [len(rows[text]) for text in texts]
        )

    def _embed_now(self, prompt: str, texts: Sequence[str]) -> Vectors:
        parts = [self._tokenizer.parts(prompt, text, self.card.max_tokens) for text in texts]
        rows = self._network.run_now([part for of_text in parts for part in of_text])
        return self._average(rows, [len(of_text) for of_text in parts])

    def _embed_between_searches(self, text: str) -> list[Row]:
        parts = self._tokenizer.parts(self.card.passage_prompt, text, self.card.max_tokens)
        return [self._network.run_between_searches(part) for part in parts]


class CpuReranker:
    def __init__(self, card: Card, tokenizer: Tokenizer, folder: Path) -> None:
        self.card = card
        self._tokenizer = tokenizer
        self._network = Network(folder)

    def score(self, query: str, passages: Sequence[str]) -> list[float]:
        with foreground():
            encode, limit = self._tokenizer.encode, self.card.max_tokens
            asked = encode(self.card.query_prompt + query)
            pairs = [self._tokenizer.pair(asked, encode(passage), limit) for passage in passages]
            return [float(row[0]) for row in self._network.run_now(pairs)]
