"""Org. The text stays verbatim: only its structure is read."""

import re

from ...document import Document
from ..builder import Builder
from ..decoding import decode

_TITLE = re.compile(r"^#\+title:(.*)", re.MULTILINE | re.IGNORECASE)
_STRUCTURE = re.compile(
    r"""^(?:
        (?P<stars>\*++)[ ]++(?:(?:TODO|DONE)[ ]+)?(?:\[\#\w\][ ]+)?(?P<name>.*)
      | [ \t]*+\#\+begin_(?P<block>src|example).*
        (?:\n(?!\*+[ ]|[ \t]*\#\+(?:begin|end)_).*+)*+\n[ \t]*\#\+end_.*
      | [ \t]*+(?P<header>\|(?!-).*+)(?:\n[ \t]*+\|.*+)++
    )(?:[ \t]*+\n)*+""",
    re.MULTILINE | re.VERBOSE | re.IGNORECASE,
)
_MARKUP = re.compile(
    r"\[\[(?:[^\]]*\]\[)?([^\]]*)\]\]|(?<!\S)([*/=~_+])(\S|\S.*?\S)\2(?!\w)|\s:[\w@#%:]+:\s*$|<<.*?>>"
)


def _plain(markup: str) -> str:
    return _MARKUP.sub(r"\1\3", markup[:600])


def read(data: bytes) -> Document:
    text = decode(data)
    builder = Builder(_plain(title[1]) if (title := _TITLE.search(text)) else "")
    done = 0
    for match in _STRUCTURE.finditer(text):
        builder.add(text[done : match.start()])
        done = match.end()
        if match["stars"]:
            builder.enter(len(match["stars"]), _plain(match["name"]))
            builder.add(match[0], "heading")
        elif match["block"]:
            builder.add(match[0], "code")
        else:
            builder.add(match[0], "table", _plain(match["header"]).strip("| \t"))
    builder.add(text[done:])
    return builder.document(verbatim=True)
