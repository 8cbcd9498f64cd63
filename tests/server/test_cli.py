"""The command line, run as a person or a script would."""

import json
import os
import subprocess
import sys
import tomllib
from dataclasses import asdict

import pytest
from conftest import ROOT, eventually, link

from findwell import FindwellError
from findwell.server.cli import progress
from findwell.server.cli.doctor import _Doctor, examine
from findwell.server.config import load_settings
from findwell.tools.readiness import Model
from findwell.tools.settings import Settings

FILES = {
    "pump.md": "# Pump\n\nError E04 means a blocked [/filter] in list[int].\n",
    "garden.md": "Water on Sundays.\n",
}


def test_index_search_status_and_remove(desk):
    summary = desk.write({**FILES, "bad.pdf": b"%PDF-1.4"}).run("index", desk.docs).stdout
    assert "2 files, 2 chunks, 0 pending" in summary and "1  is " in summary
    shown = desk.run("search", "blocked filter").stdout
    assert shown.startswith("1. pump.md, lines 1-3  Pump") and "[/filter] in list[int]" in shown
    for method in ("hybrid", "semantic", "keyword", "hyde"):
        assert desk.json("search", "E04", "--method", method, "--json")["results"][0]["lines"] == [1, 3]
    assert desk.json("call", "hybrid_search", '{"query": "E04"}') == desk.json("search", "E04", "--json")
    assert "keyword #1" in desk.run("search", "E04", "--explain").stdout
    assert "bad.pdf" in desk.json("status", desk.docs / "bad.pdf", "--json")["skipped"][0]["path"]
    desk.run("remove", desk.docs)
    assert "index is empty" in desk.run("search", "E04").stderr


def test_terms_are_highlighted_on_a_terminal(desk, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    desk.scanned({"a.md": "The blocked 排水口です"})
    shown = desk.run("search", "the blocks 排水", "--method", "keyword").stdout
    assert "The \x1b[1;33mblocked\x1b[0m \x1b[1;33m排水\x1b[0m口です" in shown


def test_call_answers_each_line_in_its_place(desk):
    desk.scanned(FILES)
    lines = [
        '{"tool": "search", "arguments": {"query": "water", "mode": "keyword"}}',
        "",
        "nonsense",
        '{"tool": "status"}',
    ]
    first, second, third = map(
        json.loads, desk.run("call", stdin="\r\n".join(lines), status=1).stdout.splitlines()
    )
    assert (
        first["results"][0]["title"] == "garden"
        and "JSON" in second["error"]
        and third["folders"][0]["files"] == 2
    )
    assert len(desk.run("call", "status", "-", stdin="{}\n{}\n").stdout.splitlines()) == 2


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ([], "required: COMMAND"),
        (["index"], "No folder is indexed yet"),
        (["index", "no-such-folder"], "does not exist"),
        (["serve", "no-such-folder"], "does not exist"),
        (["serve", "--port", "9"], "go with --http"),
        (["search", ""], "is empty"),
        (["search", "x", "--limit", "many"], "invalid int value"),
        (["search", "x", "--method", "keyword", "--alpha", "1"], "goes with --method hybrid"),
        (["call", "search", "{"], "not a JSON object"),
        (["remove", "."], "not an indexed folder"),
        (["install", "cursor"], "folder"),
    ],
)
def test_a_wrong_call_gets_one_line_and_status_2(desk, arguments, says):
    done = desk.run(*arguments, status=2)
    assert done.stdout == "" and says in done.stderr and done.stderr.count("\n") == 1


def test_without_its_model_index_fails_but_keywords_work(desk):
    desk.write(FILES).config.write_text(f"[models]\nembedder = '{desk.root / 'absent'}'")
    assert "no model folder" in desk.run("index", desk.docs, status=1).stderr
    assert desk.json("search", "E04", "--json")["results"][0]["title"] == "Pump"
    report = desk.run("doctor", status=1).stdout
    assert "FAIL models" in report and "ok   server" in report


def test_doctor_passes_a_sound_set_up_and_names_an_offline_folder(desk, monkeypatch):
    for module in ("install.entries", "cli.doctor"):
        monkeypatch.setattr(f"findwell.server.{module}.installed", dict)
    desk.indexed(FILES)
    desk.docs.rename(desk.root / "away")
    assert not examine(None)
    (desk.root / "away").rename(desk.docs)
    assert examine(None)


