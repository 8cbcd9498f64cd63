"""Runs the MCP server on stdio or HTTP, and opens the core behind it."""

import gc
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server

from ...store.home import Home
from ...tools.readiness import Lazy
from ...tools.settings import Settings
from .app import build_server

if TYPE_CHECKING:
    from ..api import Findwell

# A client has usually sent its handshake before Python has started. Imports would hold up the reply.
_HANDSHAKE_SECONDS = 0.05


def prepare(home: Home, folders: Sequence[str], settings: Settings) -> Server[Any]:
    def open_core() -> "Findwell":
        from ..api import Findwell

        core = Findwell(*folders, home=home.path, config=settings)
        core.watch()
        gc.freeze()  # modules live for ever, so collections need not walk them
        return core

    core = Lazy(open_core)
    timer = threading.Timer(_HANDSHAKE_SECONDS, core.start)
    timer.daemon = True
    timer.start()
    return build_server(core.get, folders or list(home.folders()))


def serve_stdio(server: Server[Any]) -> None:
    """Return when the client closes our input."""

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
