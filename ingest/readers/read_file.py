"""One file to a document, or to the reason why not. This runs in the workers."""

import re
import stat
from pathlib import Path

from ..document import Document, Skipped, Unreadable, all_blocks
from .builder import label
from .payloads import set_aside
from .registry import VERBATIM, check_name, read_bytes, reader_name

MAX_FILE_MB = 2000
MAX_TEXT_MB = 200

# Word processors turn the hyphens into dashes, and PDFs may break the line.
_PRIVATE_KEY = re.compile(r"BEGIN(?:(?<=[-–—]BEGIN)|(?<=[-–—] BEGIN))\s[A-Z0-9\s]{0,30}PRIVATE\sKEY")
_PUTTY_KEY = re.compile(r"PuTTY-User-Key-File-\d")
_WINDOWS_PLACEHOLDER = 0x1000 | 0x40000 | 0x400000  # offline, recall on open, recall on data access
_MACOS_PLACEHOLDER = 0x40000000  # SF_DATALESS


def _load(path: str, limit_mb: int) -> bytes:
    status = Path(path).stat()
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("is not a regular file")
    # Opening a placeholder would download it.
    if (
        getattr(status, "st_file_attributes", 0) & _WINDOWS_PLACEHOLDER
        or getattr(status, "st_flags", 0) & _MACOS_PLACEHOLDER
    ):
        raise Unreadable("is only in the cloud: make it available offline")
    if status.st_size > limit_mb * 1e6:
        raise Unreadable(f"is over the size limit of {limit_mb} MB")
    return Path(path).read_bytes()


def explain(error: BaseException) -> str:
    if isinstance(error, Unreadable):
        return str(error)
    if isinstance(error, ImportError):
        return f"needs a library that does not load ({label(str(error))}): reinstall findwell"
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be opened: {error.strerror.lower()}"
    return f"is damaged, or not what its extension says ({label(str(error)) or type(error).__name__})"


def read_file(path: str) -> Document | Skipped:
    is_text = reader_name(path) in VERBATIM
    try:
        check_name(path)
        data = _load(path, MAX_TEXT_MB if is_text else MAX_FILE_MB)
        document = read_bytes(path, data) if data else Document("", ())
    except BaseException as error:  # a panic in a parser written in Rust is not an Exception
        return Skipped(explain(error))
    text = "".join(block.text for block in all_blocks(document))
    if _PRIVATE_KEY.search(text) or _PUTTY_KEY.search(text):
        return Skipped("holds a private key", ignored=True)
    if not is_text and not text.strip():
        return Skipped(document.note or "holds no text")
    if len(text) > MAX_TEXT_MB * 1e6:
        return Skipped(f"is over the size limit of {MAX_TEXT_MB} MB of text")
    return set_aside(document, text)
