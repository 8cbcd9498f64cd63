"""Indexed files under their `file://` URIs, for MCP's resources."""

import re
from pathlib import Path

from ..store.filters import EVERYTHING
from ..text import printable
from .citations import uri
from .core import Core
from .excerpts import excerpt, within
from .results import Excerpt


def list_resources(core: Core, after: str, most: int) -> list[tuple[str, str]]:
    """The URI and name of each indexed file, in the order of the URIs, from just past `after`."""
    core.readiness.wait_for_files()
    entries = core.index.read(lambda snapshot: snapshot.entries(EVERYTHING))
    listed = sorted(
        (own, entry.path) for entry in entries if entry.chunks and (own := uri(entry.path)) > after
    )
    return [(own, printable(Path(path).name)) for own, path in listed[:most]]


def read_resource(core: Core, address: str) -> Excerpt:
    """As much of a file as one result holds, or the one page that a hit's `uri` names."""
    page = int(found[1]) if (found := re.search(r"#page=([1-9]\d{0,8})$", address)) else None
    core.readiness.wait_for_files()
    return core.index.read(
        lambda view: excerpt(
            view, within(view, address, None, page, whole=True), None, core.freshness, core.home.path
        )
    )
