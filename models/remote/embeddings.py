"""Requests to an OpenAI-compatible embeddings endpoint, and what its refusals mean."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import openai

from ..pooling import average
from ..protocols import Refused, Vectors
from ..runtime.tokenizer import well_formed
from ..settings import ModelSettings
from .client import explain, host

# Stored cards hold this text's vector, so it must never change.
PROBE = "Swifts sleep aloft, and pump 7 needs a new seal by Friday."

# The statuses that one text can cause. A firewall that dislikes a text answers 403.
_ABOUT_CONTENT = (400, 403, 406, 413, 415, 422, 451, 500)
_TOO_LONG = re.compile(
    r"too (large|long)|context (length|size|window)|maximum.*tokens|exceeds", re.IGNORECASE
)
_FAILURES = (openai.OpenAIError, AttributeError, TypeError, ValueError)


class _NotFinite(ValueError):
    """Some models overflow on certain texts."""


class Requests:
    def __init__(self, client: openai.OpenAI, settings: ModelSettings) -> None:
        self._client, self._settings = client, settings

    def probe(self) -> Vectors:
        try:
            return self._send([PROBE])[0]
        except _FAILURES as error:
            raise explain(self._settings.base_url, error) from None

    def embed(self, texts: Sequence[str], check: Callable[[Vectors], None]) -> Vectors:
        """`check` is given the probe's vector from the model that answered, and may raise."""
        try:
            return self._embed([well_formed(text) if text.strip() else "." for text in texts], check)
        except _FAILURES as error:
            raise explain(self._settings.base_url, error) from None

    def _embed(self, texts: list[str], check: Callable[[Vectors], None]) -> Vectors:
        try:
            # In the same request, so that no change of model can fall between the texts and their check.
            rows = self._send([*texts, PROBE])
        except (openai.APIStatusError, _NotFinite) as error:
            if not _may_be_content(error):
                raise
            # llama.cpp refuses with a status that the library would retry.
            once = Requests(self._client.with_options(max_retries=0), self._settings)
            if _is_too_long(error) and (len(texts) > 1 or len(texts[0]) >= 64):
                return once._in_halves(texts, check)
            return once._without_probe(texts, check)
        check(rows[-1])
        return rows[:-1]

    def _in_halves(self, texts: list[str], check: Callable[[Vectors], None]) -> Vectors:
        """No endpoint tells its limit beforehand, so halve what it refuses."""
        if len(texts) > 1:
            middle = len(texts) // 2
            return np.concatenate([self._embed(half, check) for half in (texts[:middle], texts[middle:])])
        middle = len(texts[0]) // 2
        return average(self._embed([texts[0][:middle], texts[0][middle:]], check), [2])

    def _without_probe(self, texts: list[str], check: Callable[[Vectors], None]) -> Vectors:
        """The texts are at fault only if they fail again, between two probes that succeed."""
        check(self.probe())
        try:
            return self._send(texts)
        except (openai.APIStatusError, _NotFinite) as error:
            if not _may_be_content(error):
                raise
            cause = "no numbers" if isinstance(error, _NotFinite) else f"HTTP {error.status_code}"
            raise Refused(
                f"The endpoint at {host(self._settings.base_url)} takes other texts but not this one "
                f"({cause}): its log may say why."
            ) from None
        finally:
            check(self.probe())

    def _send(self, texts: list[str]) -> Vectors:
        reply = self._client.embeddings.create(model=self._settings.embedder, input=texts)
        items = sorted(reply.data, key=lambda item: item.index or 0)  # Gemini leaves out an index of 0
        rows = np.array([item.embedding for item in items], np.float32)
        if rows.ndim != 2 or len(rows) != len(texts) or not rows.size:
            raise ValueError("not one vector for each text")
        if not np.isfinite(rows).all():
            raise _NotFinite
        return average(rows, [1] * len(rows))


def _may_be_content(error: openai.APIStatusError | _NotFinite) -> bool:
    return isinstance(error, _NotFinite) or error.status_code in _ABOUT_CONTENT


def _is_too_long(error: openai.APIStatusError | _NotFinite) -> bool:
    return not isinstance(error, _NotFinite) and bool(
        error.status_code == 413 or _TOO_LONG.search(error.message)
    )
