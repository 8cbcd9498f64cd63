"""The models as sentence-transformers runs them: on a GPU, and as the measure for a prepared graph."""

import threading
import time
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, cast

import numpy as np
import sentence_transformers
import torch
from transformers.utils import logging

from ..cache import Card, Role
from ..pooling import Described
from ..priority import background, foreground, in_foreground
from ..protocols import Vectors
from .shutdown import native
from .tokenizer import even_spans, well_formed

_BATCH = 32


def open_original(role: Role, folder: str, device: str) -> Any:
    cast(Any, logging).disable_progress_bar()
    kinds = {
        "embedder": sentence_transformers.SentenceTransformer,
        "reranker": sentence_transformers.CrossEncoder,
    }
    model: Any = kinds[role](
        folder,
        device=device,
        local_files_only=True,
        trust_remote_code=False,
        model_kwargs={"dtype": torch.float32},
    )
    model.tokenizer.split_special_tokens = True
    return model.eval()


def find_gpu(*, apple: bool) -> str | None:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if apple and torch.backends.mps.is_available() else None


class TorchEmbedder(Described):
    def __init__(self, card: Card, model: Any) -> None:
        super().__init__(card)
        self._model = model
        self._lock = threading.Lock()  # the tokenizer changes its own settings at each call

    def embed_query(self, text: str) -> Vectors:
        with foreground():
            return self._embed(self._model.encode_query, self.card.query_prompt, [text])[0]

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._embed(self._model.encode_document, self.card.passage_prompt, texts)

    def _embed(self, encode: Any, prompt: str, texts: Sequence[str]) -> Vectors:
        cut = [self._parts(prompt, well_formed(text)) for text in texts]
        parts = [part for of_text in cut for part in of_text]
        order = sorted(range(len(parts)), key=lambda index: len(parts[index]))  # for little padding
        rows: dict[int, Vectors] = {}
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            with nullcontext() if in_foreground() else background(time.monotonic()), self._lock, native():
                found = encode([parts[index] for index in batch], batch_size=_BATCH, show_progress_bar=False)
            rows.update(zip(batch, found, strict=True))
        return self._average([rows[index] for index in range(len(parts))], [len(of_text) for of_text in cut])

    def _parts(self, prompt: str, text: str) -> list[str]:
        tokenizer = self._model.tokenizer
        if not getattr(tokenizer, "is_fast", False):  # such as a static model's, which has no limit
            return [text]
        with self._lock:
            room = self.card.max_tokens - len(tokenizer(prompt.rstrip())["input_ids"])
            encoded = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        starts = [0, *(start for start, _ in encoded["offset_mapping"][1:]), len(text)]
        return [text[starts[start] : starts[end]] for start, end in even_spans(len(starts) - 1, room)]


class TorchReranker:
    def __init__(self, card: Card, model: Any) -> None:
        self._model = model
        self._model.max_seq_length = card.max_tokens
        self._lock = threading.Lock()

    def score(self, query: str, passages: Sequence[str]) -> list[float]:
        pairs = [(well_formed(query), well_formed(passage)) for passage in passages]
        with foreground(), self._lock, native():
            logits = self._model.predict(pairs, activation_fn=torch.nn.Identity(), show_progress_bar=False)
        return np.asarray(logits, np.float64).tolist()
