"""reStructuredText. The text stays verbatim: only its headings and its opening fields are read."""

import re

from ...document import Document
from ..builder import Builder
from ..decoding import decode_noting
from .metadata import as_fields, described, first_value

_HEADING = re.compile(
    r"""^(?<![^\n]\n)
        (?:(?P<over>([!-/:-@\[-`{-~])\2++)[ \t]*+\n[ \t]*+)?
        (?P<title>(?=.*\w)\S.*+)\n
        (?P<under>([!-/:-@\[-`{-~])\5++)[ \t]*+$(?:[ \t]*+\n)*+""",
    re.MULTILINE | re.VERBOSE,
)
_MARKUP = re.compile(r"(?::[\w:-]+:)?(`+|\*+)(\S.*?)(?: <[^>]*>)?\1_{0,2}|\\(.)")
_FIELD = re.compile(r":([\w -]++):(?=\s)(.*+(?:\n[ \t]++\S.*+)*+)\s*+")


def _opening_fields(text: str) -> list[tuple[str, str]]:
    """The field list at the very top, or just below the title and the subtitle."""
    at = len(text) - len(text.lstrip())
    for _ in range(2):
        at = heading.end() if (heading := _HEADING.match(text, at)) else at
    fields: list[tuple[str, str]] = []
    while field := _FIELD.match(text, at):
        fields.append((field[1], field[2]))
        at = field.end()
    return fields


def read(data: bytes) -> Document:
    text, note = decode_noting(data)
    fields = as_fields(_opening_fields(text))
    builder = Builder(first_value(fields, "title"))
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
    return described(builder.document(note, verbatim=True), fields)
