"""Connections that do no work cannot keep a client from the HTTP server."""

import asyncio
import socket
import threading
from contextlib import ExitStack, suppress
from functools import partial

import httpx2
import pytest
from conftest import eventually
from starlette.requests import Request
from starlette.responses import PlainTextResponse

from findwell.server.mcp import connections, http

TOKEN = {"Authorization": "Bearer right"}
HEAD = b"POST / HTTP/1.1\r\nHost: localhost\r\n"
SIGNED = HEAD + b"Authorization: Bearer right\r\n"
LOITERERS = {
    "silent": b"",
    "half a header": HEAD + b"Acce",
    "no token": HEAD + b"\r\n",
    "no token, half a body": HEAD + b"Content-Length: 99\r\n\r\nab",
    "half a body": SIGNED + b"Content-Length: 99\r\n\r\nab",
    "half a second request": SIGNED + b"\r\n" + HEAD,
}


class Site:
    def __init__(self, stack):
        self.stack, self.entered, self.released = stack, threading.Event(), threading.Event()
        self.listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.address = self.listener.getsockname()

    async def app(self, scope, receive, send):
        if scope["type"] == "http":
            await Request(scope, receive).body()
            while scope["path"] == "/slow" and not self.released.is_set():
                self.entered.set()
                await asyncio.sleep(0.01)
            await PlainTextResponse("answer")(scope, receive, send)

    def start(self):
        has_token = partial(http._has_token, "right")
        server = connections.make_server(http._requiring(has_token, self.app), has_token)
        thread = threading.Thread(target=server.run, args=[[self.listener]])
        thread.start()
        self.stack.callback(thread.join)
        self.stack.callback(setattr, server, "should_exit", True)
        eventually(lambda: server.started)

    def send(self, data):
        peer = self.stack.enter_context(socket.create_connection(self.address, timeout=20))
        with suppress(ConnectionError):  # it may have made way already
            peer.sendall(data)
        return peer

    def status(self, headers):
        return httpx2.post("http://{}:{}".format(*self.address), headers=headers, trust_env=False).status_code


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(connections, "MOST_REQUESTS", 20)
    monkeypatch.setattr(connections, "MOST_WAITING", 20)
    with ExitStack() as stack:
        yield Site(stack)


def until_closed(peer):
    received = b""
    with suppress(ConnectionError):
        while data := peer.recv(4096):
            received += data
    return received


@pytest.mark.parametrize("kind", LOITERERS)
def test_a_crowd_keeps_nobody_out_and_ends_no_request(site, kind):
    site.start()
    working = site.send(SIGNED.replace(b"/", b"/slow", 1) + b"Connection: close\r\n\r\n")
    assert site.entered.wait(20)
    for _ in range(100):
        site.send(LOITERERS[kind])
    assert (site.status(TOKEN), site.status({})) == (200, 401)
    site.released.set()
    assert until_closed(working).endswith(b"answer")


def test_only_a_request_with_the_token_may_take_its_time(site, monkeypatch):
    monkeypatch.setattr(connections, "WAITING_SECONDS", 0.5)
    site.start()
    working = site.send(SIGNED.replace(b"/", b"/slow", 1) + b"Connection: close\r\n\r\n")
    answered = [b"answer" in until_closed(peer) for peer in list(map(site.send, LOITERERS.values()))]
    assert answered == [kind == "half a second request" for kind in LOITERERS]
    site.released.set()
    assert until_closed(working).endswith(b"answer")
