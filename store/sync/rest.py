"""A server with nothing left to index gives back the memory that indexing took."""

import gc

from ..files.state import Derived
from ..index import Index
from ..keywords import analyser
from ..memory import give_back_memory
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
            gc.collect()
            give_back_memory()
