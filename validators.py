"""Quicker imports of mcp and LanceDB, which declare some 900 pydantic models and use a few dozen."""

from collections.abc import Generator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any


@contextmanager
def built_on_first_use() -> Generator[None]:
    """Models that are declared in this block get pydantic's `defer_build`.

    pydantic has no public way to set that for another library. If its table of defaults ever moves,
    the imports are merely slower.
    """
    defaults: dict[str, Any] = {}
    with suppress(ImportError, AttributeError):
        defaults = import_module("pydantic._internal._config").config_defaults
    defaults["defer_build"] = True
    try:
        yield
    finally:
        defaults["defer_build"] = False
