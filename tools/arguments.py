"""The types of the tools' arguments, with their limits."""

import os
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, TypedDict, cast

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, Strict, WithJsonSchema

from ..paths import PathName
from ..store.filters import Filters
from ..text import scrubbed

MOST_QUERY_CHARACTERS = 4000
MOST_HYPOTHETICALS = 16
MOST_HITS = 50
MOST_LISTED = 500
MOST_PATHS = 200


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


def _paths(value: Any) -> tuple[str, ...]:
    paths = [
        _path(each) for each in (cast(Sequence[Any], value) if isinstance(value, list | tuple) else [value])
    ]
    if len(paths) > MOST_PATHS or not all(isinstance(path, str) for path in paths):
        raise ValueError(f"should be a folder, a file or a glob, or a list of up to {MOST_PATHS}")
    return tuple(filter(None, paths))


def _moment(value: Any) -> Any:
    try:
        moment = datetime.fromisoformat(str(value).strip())
        moment.timestamp()
    except (ValueError, OverflowError, OSError):
        raise ValueError(
            "should be an ISO date or time, such as 2026-03-01 or 2026-03-01T09:30+02:00"
        ) from None
    return moment.isoformat()


def _day(value: Any) -> Any:
    """A whole date, or a month or a year for its first day."""
    text = str(value).strip()
    try:
        return (
            datetime.fromisoformat((text + "-01-01")[:10] if re.fullmatch(r"\d{4}(-\d\d)?", text) else text)
            .date()
            .isoformat()
        )
    except ValueError:
        raise ValueError("should be an ISO date, such as 2026-03-01") from None


def _fields(value: Any) -> Any:
    if not isinstance(value, dict):
        raise ValueError('should be an object of fields and words, such as {"from": "anna"}')
    given = cast(dict[Any, Any], value).items()
    return {
        _text(str(name)): _text(
            " ".join(map(_word, cast(list[Any], words) if isinstance(words, list) else [words]))
        )
        for name, words in given
        if words is not None
    }


def _word(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _ordered(span: tuple[int, int]) -> tuple[int, int]:
    if not 1 <= span[0] <= span[1] < 2**53:
        raise ValueError("should be [first, last], counted from 1, with first not after last")
    return span


Text = Annotated[str, BeforeValidator(_text)]
Query = Annotated[Text, AfterValidator(_filled)]
Limit = Annotated[int, Strict(), Field(ge=1, le=MOST_HITS)]
ListLimit = Annotated[int, Strict(), Field(ge=1, le=MOST_LISTED)]
Offset = Annotated[int, Strict(), Field(ge=0, lt=2**53), WithJsonSchema({"type": "integer"})]
Alpha = Annotated[float, Field(ge=0, le=1)]
FilePath = Annotated[str, BeforeValidator(_path)]
Paths = Annotated[
    Sequence[PathName] | PathName,
    PlainValidator(_paths),
    WithJsonSchema({"type": ["string", "array"], "items": {"type": "string"}}),
]
Types = Annotated[list[str], BeforeValidator(_listed)]
Moment = Annotated[str, BeforeValidator(_moment)]
Day = Annotated[str, BeforeValidator(_day)]
Where = Annotated[dict[str, Any], BeforeValidator(_fields), WithJsonSchema({"type": "object"})]
Hypotheticals = Annotated[list[Text], Field(max_length=MOST_HYPOTHETICALS), BeforeValidator(_listed)]
Span = Annotated[tuple[int, int], AfterValidator(_ordered)]
Page = Annotated[int, Field(ge=1, lt=2**53), WithJsonSchema({"type": "integer"})]


class FilterArguments(TypedDict, total=False):
    """Shared by the searches, `grep` and `list_files`."""

    path: Paths | None
    types: Types | None
    after: Day | None
    before: Day | None
    where: Where | None
    modified_after: Moment | None


def filters(given: FilterArguments) -> Filters:
    """Of arguments that have been checked."""
    extensions = [
        name.lstrip("*.").lower()
        for listed in given.get("types") or ()
        for name in re.split(r"[,;\s]+", listed)
    ]
    moment = given.get("modified_after")
    return Filters(
        paths=_paths(given.get("path") or ()),
        types=tuple(f".{extension}" for extension in extensions if extension),
        modified_after=round(datetime.fromisoformat(moment).timestamp() * 1e6) * 1000 if moment else None,
        after=given.get("after") or "",
        before=given.get("before") or "",
        where=tuple((name.strip().lower(), words) for name, words in (given.get("where") or {}).items()),
    )
