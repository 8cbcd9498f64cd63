"""Where prepared models live, and the card that describes each."""

import hashlib
import json
import os
import re
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, Self

from ..locations import models_folder
from ..paths import expanded
from ..sharing import despite_sharing

# Raise this whenever preparation writes something different.
EXPORT_VERSION = 5

CARD = "card.json"
GRAPH = "model.onnx"

Role = Literal["embedder", "reranker"]


@dataclass(frozen=True, slots=True)
class Card:
    """What preparation found out, so that a later start need not."""

    fingerprint: str = ""
    dimensions: int = 0
    floor: float = 0.0
    query_prompt: str = ""
    passage_prompt: str = ""
    max_tokens: int = 0
    source: str = ""  # the folder of the original weights
    cuda: bool = False
    form: str = ""  # how the graph was made, such as "fused int8"; empty if there is no graph
    agreement: float = 1.0  # with the original, on the probes
    probe: list[float] = field(default_factory=list[float])  # an endpoint's vector for a fixed text

    def write(self, folder: Path) -> None:
        """By a rename, since another process may be reading the card."""
        scratch = folder / f"{CARD}.{os.urandom(4).hex()}"
        scratch.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")
        despite_sharing(lambda: scratch.replace(folder / CARD))

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        try:
            return cls(**json.loads((folder / CARD).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None


def local_folder(name: str) -> Path | None:
    """The folder that `name` means, or None for a name on the hub.

    Only a name that is spelt as a path counts: the working directory may be a stranger's repository,
    with a folder named like our default model.
    """
    if name.startswith((".", "~")) or Path(name).root:
        return expanded(name).absolute()
    return None


def model_files(folder: Path) -> list[Path]:
    """A model's own files. They lie at most two folders down, and the folder may be the wrong, huge one."""
    found: list[Path] = []
    for parent, folders, files in os.walk(folder):
        deep = len(Path(parent).parts) - len(folder.parts) >= 2
        folders[:] = [] if deep else [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in files if not name.startswith(".")]
    return sorted(found)


def prepared_folder(role: Role, name: str) -> Path:
    """The folder is `<model>-<key>.<state of its files>`, so an edited model is prepared afresh."""
    source = local_folder(name)
    stamps: list[object] = []
    for file in model_files(source) if source else ():
        with suppress(OSError):
            status = file.stat()
            stamps.append((str(file), status.st_size, status.st_mtime_ns))
    key = digest(EXPORT_VERSION, _cpu_features(), role, str(source or name))
    return models_folder() / f"{slug(name)}-{key}.{digest(*stamps)[:8]}"


def endpoint_folder(base_url: str, name: str) -> Path:
    return models_folder() / f"endpoint-{slug(name)}-{digest(base_url, name)}.0"


def slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", Path(name).name.lower())[:48].strip("-") or "model"


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


@cache
def _cpu_features() -> str:
    """Whether 8-bit products overflow depends on the CPU, and a home folder may be shared by several."""
    if sys.platform == "win32":
        import winreg  # PROCESSOR_IDENTIFIER says the same, but clients do not pass it to their servers

        processor = r"HARDWARE\DESCRIPTION\System\CentralProcessor\0"
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, processor) as key:
            return winreg.QueryValueEx(key, "Identifier")[0]
        return ""
    with suppress(OSError), Path("/proc/cpuinfo").open() as lines:
        for line in lines:
            if line.startswith(("flags", "Features")):
                return " ".join(re.findall(r"\b(?:avx|amx|asimd|i8mm|sve|sme)\w*", line))
    return os.uname().machine
