"""Makes .venv and installs findwell into it, with the pinned versions that this platform has wheels for."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
TORCH = "torch==2.13.0"
TORCH_FOR_CPU = "https://download.pytorch.org/whl/cpu"

_PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
_PINS = (ROOT / "requirements.lock").read_text("utf-8").split()


class Platform(NamedTuple):
    system: str  # as `sysconfig.get_platform` gives it, with no version
    version: tuple[int, ...] = ()  # of glibc or macOS

    @staticmethod
    def here() -> "Platform":
        if sys.platform == "darwin":
            system, version = f"macosx-{platform.machine()}", platform.mac_ver()[0]
        else:
            system, version = sysconfig.get_platform(), platform.libc_ver()[1]
        return Platform(system, tuple(map(int, re.findall(r"\d+", version)[:2])))


# The oldest of each system for which the dependencies have wheels.
OLDEST = [
    Platform("linux-x86_64", (2, 28)),
    Platform("linux-aarch64", (2, 28)),
    Platform("macosx-arm64", (13,)),
    Platform("win-amd64"),
]


def requirements(target: Platform, extras: list[str]) -> list[str]:
    wanted = [
        *_PROJECT["dependencies"],
        *(each for extra in extras for each in _PROJECT["optional-dependencies"][extra]),
    ]
    lacks_reader = target.system == "linux-x86_64" and target.version < (2, 34)
    return [each for each in wanted if not (lacks_reader and each.startswith("office-oxide"))]


def pins(target: Platform) -> list[str]:
    """Without those whose wheels are only for a later macOS."""
    loose = (
        ["google-re2"] + ["onnxruntime", "torch"] * (target.version < (14,))
        if target.system == "macosx-arm64"
        else []
    )
    return [pin for pin in (*_PINS, TORCH) if pin.partition("==")[0] not in loose]


def install(extras: list[str], *, any_torch: bool) -> None:
    """Quick when all is there already."""
    target, record = Platform.here(), VENV / "installed.txt"
    wanted = [*requirements(target, extras), *pins(target), repr(_PROJECT["scripts"])]
    if record.exists() and {*wanted} <= {*record.read_text("utf-8").splitlines()}:
        return
    if not any(each.system == target.system and each.version <= target.version for each in OLDEST):
        sys.exit(f"Some libraries are not built for {platform.platform()}; see Platforms in the README.")
    print("Installing into .venv, which takes a few minutes.", file=sys.stderr, flush=True)
    if not SCRIPTS.exists():
        venv.create(VENV, with_pip=True)
    has_torch = _has_torch() or _install_torch(target, any_torch=any_torch)
    constraints = VENV / "constraints.txt"
    constraints.write_text(
        "\n".join(pin for pin in pins(target) if not (has_torch and pin == TORCH)), "utf-8"
    )
    if not (
        _pip("--prefer-binary", "--constraint", constraints, *requirements(target, extras))
        and _pip("--no-deps", "--editable", ROOT)
    ):
        sys.exit("pip could not install findwell; its message above says why.")
    record.write_text("\n".join(wanted), "utf-8")


def _has_torch() -> bool:
    check = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))"
    return not subprocess.run([SCRIPTS / "python", "-P", "-c", check]).returncode


def _install_torch(target: Platform, *, any_torch: bool) -> bool:
    """Return whether it is done. On Linux, PyPI's torch is the CUDA build, with several GB of libraries."""
    if _pip("--no-index", "--no-deps", TORCH, quiet=True):  # pip has one at hand, by its `find-links`
        return True
    if not target.system.startswith("linux") or any_torch or shutil.which("nvidia-smi"):
        return False
    if not _pip("--no-deps", "--index-url", TORCH_FOR_CPU, f"{TORCH}+cpu"):
        sys.exit(
            f"PyTorch's CPU build cannot be fetched from {TORCH_FOR_CPU}; install one into .venv yourself, "
            "or add --any-torch to take PyPI's, which brings several GB of CUDA libraries."
        )
    return True


def _pip(*arguments: str | Path, quiet: bool = False) -> bool:
    command = [
        SCRIPTS / "python",
        "-P",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        *arguments,
    ]
    return not subprocess.run(command, capture_output=quiet).returncode
