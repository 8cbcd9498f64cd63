"""The types of the tools' arguments, with their limits."""

import os
import re
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, Strict

from ..store.filters import Filters
from ..text import scrubbed

MOST_QUERY_CHARACTERS = 4000
MOST_HYPOTHETICALS = 16
MOST_HITS = 50


def _text(value: Any) -> Any:
    """Any text is a legal query, even half an emoji or a byte that the shell could not decode."""
    if isinstance(value, str) and len(value) > MOST_QUERY_CHARACTERS:
        raise ValueError(f"has {len(value):,} characters; shorten it to {MOST_QUERY_CHARACTERS:,} or fewer")
    return scrubbed(value) if isinstance(value, str) else value


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty; give the words or the question to search for")
    return text


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _path(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return str(value)  # pyright: ignore[reportUnknownArgumentType]
    if isinstance(value, str) and ("\0" in value or len(value) > 8192):
        raise ValueError("cannot be the name of a file; give a path from a hit or from `status`")
    return value


def _moment(value: Any) -> Any:
    try:
        moment = datetime.fromisoformat(str(value).strip())
        moment.timestamp()
    except (ValueError, OverflowError, OSError):
        raise ValueError(
            "should be an ISO date or time, such as 2026-03-01 or 2026-03-01T09:30+02:00"
        ) from None
    return moment.isoformat()


def _ordered(lines: tuple[int, int]) -> tuple[int, int]:
    if not 1 <= lines[0] <= lines[1] < 2**53:
        raise ValueError("should be [first, last], counted from 1, with first not after last")
    return lines


Text = Annotated[str, BeforeValidator(_text)]
Query = Annotated[Text, AfterValidator(_filled)]
Limit = Annotated[int, Strict(), Field(ge=1, le=MOST_HITS)]
Alpha = Annotated[float, Field(ge=0, le=1, description="0 keywords, 1 vectors")]
FilePath = Annotated[str, BeforeValidator(_path)]
PathFilter = Annotated[FilePath, Field(description="Folder, file or glob")]
Types = Annotated[list[str], BeforeValidator(_listed), Field(description="Extensions")]
Moment = Annotated[str, BeforeValidator(_moment), Field(description="ISO date")]
Hypotheticals = Annotated[list[Text], Field(max_length=MOST_HYPOTHETICALS), BeforeValidator(_listed)]
Lines = Annotated[tuple[int, int], AfterValidator(_ordered)]
Page = Annotated[int, Field(ge=1)]


def filters(path: str, types: list[str] | None, modified_after: str | None) -> Filters:
    extensions = [
        name.lstrip("*.").lower() for listed in types or () for name in re.split(r"[,;\s]+", listed)
    ]
    after = round(datetime.fromisoformat(modified_after).timestamp() * 1e6) * 1000 if modified_after else None
    return Filters(path, tuple(f".{extension}" for extension in extensions if extension), after)
