"""`findwell install`, on client configs in a scratch home."""

import json
import os
import stat
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from findwell.errors import FindwellError, UsageError
from findwell.server.install import jsonc, toml
from findwell.server.install.atomic_write import rewrite
from findwell.server.install.clients import CLIENTS
from findwell.server.install.entries import install, installed, snippet, uninstall

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links, modes and file names")
VARIABLES = """APPDATA LOCALAPPDATA XDG_CONFIG_HOME CLAUDE_CONFIG_DIR CODEX_HOME COPILOT_HOME
    VSCODE_APPDATA VSCODE_PORTABLE FINDWELL_HOME FINDWELL_CONFIG"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for variable in VARIABLES.split():
        monkeypatch.delenv(variable, raising=False)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def path_of(client):
    return CLIENTS[client].files()[0].path


def write(client, content):
    path = path_of(client)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def parse(client, text):
    return tomllib.loads(text) if client == "codex" else jsonc.loads(text)


def entry_of(client):
    file = CLIENTS[client].files()[0]
    return parse(client, file.path.read_text("utf-8-sig"))[file.table]["findwell"]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def survives(part, whole):
    """Whether `whole` is `part` with nothing but insertions."""
    rest = iter(whole)
    return all(item in rest for item in part)


@pytest.mark.parametrize(
    ("platform", "client", "variable", "expected"),
    [
        ("darwin", "claude-desktop", None, "Library/Application Support/Claude/claude_desktop_config.json"),
        ("win32", "claude-desktop", None, "AppData/Roaming/Claude/claude_desktop_config.json"),
        ("win32", "claude-desktop", "APPDATA", "moved/Claude/claude_desktop_config.json"),
        ("linux", "claude-desktop", None, ".config/Claude/claude_desktop_config.json"),
        ("linux", "claude-code", None, ".claude.json"),
        ("linux", "claude-code", "CLAUDE_CONFIG_DIR", "moved/.claude.json"),
        ("win32", "cursor", "APPDATA", ".cursor/mcp.json"),
        ("darwin", "vscode", "XDG_CONFIG_HOME", "Library/Application Support/Code/User/mcp.json"),
        ("win32", "vscode", None, "AppData/Roaming/Code/User/mcp.json"),
        ("linux", "vscode", "XDG_CONFIG_HOME", "moved/Code/User/mcp.json"),
        ("linux", "vscode", "VSCODE_APPDATA", "moved/Code/User/mcp.json"),
        ("linux", "vscode", "VSCODE_PORTABLE", "moved/user-data/User/mcp.json"),
        ("linux", "vscode", "COPILOT_HOME", "moved/mcp-config.json"),
        ("darwin", "codex", None, ".codex/config.toml"),
        ("linux", "codex", "CODEX_HOME", "moved/config.toml"),
    ],
)
def test_where_each_config_is(home, monkeypatch, platform, client, variable, expected):
    (home / "moved").mkdir()
    if variable:
        monkeypatch.setenv(variable, str(home / "moved"))
    monkeypatch.setattr(sys, "platform", platform)
    assert path_of(client) == home / expected


def test_packaged_claude_desktop_reads_its_private_copy_first(home, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    public = write("claude-desktop", "{}")
    private = home / "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude" / public.name
    private.parent.mkdir(parents=True)
    assert path_of("claude-desktop") == public  # a new private file would hide the servers in this one
    private.touch()
    assert path_of("claude-desktop") == private
    public.unlink()
    private.unlink()
    assert path_of("claude-desktop") == private


def test_vscode_gets_one_entry_across_its_two_files(home):
    install("vscode", [home / "a"], None)
    profile = path_of("vscode")
    (home / ".copilot").mkdir()
    install("vscode", [home / "b"], None)
    assert not path_of("vscode").exists()
    assert installed()["vscode"][-1] == str(home / "b")
    uninstall("vscode")
    assert json.loads(profile.read_text()) == {"servers": {}}
    install("vscode", [home / "c"], None)
    assert json.loads((home / ".copilot/mcp-config.json").read_text())["mcpServers"]["findwell"]["tools"] == [
        "*"
    ]


@pytest.mark.parametrize(
    ("client", "table", "extras"),
    [
        ("claude-desktop", "mcpServers", {}),
        ("claude-code", "mcpServers", {"type": "stdio"}),
        ("cursor", "mcpServers", {"type": "stdio"}),
        ("vscode", "servers", {"type": "stdio"}),
        ("codex", "mcp_servers", {"startup_timeout_sec": 60}),
    ],
)
def test_from_nothing_and_back(home, client, table, extras):
    folders = [Path("my notes"), Path("~/tài liệu"), Path("x/../my notes")]
    printed = snippet(client, folders, None)
    assert "not in" in uninstall(client)
    assert not list(home.iterdir())

    assert str(path_of(client)) in install(client, folders, None)
    command, *arguments = installed()[client]
    assert Path(command).is_absolute() and Path(command).stem == "findwell" and os.access(command, os.X_OK)
    assert arguments == ["serve", str(home / "my notes"), str(home / "tài liệu")]
    assert path_of(client).read_text("utf-8") == printed + "\n"
    assert parse(client, printed) == {table: {"findwell": {"command": command, "args": arguments} | extras}}

    before = files_in(home)
    assert "already" in install(client, folders, None)
    assert files_in(home) == before
    assert "Removed" in uninstall(client)
    assert installed() == {}


def test_the_config_and_the_home_are_passed_on(home, monkeypatch):
    monkeypatch.setenv("FINDWELL_HOME", "index")
    monkeypatch.setenv("FINDWELL_CONFIG", "from-env.toml")
    install("cursor", [home], None)
    assert entry_of("cursor")["args"] == ["serve", "--config", str(home / "from-env.toml"), str(home)]
    assert entry_of("cursor")["env"] == {"FINDWELL_HOME": str(home / "index")}
    install("cursor", [home], Path("named.toml"))
    assert entry_of("cursor")["args"] == ["serve", "--config", str(home / "named.toml"), str(home)]


def test_without_its_script_findwell_runs_as_a_module(home, monkeypatch):
    monkeypatch.setattr(sysconfig, "get_path", lambda *_: str(home))
    install("cursor", [home], None)
    assert installed()["cursor"] == [sys.executable, "-P", "-m", "findwell", "serve", str(home)]


@pytest.mark.parametrize("action", [install, snippet])
@pytest.mark.parametrize(
    ("client", "folders", "message"),
    [("cursor", [], "at least one"), ("vim", [Path()], "choose from"), ("codex", [Path("\udce9")], "UTF-8")],
)
def test_wrong_calls(home, action, client, folders, message):
    with pytest.raises(UsageError, match=message):
        action(client, folders, None)
    assert not list(home.iterdir())


COMMENTED_JSON = """\
// My servers
{
\t"servers": {
\t\t/* "findwell": {}, */
\t\t"web": { "url": "http://localhost/*x*/", "note": "a \\" ,} é", }, // keep
\t},
\t"inputs": [1.0e3,],
}
"""
COMMENTED_TOML = """\
model = 'o3'   # mine
ratio = nan

