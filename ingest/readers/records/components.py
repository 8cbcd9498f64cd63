"""The BEGIN … END components of iCalendar and vCard, with the lines that each came from.

vobject unfolds and parses each line. Its own components keep no line numbers, and one bad line ends them all.
"""

import re
from binascii import a2b_qp
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import StringIO
from typing import Any

from vobject import base

from ...document import Block
from ..builder import as_seen, label
from ..decoding import decode_noting
from ..mail.charsets import text_of

_vobject: Any = base  # it has no types
# Some programs fold a line in the middle of a UTF-8 character.
_FOLD_IN_CHARACTER = re.compile(rb"(?<=[\x80-\xff])(\r?\n[ \t])([\x80-\xbf]{1,3})")
_ESCAPE = re.compile(r"\\([\\,;:nN\"])")


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: "\n" if escape[1] in "nN" else escape[1], text).strip()


@dataclass(frozen=True, slots=True)
class Property:
    name: str  # in capitals, as are the names of parameters
    parameters: dict[str, list[str]]
    raw: str
    group: str  # Apple and Google tie a label to its value by this

    @property
    def text(self) -> str:
        return _unescaped(self.raw)

    def split(self, separator: str) -> list[str]:
        pieces = re.finditer(rf"((?:\\.?|[^\\{separator}])*+)(?:{separator}|$)", self.raw, re.DOTALL)
        return [_unescaped(piece[1]) for piece in pieces]

    def parameter(self, name: str) -> str:
        return ", ".join(self.parameters.get(name, ()))


@dataclass(slots=True)
class Component:
    name: str
    first: int  # line
    last: int
    parent: "Component | None"
    properties: list[Property] = field(default_factory=list[Property])
    strays: list[str] = field(default_factory=list[str])  # text after a line end that was not escaped

    def all(self, name: str) -> list[Property]:
        return [each for each in self.properties if each.name == name and each.raw]

    def get(self, name: str) -> Property | None:
        return next(iter(self.all(name)), None)

    def text(self, name: str) -> str:
        return found.text if (found := self.get(name)) else ""

    def block(self, title: str, details: Iterable[tuple[str, str]], place: str) -> Block:
        """The record as one passage: its title, then a line for each detail that it has."""
        lines = (f"{name}: {value}" if name else value for name, value in details if value)
        text = as_seen("\n".join(filter(None, (title, *lines, *map(_unescaped, self.strays))))) + "\n\n"
        return Block(
            text, "prose", (label(title),) if title else (), place=place, lines=(self.first, self.last)
        )


def _property(line: str) -> Property | None:
    try:
        name, listed, raw, group = _vobject.parseLine(line)
    except _vobject.ParseError:
        return None
    if name.istitle() and raw.startswith(" "):  # prose, such as "Agenda: three points"
        return None
    parameters: dict[str, list[str]] = {}
    for key, *values in listed:  # vCard 2.1 leaves out the names TYPE and ENCODING
        parameters.setdefault(key.upper() if values else "TYPE", []).extend(values or [key])
    encodings = {each.upper() for key in ("ENCODING", "TYPE") for each in parameters.get(key, ())}
    if "QUOTED-PRINTABLE" in encodings:
        raw = text_of(a2b_qp(raw.encode()), "".join(parameters.get("CHARSET", ())))
    elif encodings & {"B", "BASE64"}:
        raw = ""
    return Property(name.upper(), parameters, raw, group or "")


def text_in(data: bytes) -> tuple[str, str]:
    """The text, and a note if it may be misread."""
    return decode_noting(_FOLD_IN_CHARACTER.sub(rb"\2\1", data))


def components(text: str) -> Iterator[Component]:
    """Each as it ends, so inner ones come first. One that is never ended counts too."""
    current: Component | None = None
    lines = text.split("\n")
    for line, number in _vobject.getLogicalLines(StringIO(text), allowQP=True):
        number += not lines[number - 1]  # after a blank line, vobject counts from that
        found = _property(line.lstrip("\ufeff"))  # files that were joined each keep their mark
        if found and found.name == "BEGIN":
            current = Component(found.text.upper(), number, number, current)
        elif current and found and found.name == "END":
            current.last = number
            yield current
            current = current.parent
        elif current and found:
            current.properties.append(found)
        elif current and current.properties and current.properties[-1].raw:
            current.strays.append(line)
    while current:
        current.last = len(lines) - (not lines[-1])
        yield current
        current = current.parent
