"""Which reader takes which file. Readers are imported only when a file needs them."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import PurePath

from ..document import BINARY, Document, Unreadable
from . import mail, office, pages, text, web
from .pages import ocr

# Each folder's READERS gives, by module, its extensions and a version to raise when its output changes.
_READERS = {
    name: (folder.__name__, version, extensions.split())
    for folder in (mail, office, pages, text, web)
    for name, (version, extensions) in folder.READERS.items()
}
_BY_EXTENSION = {extension: name for name, (_, _, listed) in _READERS.items() for extension in listed}
VERBATIM = {"code", "csv", "markdown", "org", "plain", "rst"}
_USES_OCR = {"image", "mail", "mbox", "pdf"}
# These are refused unopened, since a folder may hold terabytes of them.
_NEVER_TEXT = re.compile(
    "7z|avi|bz2|class|dll|dmg|dylib|exe|flac|gif|gz|heic|ico|iso|jar|m4a|mkv|mov|mp3|mp4|o|ogg|otf|parquet"
    "|psd|pyc|rar|safetensors|so|sqlite|tar|tgz|ttf|wasm|wav|webm|whl|woff2?|xz|zip|zst"
)
# Downloads and mail folders often have no extension, and many a .doc is RTF.
_SIGNATURE = re.compile(rb"(?P<pdf>%PDF-\d)|(?P<rtf>\{\\rtf1)|(?P<mbox>From \S+ +\w{3} \w{3} .*\n[\w-]+: )")


def _extension(path: str) -> str:
    return PurePath(path).suffix[1:].lower()


def reader_name(path: str) -> str:
    return _BY_EXTENSION.get(_extension(path), "plain")


def recipe(path: str) -> str:
    """Changes whenever this file would be read another way, so that it is then read again."""
    name = reader_name(path)
    return f"{name}{_READERS[name][1]}{'+ocr' if name in _USES_OCR and ocr.installed() else ''}"


def check_name(path: str) -> None:
    """Refuse what the name alone rules out."""
    if _NEVER_TEXT.fullmatch(_extension(path)):
        raise Unreadable(BINARY)
    if reader_name(path) == "image" and not ocr.installed():
        raise Unreadable(f"is an image: {ocr.ADVICE} to read it")


def reader(name: str) -> Callable[[bytes], Document]:
    return import_module(f"{_READERS[name][0]}.{name}").read


def read_bytes(path: str, data: bytes) -> Document:
    signature = _SIGNATURE.match(data, 0, 500)
    return reader((signature and signature.lastgroup) or reader_name(path))(data)
