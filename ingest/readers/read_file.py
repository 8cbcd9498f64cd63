"""One file to a document, or to the reason why not. This runs in the workers."""

import os
import stat
import traceback
from pathlib import Path

from ...paths import for_disk
from ..document import Document, Skipped, Unreadable, all_blocks
from ..secrets import masked, masked_document, secret_file
from ..walk import clutter
from ..walk.listing import stamp_of
from ..walk.rules import clutter_rule, is_asked_for
from .builder import label
from .payloads import set_aside
from .registry import HEAD, VERBATIM, check_name, read_bytes, reader_name

MAX_FILE_MB = 2000
MAX_TEXT_MB = 200

_WINDOWS_PLACEHOLDER = 0x1000 | 0x40000 | 0x400000  # offline, recall on open, recall on data access
_MACOS_PLACEHOLDER = 0x40000000  # SF_DATALESS


def _is_placeholder(status: os.stat_result) -> bool:
    return bool(
        getattr(status, "st_file_attributes", 0) & _WINDOWS_PLACEHOLDER
        or getattr(status, "st_flags", 0) & _MACOS_PLACEHOLDER
    )


def _load(path: str, size: int) -> bytes:
    if size > MAX_TEXT_MB * 1e6:
        with Path(for_disk(path)).open("rb") as file:
            limit_mb = MAX_TEXT_MB if reader_name(path, file.read(HEAD)) in VERBATIM else MAX_FILE_MB
        if size > limit_mb * 1e6:
            raise Unreadable(f"is over the size limit of {limit_mb} MB")
    return Path(for_disk(path)).read_bytes()


def _is_from_import(error: BaseException) -> bool:
    """A library that fails to load may raise anything: ctypes raises OSError for a missing binary."""
    frames = traceback.walk_tb(error.__traceback__)
    return isinstance(error, ImportError) or any(frame.f_code.co_name == "<module>" for frame, _ in frames)


def is_transient(error: BaseException) -> bool:
    """Whether the cause lies outside the file. Parsers report damage as OSError too, but with no errno."""
    from_system = isinstance(error, OSError) and error.errno is not None
    return from_system or isinstance(error, MemoryError | TimeoutError) or _is_from_import(error)


def explain(error: BaseException) -> str:
    (message,) = masked([str(error)[:2000]])  # a parser may quote the file
    if isinstance(error, Unreadable):
        return message
    if isinstance(error, MemoryError):
        return "needs more memory than was free"
    if _is_from_import(error):
        return f"needs a library that does not load ({label(message)}): reinstall findwell"
    if isinstance(error, OSError) and is_transient(error):
        return f"cannot be opened: {(error.strerror or message or 'timed out').lower()}"
    return f"is damaged, or not what its extension says ({label(message) or type(error).__name__})"


def _interpret(path: str, data: bytes) -> Document | Skipped:
    name = Path(path).name
    if not data:
        return Document("", ()) if reader_name(path) in VERBATIM else Skipped("holds no text")
    if (rule := clutter.by_content(name, data)) and not is_asked_for(path):
        return Skipped(clutter_rule(rule).why, ignored=True)
    try:
        document = read_bytes(path, data)
    except Exception:
        if why := secret_file(name, data):
            return Skipped(why, ignored=True)
        raise
    if why := secret_file(name, data, document):
        return Skipped(why, ignored=True)
    blocks = all_blocks(document)
    # An archive of photos has no text, yet its members are listed by name.
    if not (document.verbatim or document.parts or any(block.text.strip() for block in blocks)):
        return Skipped(masked([document.note])[0] or "holds no text")
    if sum(len(block.text) for block in blocks) > MAX_TEXT_MB * 1e6:
        return Skipped(f"is over the size limit of {MAX_TEXT_MB} MB of text")
    document = masked_document(document)
    return set_aside(document, "".join(block.text for block in all_blocks(document)))


def _has_changed(path: str, before: os.stat_result) -> bool:
    try:
        return stamp_of(Path(for_disk(path)).stat()) != stamp_of(before)
    except OSError:
        return True


def read_file(path: str) -> Document | Skipped:
    try:
        check_name(path)
        status = Path(for_disk(path)).stat()
        if not stat.S_ISREG(status.st_mode):
            return Skipped("is not a regular file")
        if _is_placeholder(status):  # opening it would download it
            return Skipped("is only in the cloud: make it available offline", transient=True)
        data = _load(path, status.st_size)
    except Unreadable as error:
        return Skipped(str(error))
    except (OSError, MemoryError) as error:
        why = explain(error) if is_transient(error) else f"cannot be opened: {error}"
        return Skipped(why, transient=True)
    try:
        result = _interpret(path, data)
    except BaseException as error:  # a panic in a parser written in Rust is not an Exception
        result = Skipped(explain(error), transient=is_transient(error))
    # Half of a file that is being saved looks like damage.
    if isinstance(result, Skipped) and not result.ignored and _has_changed(path, status):
        return Skipped("changed while it was being read", transient=True)
    return result
