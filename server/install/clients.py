"""The MCP clients that findwell can add itself to, and where each lists its servers."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    syntax: Literal["json", "jsonc", "toml"]  # jsonc allows comments and trailing commas
    table: str  # the top-level key that lists the servers
    defaults: Mapping[str, object]  # what an entry holds beside its command; the person may change these


@dataclass(frozen=True, slots=True)
class Client:
    title: str
    files: Callable[[], list[ConfigFile]]  # the user-level configs that it reads, the preferred one first


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).absolute()


def _app_data() -> Path:
    """Where Electron apps keep their settings. platformdirs differs: it obeys XDG on macOS too."""
    if sys.platform == "win32":
        return _folder("APPDATA", Path.home() / "AppData/Roaming")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    return _folder("XDG_CONFIG_HOME", Path.home() / ".config")


def _claude_desktop() -> list[ConfigFile]:
    path = _app_data() / "Claude/claude_desktop_config.json"
    if sys.platform == "win32":
        # Installed as an MSIX package, the app sees a private copy of %APPDATA% laid over the real one.
        packages = _folder("LOCALAPPDATA", Path.home() / "AppData/Local") / "Packages"
        private = [folder / path.name for folder in packages.glob("Claude_*/LocalCache/Roaming/Claude")]
        path = next(filter(Path.exists, [*private, path]), min(private, default=path))
    return [ConfigFile(path, "json", "mcpServers", {})]


def _claude_code() -> list[ConfigFile]:
    path = _folder("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    return [ConfigFile(path, "json", "mcpServers", {"type": "stdio"})]


def _cursor() -> list[ConfigFile]:
    return [ConfigFile(Path.home() / ".cursor/mcp.json", "jsonc", "mcpServers", {"type": "stdio"})]


def _vscode() -> list[ConfigFile]:
    portable = os.environ.get("VSCODE_PORTABLE")
    data = Path(portable, "user-data") if portable else _folder("VSCODE_APPDATA", _app_data()) / "Code"
    profile = ConfigFile(data / "User/mcp.json", "jsonc", "servers", {"type": "stdio"})
    # VS Code now prefers Copilot's own file, which its older releases do not read.
    # The profile's file works in both, so it is the choice where Copilot has no folder.
    copilot = _folder("COPILOT_HOME", Path.home() / ".copilot")
    if not copilot.is_dir():
        return [profile]
    defaults = {"type": "stdio", "tools": ["*"]}
    return [ConfigFile(copilot / "mcp-config.json", "jsonc", "mcpServers", defaults), profile]


def _codex() -> list[ConfigFile]:
    path = _folder("CODEX_HOME", Path.home() / ".codex") / "config.toml"
    # Codex may drop a server after ten seconds, which Python can need on a cold disk.
    return [ConfigFile(path, "toml", "mcp_servers", {"startup_timeout_sec": 60})]


CLIENTS: dict[str, Client] = {
    "claude-desktop": Client("Claude Desktop", _claude_desktop),
    "claude-code": Client("Claude Code", _claude_code),
    "cursor": Client("Cursor", _cursor),
    "vscode": Client("VS Code", _vscode),
    "codex": Client("Codex", _codex),
}
