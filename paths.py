"""Paths as a person gives them, and as the index stores them."""

import os
import sys
import unicodedata
from contextlib import suppress
from pathlib import Path

PathName = str | os.PathLike[str]

_LONG = 240  # of the 260 characters, Windows keeps some for a name in a directory
_PREFIX = "\\\\?\\"


def expanded(path: PathName) -> Path:
    """With `~` spelt out. Unlike pathlib's own method, this leaves "~nobody" as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def absolute(path: PathName) -> str:
    """Worked out as text alone, so that no disk or network share is touched."""
    return os.path.abspath(expanded(path))  # noqa: PTH100


def resolved(path: PathName) -> str:
    """Absolute, and with no link or `..` in it: the one spelling under which a file is stored."""
    real = os.path.realpath(expanded(path))
    return real if sys.platform == "win32" else as_listed(real)  # on Windows, `realpath` has done that


def as_listed(path: str) -> str:
    """With each name spelt as its directory lists it. On macOS, `documents` opens `Documents`."""
    here, *names = Path(path).parts
    for name in names:
        # Where another spelling opens nothing, the spelling counts, and no directory need be listed.
        spellings = {
            name,
            name.swapcase(),
            unicodedata.normalize("NFD", name),
            unicodedata.normalize("NFC", name),
        }
        if len(spellings) > 1 and all(os.path.lexists(Path(here, each)) for each in spellings):
            with suppress(OSError):
                listed = [each.name for each in Path(here).iterdir() if caseless(each.name) == caseless(name)]
                name = name if name in listed or not listed else listed[0]
        here = str(Path(here, name))
    return here


def caseless(name: str) -> str:
    """Equal for the spellings that macOS takes for one name."""
    return unicodedata.normalize("NFC", name).casefold()


def for_disk(path: str) -> str:
    """An absolute path as the system takes it. Unless it has a prefix, Windows finds no long one."""
    if sys.platform != "win32" or len(path) < _LONG or path.startswith(_PREFIX):
        return path
    return f"{_PREFIX}UNC{path[1:]}" if path.startswith("\\\\") else _PREFIX + path


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def path_order(path: str) -> str:
    """A key for sorting that keeps a folder's files together: "a/z" comes before "a b"."""
    return path.replace(os.sep, "\2")  # not \0, at which numpy ends a comparison
