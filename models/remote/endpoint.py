"""An OpenAI-compatible embeddings endpoint as the embedder.

A name does not tell which model answers, so a model is known by its vector for a probe text. Each model
that has stood behind the name keeps a card, and gets its fingerprint back when it returns.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ...background import Pool
from ...errors import FindwellError
from ..cache import Card, digest, endpoint_folder, slug
from ..pooling import Described
from ..priority import in_foreground
from ..probes import measure_floor
from ..protocols import Vectors
from ..settings import ModelSettings
from .client import connect, host
from .embeddings import Requests

_BATCH = 31  # and the probe; some servers take at most 32 texts
_BULK_TIMEOUT = 120.0
_QUERY_TIMEOUT = 30.0  # long enough for a local server to load its model
_START_TIMEOUT = 10.0
# Batching and 8-bit arithmetic move a vector a little. It may move by this share of the distance between
# unrelated texts, and always by the least drift.
_DRIFT_SHARE, _LEAST_DRIFT = 0.03, 0.005

_requests = Pool(4)


def endpoint_embedder(settings: ModelSettings) -> "EndpointEmbedder":
    """For the model that is served now, or for the last one while the endpoint is down."""
    last = Card.read(endpoint_folder(settings.base_url, settings.embedder))
    try:
        return EndpointEmbedder(_identify(settings, _START_TIMEOUT if last else _QUERY_TIMEOUT), settings)
    except FindwellError:
        if not last:
            raise
        return EndpointEmbedder(last, settings)


def _identify(settings: ModelSettings, timeout: float) -> Card:
    """The card of the model that answers now, which also becomes the endpoint's current card."""
    with connect(settings.base_url, settings.api_key_env, timeout=timeout, retries=0) as client:
        probe = Requests(client, settings).probe()
    folder = endpoint_folder(settings.base_url, settings.embedder)
    last = Card.read(folder)
    known = [card for card in (last, *map(Card.read, sorted(folder.glob("*/")))) if card]
    card = next((each for each in known if _is_same(each, probe)), None) or _new_card(settings, probe, known)
    if card != last:
        with suppress(OSError):  # without a cache, the next start measures again
            for each in filter(None, (last, card)):
                (folder / each.fingerprint).mkdir(parents=True, exist_ok=True)
                each.write(folder / each.fingerprint)
            card.write(folder)
    return card


def _new_card(settings: ModelSettings, probe: Vectors, known: list[Card]) -> Card:
    card = Card(dimensions=len(probe), probe=[round(value, 6) for value in probe.tolist()])
    card = replace(card, floor=measure_floor(EndpointEmbedder(card, settings)))
    for old in known:
        # Cards of version 0.1 have no probe, but their floor tells models apart nearly as well.
        if not old.probe and old.dimensions == card.dimensions and abs(old.floor - card.floor) < 0.01:
            return replace(old, probe=card.probe)
    # With the address, since two servers may treat the same model's input differently.
    key = digest(settings.base_url, settings.embedder, len(probe), _simhash(probe))
    if any(old.fingerprint.endswith(key) for old in known):
        key = digest(key, card.probe)
    return replace(card, fingerprint=f"endpoint-{slug(settings.embedder)}-{key}")


def _simhash(vector: Vectors) -> list[bool]:
    """Signs along 64 fixed directions. Rounding seldom flips one, so a lost card gets the same name again."""
    directions = np.sin(np.outer(np.arange(1, 65), np.arange(1, len(vector) + 1) ** 2))
    return (directions @ vector > 0).tolist()


def _is_same(card: Card, probe: Vectors) -> bool:
    if len(card.probe) != len(probe):
        return False
    # Between unit vectors, half the squared distance is 1 less the cosine.
    drift = float(np.square(probe - np.array(card.probe)).sum()) / 2
    return drift <= max(_DRIFT_SHARE * (1 - card.floor), _LEAST_DRIFT)


class EndpointEmbedder(Described):
    def __init__(self, card: Card, settings: ModelSettings) -> None:
        super().__init__(card)
        self._settings = settings
        client = connect(settings.base_url, settings.api_key_env, timeout=_BULK_TIMEOUT, retries=3)
        self._patient = Requests(client, settings)
        self._hasty = Requests(client.with_options(timeout=_QUERY_TIMEOUT, max_retries=0), settings)

    def embed_query(self, text: str) -> Vectors:
        return self._hasty.embed([text], self._check)[0]

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        batches = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
        if in_foreground():
            found = [self._hasty.embed(batch, self._check) for batch in batches]
        else:
            found = _requests.map(lambda batch: self._patient.embed(batch, self._check), batches)
        return np.concatenate(found) if found else self._average([], [])

    def _check(self, probe: Vectors) -> None:
        if not self.card.probe:  # an old card, and the endpoint was down at the start
            served = _identify(self._settings, _QUERY_TIMEOUT)
            self.card = served if served.fingerprint == self.fingerprint else self.card
        if not _is_same(self.card, probe):
            raise FindwellError(
                f"The endpoint at {host(self._settings.base_url)} now serves another model under the same "
                "name: restore the old one, or restart findwell to index with the new one."
            )
