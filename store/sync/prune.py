"""Drops the vectors that nothing uses."""

import os
import shutil
import time
from pathlib import Path

import numpy as np

from ..index import Index
from ..vectors.cache import Keys, vectors_root

_SPARE_VECTORS = 200  # unused ones that may stay, in case a file or a git branch comes back
_SPARE_SHARE = 0.25
_UNUSED_SECONDS = 15 * 24 * 3600


def prune(index: Index, *, every: bool = False) -> None:
    """Drop unused vectors once they are many, or with `every` all of them, and long unused embedders."""
    in_use = index.fingerprint()
    for folder in vectors_root(index.home.path).glob("*/"):
        if in_use and _has_expired(folder, is_in_use=folder.name == in_use):
            with index.home.lock("embed"):
                shutil.rmtree(folder, ignore_errors=True)
        elif every or len(_unused(index, folder.name, every)):
            with index.home.lock("embed"):
                table = index.vector_table(folder.name)
                table.caught_up()
                if len(unused := _unused(index, folder.name, every)):
                    table.drop(unused)


def _has_expired(folder: Path, *, is_in_use: bool) -> bool:
    """After two spells without use, so that one jump of the clock deletes nothing."""
    mark = folder / "unused"
    if is_in_use:
        mark.unlink(missing_ok=True)
        folder.touch()
    elif time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
        if mark.exists():
            return True
        mark.touch()
        os.utime(folder, (time.time(), time.time()))
    return False


def _unused(index: Index, fingerprint: str, every: bool) -> Keys:
    """None while they are few."""
    used = index.read(lambda snapshot: np.frombuffer(snapshot.catalog.keys(), np.int64))
    stored = index.matrix(fingerprint).keys
    unused = stored[np.isin(stored, used, invert=True)]
    return unused if every or len(unused) > max(_SPARE_VECTORS, _SPARE_SHARE * len(stored)) else unused[:0]
