"""A connection to an OpenAI-compatible endpoint that sends only the key which the person named."""

import os
import socket
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import httpx2
import openai

from ...errors import FindwellError

_HEADERS = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "findwell"}
_LOCAL_ENDINGS = (".localhost", ".localdomain", ".local", ".lan", ".home", ".home.arpa", ".internal")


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

    # A client that is given a transport ignores the proxy settings, and still honours SSL_CERT_FILE.
    direct = httpx2.HTTPTransport() if is_local(urlsplit(base_url).hostname or "") else None
    try:
        # A redirect would take the text, and the key, to a host that the person did not name.
        http = httpx2.Client(event_hooks={"request": [screen]}, follow_redirects=False, transport=direct)
    except (ImportError, ValueError, httpx2.InvalidURL):
        raise FindwellError(
            f"The proxy settings cannot be used for {host(base_url)}: correct HTTPS_PROXY, ALL_PROXY and "
            "NO_PROXY, and for a SOCKS proxy run `pip install socksio`."
        ) from None
    return openai.OpenAI(
        base_url=base_url, api_key="unused", timeout=timeout, max_retries=retries, http_client=http
    )


def is_local(hostname: str) -> bool:
    """Whether it names this machine or its own network. No lookup is made: behind a proxy, one may hang."""
    name = hostname.rstrip(".")
    with suppress(OSError, ValueError):
        name = socket.inet_ntoa(socket.inet_aton(name))  # short forms, such as 127.1
    try:
        address = ip_address(name)
    except ValueError:
        return "." not in name or name.endswith(_LOCAL_ENDINGS) or name == socket.gethostname().lower()
    return not (getattr(address, "ipv4_mapped", None) or address).is_global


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
