"""A connection to an OpenAI-compatible endpoint that sends only the key which the person named."""

import os
from urllib.parse import urlsplit

import httpx2
import openai

from ...errors import FindwellError

_HEADERS = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "findwell"}


def connect(base_url: str, api_key_env: str, *, timeout: float, retries: int) -> openai.OpenAI:
    key = os.environ.get(api_key_env, "").strip() if api_key_env else ""
    if api_key_env and not (key and key.isascii() and key.isprintable()):
        raise FindwellError(
            f"The variable that api_key_env names holds no key: set it to the key for {host(base_url)}."
        )

    def screen(request: httpx2.Request) -> None:
        # The library adds headers from several OPENAI_* variables, which were not set for this host.
        request.headers.clear()
        request.headers.update(_HEADERS)
        request.headers.update(
            {"Host": request.url.netloc.decode(), "Content-Length": str(len(request.content))}
        )
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    # A redirect would take the text, and the key, to a host that the person did not name.
    http = httpx2.Client(event_hooks={"request": [screen]}, follow_redirects=False)
    return openai.OpenAI(
        base_url=base_url, api_key="unused", timeout=timeout, max_retries=retries, http_client=http
    )


def host(base_url: str) -> str:
    return urlsplit(base_url).netloc.rpartition("@")[2]


def explain(base_url: str, error: BaseException) -> FindwellError:
    """In our own words, since a server's may repeat the key or the text that was sent."""
    match error:
        case openai.APITimeoutError() | TimeoutError():
            cause = "did not answer in time: try again, or use a faster model"
        case openai.APIConnectionError():
            cause = "cannot be reached: start it, or correct base_url"
        case openai.APIStatusError(status_code=401 | 403 as status):
            cause = f"refused the key (HTTP {status}): check api_key_env"
        case openai.APIStatusError(status_code=429):
            cause = "is over its rate limit or quota (HTTP 429): try again later"
        case openai.APIStatusError(status_code=status):
            cause = f"answered HTTP {status}: check base_url, the model's name and the server's log"
        case _:
            cause = "sent no usable reply: check base_url and the model's name"
    return FindwellError(f"The endpoint at {host(base_url)} {cause}.")
