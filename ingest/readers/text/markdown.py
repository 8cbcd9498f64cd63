"""Markdown, with front matter and wiki links. The text stays verbatim: only its structure is read."""

import html
import re

from ...document import Document
from ..builder import Builder
from ..decoding import decode

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n(?=[\w#\"'])(?:.*\n){1,200}?(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_TITLE = re.compile(r"""^title[ \t]*[:=][ \t]*(?:[>|][-+]?\n[ \t]+)?(["']?)(.*)\1""", re.MULTILINE | re.I)
_STRUCTURE = re.compile(
    r"""^(?:
        [ \t]*+(?P<fence>`{3,}+(?!.*`)|~{3,}+).*(?:\n.*+)*?(?:\n[ \t]*+(?P=fence)[`~]*+[ \t]*+$|\Z)
      | [ ]{0,3}<!--(?:(?!-->|<!--)[\s\S])*+-->
      | [ ]{0,3}(?P<hashes>\#{1,6})[ \t]++(?P<atx>.+)
      | (?P<header>(?=[^|\n]*+\|).++)\n(?=[ \t:|]*+-)(?=[ \t:-]*+\|)[ \t:|-]++$(?:\n(?=[^|\n]*+\|).++)*+
      | (?<![^\n]\n)[ ]{0,3}(?![-*+>][ ])(?P<setext>\S.*+)\n[ ]{0,3}(?P<rule>={2,}+|-{2,}+)[ \t]*+$
    )(?:[ \t]*+\n)*+""",
    re.MULTILINE | re.VERBOSE,
)
_INLINE = re.compile(
    r"""\\(?P<escaped>[^\w\s]|_)
      | (?P<ticks>`+)(?P<code>.+?)(?P=ticks)
      | !?\[\[(?:[^\]|]*\|)?(?P<wiki>[^\]]*)\]\]
      | !\[[^\]]*\]\([^)]*\)
      | \[(?P<link>(?:[^\[\]]|\[[^\]]*\])*)\](?:\([^)]*\)|\[[^\]]*\])
      | (?P<mark>\*{1,3}|~~|(?<!\w)_{1,3}(?![a-z]+__))(?P<stressed>[^\s*_](?:.*?\S)??)(?P=mark)(?!(?<=_)\w)
      | </?(?:a|b|br|code|em|font|i|img|kbd|small|span|strong|sub|sup)\b[^>]*> | <!--.*?-->
      | \{[:\ ]*[\#.][^}]*\} | [ \t]\#+[ \t]*$""",
    re.VERBOSE,
)


def _shown(match: re.Match[str]) -> str:
    nested = match["link"] or match["stressed"]
    return _INLINE.sub(_shown, nested) if nested else match["escaped"] or match["code"] or match["wiki"] or ""


def _plain(markup: str) -> str:
    return html.unescape(_INLINE.sub(_shown, markup[:600]))


def add_markdown(builder: Builder, text: str) -> None:
    done = 0
    for match in _STRUCTURE.finditer(text):
        if match.lastgroup is None:  # a comment, matched so that nothing in it counts as a heading
            continue
        builder.add(text[done : match.start()])
        done = match.end()
        if match["fence"]:
            builder.add(match[0], "code")
        elif match["header"]:
            builder.add(match[0], "table", _plain(match["header"]).strip("| \t"))
        else:
            level = len(match["hashes"]) if match["hashes"] else "=-".index(match["rule"][0]) + 1
            builder.enter(level, _plain(match["atx"] or match["setext"]))
            builder.add(match[0], "heading")
    builder.add(text[done:])


def read(data: bytes) -> Document:
    text = decode(data)
    front_matter = match[0] if (match := _FRONT_MATTER.match(text)) else ""
    builder = Builder(title[2] if (title := _TITLE.search(front_matter)) else "")
    builder.add(front_matter, "heading")  # like a heading, it belongs with the text below it
    add_markdown(builder, text[len(front_matter) :])
    return builder.document(verbatim=True)