def run_watched(desk, *arguments):
    """Run a command with the network refused in it and its children. Return its output and its imports."""
    guard = (
        "import sys\n"
        "def refuse(event, details):\n"
        # On Windows, an event loop's pair of sockets is made by connecting to itself.
        "    watched = ('socket.connect', 'socket.getaddrinfo', 'socket.sendto')\n"
        "    if event in watched and 'socketpair' not in sys._getframe(1).f_code.co_name:\n"
        f"        open({str(desk.root / 'attempted')!r}, 'w').close()\n"
        "        raise OSError('no network')\n"
        "sys.addaudithook(refuse)\n"
    )
    desk.write({"sitecustomize.py": guard}, desk.root / "guard")
    environment = os.environ | {"PYTHONPATH": str(desk.root / "guard"), "OPENAI_API_KEY": "not consent"}
    command = [sys.executable, "-X", "importtime", "-P", "-m", "findwell", *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=True)
    assert not (desk.root / "attempted").exists()
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_nothing_reaches_for_the_network_or_loads_more_than_it_needs(desk):
    desk.open()._core.readiness.fetch_models()
    heavy = {"torch", "transformers", "huggingface_hub", "openai", "mcp"}
    assert not heavy & run_watched(desk, "index", desk.write(FILES).docs)[1]
    for method in ("hybrid", "semantic", "hyde"):
        shown, imported = run_watched(desk, "search", "E04", "--method", method)
        assert "pump.md" in shown and imported & {*heavy, "lancedb", "onnxruntime"} == {"onnxruntime"}
    for arguments in (["search", "E04", "--method", "keyword"], ["index"], ["--help"]):
        assert not {*heavy, "lancedb", "onnxruntime"} & run_watched(desk, *arguments)[1]


def test_config_toml_lists_every_setting_with_its_default():
    assert tomllib.loads((ROOT / "config.toml").read_text("utf-8")) == asdict(Settings())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_is_read_however_it_was_saved(desk, encoding):
    desk.config.write_bytes("# réglages pour l’été\r\n[search]\r\nalpha = 1\r\n".encode(encoding))
    assert load_settings().search.alpha == 1


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[search]\nalhpa = 1", "did you mean 'alpha'?"),
        ("[serch]\nalpha = 1", "did you mean 'search'?"),
        ("alpha = 1", "move alpha under [search]"),
        ("[search]\nalpha = 2", "from 0 to 1"),
        ("[search]\nalpha = 'half'", "must be a number"),
        ("[search]\ncandidates = true", "must be a whole number"),
        ("[models]\nprofile = 'english'", "did you mean 'english-fast'?"),
        ("[search", "not valid TOML"),
    ],
)
def test_a_broken_config_is_named_with_its_cause(desk, text, says):
    desk.config.write_text(text)
    with pytest.raises(FindwellError) as refusal:
        load_settings()
    assert says in str(refusal.value) and str(desk.config) in str(refusal.value)


def test_status_names_the_link_above_a_path(desk):
    desk.write({"a.md": "A note."}, desk.root / "elsewhere").scanned({"b.md": "Another."})
    link(desk.docs / "shortcut", desk.root / "elsewhere")
    (skipped,) = desk.json("status", "--json", desk.docs / "shortcut/a.md")["skipped"]
    assert skipped["reason"].startswith(f"ignored: below {desk.docs / 'shortcut'}, which is a link")


def test_doctor_knows_the_folders_that_were_just_installed(desk, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(desk.root / "codex"))
    desk.run("install", "codex", desk.docs)
    assert f"codex will index {desk.docs} at its next start" in _Doctor(None).folders()


def test_without_a_terminal_a_stage_is_named_once(desk, monkeypatch, capsys):
    looks = []
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0.001)
    model = Model(lambda: eventually(lambda: len(looks) > 5), lambda: looks.append(1))
    readiness = desk.open()._core.readiness
    readiness.embedder = model
    progress.with_progress(readiness, model.get)
    assert capsys.readouterr().err.count("Preparing the models") == 1
