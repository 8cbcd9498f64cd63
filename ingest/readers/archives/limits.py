"""How much one file may unpack to. The archives inside an archive share its allowance."""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from ...document import Unreadable

MAX_UNPACKED_MB = 1000
MAX_MEMBERS = 100_000
MAX_NESTING = 5


class OverLimit(Unreadable):
    """Ends the reading of the outermost archive, and not only of the member at hand."""


@dataclass(slots=True)
class Allowance:
    unpacked: int = 0
    members: int = 0

    @property
    def bytes_left(self) -> int:
        return int(MAX_UNPACKED_MB * 1e6) - self.unpacked

    def charge(self, *, size: int = 0, members: int = 0) -> None:
        self.unpacked += size
        self.members += members
        if self.bytes_left < 0:
            raise OverLimit(
                f"is over the limit of {MAX_UNPACKED_MB:,} MB when unpacked: unpack it to index it"
            )
        if self.members > MAX_MEMBERS:
            raise OverLimit(f"is over the limit of {MAX_MEMBERS:,} members: unpack it to index it")


# Readers take nothing but bytes, so what they share on the way down is kept beside the call stack.
_allowance = ContextVar[Allowance | None]("allowance", default=None)
_depth = ContextVar("depth", default=0)


def in_archive() -> bool:
    return _allowance.get() is not None


@contextmanager
def unpacking() -> Generator[Allowance]:
    allowance = _allowance.get() or Allowance()
    token = _allowance.set(allowance)
    try:
        yield allowance
    finally:
        _allowance.reset(token)


@contextmanager
def one_level_down() -> Generator[None]:
    if _depth.get() >= MAX_NESTING:
        raise Unreadable(f"is over the limit of {MAX_NESTING} levels of files within files")
    token = _depth.set(_depth.get() + 1)
    try:
        yield
    finally:
        _depth.reset(token)
