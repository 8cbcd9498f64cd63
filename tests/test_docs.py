"""The manual's commands and examples run, and it leaves nothing out."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from dataclasses import asdict
from pathlib import Path

import pytest
from conftest import ROOT
from endpoints import Server, said

from findwell import function_definitions
from findwell.ingest.secrets import SECRET_NAMES
from findwell.server.cli.parser import build_parser
from findwell.server.config import load_settings
from findwell.tools.settings import Settings

PAGES = {path: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))}
MANUAL = "\n".join(PAGES.values())
needs_sh = pytest.mark.skipif(sys.platform == "win32", reason="the commands are for a POSIX shell")


def blocks(language, text=MANUAL):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture
def execute(desk):
    """Run a program where ~/Documents is a copy of the sample folder and no real client is set up."""
    shutil.copytree(ROOT / "examples/sample", desk.docs, dirs_exist_ok=True)
    (desk.root / "questions.csv").write_text(blocks("csv")[0], "utf-8")

    def execute(*command, stdin="", **more):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            [str(part).replace("~/Documents", desk.docs.as_posix()) for part in command],
            input=stdin, capture_output=True, encoding="utf-8", cwd=desk.root,
            env=os.environ | {"PATH": path, "PYTHONUTF8": "1", **more},
        )  # fmt: skip
        assert done.returncode == 0, (command, done.stdout, done.stderr)
        return done.stdout

    return execute


@needs_sh
@pytest.mark.parametrize("page", [page for page in PAGES if "findwell" in "".join(blocks("sh", PAGES[page]))],
                         ids=lambda page: page.name)  # fmt: skip
def test_the_commands_run(execute, page):
    for line in "".join(blocks("sh", PAGES[page])).splitlines():
        if found := re.match(r"(?:echo .*\| )?(?:\.venv/bin/)?findwell (\w+)", line):
            line = line.replace(".venv/bin/", "").partition("  #")[0]
            if found[1] == "install" or "--ray" in line:  # they change a real client, or need a cluster
                assert build_parser().parse_args(line.split()[1:]).command == found[1]
            else:
                assert execute("sh", "-c", line).strip()


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.split()[1])
def test_the_python_runs(execute, code):
    assert re.search(r"(pump-manual\.md|lease\.txt), line", execute(sys.executable, "-c", code))


def test_the_configs_load(desk):
    for block in blocks("toml"):
        desk.config.write_text(block, "utf-8")
        assert load_settings() != Settings()


def test_the_mcp_client_example(execute):
    shown = execute(sys.executable, ROOT / "examples/mcp_client.py", "~/Documents", "When is the rent due?")
    assert shown.split()[1] == "lease.txt,"


def test_the_function_calling_example(execute):
    def answer(body):
        if body["messages"][-1]["role"] == "tool":
            return said(json.loads(body["messages"][-1]["content"])["results"][0]["citation"])
        function = {
            "name": "hybrid_search",
            "arguments": json.dumps({"query": body["messages"][-1]["content"]}),
        }
        calls = [{"id": "1", "type": "function", "function": function}]
        return 200, {"choices": [{"message": {"role": "assistant", "tool_calls": calls}}]}

    with Server() as server:
        server.answer = answer
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        command = sys.executable, ROOT / "examples/function_calling.py", "~/Documents", "What is E07?", "any"
        shown = execute(*command, OPENAI_BASE_URL=server.url, OPENAI_API_KEY="none")
        server.shutdown()
    assert shown.startswith("pump-manual.md") and server.requests[0][1]["tools"] == function_definitions()


@needs_sh
@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
def test_the_pipeline_example(execute):
    execute("findwell", "index", "~/Documents")
    shown = execute("sh", ROOT / "examples/pipeline.sh", stdin="May I keep a dog?\nWho painted Guernica?\n")
    assert shown.splitlines() == ["lease.txt, lines 1-8", "no answer"]


def test_every_name_is_documented():
    parser = build_parser()
    commands = parser._subparsers._group_actions[0].choices
    flags = {flag for own in (parser, *commands.values()) for flag in own._option_string_actions} - {"-h"}
    tools = [each["function"] for each in function_definitions()]
    arguments = [name for tool in tools for name in (tool["name"], *tool["parameters"]["properties"])]
    settings = [name for table in asdict(Settings()).values() for name in table]
    names = {*commands, *flags, *arguments, *settings, *SECRET_NAMES}
    assert {name for name in names if not re.search(rf"`{re.escape(name)}[` ]", MANUAL)} == set()


def test_every_link_leads_somewhere():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)(?!`)", text):
            path = (page.parent / target).resolve() if target else page
            headings = re.findall(r"^#+ (.*)", PAGES.get(path, ""), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert path.exists() and (not anchor or anchor in anchors), (page.name, target, anchor)
