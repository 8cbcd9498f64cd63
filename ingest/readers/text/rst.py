"""reStructuredText. The text stays verbatim: only its headings are read."""

import re

from ...document import Document
from ..builder import Builder
from ..decoding import decode

_HEADING = re.compile(
    r"""^(?<![^\n]\n)
        (?:(?P<over>([!-/:-@\[-`{-~])\2++)[ \t]*+\n[ \t]*+)?
        (?P<title>(?=.*\w)\S.*+)\n
        (?P<under>([!-/:-@\[-`{-~])\5++)[ \t]*+$(?:[ \t]*+\n)*+""",
    re.MULTILINE | re.VERBOSE,
)
_MARKUP = re.compile(r"(?::[\w:-]+:)?(`+|\*+)(\S.*?)(?: <[^>]*>)?\1_{0,2}|\\(.)")


def read(data: bytes) -> Document:
    text = decode(data)
    builder = Builder()
    levels: dict[tuple[str, bool], int] = {}  # a style's level is the order in which it first appears
    done = 0
    for match in _HEADING.finditer(text):
        if len(match["under"]) < min(len(match["title"].strip()), 4):
            continue
        builder.add(text[done : match.start()])
        level = levels.setdefault((match["under"][0], bool(match["over"])), len(levels) + 1)
        builder.enter(level, _MARKUP.sub(r"\2\3", match["title"][:600]))
        builder.add(match[0], "heading")
        done = match.end()
    builder.add(text[done:])
    return builder.document(verbatim=True)
