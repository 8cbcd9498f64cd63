"""Windows refuses to replace, move or delete a file that someone has open: a reader, or a virus scanner."""

import re
import sys
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# How long a refusal is waited out. Elsewhere it is final.
PATIENCE_SECONDS = 10.0 if sys.platform == "win32" else 0.0
_PAUSE_SECONDS = 0.02  # short, because a file that many servers read is free only for moments

# Rust's libraries pass the system's error on as text, in which only the number is not translated:
# access denied, in use, locked, or mapped.
_REFUSAL = re.compile(
    r"PermissionDenied|os error (?:5|32|33|1224)\)" if PATIENCE_SECONDS else "PermissionDenied"
)


def is_refusal(error: BaseException) -> bool:
    return isinstance(error, PermissionError) or bool(_REFUSAL.search(str(error)))


def despite_sharing(work: Callable[[], T]) -> T:
    """The work must be safe to do again."""
    deadline = 0.0
    while True:
        try:
            return work()
        except Exception as error:
            deadline = deadline or time.monotonic() + PATIENCE_SECONDS
            if not is_refusal(error) or time.monotonic() >= deadline:
                raise
        time.sleep(_PAUSE_SECONDS)
