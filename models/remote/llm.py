"""Imagined answers for HyDE, from an OpenAI-compatible chat endpoint."""

import re
import threading
import time
from concurrent.futures import wait
from functools import lru_cache
from typing import TYPE_CHECKING, Any, cast

from ...background import in_background
from ...errors import FindwellError
from ..runtime.tokenizer import well_formed
from ..settings import HydeSettings

if TYPE_CHECKING:
    from openai import OpenAI

_INSTRUCTION = (
    "Write one short passage that answers the question, as it might appear in a document on the subject. "
    "Write in the same language as the question. If you do not know the facts, make up likely ones. "
    "Give only the passage."
)
_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)


class PassageWriter:
    def __init__(self, settings: HydeSettings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._client: OpenAI | None = None
        # Replaced as the server refuses them, so that only the first query pays for finding out.
        self._options: dict[str, Any] = {
            "temperature": settings.temperature,
            "max_tokens": settings.max_tokens,
        }
        self._remembered = lru_cache(maxsize=128)(self._write)

    def write(self, query: str) -> list[str]:
        """The distinct passages that came before the deadline. With none, a FindwellError says why."""
        if not self._settings.base_url:  # the library would choose a host of its own
            raise FindwellError("No LLM configured and no `hypotheticals` given; write some and pass them.")
        return list(self._remembered(well_formed(query)))

    def _write(self, query: str) -> tuple[str, ...]:
        from .client import connect, explain  # the library takes half a second to import

        settings = self._settings
        with self._lock:
            client = self._client or connect(
                settings.base_url, settings.api_key_env, timeout=settings.timeout, retries=0
            )
            self._client = client
        deadline = time.monotonic() + settings.timeout
        # A request for each passage, since many servers ignore or refuse `n`.
        requests = [
            in_background(lambda: self._ask(client, query, deadline)) for _ in range(settings.passages)
        ]
        done, late = wait(requests, settings.timeout)
        passages = [request.result() for request in requests if request in done and not request.exception()]
        if any(passages):
            return tuple(dict.fromkeys(filter(None, passages)))
        failure = next(filter(None, (request.exception() for request in done)), None)
        raise explain(settings.base_url, failure or (TimeoutError() if late else ValueError("empty")))

    def _ask(self, client: "OpenAI", query: str, deadline: float) -> str:
        from openai import BadRequestError, UnprocessableEntityError

        options = self._options
        while (left := deadline - time.monotonic()) > 0:
            try:
                reply = cast(Any, client.chat.completions).create(
                    model=self._settings.model,
                    # One user message, since some chat templates refuse a system role.
                    messages=[{"role": "user", "content": f"{_INSTRUCTION}\n\nQuestion: {query}"}],
                    timeout=left,
                    **options,
                )
            except (BadRequestError, UnprocessableEntityError) as refusal:
                if (fewer := _without_refused(options, refusal.message)) == options:
                    raise
                options = fewer
            else:
                self._options = options
                return well_formed(_THINKING.sub("", reply.choices[0].message.content or "")).strip()
        raise TimeoutError


def _without_refused(options: dict[str, Any], complaint: str) -> dict[str, Any]:
    kept = {name: value for name, value in options.items() if name not in complaint}
    if "max_tokens" in options.keys() - kept.keys():  # reasoning models know the limit by another name
        kept["max_completion_tokens"] = options["max_tokens"]
    return kept