[mcp_servers.web]
url = "http://localhost"

# About the profile
[profiles.fast]
since = 2020-01-01
"""


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("client", "text"),
    [
        ("vscode", COMMENTED_JSON),
        ("codex", COMMENTED_TOML),
        ("codex", 'model = "o3"\nmcp_servers.web.command = "web"\n'),
        ("codex", 'mcp_servers = {web = {command = "web"}} # inline\n'),
        ("codex", "[mcp_servers.a.env]\n[[x]]\n# All of them\n[mcp_servers]\n"),
        ("codex", '[mcp_servers]\nweb = { command = "web" }\n'),
        ("claude-code", '{"projects":{"/a":{"mcpServers":{"findwell":{}}}},"mcpServers":{"a":{}}}\n'),
        ("claude-desktop", '{\n    "mcpServers": {}\n}'),
    ],
)
def test_installing_only_adds_and_removing_undoes_it(home, client, text, newline, mark):
    original = (mark + text.replace("\n", newline)).encode()
    path = write(client, original)
    install(client, [home], None)
    edited = path.read_bytes()
    assert entry_of(client)["args"] == ["serve", str(home)]
    assert survives(original, edited)
    assert edited.count(b"\n") == edited.count(newline.encode())
    uninstall(client)
    assert path.read_bytes() == original


def test_the_entry_is_laid_out_like_its_neighbours():
    assert jsonc.put(COMMENTED_JSON, ["servers", "new"], {"a": 1}) == COMMENTED_JSON.replace(
        "// keep\n", '// keep\n\t\t"new": {\n\t\t\t"a": 1\n\t\t},\n'
    )


@pytest.mark.parametrize("text", ["", " \n", "// nothing yet", "{ // nothing yet\n}"])
def test_an_empty_config(home, text):
    path = write("cursor", text)
    install("cursor", [home], None)
    assert survives(text, path.read_text("utf-8"))
    assert installed()["cursor"][-1] == str(home)


@pytest.mark.parametrize(
    ("client", "text"),
    [
        (
            "cursor",
            '{"mcpServers": {"findwell": {"command": "old", /* mine */ "wait": 5, "env": {"A": "b"}}}}',
        ),
        ("codex", '[mcp_servers.findwell]\ncommand = "old"\nwait = 5 # mine\nenv = { A = "b" }\n'),
        ("codex", '[mcp_servers.findwell]\nwait = 5 # mine\n[x]\n[mcp_servers.findwell.env]\nA = "b"\n'),
        ("codex", '[mcp_servers]\nfindwell = { command = "old", wait = 5, env = { A = "b" } } # mine\n'),
        ("codex", 'mcp_servers.findwell.wait = 5 # mine\nmcp_servers.findwell.env.A = "b"\n'),
    ],
)
def test_the_persons_additions_to_the_entry_stay(home, monkeypatch, client, text):
    monkeypatch.setenv("FINDWELL_HOME", str(home))
    path = write(client, text)
    install(client, [home], None)
    entry = entry_of(client)
    assert entry["command"] != "old" and entry["args"] == ["serve", str(home)]
    assert entry["wait"] == 5 and entry["env"] == {"A": "b", "FINDWELL_HOME": str(home)}
    assert "mine" in path.read_text("utf-8")
    uninstall(client)
    assert "findwell" not in path.read_text("utf-8")


def test_a_default_that_the_person_changed_stays(home):
    write("codex", "[mcp_servers.findwell]\nstartup_timeout_sec = 5\n")
    install("codex", [home], None)
    assert entry_of("codex")["startup_timeout_sec"] == 5


def test_an_http_entry_is_replaced_whole(home):
    write("claude-code", '{"mcpServers": {"findwell": {"type": "http", "url": "u", "headers": {}}}}')
    assert installed() == {}
    install("claude-code", [home], None)
    assert entry_of("claude-code").keys() == {"type", "command", "args"}
    assert entry_of("claude-code")["type"] == "stdio"


def test_removing_keeps_the_comment_above_the_next_table():
    ours = '[mcp_servers.findwell]\nargs = [\n"""\n[x]\n""",\n]\n\n'
    text = COMMENTED_TOML.replace("# About", ours + "# About") + '\n[mcp_servers."findwell".env]\nA = "b"\n'
    assert toml.remove(text, ["mcp_servers", "findwell"]) == COMMENTED_TOML


def test_duplicate_keys(home):
    path = write("cursor", '{"mcpServers": {"findwell": {"command": "a"}, "findwell": {"command": "b"}}}')
    install("cursor", [home], None)
    assert entry_of("cursor")["args"] == ["serve", str(home)]
    uninstall("cursor")
    assert path.read_text() == '{"mcpServers": {}}'


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        ("cursor", '/* a\nb */ {"mcpServers": {\n"a" 1}}', "line 3"),
        ("cursor", '{"a": [,]}', "line 1"),
        ("cursor", "{} /* unclosed", "line 1"),
        ("cursor", "[]", "top level"),
        ("cursor", '{"mcpServers": null}', "mcpServers should"),
        ("cursor", '{"mcpServers": {"findwell": "x"}}', "findwell should"),
        ("cursor", '{"mcpServers": {"findwell": {"env": []}}}', "env should"),
        ("cursor", "{}".encode("utf-16"), "utf-8"),
        ("claude-desktop", "{\n// Claude rejects comments\n}", "line 2"),
        ("codex", "a = 1\n[mcp_servers", "end of document"),
        ("codex", "[[mcp_servers]]", "mcp_servers should"),
    ],
)
def test_a_broken_config_is_left_alone(home, client, content, cause):
    path = write(client, content)
    before = files_in(home)
    for action in (lambda: install(client, [home], None), lambda: uninstall(client)):
        with pytest.raises(FindwellError, match=cause) as error:
            action()
        assert str(path) in str(error.value)
    assert installed() == {}
    assert "findwell" in snippet(client, [home], None)
    assert files_in(home) == before


def test_an_edit_that_would_change_other_settings_is_refused(home, monkeypatch):
    path = write("cursor", '{"a": 1}')
    monkeypatch.setattr(jsonc, "put", lambda *_: '{"a": 2}')
    with pytest.raises(FindwellError, match="other settings"):
        install("cursor", [home], None)
    assert path.read_text() == '{"a": 1}'


def test_every_change_has_its_own_backup(home):
    path = write("cursor", "{}")
    assert "mcp.json.findwell-1.bak" in install("cursor", [home / "a"], None)
    first = path.read_bytes()
    assert "mcp.json.findwell-2.bak" in install("cursor", [home / "b"], None)
    assert [backup.read_bytes() for backup in sorted(path.parent.glob("*.bak"))] == [b"{}", first]


@posix
def test_links_and_modes(home):
    real = home / "dotfiles/mcp.json"
    real.parent.mkdir()
    link = write("cursor", "{}")
    link.rename(real).chmod(0o640)
    link.symlink_to(real)
    install("cursor", [home], None)
    install("codex", [home], None)
    assert link.is_symlink() and "findwell" in real.read_text()
    assert list(real.parent.iterdir()) == [real]
    made = [real, *link.parent.glob("*.bak"), path_of("codex")]
    assert [stat.S_IMODE(path.stat().st_mode) for path in made] == [0o640, 0o600, 0o600]


def test_a_read_only_config_is_left_alone(home):
    path = write("cursor", "{}")
    path.chmod(0o444)
    with pytest.raises(FindwellError, match="read-only"):
        install("cursor", [home], None)
    assert files_in(home) == {path: b"{}"}


def test_a_full_disk_leaves_the_config_whole(home, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = write("cursor", "{}")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(FindwellError, match="No space"):
        install("cursor", [home], None)
    assert files_in(home) == {path: b"{}"}


def test_what_the_client_wrote_meanwhile_is_not_lost():
    path = write("cursor", "newer")
    with pytest.raises(FindwellError, match="try again"):
        rewrite(path, b"older", b"ours")
    assert path.read_bytes() == b"newer"


TEXTS = st.text('ab"\\/*,}]#\n é😀', max_size=5)
KEYS = st.sampled_from(["a", "b", "// c", 'd"'])
LEAVES = TEXTS | st.integers() | st.lists(TEXTS, max_size=2)
VALUES = LEAVES | st.dictionaries(KEYS, LEAVES)
DOCUMENTS = st.dictionaries(KEYS, st.dictionaries(KEYS, VALUES))


def untidy(value, random):
    """JSON with comments and odd spacing between any two tokens, and some trailing commas."""

    def gap():
        return random.choice(["", "", " ", "\n  ", " \r\n\t", '/* § "} */', ' // § ," /*\n'])

    if isinstance(value, dict):
        items, ends = [f"{untidy(k, random)}:{untidy(v, random)}" for k, v in value.items()], "{}"
    elif isinstance(value, list):
        items, ends = [untidy(item, random) for item in value], "[]"
    else:
        return gap() + json.dumps(value) + gap()
    comma = random.choice(["", ","]) if items else ""
    return gap() + ends[0] + ",".join(items) + comma + gap() + ends[1] + gap()


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(DOCUMENTS, KEYS, KEYS, VALUES, st.randoms(use_true_random=True))
def test_edits_to_text_match_edits_to_data(document, table, key, value, random):
    others = {name: item for name, item in document.get(table, {}).items() if name != key}
    as_json, as_toml = untidy(document, random), "# §\n"
    for name, members in document.items():
        as_toml = toml.put(as_toml, [name], members) + "# §\n"

    for editor, loads, text in [(jsonc, jsonc.loads, as_json), (toml, tomllib.loads, as_toml)]:
        assert loads(text) == document
        added = editor.put(text, [table, key], value)
        assert loads(added) == document | {table: others | {key: value}}
        removed = editor.remove(added, [table, key])
        assert {table: {}} | loads(removed) == document | {table: others}
        if key not in document.get(table, {}):
            assert survives(text, added)
            assert removed.count("§") == text.count("§")
