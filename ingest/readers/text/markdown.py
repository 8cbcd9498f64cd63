"""Markdown, with front matter and wiki links. The text stays verbatim: only its structure is read."""

import re
from typing import cast

from ...document import Document
from ..builder import Builder
from ..decoding import decode_noting
from .commonmark import parse
from .metadata import described, first_value, front_matter, hashtags

_BLANK_LINES = re.compile(rb"(?:[ \t]*+\n)*+")


def add_markdown(builder: Builder, text: str) -> list[str]:
    """Add the text, and give its #tags."""
    data = text.encode()
    structure = parse(data)
    done = 0
    for span in structure.spans:
        # Whole lines, so that a list's marker stays with the code or the heading that follows it.
        start = max(data.rfind(b"\n", done, span.start) + 1, done)
        builder.add(data[done:start].decode())
        done = cast(re.Match[bytes], _BLANK_LINES.match(data, span.end)).end()
        if span.kind == "heading":
            builder.enter(span.level, span.name)
        builder.add(data[start:done].decode(), span.kind, span.name if span.kind == "table" else "")
    builder.add(data[done:].decode())

    prose: list[bytes] = []
    done = 0
    for start, end in structure.not_prose:
        prose.append(data[done:start])
        done = max(done, end)
        # The mark stands for what was cut out: `code`#word is no tag, but one may start the next line.
        prose.append(b"`\n" if data[done - 1 : done] == b"\n" else b"`")
    return list(hashtags(b"".join([*prose, data[done:]]).decode()))


def read(data: bytes) -> Document:
    text, note = decode_noting(data)
    head, fields = front_matter(text)
    builder = Builder(first_value(fields, "title"))
    builder.add(head, "heading")  # like a heading, it belongs with the text below it
    tags = add_markdown(builder, text[len(head) :])
    return described(builder.document(note, verbatim=True), fields, tags)
