"""Where the home, the config and the prepared models are, unless the person names another place."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path, user_config_path, user_data_path

CONFIG_NAME = "config.toml"
# What shares the default home's folder on macOS or Windows.
BESIDE_THE_INDEX = frozenset({CONFIG_NAME, "Cache"})

_NAME = "findwell"
_IS_WINDOWS = sys.platform == "win32"


def default_home() -> Path:
    if named := os.environ.get("FINDWELL_HOME"):
        return Path(named)
    return _windows_folder() if _IS_WINDOWS else user_data_path(_NAME)


def default_config() -> Path:
    return (_windows_folder() if _IS_WINDOWS else user_config_path(_NAME)) / CONFIG_NAME


def models_folder() -> Path:
    return (_windows_folder() / "Cache" if _IS_WINDOWS else user_cache_path(_NAME)) / "models"


def _windows_folder() -> Path:
    """Outside AppData, of which Claude Desktop's package gives its servers a private copy.

    Release 0.1.0 used AppData, so its folder is moved here: the real one or the package's, whichever has
    the index that was last written.
    """
    folder = Path.home() / f".{_NAME}"
    if folder.exists():
        return folder
    local = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
    copies = [*local.glob(f"Packages/Claude_*/LocalCache/Local/{_NAME}"), *local.glob(_NAME)]
    if not copies:
        return folder
    old = max(copies, key=_last_written)
    if any(
        Path(os.environ.get(name, folder)).is_relative_to(old)
        for name in ("FINDWELL_HOME", "FINDWELL_CONFIG")
    ):
        return old
    try:
        old.rename(folder)
    except OSError:  # a running findwell has files open in it, or has just moved it
        return folder if folder.exists() else old
    with suppress(OSError):  # a person writes the config into the real one
        shutil.copyfile(local / _NAME / CONFIG_NAME, folder / CONFIG_NAME)
    return folder


def _last_written(home: Path) -> float:
    return max((state.stat().st_mtime for state in home.glob("derived/state.json")), default=0.0)
