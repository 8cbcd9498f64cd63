"""Local hybrid search over your folders."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .errors import FindwellError, UsageError
    from .server.api import AsyncFindwell, Findwell, function_definitions
    from .tools.results import Excerpt, FileList, GrepResult, Outline, Result, SearchResult, Status, to_json

__version__ = "0.2.0"
__all__ = [
    "AsyncFindwell", "Excerpt", "FileList", "Findwell", "FindwellError", "GrepResult", "Outline", "Result",
    "SearchResult", "Status", "UsageError", "function_definitions", "to_json",
]  # fmt: skip


def __getattr__(name: str) -> object:
    """Every command and worker imports this package, so its names are loaded only when used."""
    if name in __all__:
        for module in (".errors", ".tools.results", ".server.api"):
            if found := getattr(import_module(module, __name__), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
