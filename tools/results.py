"""What the tools return, through MCP, the command line and Python alike."""

import json
from dataclasses import dataclass, field
from typing import Any

from ..text import scrubbed

# Claude Code refuses a result of over 25,000 tokens. No text costs more than a token for two bytes.
MOST_BYTES = 50_000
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


@dataclass(frozen=True, slots=True)
class SearchResult:
    results: list[Result]
    weak: bool
    notes: list[str]
    explain: dict[str, Any] | None = field(default=None, metadata={"optional": True})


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


def to_json(value: Any) -> Any:
    """A result as plain dictionaries and lists."""
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]  # pyright: ignore[reportUnknownVariableType]
    if declared := getattr(value, "__dataclass_fields__", None):
        return {
            name: own if isinstance(own, _PLAIN) else to_json(own)
            for name, each in declared.items()
            if (own := getattr(value, name)) is not None or not each.metadata
        }
    return value


def size(value: object) -> int:
    return len(scrubbed(json.dumps(to_json(value), ensure_ascii=False)).encode())


def fitting(items: list[Any], room: int) -> int:
    """How many of the first items fit into `room` bytes of JSON."""
    for count, item in enumerate(items):
        if (room := room - size(item) - 2) < 0:
            return count
    return len(items)
