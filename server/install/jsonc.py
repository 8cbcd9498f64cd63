"""Edit JSON that may hold comments and trailing commas, leaving all other text as it is.

Comments are overwritten with spaces, so the standard decoder does the parsing, and its offsets
and error positions hold for the original text.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")  # `[,]` stays an error
_TOKEN = re.compile(r"[^\s:,]")


@dataclass(frozen=True, slots=True)
class _Member:
    key: str
    start: int  # of the key's opening quote
    value: int
    end: int
    comma: int | None  # the one that follows it


@dataclass(frozen=True, slots=True)
class _Object:
    start: int
    close: int  # of the closing brace
    members: list[_Member]


def loads(text: str) -> Any:
    plain = _blank(_TRAILING_COMMA, _blank(_COMMENT, text))
    return json.loads(plain) if plain.strip() else {}


def put(text: str, keys: Sequence[str], value: object) -> str:
    """Set the value at a path of keys, adding the objects that lead to it."""
    if not _blank(_COMMENT, text).strip():
        text += "\n{}\n" if text.strip() else "{}\n"
    parent, member, (key, *deeper) = _find(text, keys)
    if member:
        return text[: member.value] + _render(value, _indent(text, member.start), text) + text[member.end :]
    for inner in reversed(deeper):
        value = {inner: value}
    return _append(text, parent, key, value)


def remove(text: str, keys: Sequence[str]) -> str:
    parent, member, _ = _find(text, keys)
    if not member:
        return text
    comma = member.comma
    if comma is None and len(parent.members) > 1:
        comma = parent.members[-2].comma
    head, tail = text[: member.start], text[member.end :]
    if comma is not None and comma < member.start:
        head = head[:comma] + head[comma + 1 :]
    elif comma is not None:
        tail = text[member.end : comma] + text[comma + 1 :]
    head = head.rstrip(" \t")
    if head.rstrip() == text[: parent.start + 1] and tail.lstrip().startswith("}"):
        head, tail = head.rstrip(), tail.lstrip()
    elif head.endswith("\n"):  # it began a line, which goes with it unless something else is there
        rest = re.match(r"[ \t]*\r?\n", tail)
        tail = tail[rest.end() :] if rest else _indent(text, member.start) + tail.lstrip(" \t")
    return remove(head + tail, keys)  # an earlier duplicate of the key would now take effect


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: re.sub(r"[^\r\n]", " ", match[0]) if match[1] else match[0], text)


def _find(text: str, keys: Sequence[str]) -> tuple[_Object, _Member | None, Sequence[str]]:
    """Follow `keys` as far as they exist: the last object, the member if found, and the keys left."""
    bare = _blank(_COMMENT, text)
    plain = _blank(_TRAILING_COMMA, bare)
    start = plain.index("{")
    while True:
        parent = _object(bare, plain, start)
        # Of duplicate keys, clients obey the last.
        member = next((member for member in reversed(parent.members) if member.key == keys[0]), None)
        if member is None or len(keys) == 1:
            return parent, member, keys
        start, keys = member.value, keys[1:]


def _object(bare: str, plain: str, start: int) -> _Object:
    """Read the object at `start`. `bare` has no comments, and `plain` no trailing commas either."""

    def token(offset: int) -> int:
        return next(_TOKEN.finditer(plain, offset)).start()

    decode = json.JSONDecoder().raw_decode
    members: list[_Member] = []
    at = token(start + 1)
    while plain[at] != "}":
        key, colon = decode(plain, at)
        value = token(colon)
        _, end = decode(plain, value)
        comma = bare.find(",", end, token(end))
        members.append(_Member(key, at, value, end, comma if comma >= 0 else None))
        at = token(end)
    return _Object(start, at, members)


def _append(text: str, parent: _Object, key: str, value: object) -> str:
    last = parent.members[-1] if parent.members else None
    at = len(text[: parent.close].rstrip())  # past any comment on the last member
    if last and "\n" not in text[parent.start : parent.close]:
        added = " " + json.dumps({key: value}, ensure_ascii=False)[1:-1]
        closing = ""
    else:
        outer = _indent(text, parent.start)
        indent = _indent(text, last.start) if last else outer + _step(text)
        added = f"\n{indent}{json.dumps(key, ensure_ascii=False)}: {_render(value, indent, text)}"
        line_end = re.search(r"\r?\n", text[at : parent.close])
        at += line_end.start() if line_end else 0
        closing = "" if line_end else "\n" + outer
    if last is None:
        return text[:at] + added + closing + text[at:]
    if last.comma is None:
        return text[: last.end] + "," + text[last.end : at] + added + closing + text[at:]
    return text[:at] + added + "," + closing + text[at:]


def _render(value: object, indent: str, text: str) -> str:
    return json.dumps(value, indent=_step(text), ensure_ascii=False).replace("\n", "\n" + indent)


def _indent(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line.removesuffix(line.lstrip(" \t"))


def _step(text: str) -> str:
    """One level of this file's indentation."""
    first = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return first[1] if first else "  "
