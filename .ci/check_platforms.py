"""Checks that all that the demo installs has wheels, on each platform that the README names."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).resolve().parent.parent / "scripts"))
from setup_env import OLDEST, Platform, pins, requirements

# Also the first versions on which nothing is left out or unpinned.
PLATFORMS = [*OLDEST, Platform("linux-x86_64", (2, 34)), Platform("macosx-arm64", (14,))]


def pythons(target: Platform) -> tuple[str, str]:
    """The oldest and the newest."""
    return "3.11", "3.13" if target == Platform("macosx-arm64", (13,)) else "3.14"


def failure(target: Platform, python: str) -> str:
    system, machine = target.system.split("-")
    triple = {
        "linux": f"{machine}-manylinux_{'_'.join(map(str, target.version))}",
        "macosx": "aarch64-apple-darwin",
        "win": "x86_64-pc-windows-msvc",
    }[system]
    with TemporaryDirectory() as folder:
        Path(folder, "wanted.txt").write_text("\n".join(requirements(target, [])))
        Path(folder, "pins.txt").write_text("\n".join(pins(target)))
        command = [
            sys.executable,
            "-m",
            "uv",
            "pip",
            "compile",
            "wanted.txt",
            "--constraint",
            "pins.txt",
            "--quiet",
        ]
        command += ["--only-binary", ":all:", "--python-platform", triple, "--python-version", python]
        env = (
            os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{target.version[0]}.0"}
            if system == "macosx"
            else None
        )
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    return f"{target}, Python {python}:\n{done.stderr}" if done.returncode else ""


if __name__ == "__main__":
    with ThreadPoolExecutor(4) as threads:
        checks = [
            threads.submit(failure, target, python) for target in PLATFORMS for python in pythons(target)
        ]
    failures = [*filter(None, (check.result() for check in checks))]
    if failures:
        sys.exit("\n".join(failures))
    print(f"Wheels resolve for {len(PLATFORMS)} platforms, each with its oldest and newest Python.")
