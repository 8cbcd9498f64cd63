"""What a worker can be asked for, beside a file's document."""

import os
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ...paths import for_disk
from ..document import Skipped
from ..walk.listing import Stamp, stamp_of


class Drawing(NamedTuple):
    """A page of a PDF as a PNG, if the file is still the one that was indexed."""

    path: str
    stamp: Stamp
    page: int

    def __fspath__(self) -> str:
        return self.path

    def carry_out(self) -> bytes | Skipped:
        from ..readers.pages.render import render_page
        from ..readers.read_file import explain
        from ..secrets import masked

        try:
            with Path(for_disk(self.path)).open("rb") as file:
                data = file.read() if b"%PDF-" in file.peek(1024)[:1024] else None
                if stamp_of(os.fstat(file.fileno())) != self.stamp:
                    return Skipped("has changed since it was indexed")
            if data is None:
                return Skipped("is not a PDF")
            # The index's text of this page may lack a running header, so the page itself is looked at too.
            if masked([text := _text(data, self.page)]) != [text]:
                return Skipped("holds a secret on that page", ignored=True)
            return render_page(data, self.page)
        except BaseException as error:  # a panic in a library written in Rust is not an Exception
            return Skipped(explain(error))


def _text(data: bytes, page: int) -> str:
    from ..readers.pages.pdfium import open_pdf

    with closing(open_pdf(data)) as file:
        return file[page - 1].get_textpage().get_text_range() if page <= len(file) else ""
