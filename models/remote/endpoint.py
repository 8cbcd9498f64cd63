"""An OpenAI-compatible embeddings endpoint as the embedder."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import openai

from ...background import Pool
from ...errors import FindwellError
from ..cache import Card, digest, endpoint_folder, slug
from ..pooling import Described, average
from ..priority import in_foreground
from ..probes import ENGLISH, measure_floor
from ..protocols import Vectors
from ..runtime.tokenizer import well_formed
from ..settings import ModelSettings
from .client import connect, explain, host

_BATCH = 32
_BULK_TIMEOUT = 120.0
_QUERY_TIMEOUT = 30.0  # long enough for a local server to load its model
_TOO_LONG = re.compile(
    r"too (large|long)|context (length|size|window)|maximum.*tokens|exceeds", re.IGNORECASE
)

_requests = Pool(4)


def endpoint_embedder(settings: ModelSettings) -> "EndpointEmbedder":
    """Only the first use asks the endpoint anything, so keyword search starts while it is down."""
    folder = endpoint_folder(settings.base_url, settings.embedder)
    if card := Card.read(folder):
        return EndpointEmbedder(card, settings)
    probe = EndpointEmbedder(Card(), settings)
    dimensions = len(probe.embed_query(ENGLISH[0][0]))
    # With the address, since a server may answer to any name with the one model that it has loaded.
    fingerprint = (
        f"endpoint-{slug(settings.embedder)}-{digest(settings.base_url, settings.embedder, dimensions)}"
    )
    card = replace(probe.card, fingerprint=fingerprint, dimensions=dimensions, floor=measure_floor(probe))
    with suppress(OSError):  # without a cache, the next start measures again
        folder.mkdir(parents=True, exist_ok=True)
        card.write(folder)
    return EndpointEmbedder(card, settings)


class EndpointEmbedder(Described):
    def __init__(self, card: Card, settings: ModelSettings) -> None:
        super().__init__(card)
        self._settings = settings
        self._patient = connect(settings.base_url, settings.api_key_env, timeout=_BULK_TIMEOUT, retries=3)
        self._hasty = self._patient.with_options(timeout=_QUERY_TIMEOUT, max_retries=0)

    def embed_query(self, text: str) -> Vectors:
        return self._embed(self._hasty, [text])[0]

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        batches = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
        if in_foreground():
            found = [self._embed(self._hasty, batch) for batch in batches]
        else:
            found = _requests.map(lambda batch: self._embed(self._patient, batch), batches)
        return np.concatenate(found) if found else self._average([], [])

    def _embed(self, client: openai.OpenAI, texts: Sequence[str]) -> Vectors:
        try:
            vectors = self._request(client, [well_formed(text) if text.strip() else "." for text in texts])
        except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
            raise explain(self._settings.base_url, error) from None
        if self.dimensions not in (0, vectors.shape[1]):
            folder = endpoint_folder(self._settings.base_url, self._settings.embedder)
            raise FindwellError(
                f"The endpoint at {host(self._settings.base_url)} now serves another model: "
                f"restore it, or delete {folder} to index with the new one."
            )
        return vectors

    def _request(self, client: openai.OpenAI, texts: Sequence[str]) -> Vectors:
        try:
            reply = client.embeddings.create(model=self._settings.embedder, input=list(texts))
        except openai.APIStatusError as error:
            # No endpoint tells its limit beforehand, so halve what it refuses.
            too_long = error.status_code == 413 or _TOO_LONG.search(error.message)
            if not too_long or error.status_code == 429 or (len(texts) == 1 and len(texts[0]) < 64):
                raise
            client = client.with_options(max_retries=0)  # llama.cpp refuses with a status that is retried
            if len(texts) > 1:
                middle = len(texts) // 2
                return np.concatenate(
                    [self._request(client, half) for half in (texts[:middle], texts[middle:])]
                )
            middle = len(texts[0]) // 2
            return average(self._request(client, [texts[0][:middle], texts[0][middle:]]), [2])
        rows = np.array(
            [item.embedding for item in sorted(reply.data, key=lambda item: item.index)], np.float32
        )
        if rows.ndim != 2 or len(rows) != len(texts) or not rows.size or not np.isfinite(rows).all():
            raise ValueError("not one vector for each text")
        return average(rows, [1] * len(rows))
