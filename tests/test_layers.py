"""Imports run one way, and only `server` knows MCP or a terminal."""

import ast
from importlib.util import resolve_name

import pytest
from conftest import ROOT

BELOW = {
    "server": {"tools", "store", "ingest", "models"},
    "tools": {"store", "ingest", "models"},
    "store": {"ingest", "models"},
    "ingest": set(),
    "models": set(),
}
OUTWARD = {"mcp", "mcp_types", "rich", "uvicorn", "starlette"}


def imports_of(path):
    package = ".".join(("findwell", *path.relative_to(ROOT).parts[:-1]))
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", BELOW)
def test_a_layer_imports_only_those_below_it(layer):
    names = [name.split(".") for path in (ROOT / layer).rglob("*.py") for name in imports_of(path)]
    own = {name[1] for name in names if name[0] == "findwell"} - {
        layer,
        "errors",
        "background",
        "paths",
        "text",
        "__version__",
    }
    assert own <= BELOW[layer]
    assert bool({name[0] for name in names} & OUTWARD) == (layer == "server")
