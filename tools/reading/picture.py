"""A picture of a PDF's page: the one thing that a tool takes from the disk."""

from base64 import b64encode
from dataclasses import replace

from ...errors import UsageError
from ...ingest.chunking.chunk import Chunk
from ...ingest.settings import ReadSettings
from ..citations import citation, document_name, openable, uri
from ..freshness import OnDisk
from ..results import Excerpt
from ..view import View
from .excerpts import within
from .locate import one_file

_WITHHELD = "There is no picture, as this page holds a secret."


def with_picture(view: View, path: str, page: int, limits: ReadSettings) -> Excerpt:
    """A page with no text, such as a scan, has its picture too."""
    from ...ingest.secrets import MASK
    from ...ingest.workers.orders import Drawing
    from ...ingest.workers.pool import ReaderPool

    file, part = one_file(view, path)
    name = document_name(file)
    if part is not None:
        raise UsageError("`image` is for a PDF that is a file of its own; leave it out.")
    if view.freshness.check([file])[file.path] is not OnDisk.SAME:
        raise UsageError(
            f"{name} has changed since it was indexed, or is offline; ask again once it is indexed."
        )
    if view.snapshot.catalog.ordinals(file.file, span=(page, page)) and not file.document.verbatim:
        excerpt = within(view, path, None, (page, page))
    else:
        blank = Chunk("", page=page)
        excerpt = Excerpt(
            openable(file.path, view.home),
            page,
            None,
            citation(file, blank),
            uri(file.path, blank),
            "",
            False,
            None,
            None,
            [],
        )
    if MASK in excerpt.text:
        return replace(excerpt, notes=[*excerpt.notes, _WITHHELD])
    with ReaderPool(limits, workers=1) as pool:
        picture = pool.draw(Drawing(file.path, file.stamp, page))
    if isinstance(picture, bytes):
        return replace(excerpt, image=b64encode(picture).decode())
    if picture.ignored:
        return replace(excerpt, notes=[*excerpt.notes, _WITHHELD])
    raise UsageError(f"{name} {picture.reason}; leave `image` out, or name a page of a PDF.")
