"""Where the headings, code and tables of a Markdown text lie, as a CommonMark parser sees it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from typing import Any, cast

from pyromark import Markdown, Options

from ...document import Kind
from ..builder import row_line

# The parser gives all its events at once, at some 500 bytes each, so a long text is parsed in windows.
WINDOW = 50_000

_PARSER = Markdown(options=Options.ENABLE_TABLES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_WIKILINKS)
_KINDS: dict[str, Kind] = {"Heading": "heading", "CodeBlock": "code", "Table": "table"}
_NOT_PROSE = ("Code", "CodeBlock", "HtmlBlock", "InlineHtml", "Link", "Image")
_ROWS = re.compile(rb"(?:(?=[^|\n]*+\|).++\n?)*+")
_HTML_HEADING = re.compile(rb"\s*<h([1-6])\b[^>]*+>(.{0,600}?)</h\1>", re.DOTALL | re.IGNORECASE)
_REFERENCE_LINK = re.compile(r"\[([^\[\]]*+)\]\[[^\[\]]*+\]")  # one whose definition is missing
# The parser's own option for these would also take the {id} of "GET /users/{id}".
_ATTRIBUTES = re.compile(r"\{[: ]*+[#.][^{}]*+\}")

Event = tuple[Any, dict[str, int]]


@dataclass(slots=True)
class Span:
    kind: Kind
    start: int  # in bytes of UTF-8
    end: int
    level: int = 0
    name: str = ""  # a heading as it is shown, or a table's header


@dataclass(slots=True)
class Structure:
    spans: list[Span] = field(default_factory=list[Span])
    not_prose: list[tuple[int, int]] = field(default_factory=list[tuple[int, int]])  # code, links and HTML


def _unwrapped(value: Any) -> tuple[str, Any]:
    """The parser gives a variant as its name, or as {name: details}."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def _shown(events: list[Event], at: int, closing: str) -> list[str]:
    """The text up to the end of this element, cell by cell, without marks and pictures."""
    cells: list[list[str]] = [[]]
    pictures = 0
    for index in range(at + 1, len(events)):
        name, value = _unwrapped(events[index][0])
        tag = _unwrapped(value)[0] if name in ("Start", "End") else ""
        if tag == closing:
            break
        if tag == "Image":
            pictures += 1 if name == "Start" else -1
        elif tag == "TableCell" and name == "End":
            cells.append([])
        elif name in ("Text", "Code") and not pictures:
            cells[-1].append(value)
        elif name.endswith("Break") or (name == "InlineHtml" and value.startswith("<br")):
            cells[-1].append(" ")
    return ["".join(cell) for cell in cells]


def _heading_name(events: list[Event], at: int, source: bytes) -> str:
    name = _REFERENCE_LINK.sub(r"\1", _ATTRIBUTES.sub("", _shown(events, at, "Heading")[0][:600]))
    # In a heading, __init__ is far more often a name than bold type.
    for word in re.findall(r"__([a-z]+)__", source[:600].decode(errors="ignore")):
        name = re.sub(rf"\b{word}\b", f"__{word}__", name)
    return name


def _html_text(markup: bytes) -> str:
    return unescape(re.sub(r"<[^<>]*>", "", markup.decode()))


def _last_block(events: list[Event]) -> tuple[str, int]:
    """The kind and the start of the last block at the top level."""
    name, value = _unwrapped(events[-1][0]) if events else ("", None)
    return (_unwrapped(value)[0] if name == "End" else name), events[-1][1]["start"] if events else 0


def _windows(data: bytes) -> Iterator[tuple[int, list[Event]]]:
    start, size = 0, WINDOW
    while start < len(data):
        end = data.find(b"\n", start + size) + 1 or len(data)
        events = list(cast(Any, _PARSER).events_with_range(data[start:end].decode()))
        kind, last = _last_block(events)
        if end < len(data) and kind == "List":  # its last item starts a list as well
            last = events[-2][1]["start"]
        last = data.rfind(b"\n", start, start + last) + 1
        if end < len(data) and last > start:  # the last block may go on, so the next window starts with it
            events, end = [event for event in events if start + event[1]["start"] < last], last
        elif end < len(data) and kind in ("CodeBlock", "HtmlBlock"):  # these have few events
            size *= 2
            continue
        elif kind == "Table" and events[0][1]["end"] == end - start:
            end = cast(re.Match[bytes], _ROWS.match(data, end)).end()
            events[0][1]["end"] = end - start
        yield start, events
        start, size = end, WINDOW


def parse(data: bytes) -> Structure:
    found = Structure()
    for offset, events in _windows(data):
        quote_end = 0
        for at, (event, place) in enumerate(events):
            name, value = _unwrapped(event)
            if name == "Start":
                name, value = _unwrapped(value)
            start, end = offset + place["start"], offset + place["end"]
            if name in _NOT_PROSE:
                found.not_prose.append((start, end))
            if name == "BlockQuote":
                quote_end = max(quote_end, end)
            elif name == "Heading":
                if start >= quote_end:  # a quoted heading opens no section of this document
                    shown = _heading_name(events, at, data[start:end])
                    found.spans.append(Span("heading", start, end, int(value["level"][1]), shown))
            elif name == "HtmlBlock" and (html := _HTML_HEADING.match(data, start, end)):
                found.spans.append(Span("heading", start, html.end(), int(html[1]), _html_text(html[2])))
            elif name in _KINDS:
                header = row_line(_shown(events, at + 1, "TableHead")) if name == "Table" else ""
                found.spans.append(Span(_KINDS[name], start, end, name=header.strip("| ")))
    return found
