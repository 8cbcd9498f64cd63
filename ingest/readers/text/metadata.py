"""What a note says about itself: its front matter and its #tags."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, cast

import regex

from ...dates import iso_day
from ...document import Document, Fields
from ..builder import label

_LONGEST_FRONT_MATTER = 32_000
_LONGEST_VALUE = 1000
# Two rules with prose between them are no front matter, so its first line must hold a key.
_FRONT_MATTER = re.compile(
    r"""\s*+(?P<fence>---|\+\+\+)[ \t]*+\n
        (?=(?:[ \t]*+(?:\#.*+)?\n)*+(?:[\w"'$@][^:=\n]{0,60}+(?::\s|=)|[\w:.-]++(?:(?<=:)|\ *+=)|[\[{]))
        (?P<body>(?:.*+\n)*?)(?:(?P=fence)|\.\.\.)[ \t]*+(?:\n|\Z)""",
    re.VERBOSE,
)
_ENTRY = re.compile(r"^(?P<key>\w[^:=\n]*+)[:=](?P<value>.*+(?:\n(?=[ \t-]).*+)*+)", re.MULTILINE)
_HASH_FIRST = re.compile(r"^(tags?:|[ \t]*+-)[ \t]++(#[^\s'#][^'\n]*+)$", re.MULTILINE | re.IGNORECASE)
_SAME_AS = {"authors": "author", "tag": "tags", "filetags": "tags"}
_MODIFIED = ("modified", "updated", "lastmod", "last_modified", "last_modified_at", "date modified")

# After "]: " or "](" comes the target of a link.
_TAG = regex.compile(r"#(?<![^\s(*,，、。]#)(?<!\]:[ \t]{1,40}#|\]\(#)(\w(?:[\w-]|/(?=\w))*+)")
_COLOUR = re.compile(r"[\da-f]{3,4}|[\da-f]{6}|[\da-f]{8}", re.IGNORECASE)
_HEX_WORD = re.compile(
    "ace|add|b2b|b2c|babe|bad|bead|bed|bee|beef|cab|cafe|dad|dead|deaf|decade|deed|e2e|facade|face|fad|fade|fed"
    "|fee|feed|2fa",
    re.IGNORECASE,
)


def front_matter(text: str) -> tuple[str, Fields]:
    """The YAML or TOML that opens the text, with its fences, and its plain values and lists."""
    if not (match := _FRONT_MATTER.match(text, 0, _LONGEST_FRONT_MATTER)):
        return "", {}
    parse = _yaml if match["fence"] == "---" else _toml
    if (values := parse(match["body"])) is None:
        # One slip, such as a colon in an unquoted title, must not cost the other keys.
        values = dict[str, Any]()
        for entry in _ENTRY.finditer(match["body"]):
            values |= parse(entry[0]) or {entry["key"]: entry["value"]}
    return match[0], as_fields(values.items())


def _yaml(source: str) -> dict[str, Any] | None:
    import yaml

    if source.count("[") + source.count("{") + source.count("- ") > 2000:  # libyaml recurses in C
        return None
    # The base loader leaves every value as it is written, so `no` and `1.10` stay what they are.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        values = yaml.load(_HASH_FIRST.sub(r"\1 '\2'", source), loader)  # to YAML, a #tag is a comment
    except (yaml.YAMLError, RecursionError):
        return None
    return cast(dict[str, Any], values) if isinstance(values, dict) else None


def _toml(source: str) -> dict[str, Any] | None:
    try:
        values = tomllib.loads(source)
    except (ValueError, RecursionError):
        return None
    taxonomies = values.get("taxonomies")  # where Zola keeps the tags
    return cast(dict[str, Any], taxonomies) | values if isinstance(taxonomies, dict) else values


def _plain_values(value: Any, names: bool, depth: int = 0) -> Iterator[str]:
    if isinstance(value, list):
        # To YAML, an unquoted [[wiki link]] is a list in a list. Deeper ones are left out.
        for each in cast(list[Any], value)[: 1000 if depth == 0 else 10 if depth < 3 else 0]:
            yield from _plain_values(each, names, depth + 1)
    elif isinstance(value, dict):
        if names and isinstance(name := cast(dict[str, Any], value).get("name"), str):
            yield from _plain_values(name, names)
    elif text := label(str(value).lower() if isinstance(value, bool) else str(value), _LONGEST_VALUE):
        yield text


def as_fields(entries: Iterable[tuple[str, Any]]) -> Fields:
    fields: Fields = {}
    for key, value in entries:
        name = label(key).lower()
        name = _SAME_AS.get(name, name)
        values = list(dict.fromkeys(_plain_values(value, names=name == "author")))
        if name == "tags":
            if isinstance(value, str):  # "a, b c" holds two tags, as do "a b" and Org's ":a:b:"
                values = re.split(
                    "," if "," in value else ":" if value.strip()[:1] == ":" else " ", "".join(values)
                )
            values = [*fields.get(name, ()), *(tag for each in values for tag in each.split(" #"))]
            values = _distinct(tag.strip().lstrip("#") for tag in values)
        if name and values:
            fields[name] = values if name == "tags" or isinstance(value, list) else values[0]
    return fields


def hashtags(prose: str) -> Iterator[str]:
    """A number or a colour is no tag, nor is a # within a word or an address."""
    for match in _TAG.finditer(prose) if "#" in prose else ():
        tag = match[1].rstrip("-_")
        if any(map(str.isalpha, tag)) and (not _COLOUR.fullmatch(tag) or _HEX_WORD.fullmatch(tag)):
            yield label(tag)


def _distinct(tags: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for tag in filter(None, tags):
        first.setdefault(tag.casefold(), tag)
    return list(first.values())


def first_value(fields: Mapping[str, str | list[str]], *names: str) -> str:
    value = next((fields[name] for name in names if name in fields), "")
    return value if isinstance(value, str) else value[0]


def described(document: Document, fields: Fields, tags: Iterable[str] = ()) -> Document:
    """The document with these fields, the dates among them, and the tags of its text."""
    if all_tags := _distinct([*fields.get("tags", ()), *tags]):
        fields = fields | {"tags": all_tags}
    date, modified = iso_day(first_value(fields, "date")), iso_day(first_value(fields, *_MODIFIED))
    return replace(document, fields=fields, date=date, modified=modified)
