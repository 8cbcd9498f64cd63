"""The HTTP server's connections. Idle, slow and token-less ones cannot keep a client out.

A connection is *waiting* except while a whole request with the token is being answered. Waiting
connections have places of their own: each is closed after a while, and the oldest makes way for a new one.
"""

import asyncio
import socket
import sys
from collections.abc import Callable
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp, Scope
from uvicorn.protocols.http.h11_impl import H11Protocol

MOST_REQUESTS = 512
MOST_WAITING = 256
WAITING_SECONDS = 30.0
_ACCEPTED_AT_ONCE = 8


def _waiting_places() -> int:
    """Each takes a file descriptor, and macOS allows a process only 256."""
    if sys.platform == "win32":
        return MOST_WAITING
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return MOST_WAITING if allowed == resource.RLIM_INFINITY else min(MOST_WAITING, allowed // 4)


def _protocol(has_token: Callable[[Scope], bool], places: int) -> type[H11Protocol]:
    waiting: dict[H11Protocol, asyncio.TimerHandle] = {}  # oldest first

    def stop_waiting(connection: H11Protocol) -> None:
        if timer := waiting.pop(connection, None):
            timer.cancel()

    def drop(connection: H11Protocol) -> None:
        stop_waiting(connection)
        connection.transport.abort()  # `close` would wait for a peer that may never read

    def start_waiting(connection: H11Protocol) -> None:
        if connection not in waiting:
            waiting[connection] = connection.loop.call_later(WAITING_SECONDS, drop, connection)
        if len(waiting) > places:
            drop(next(iter(waiting)))

    class Connection(H11Protocol):
        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            start_waiting(self)

        def handle_events(self) -> None:
            super().handle_events()
            request = cast(Any, self.cycle)  # None before the first
            if request and not (request.more_body or request.response_complete) and has_token(request.scope):
                stop_waiting(self)

        def on_response_complete(self) -> None:
            if self in self.connections:
                start_waiting(self)
            super().on_response_complete()

        def connection_lost(self, exc: Exception | None) -> None:
            stop_waiting(self)
            super().connection_lost(exc)

    return Connection


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # asyncio accepts a whole backlog before it reads anything, so a long one would push out clients
        # whose requests have already arrived. It is given a short one, and the kernel a long one.
        await super().startup(sockets)
        for listener in sockets or ():
            listener.listen(socket.SOMAXCONN)


def make_server(app: ASGIApp, has_token: Callable[[Scope], bool]) -> uvicorn.Server:
    places = _waiting_places()
    config = uvicorn.Config(
        app, http=_protocol(has_token, places), ws="none", log_config=None, access_log=False,
        backlog=_ACCEPTED_AT_ONCE, limit_concurrency=MOST_REQUESTS + places, timeout_graceful_shutdown=0,
    )  # fmt: skip
    return _Server(config)
