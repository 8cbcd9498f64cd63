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
# Some chat templates open the tag themselves, so that the reply holds only its end.
_THINKING = re.compile(
    r"\A.*</(?:think|thinking|thought)>|<(?:think|thinking|thought)>.*", re.DOTALL | re.IGNORECASE
)
_THINKING_TOKENS = 4000
# The first is for OpenAI, Gemini and Ollama; the second for llama.cpp and vLLM.
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}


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
        self._thinks = False
        self._remembered = lru_cache(maxsize=128)(self._write)

    def write(self, query: str) -> list[str]:
        """The distinct passages that came before the deadline. With none, a FindwellError says why."""
        if not self._settings.base_url:  # the library would choose a host of its own
            raise FindwellError("No LLM configured and no `hypotheticals` given; write some and pass them.")
        return list(self._remembered(well_formed(query)))

    def _write(self, query: str) -> tuple[str, ...]:
        from openai import APITimeoutError  # the library takes half a second to import

        from .client import connect, explain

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
        failure = failure or (TimeoutError() if late else ValueError("empty"))
        if isinstance(failure, FindwellError):
            raise failure
        if self._thinks and isinstance(failure, TimeoutError | APITimeoutError):
            raise self._still_thinking("timeout")
        raise explain(settings.base_url, failure)

    def _ask(self, client: "OpenAI", query: str, deadline: float) -> str:
        from openai import BadRequestError, UnprocessableEntityError

        with self._lock:
            thinks, options = self._thinks, self._options
        while (left := deadline - time.monotonic()) > 0:
            try:
                reply = cast(Any, client.chat.completions).create(
                    model=self._settings.model,
                    # One user message, since some chat templates refuse a system role.
                    messages=[{"role": "user", "content": f"{_INSTRUCTION}\n\nQuestion: {query}"}],
                    timeout=left,
                    extra_body=options,
                )
            except (BadRequestError, UnprocessableEntityError) as refusal:
                if (fewer := _without_refused(options, refusal.message)) == options:
                    raise
                options = fewer
                continue
            passage, crowded_out = _passage(reply)
            if again := crowded_out and not thinks:
                thinks, options = True, _for_thinker(options, self._settings.max_tokens)
            elif crowded_out and not passage:
                raise self._still_thinking("max_tokens")
            with self._lock:
                if thinks or not self._thinks:  # a slower request must not undo what another has learnt
                    self._options, self._thinks = options, thinks
            if not again:
                return passage
        raise TimeoutError

    def _still_thinking(self, limit: str) -> FindwellError:
        return FindwellError(
            f"The model {self._settings.model} spent all of `{limit}` on reasoning: "
            f"raise {limit} under [hyde], or choose a model that does not think first."
        )


def _passage(reply: Any) -> tuple[str, bool]:
    """The reply without its reasoning, and whether reasoning used up the tokens that the passage needed."""
    choice = reply.choices[0]
    content: Any = choice.message.content or ""
    if not isinstance(content, str):  # Mistral sends a list of thoughts and texts
        content = "".join(part.get("text") or f"<think>{part['type']}</think>" for part in content)
    passage, thoughts = _THINKING.subn("", content)
    passage = well_formed(passage).strip()
    reasoned = (
        thoughts
        or any(getattr(choice.message, name, None) for name in ("reasoning", "reasoning_content"))
        or getattr(getattr(reply.usage, "completion_tokens_details", None), "reasoning_tokens", 0)
    )
    cut_off = choice.finish_reason == "length"
    # Some servers hide the reasoning, and some do not say why they stopped.
    return passage, bool((cut_off and reasoned) if passage else (cut_off or reasoned))


def _for_thinker(options: dict[str, Any], max_tokens: int) -> dict[str, Any]:
    """Ask for no reasoning, and leave room for it in case the model cannot do without."""
    room = {name: max_tokens + _THINKING_TOKENS for name in options if name.endswith("_tokens")}
    return options | room | _NO_THINKING


def _without_refused(options: dict[str, Any], complaint: str) -> dict[str, Any]:
    # A server that does not name what it refuses most likely means the least standard option.
    refused = [name for name in options if name in complaint] or [
        name for name in _NO_THINKING if name in options
    ][-1:]
    kept = {name: value for name, value in options.items() if name not in refused}
    if "max_tokens" in refused:  # reasoning models know the limit by another name
        kept["max_completion_tokens"] = options["max_tokens"]
    if "reasoning_effort" in refused and options["reasoning_effort"] == "none":
        kept["reasoning_effort"] = "low"  # the least that every reasoning model takes
    return kept
