"""Paths as a person gives them, and as the index stores them."""

import os
from pathlib import Path

PathName = str | os.PathLike[str]


def expanded(path: PathName) -> Path:
    """With `~` spelt out. Unlike pathlib's own method, this leaves "~nobody" as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def absolute(path: PathName) -> str:
    """Worked out as text alone, so that no disk or network share is touched."""
    return os.path.abspath(expanded(path))  # noqa: PTH100


def resolved(path: PathName) -> str:
    """Absolute, and with no link or `..` in it: the one spelling under which a file is stored."""
    return os.path.realpath(expanded(path))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def path_order(path: str) -> str:
    """A key for sorting that keeps a folder's files together: "a/z" comes before "a b"."""
    return path.replace(os.sep, "\0")
