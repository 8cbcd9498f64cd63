"""Windows refuses to replace, move or delete a file that someone has open: a reader, or a virus scanner."""

import re
import sys
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# Before each further try, in seconds. Elsewhere such a refusal is final.
PAUSES = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6) if sys.platform == "win32" else ()

# Rust's libraries pass the system's error on as text, in which only the number is not translated:
# access denied, in use, locked, or mapped.
_REFUSAL = re.compile(r"PermissionDenied|os error (?:5|32|33|1224)\)" if PAUSES else "PermissionDenied")


def is_refusal(error: BaseException) -> bool:
    return isinstance(error, PermissionError) or bool(_REFUSAL.search(str(error)))


def despite_sharing(work: Callable[[], T]) -> T:
    """The work must be safe to do again."""
    for pause in PAUSES:
        try:
            return work()
        except Exception as error:
            if not is_refusal(error):
                raise
        time.sleep(pause)
    return work()
