"""Jupyter notebooks of versions 3 and 4, cell by cell, with the outputs that are text."""

import json
import re
from typing import Any

from ...document import Document
from ..builder import Builder, as_seen
from ..decoding import decode_noting
from ..web.html import add_html
from .markdown import add_markdown
from .metadata import as_fields, described, first_value, front_matter

_OBJECT = re.compile(r"\[?<[^\n]*>\]?")  # what Python prints in place of a figure or a widget
_ONLY_HEADINGS = re.compile(r"(?:\s*+#{1,6} .*+)+\s*")


def _source(cell: dict[str, Any]) -> str:
    text = "".join(cell.get("source") or cell.get("input") or "")
    return f"{'#' * cell.get('level', 1)} {text}" if cell.get("cell_type") == "heading" else text


def _add_output(builder: Builder, output: dict[str, Any]) -> None:
    forms = output.get("data", output)
    text = "".join(forms.get("text/markdown") or forms.get("text/plain") or forms.get("text") or "")
    if "ename" in output:
        builder.paragraph(f"{output['ename']}: {output.get('evalue', '')}")
    elif text and not _OBJECT.fullmatch(text):
        builder.paragraph(text, "code")
    elif markup := forms.get("text/html") or forms.get("html"):
        add_html(builder, "".join(markup))


def read(data: bytes) -> Document:
    text, note = decode_noting(data)
    notebook = json.loads(text)
    cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
    sources = [_source(cell) for cell in cells]
    metadata = notebook.get("metadata", {})
    # Quarto and blogs keep front matter in the first cell.
    head, fields = front_matter(as_seen(sources[0]) if sources else "")
    fields = (
        as_fields((key, metadata[key]) for key in ("title", "author", "authors") if metadata.get(key))
        | fields
    )
    builder = Builder(first_value(fields, "title"))
    first = 0
    for last, cell in enumerate(cells):
        # A cell of headings alone waits for the cell below it.
        if cell["cell_type"] != "code" and _ONLY_HEADINGS.fullmatch(sources[last]) and last + 1 < len(cells):
            continue
        builder.place = f"cell {last + 1}" if first == last else f"cells {first + 1}-{last + 1}"
        for index in range(first, last + 1):
            if cells[index]["cell_type"] == "code":
                builder.paragraph(sources[index], "code")
            else:
                source, own = as_seen(sources[index]), "" if index else head
                builder.add(own, "heading")
                add_markdown(builder, source[len(own) :].rstrip() + "\n\n")
        for output in cell.get("outputs", ()):
            _add_output(builder, output)
        first = last + 1
    return described(builder.document(note), fields)
