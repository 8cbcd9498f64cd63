"""Builds the parts that every interface works with, and joins them up."""

from collections.abc import Sequence

from ..models.remote.llm import PassageWriter
from ..store.home import Home
from ..store.index import Index
from .freshness import Freshness
from .indexing import Indexing
from .readiness import Readiness
from .search.searcher import Searcher
from .settings import Settings


class Core:
    def __init__(self, home: Home, folders: Sequence[str], settings: Settings) -> None:
        """With no `folders`, every indexed folder is served."""
        self.home, self.settings = home, settings
        self.readiness = Readiness(settings.models)
        self.index = Index(home, folders, self.readiness.fingerprint)
        self.indexing = Indexing(self.index, self.readiness, settings)
        self.freshness = Freshness(self.indexing.notice)
        self.searcher = Searcher(self.index, self.readiness, self.freshness)
        self.hyde = PassageWriter(settings.hyde)
