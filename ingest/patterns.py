"""Regular expressions in RE2, whose time is linear in the text and all but flat in the number of patterns.

They match bytes. RE2 is imported at the first use, which a search never reaches.
"""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import re

# Gives the indexes of the patterns that match, in any order.
Matcher = Callable[[bytes], list[int]]


def _library() -> tuple[Any, Any]:
    re2: Any = import_module("re2")  # it has no type annotations
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.dot_nl = True
    options.log_errors = False
    options.max_mem = 256 << 20  # a ceiling, which is not allocated
    return re2, options


def compiled(pattern: str) -> "re.Pattern[bytes]":
    re2, options = _library()
    return re2.compile(pattern.encode(), options)


def matcher(patterns: Iterable[str]) -> Matcher:
    """Try all the patterns in one pass. Each must match the whole text. Raises ValueError for too many."""
    re2, options = _library()
    together = re2.Set.FullMatchSet(options)
    try:
        for pattern in patterns:
            together.Add(pattern.encode())
        together.Compile()
    except re2.error as error:
        raise ValueError("the patterns are too large") from error
    return together._set.Match  # the public wrapper doubles the time, and this runs for every file
