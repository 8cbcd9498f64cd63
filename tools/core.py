"""Builds the parts that every interface works with, and joins them up."""

from collections.abc import Mapping

from ..models.remote.llm import PassageWriter
from ..store.home import Home
from ..store.index import Index
from .indexing import Indexing
from .readiness import Readiness
from .search.searcher import Searcher
from .settings import Settings
from .view import Viewer


class Core:
    def __init__(
        self, home: Home, folders: Mapping[str, str], settings: Settings, readiness: Readiness
    ) -> None:
        """`folders` is what `Home.check` gives. With none, every indexed folder is served."""
        self.home, self.settings, self.readiness = home, settings, readiness
        self.index = Index(home, folders, self.readiness.fingerprint)
        self.indexing = Indexing(self.index, self.readiness, settings)
        self.view = Viewer(self.index, self.readiness, self.indexing.notice)
        self.searcher = Searcher(self.index, self.readiness)
        self.hyde = PassageWriter(settings.hyde)
