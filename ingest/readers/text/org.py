"""Org. The text stays verbatim: only its structure is read."""

import re
from collections.abc import Iterator

from ...document import Document
from ..builder import Builder
from ..decoding import decode_noting
from .metadata import as_fields, described, hashtags

_TITLE = re.compile(r"^#\+title:(.*)", re.MULTILINE | re.IGNORECASE)
_KEYWORD = re.compile(r"^#\+(\w++):(.*)", re.MULTILINE)
# These steer the editor or an export, or belong to the block below them.
_SETTING = re.compile(
    r"(attr|html|latex|odt|beamer|export)(_\w+)?|startup|options|property|setupfile|include|macro|bind|link"
    r"|(seq_|typ_)?todo|priorities|columns|name|caption|results|tblfm|header|call",
    re.IGNORECASE,
)
_HEADLINE_TAGS = re.compile(r"[ \t]:([\w@#%:/-]++)(?<=:)[ \t]*+$")
_CODE = re.compile(r"^[ \t]*+[:#](?:[ +].*)?$|(?<![^\s(])([=~])\S.{0,200}?(?<=\S)\1(?!\w)", re.MULTILINE)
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


def _tags(builder: Builder) -> Iterator[str]:
    for block in builder.blocks:
        if block.kind == "heading" and (own := _HEADLINE_TAGS.search(block.text.rstrip())):
            yield from own[1].split(":")
        if block.kind != "code" and "#" in block.text:
            yield from hashtags(_CODE.sub("~", block.text))


def read(data: bytes) -> Document:
    text, note = decode_noting(data)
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
    top = "".join(block.text for block in builder.blocks if block.kind == "prose" and not block.headings)
    fields = as_fields(entry for entry in _KEYWORD.findall(top) if not _SETTING.fullmatch(entry[0]))
    return described(builder.document(note, verbatim=True), fields, _tags(builder))
