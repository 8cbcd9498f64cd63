"""A server with nothing left to index gives back the memory that indexing took."""

import ctypes
import gc
import sys
from typing import Any

from ..files.state import Derived
from ..index import Index
from ..keywords import analyser
from .progress import Progress


class Rest:
    def __init__(self, index: Index, progress: Progress) -> None:
        self._index, self._progress = index, progress
        self._seen: object = None
        self._has_rested = False

    def if_idle(self) -> None:
        """Called every few seconds. It acts once, when nothing has been written since the call before."""
        index, progress = self._index, self._progress
        seen = Derived.read(index.home.path), index.matrix(index.fingerprint()).shape
        if seen != self._seen or progress.files[1] or progress.vectors[1]:
            self._seen, self._has_rested = seen, False
        elif not self._has_rested:
            self._has_rested = True
            index.forget_tables()
            analyser.forget()
            give_back_memory()


def give_back_memory() -> None:
    """Allocators keep what was freed, for the next time."""
    gc.collect()
    arrow: Any = sys.modules.get("pyarrow")
    if arrow:
        arrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
    elif sys.platform == "darwin":
        ctypes.CDLL(None).malloc_zone_pressure_relief(None, ctypes.c_size_t(0))
