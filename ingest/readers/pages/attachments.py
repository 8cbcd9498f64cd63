"""The files of a portfolio, and those attached to any PDF, as parts of it."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...document import Document
from ..archives.embedded import as_parts, read_embedded, unread
from ..builder import label
from .pdfium import pdfium


def read_attachments(attachments: Sequence[Any]) -> Iterator[Document]:
    seen: set[tuple[str, int]] = set()  # a file may be both listed and pinned to a page
    for attachment in attachments:
        name = "unnamed"
        try:
            name = label(attachment.get_name().replace("\\", "/").rpartition("/")[2]) or name
            data = bytes(attachment.get_data())
        except (pdfium.PdfiumError, UnicodeError) as error:
            yield from as_parts(unread(error), name, 0)
            continue
        # Distiller attaches its own settings, which are no document.
        if (name, hash(data)) not in seen and not name.endswith(".joboptions"):
            seen.add((name, hash(data)))
            if document := read_embedded(name, data):
                yield from as_parts(document, name, len(data))
