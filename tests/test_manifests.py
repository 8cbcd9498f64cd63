"""The MCP registry's entry and the MCPB bundle say what the package says."""

import json
import subprocess
import sys
import tomllib

from conftest import ROOT

from findwell import __version__

BUNDLE = ROOT / "packaging/mcpb"
LISTING = json.loads((ROOT / "server.json").read_text("utf-8"))
MANIFEST = json.loads((BUNDLE / "manifest.json").read_text("utf-8"))
ENVIRONMENT = tomllib.loads((BUNDLE / "pyproject.toml").read_text("utf-8"))
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def test_versions():
    (package,) = LISTING["packages"]
    assert {item["version"] for item in (LISTING, package, MANIFEST, ENVIRONMENT["project"])} == {__version__}
    wheel = ENVIRONMENT["tool"]["uv"]["sources"]["findwell"]["path"]
    assert wheel == f"wheels/findwell-{__version__}-py3-none-any.whl"


def test_names_and_licence():
    assert LISTING["packages"][0]["identifier"] == MANIFEST["name"] == PROJECT["name"]
    assert PROJECT["name"] in PROJECT["scripts"]  # uvx runs the command that is named after the package
    assert MANIFEST["license"] == PROJECT["license"]


def test_the_bundle_hands_the_picked_folders_to_serve(tmp_path):
    *_, script, command, folders = MANIFEST["server"]["mcp_config"]["args"]
    picker = MANIFEST["user_config"][folders.removeprefix("${user_config.").removesuffix("}")]
    assert picker["type"] == "directory" and picker["multiple"] and picker["required"]
    assert script == MANIFEST["server"]["entry_point"]
    run = subprocess.run(
        [sys.executable, BUNDLE / script, command, "--help"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert "--http" in run.stdout
