"""Jupyter notebooks of versions 3 and 4, cell by cell, with the outputs that are text."""

import json
import re
from typing import Any

from ...document import Document
from ..builder import Builder, as_seen
from ..web.html import add_html
from .markdown import add_markdown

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
    notebook = json.loads(data)
    builder = Builder(str(notebook.get("metadata", {}).get("title", "")))
    cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
    sources = [_source(cell) for cell in cells]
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
                add_markdown(builder, as_seen(sources[index]).rstrip() + "\n\n")
        for output in cell.get("outputs", ()):
            _add_output(builder, output)
        first = last + 1
    return builder.document()
