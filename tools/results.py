"""What the tools return, through MCP, the command line and Python alike."""

import json
from dataclasses import dataclass, field
from typing import Any

from ..text import scrubbed

MOST_BYTES = 44_000  # of JSON. Codex cuts a result near 48,000
_OPTIONAL = {"optional": True}  # such a field is left out of the JSON while it is None
_PLAIN = (str, int, float, type(None))


@dataclass(frozen=True, slots=True)
class Result:
    rank: int
    id: str
    path: str
    page: int | None
    lines: tuple[int, int] | None
    title: str
    section: str
    citation: str
    uri: str
    text: str
    score: float
    stale: bool
    also_in: list[str]
    date: str = ""
    fields: dict[str, Any] | None = field(default=None, metadata=_OPTIONAL)
    also_in_total: int | None = field(default=None, metadata=_OPTIONAL)  # where `also_in` was cut


@dataclass(frozen=True, slots=True)
class SearchResult:
    results: list[Result]
    weak: bool
    notes: list[str]
    explain: dict[str, Any] | None = field(default=None, metadata=_OPTIONAL)


@dataclass(frozen=True, slots=True)
class Excerpt:
    path: str
    page: int | None
    lines: tuple[int, int] | None
    citation: str
    uri: str
    text: str
    stale: bool
    previous: str | None  # an id whose excerpt leads up to this one
    next: str | None
    notes: list[str]
    image: str | None = field(default=None, metadata=_OPTIONAL)  # a PNG in base64


@dataclass(frozen=True, slots=True)
class Line:
    path: str
    line: int | None  # None where the text is extracted
    page: int | None
    citation: str
    date: str
    text: str
    id: str | None  # None for a file of white space alone


@dataclass(frozen=True, slots=True)
class GrepResult:
    total: int
    files: int
    matches: list[Line]
    notes: list[str]


@dataclass(frozen=True, slots=True)
class ListedFile:
    path: str
    citation: str
    title: str
    date: str
    fields: dict[str, Any]
    bytes: int
    pages: int | None
    id: str | None  # of its first passage
    skipped: str | None  # why its content, or a part of it, was not read


@dataclass(frozen=True, slots=True)
class ListedFolder:
    path: str
    files: int


@dataclass(frozen=True, slots=True)
class FileList:
    total: int
    files: list[ListedFile]
    folders: list[ListedFolder]
    notes: list[str]


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    level: int
    page: int | None
    line: int | None
    id: str
    tokens: int  # with its subsections


@dataclass(frozen=True, slots=True)
class Outline:
    path: str
    title: str
    pages: int | None
    sections: list[Section]
    notes: list[str]


@dataclass(frozen=True, slots=True)
class FolderStatus:
    path: str
    offline: bool
    files: int
    ignored: int
    chunks: int
    pending: int  # chunks with no vector yet, and files that the running scan has still to read


@dataclass(frozen=True, slots=True)
class SkippedFile:
    path: str
    reason: str


@dataclass(frozen=True, slots=True)
class Status:
    folders: list[FolderStatus]
    skipped: list[SkippedFile]
    notes: list[str]
    counts: dict[str, int] = field(default_factory=dict[str, int])  # of files, by reason or rule


ToolResult = SearchResult | Excerpt | GrepResult | FileList | Outline | Status


def to_json(value: Any) -> Any:
    """A result as plain dictionaries and lists."""
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]  # pyright: ignore[reportUnknownVariableType]
    if hasattr(value, "__dataclass_fields__"):
        return {
            name: own if isinstance(own, _PLAIN) else to_json(own) for name, own in _members(value).items()
        }
    return value


def _members(result: Any) -> dict[str, Any]:
    declared = result.__dataclass_fields__.items()
    return {
        name: own
        for name, each in declared
        if (own := getattr(result, name)) is not None or not each.metadata
    }


def size(value: object) -> int:
    return len(scrubbed(json.dumps(value, ensure_ascii=False, default=_members)).encode())


def fitting(items: list[Any], room: int) -> int:
    """How many of the first items fit into `room` bytes of JSON."""
    for count, item in enumerate(items):
        if (room := room - size(item) - 2) < 0:
            return count
    return len(items)


def page_notes(offset: int, shown: int, total: int) -> list[str]:
    if offset and offset >= total > 0:
        return [f"`offset` is past the last of {total:,}."]
    return [f"For more, call again with offset {offset + shown}."] * (offset + shown < total)
