"""Damage to the home's files. Only the stores report it, each from around its own library's calls."""

from collections.abc import Generator
from contextlib import contextmanager

from ..errors import is_disk_full
from ..sharing import is_refusal

# Failures that say nothing of a file's content, and that a repair would meet as well.
_NO_DAMAGE = (
    "permission denied", "read-only", "readonly", "too many open files",
    "cannot allocate", "out of memory", "is locked", "lockbusy", "another process", "file too large",
)  # fmt: skip


class Damaged(Exception):
    """A file of the home is lost, cut short or garbled."""


@contextmanager
def reporting_damage(*kinds: type[Exception]) -> Generator[None]:
    """Turn a library's errors of these kinds into Damaged. This also serves as a decorator."""
    try:
        yield
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # Rust's, which no module exports
        is_outside = (
            is_disk_full(error) or is_refusal(error) or any(sign in str(error).lower() for sign in _NO_DAMAGE)
        )
        if (is_panic or isinstance(error, kinds)) and not is_outside:
            raise Damaged from error
        raise
