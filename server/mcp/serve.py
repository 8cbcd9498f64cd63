"""Runs the MCP server on stdio or HTTP, and opens the core behind it."""

import gc
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server

from ...background import in_background
from ...store.home import Home
from ...tools.readiness import Readiness
from ...tools.settings import Settings
from .app import build_server

if TYPE_CHECKING:
    from ...tools.core import Core

# A client has usually sent its handshake before Python has started. Imports would hold up the reply.
_HANDSHAKE_SECONDS = 0.05


def prepare(home: Home, folders: Mapping[str, str], settings: Settings, readiness: Readiness) -> Server[Any]:
    def open_core() -> "Core":
        time.sleep(_HANDSHAKE_SECONDS)
        from ...tools.core import Core

        core = Core(home, folders, settings, readiness)
        core.indexing.watch()
        gc.freeze()  # modules live for ever, so collections need not walk them
        return core

    return build_server(in_background(open_core).result, [*(folders or home.folders())])


def serve_stdio(server: Server[Any]) -> None:
    """Return when the client closes our input."""

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
