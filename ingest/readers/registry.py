"""Which reader takes which file. Readers are imported only when a file needs them.

Each sub-folder's `__init__.py` declares its readers, by the names of their modules:

- `READERS`: a version, to raise when the output changes, and the extensions.
- `VERBATIM`: those that give the file's own text.
- `USES_OCR`: those whose output depends on whether OCR is installed.
- `CONTAINERS`: those that hand their contents to other readers, and so change when any of those does.
- `NAMED`: those whose `read` also takes the file's name.
- `EXTRAS`: for one that needs an extra, a cheap test of whether it is installed, and the reason for a skip.
- `SIGNATURES`: a pattern for a file's first bytes, which outweighs any extension. Many a .doc is RTF.
- `HINTS`: a pattern that ordinary text might match too, so it counts only where no reader has the extension.
"""

import os
import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import PurePath
from pkgutil import iter_modules
from typing import Any

from ..document import Document, Unreadable
from . import __path__ as _here
from . import unread
from .pages import ocr

HEAD = 65_536  # how many of a file's first bytes may decide its reader; a mail's headers can be this long

_FOLDERS = [import_module(f"{__package__}.{each.name}") for each in iter_modules(_here) if each.ispkg]
_READERS: dict[str, tuple[str, int, list[str]]] = {
    name: (folder.__name__, version, extensions.split())
    for folder in _FOLDERS
    for name, (version, extensions) in getattr(folder, "READERS", {}).items()
}
_BY_EXTENSION = {extension: name for name, (_, _, listed) in _READERS.items() for extension in listed}


def _declared(what: str) -> list[Any]:
    return [getattr(folder, what) for folder in _FOLDERS if hasattr(folder, what)]


def _names(what: str) -> set[str]:
    return {name for names in _declared(what) for name in names}


def _patterns(what: str) -> dict[str, re.Pattern[bytes]]:
    return {name: re.compile(pattern) for each in _declared(what) for name, pattern in each.items()}


VERBATIM = _names("VERBATIM")
_CONTAINERS = _names("CONTAINERS")
_NAMED = _names("NAMED")
_EXTRAS: dict[str, tuple[Callable[[], bool], str]] = {
    name: extra for each in _declared("EXTRAS") for name, extra in each.items()
}
_USES_OCR = _names("USES_OCR") | _CONTAINERS
_SIGNATURES, _HINTS = _patterns("SIGNATURES"), _patterns("HINTS")
# A Maildir names a mail by a time and a host, and the host's ending, such as .org, is no extension.
_MAILDIR_NAME = re.compile(r"\d{9,10}(?:\.[MPRVQH#\d][\w#]*|_\d+\.\d+)\.[^ ]+")


def _extension(path: str) -> str:
    """Without pathlib, which is several times slower: each start asks this of every file."""
    folder, name = os.path.split(path)
    stem, _, extension = name.rpartition(".")
    if not stem or (_MAILDIR_NAME.fullmatch(name) and os.path.split(folder)[1] in ("cur", "new")):
        return ""
    return extension.lower()


def reader_name(path: str, head: bytes = b"") -> str:
    """By the file's first bytes, if they are given and tell, or else by its extension."""
    named = _BY_EXTENSION.get(_extension(path))
    patterns = [*_SIGNATURES.items(), *(() if named else _HINTS.items())] if head else []
    return next((name for name, pattern in patterns if pattern.match(head, 0, HEAD)), named or "plain")


def recipe(path: str) -> str:
    """Changes whenever this file would be read another way, so that it is then read again."""
    name = _BY_EXTENSION.get(_extension(path))
    return _recipe(name, reader_name(PurePath(path).stem) if name in _NAMED else None)


@cache
def _recipe(named: str | None, inner: str | None) -> str:
    """From the reader that a file's extension names, and that for the name within: a.pdf.gz holds a PDF."""
    name = named or "plain"
    # A file of no known extension may turn out to be a mailbox, and a container may hold anything.
    used = _READERS.keys() if not named or name in _CONTAINERS else {name}
    parts = [f"{name}{sum(_READERS[each][1] for each in used)}", *filter(None, [inner])]
    if used & _USES_OCR:
        parts[-1] += ocr.recipe()
    return "+".join(
        parts + [each for each, (installed, _) in _EXTRAS.items() if each in used and installed()]
    )


def check_name(path: str) -> None:
    """Refuse what the name alone rules out."""
    extension = _extension(path)
    if extension in unread.BY_NAME:
        raise Unreadable(unread.BY_NAME[extension])
    name = reader_name(path)
    if name in _EXTRAS and not _EXTRAS[name][0]():
        raise Unreadable(_EXTRAS[name][1])
    if name == "image" and not ocr.installed():
        raise Unreadable(f"is an image: {ocr.ADVICE} to read it")


def reader(name: str) -> Callable[..., Document]:
    return import_module(f"{_READERS[name][0]}.{name}").read


def read_bytes(path: str, data: bytes) -> Document:
    name = reader_name(path, data)
    try:
        return reader(name)(data, PurePath(path).name) if name in _NAMED else reader(name)(data)
    except Unreadable:
        if name in VERBATIM and (reason := unread.BY_NAME_IF_BINARY.get(_extension(path))):
            raise Unreadable(reason) from None
        raise
