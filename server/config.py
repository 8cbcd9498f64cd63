"""Reads the config file into each layer's settings."""

import os
import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from ..errors import FindwellError, suggest
from ..locations import default_config
from ..paths import PathName, expanded
from ..tools.settings import Settings

_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}


def config_path(named: PathName | None = None) -> tuple[Path, bool]:
    """The file, and whether the person named it. The working directory is never searched."""
    if named := named or os.environ.get("FINDWELL_CONFIG"):
        return expanded(named).absolute(), True
    return default_config(), False


def load_settings(named: PathName | None = None) -> Settings:
    path, is_named = config_path(named)
    if not is_named and not path.exists():
        return Settings()
    from ..ingest.document import Unreadable
    from ..ingest.readers.decoding import decode

    try:
        return _settings(tomllib.loads(decode(path.read_bytes())), path.parent)
    except OSError as error:
        raise FindwellError(
            f"The config file {path} cannot be read ({error.strerror}); check its path."
        ) from None
    except Unreadable:
        raise FindwellError(f"The config file {path} is not text; name a TOML file.") from None
    except tomllib.TOMLDecodeError as error:
        raise FindwellError(f"The config file {path} is not valid TOML; correct it: {error}.") from None
    except ValueError as error:
        raise FindwellError(f"In the config file {path}: {error}") from None


def _settings(tables: dict[str, Any], base: Path) -> Settings:
    kinds = get_type_hints(Settings)
    sections: dict[str, Any] = {}
    for name, table in tables.items():
        if name not in kinds or not isinstance(table, dict):
            raise ValueError(_misplaced(name) or f"there is no table [{name}]; {suggest(name, [*kinds])}")
        values = _checked(name, kinds[name], tables[name])
        for model in values.keys() & {"embedder", "reranker"}:
            if values[model].startswith(("./", "../")):
                values[model] = str(base / values[model])
        sections[name] = kinds[name](**values)
    return Settings(**sections)


def _checked(section: str, kind: Any, table: dict[str, Any]) -> dict[str, Any]:
    hints = get_type_hints(kind)
    for key, value in table.items():
        if key not in hints:
            raise ValueError(
                _misplaced(key) or f"[{section}] has no setting {key!r}; {suggest(key, [*hints])}"
            )
        if get_origin(hint := hints[key]) is Literal:
            if value not in get_args(hint):
                raise ValueError(f"{key} cannot be {value!r}; {suggest(str(value), [*get_args(hint)])}")
        elif type(value) is not hint and not (hint is float and type(value) is int):
            raise ValueError(f"{key} under [{section}] must be {_KINDS[hint]}.")
    return table


def _misplaced(key: str) -> str | None:
    homes = [
        f"[{name}]"
        for name, kind in get_type_hints(Settings).items()
        if key in {f.name for f in fields(kind)}
    ]
    return f"move {key} under {' or '.join(homes)}." if homes else None
