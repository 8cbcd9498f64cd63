"""Windows refuses to replace, move or delete a file that someone has open: a reader, or a virus scanner."""

import re
import sys
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Before each further try, in seconds. Elsewhere such a refusal is final. They stay short, because a file
# that many servers read is free only for moments.
PAUSES = (0.005, 0.01, 0.02, *[0.05] * 200) if sys.platform == "win32" else ()
_MOST_SECONDS = 10.0  # from the first refusal

# Rust's libraries pass the system's error on as text, in which only the number is not translated:
# access denied, in use, locked, or mapped.
_REFUSAL = re.compile(r"PermissionDenied|os error (?:5|32|33|1224)\)" if PAUSES else "PermissionDenied")


def is_refusal(error: BaseException) -> bool:
    return isinstance(error, PermissionError) or bool(_REFUSAL.search(str(error)))


def despite_sharing(work: Callable[[], T]) -> T:
    """The work must be safe to do again."""
    deadline = 0.0
    for pause in PAUSES:
        try:
            return work()
        except Exception as error:
            deadline = deadline or time.monotonic() + _MOST_SECONDS
            if not is_refusal(error) or time.monotonic() > deadline:
                raise
        time.sleep(pause)
    return work()
