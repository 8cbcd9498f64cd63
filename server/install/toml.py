"""Edit TOML, leaving all other text as it is. The twin of `jsonc`.

tomlkit is given one statement at a time. Given a whole file, it deletes the comment above the next
table along with ours, and loses its way when a table's parts lie apart.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

import tomlkit

Keys = tuple[str, ...]

_KEY = re.compile(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|[^="'])*=""")


@dataclass(frozen=True, slots=True)
class _Statement:
    text: str  # whole lines
    table: Keys  # of the header that it is, or that it stands under
    keys: Keys  # all that it names, from the top; none for a comment or a blank line

    def holds(self, keys: Keys) -> bool:
        """Whether it assigns `keys`, or an inline table on the way to them."""
        return len(self.keys) > len(self.table) and _within(keys, self.keys)


def put(text: str, keys: Sequence[str], value: object) -> str:
    """Set the value at a path of keys, adding the tables that lead to it."""
    keys = tuple(keys)
    before = list(_statements(text))
    if holder := next((statement for statement in before if statement.holds(keys)), None):
        document, table, (key, *deeper) = _open(holder.text, keys[len(holder.table) :])
        table[key] = _inline(_nest(deeper, value))
        return "".join(document.as_string() if each is holder else each.text for each in before)
    text = remove(text, keys)  # a table may be there
    text += "\n" if text and not text.endswith("\n") else ""
    statements, parent = list(_statements(text)), keys[:-1]
    siblings = [each for each in statements if _within(each.keys, parent) and _within(parent, each.table)]
    if isinstance(value, dict) or not siblings:
        return text + ("\n" if text else "") + tomlkit.dumps(_nest(keys, value))
    last = siblings[-1]
    line = f"{tomlkit.key(keys[len(last.table) :]).as_string()} = {_inline(value).as_string()}\n"
    return "".join(each.text + line if each is last else each.text for each in statements)


def remove(text: str, keys: Sequence[str]) -> str:
    keys = tuple(keys)
    parts: list[str] = []
    for statement in _statements(text):
        if _within(statement.keys, keys):
            if statement.keys == statement.table and parts[-1:] == ["\n"]:
                parts.pop()  # a header takes the blank line above it along
        elif statement.holds(keys):
            document, table, rest = _open(statement.text, keys[len(statement.table) :])
            table.pop(rest[0], None)
            parts.append(document.as_string())
        else:
            parts.append(statement.text)
    return "".join(parts)


def _statements(text: str) -> Iterator[_Statement]:
    table: Keys = ()
    pending = ""
    for line in re.findall(r".*\n|.+", text):
        pending += line
        with suppress(tomllib.TOMLDecodeError):  # an array or a string goes on in the next line
            parsed = tomllib.loads(pending)
            if pending.lstrip().startswith("["):
                keys = table = _path(parsed)
            elif parsed and (key := _KEY.match(pending)):
                keys = table + _path(tomllib.loads(key[0] + "0"))
            else:
                keys = ()
            yield _Statement(pending, table, keys)
            pending = ""


def _path(nested: dict[str, Any]) -> Keys:
    for key, inner in nested.items():
        return (key, *_path(cast(dict[str, Any], inner))) if isinstance(inner, dict) else (key,)
    return ()


def _within(keys: Keys, outer: Keys) -> bool:
    return keys[: len(outer)] == outer


def _open(statement: str, keys: Keys) -> tuple[tomlkit.TOMLDocument, Any, Keys]:
    """Follow `keys` as far as they exist: the whole statement, the last table, and the keys left."""
    document = tomlkit.parse(statement)
    table: Any = document
    while len(keys) > 1 and keys[0] in table:
        table, keys = table[keys[0]], keys[1:]
    return document, table, keys


def _nest(keys: Sequence[str], value: Any) -> Any:
    return {keys[0]: _nest(keys[1:], value)} if keys else value


def _inline(value: object) -> Any:
    """Tables as inline ones, the only kind that fits in a statement."""
    holder: Any = tomlkit.inline_table()
    holder["value"] = value
    return holder.item("value")
