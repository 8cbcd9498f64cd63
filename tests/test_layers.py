"""Imports run one way, and only `server` knows MCP or a terminal."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from itertools import chain

import pytest
from conftest import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

BELOW = {
    "server": {"tools", "store", "ingest", "models"},
    "tools": {"store", "ingest", "models"},
    "store": {"ingest", "models"},
    "ingest": set(),
    "models": set(),
}
SOURCES = [path for layer in BELOW for path in (ROOT / layer).rglob("*.py")]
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
        "locations",
        "paths",
        "sharing",
        "text",
        "validators",
        "__version__",
    }
    assert own <= BELOW[layer]
    assert bool({name[0] for name in names} & OUTWARD) == (layer == "server")


def test_only_the_store_builds_tantivy_queries():
    users = {
        path.relative_to(ROOT).parts[0]
        for path in SOURCES
        if any(name.startswith("tantivy") for name in imports_of(path))
    }
    assert users == {"store"}


def test_every_package_and_every_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    folders = {".".join(("findwell", *path.relative_to(ROOT).parts[:-1])) for path in SOURCES}
    assert set(project["tool"]["setuptools"]["packages"]) == {"findwell", *folders}
    extras = [names for extra, names in project["project"]["optional-dependencies"].items() if extra != "dev"]
    declared = {
        canonicalize_name(Requirement(each).name)
        for each in chain(project["project"]["dependencies"], *extras)
    }
    imported = {name.partition(".")[0] for path in SOURCES for name in imports_of(path)}
    providers = packages_distributions()
    assert {
        name
        for name in imported - sys.stdlib_module_names - {"findwell"}
        if not declared & set(map(canonicalize_name, providers.get(name, [name])))
    } == set()
