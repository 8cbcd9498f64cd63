"""Indexed files under their `file://` URIs, for MCP's resources."""

import os
import re
from pathlib import PurePath

from ..text import printable
from .citations import path_of, uri
from .core import Core
from .reading.excerpts import within
from .results import Excerpt


def list_resources(core: Core, after: str, most: int) -> list[tuple[str, str]]:
    """The URI and name of each indexed file, in the order of their paths, from just past the URI `after`."""
    start = path_of(after) if after else ""
    paths = core.view(
        lambda view: view.snapshot.catalog.paths_after(view.snapshot.folders, os.fsencode(start), most)
    )
    return [(uri(path), printable(PurePath(path).name)) for path in paths]


def read_resource(core: Core, address: str) -> Excerpt:
    """As much of a file as one result holds, or the one page that a hit's `uri` names."""
    page = int(found[1]) if (found := re.search(r"#page=([1-9]\d{0,8})$", address)) else None
    return core.view(lambda view: within(view, address, None, (page, page) if page else None, whole=True))
