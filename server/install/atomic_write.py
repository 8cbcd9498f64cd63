"""Replace another program's file in one step, after making a backup."""

import os
import stat
import sys
import tempfile
from itertools import count
from pathlib import Path

from ...errors import FindwellError


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def rewrite(path: Path, old: bytes | None, new: bytes) -> Path | None:
    """Put `new` in place of `old`, which is None where there was no file. Returns the backup."""
    target = path.resolve()  # a link into someone's dotfiles must stay a link
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".findwell-", dir=target.parent) as scratch:
        draft = Path(scratch, target.name)
        _create(draft, new)
        backup = None
        if old is not None:
            status = target.stat()
            if not status.st_mode & stat.S_IWUSR:
                raise FindwellError(f"{path} is read-only: make it writable, or paste what --print shows.")
            if sys.platform != "win32":
                os.chown(draft, status.st_uid, status.st_gid)
            draft.chmod(stat.S_IMODE(status.st_mode))
            backup = _back_up(path, old)
        # Clients write to their configs while they run. Looking last leaves them the least time to.
        if read(target) != old:
            raise FindwellError(f"{path} changed while findwell was editing it: try again.")
        draft.replace(target)
    return backup


def _back_up(path: Path, content: bytes) -> Path:
    names = (path.with_name(f"{path.name}.findwell-{number}.bak") for number in count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    _create(backup, content)
    return backup


def _create(path: Path, content: bytes) -> None:
    """For its owner alone from the first byte, since client configs hold API keys."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
