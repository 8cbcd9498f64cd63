"""Streamable HTTP, always behind a bearer token and checks of Host and Origin."""

import logging
import os
import secrets
import socket
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mcp.server import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ...errors import FindwellError
from ...store.home import Home
from .connections import make_server

_log = logging.getLogger(__name__)

MOST_BODY_BYTES = 1 << 20
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def serve_http(server: Server[Any], home: Home, host: str, port: int, other_names: Sequence[str]) -> None:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        cause = (
            os.strerror(error.errno)
            if isinstance(error, OSError) and error.errno and error.errno > 0
            else error
        )
        raise FindwellError(
            f"Cannot listen on {host} port {port} ({cause}); choose another --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    names = [_bracketed(name) for name in (*_LOOPBACK, host, *other_names) if name not in ("0.0.0.0", "::")]
    hosts = [*names, *(f"{name}:*" for name in names)]
    security = TransportSecuritySettings(
        allowed_hosts=hosts,
        allowed_origins=[f"{scheme}://{name}" for name in hosts for scheme in ("http", "https")],
    )
    app = server.streamable_http_app(transport_security=security, max_request_body_size=MOST_BODY_BYTES)
    token_file = home.path / "token"
    with home.lock("token"):
        has_token = partial(_has_token, _token(token_file))
    address = f"http://{_bracketed(host)}:{listener.getsockname()[1]}/mcp"
    _log.warning("Serving at %s; the bearer token is in %s", address, token_file)
    make_server(_requiring(has_token, app), has_token).run([listener])


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _token(path: Path) -> str:
    path.touch(mode=0o600)
    path.chmod(0o600)
    if not (token := path.read_text("utf-8").strip()):
        path.write_text(token := secrets.token_urlsafe(32), "utf-8")
    return token


def _has_token(token: str, scope: Scope) -> bool:
    scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), token.encode())


def _requiring(has_token: Callable[[Scope], bool], app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or has_token(scope):
            await app(scope, receive, send)
        else:
            refusal = "Send the token from findwell's `token` file as `Authorization: Bearer TOKEN`."
            await PlainTextResponse(refusal, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    return guarded
