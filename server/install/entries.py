"""Add findwell to an MCP client's config, find it there, and take it out."""

import codecs
import json
import os
import site
import sys
import sysconfig
import tomllib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from ...errors import FindwellError, UsageError
from ...paths import expanded
from ...text import scrubbed
from . import jsonc, toml
from .atomic_write import read, rewrite
from .clients import CLIENTS, Client, ConfigFile

NAME = "findwell"

Table = dict[str, Any]

_PARSERS: dict[str, Callable[[str], Any]] = {"json": json.loads, "jsonc": jsonc.loads, "toml": tomllib.loads}
_EDITORS = {"json": jsonc, "jsonc": jsonc, "toml": toml}


def snippet(client: str, folders: Sequence[Path], config: Path | None) -> str:
    """A whole config that holds findwell's entry alone, for the person to paste from."""
    return _add(_choose(_client(client)), _launch(folders, config), "").rstrip()


def install(client: str, folders: Sequence[Path], config: Path | None) -> str:
    """Have `client` serve exactly these folders. Returns what to tell the person."""
    app, launch = _client(client), _launch(folders, config)
    file = _choose(app)
    change = _edit(file, partial(_add, file, launch))
    if change is None:
        return f"findwell is already set up with these folders in {file.path}."
    return f"Set up findwell in {change}. Quit {app.title} and start it again."


def uninstall(client: str) -> str:
    """Take findwell out of every config that `client` reads. Returns what to tell the person."""
    app = _client(client)
    files = app.files()
    changes = [change for file in files if (change := _edit(file, partial(_remove, file)))]
    if not changes:
        return f"findwell is not in {' or '.join(str(file.path) for file in files)}."
    return f"Removed findwell from {' and '.join(changes)}. Quit {app.title} and start it again."


def installed() -> dict[str, list[str]]:
    """The command line with which each client starts findwell, for those that do."""
    commands: dict[str, list[str]] = {}
    for name, client in CLIENTS.items():
        entry = _saved_entry(_choose(client)) or {}
        match entry.get("command"), entry.get("args", []):
            case str(command), [*arguments]:
                commands[name] = [command, *map(str, arguments)]
            case _:
                pass  # absent, or reached by URL
    return commands


def served_folders() -> dict[str, list[str]]:
    """By client, the folders that its entry names."""
    arguments = {
        name: line[line.index("serve") + 1 :] for name, line in installed().items() if "serve" in line
    }
    return {name: [each for each in own if Path(each).is_dir()] for name, own in arguments.items()}


def _client(name: str) -> Client:
    if name not in CLIENTS:
        raise UsageError(f"There is no client named {name!r}: choose from {', '.join(CLIENTS)}.")
    return CLIENTS[name]


def _choose(client: Client) -> ConfigFile:
    """The file that already names findwell, so that the client never starts it twice."""
    files = client.files()
    return next((file for file in files if _saved_entry(file) is not None), files[0])


def _launch(folders: Sequence[Path], config: Path | None) -> Table:
    """All in absolute paths, since a client shares neither the shell's PATH, its folder nor its variables."""
    if not folders:
        raise UsageError("Name at least one folder for findwell to search.")
    command, *arguments = *_executable(), "serve"
    if named := config or os.environ.get("FINDWELL_CONFIG"):
        arguments += ["--config", _absolute(named)]
    launch: Table = {"command": command, "args": [*arguments, *dict.fromkeys(map(_absolute, folders))]}
    if home := os.environ.get("FINDWELL_HOME"):
        launch["env"] = {"FINDWELL_HOME": _absolute(home)}
    return launch


def _executable() -> list[str]:
    """This installation's own command, which need not be the first on the PATH."""
    for_user = Path(__file__).is_relative_to(site.getusersitepackages())
    scripts = sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user" if for_user else "prefix"))
    script = Path(scripts, NAME + (sysconfig.get_config_var("EXE") or ""))
    # -P keeps the client's working folder, which may be a stranger's repository, off the import path.
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", NAME]


def _absolute(path: Path | str) -> str:
    absolute = expanded(path).absolute()
    # Links are kept where possible, so that the person can point them elsewhere later.
    text = str(absolute.resolve() if ".." in absolute.parts else absolute)
    if scrubbed(text) != text:
        raise UsageError(f"A client's config cannot hold the name {text!r}, which is not UTF-8: rename it.")
    return text


def _add(file: ConfigFile, launch: Table, text: str) -> str:
    editor, keys = _EDITORS[file.syntax], [file.table, NAME]
    entry = _entry(file, text)
    if entry is not None and "url" in entry:  # the settings of an HTTP server are errors beside a command
        text, entry = _remove(file, text), None
    if entry is None:
        return editor.put(text, keys, launch | dict(file.defaults))
    # Key by key, so that what the person added to the entry stays, with its comments.
    missing = {key: value for key, value in file.defaults.items() if key not in entry}
    for key, value in (launch | missing).items():
        if key == "env" and key in entry:
            for variable, setting in launch[key].items():
                if entry[key].get(variable) != setting:
                    text = editor.put(text, [*keys, key, variable], setting)
        elif entry.get(key) != value:
            text = editor.put(text, [*keys, key], value)
    return text


def _remove(file: ConfigFile, text: str) -> str:
    return text if _entry(file, text) is None else _EDITORS[file.syntax].remove(text, [file.table, NAME])


def _entry(file: ConfigFile, text: str) -> Table | None:
    entry = _table(_parse(file, text).get(file.table, {}), file.table).get(NAME)
    if entry is not None:
        _table(_table(entry, f"{file.table}.{NAME}").get("env", {}), f"{file.table}.{NAME}.env")
    return entry


def _saved_entry(file: ConfigFile) -> Table | None:
    with suppress(OSError, ValueError):
        return _entry(file, file.path.read_text("utf-8-sig"))
    return None


def _parse(file: ConfigFile, text: str) -> Table:
    return _table(_PARSERS[file.syntax](text) if text.strip() else {}, "the top level")


def _table(value: object, name: str) -> Table:
    if not isinstance(value, dict):
        raise ValueError(f"{name} should hold keys and values")
    return cast(Table, value)


def _edit(file: ConfigFile, change: Callable[[str], str]) -> str | None:
    """Apply `change` to the file's text. Returns the names of the file and its backup, if it differs."""
    try:
        old = read(file.path)
        text = (old or b"").decode("utf-8-sig")
        crlf = text.count("\r\n") == text.count("\n") > 0
        before = text.replace("\r\n", "\n") if crlf else text
        after = change(before)
        if after == before:
            return None
        if _all_else(file, after) != _all_else(file, before):
            raise ValueError("findwell cannot edit this layout without changing other settings")
        mark = codecs.BOM_UTF8 if old and old.startswith(codecs.BOM_UTF8) else b""
        backup = rewrite(file.path, old, mark + (after.replace("\n", "\r\n") if crlf else after).encode())
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise FindwellError(
            f"{file.path} was left as it is ({cause}): fix that, or paste in what --print shows."
        ) from error
    return f"{file.path} (backup: {backup.name})" if backup else str(file.path)


def _all_else(file: ConfigFile, text: str) -> str:
    """Every setting but findwell's entry. As text, because NaN does not equal itself."""
    settings = _parse(file, text)
    settings.setdefault(file.table, {}).pop(NAME, None)
    return json.dumps(settings, sort_keys=True, default=str)
