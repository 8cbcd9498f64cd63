"""Checks each part of a set-up in turn, and says how to fix what fails."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ...errors import FindwellError, explain
from ...paths import resolved
from ...store.folders import absences
from ...store.home import Home
from ...tools.settings import Settings
from ..config import config_path, load_settings
from ..install.entries import installed, served_folders
from ..render import inert

if TYPE_CHECKING:
    from ...tools.core import Core

_LEAST_FREE_BYTES = 200 << 20
_SERVER_SECONDS = 60


def examine(config: str | None) -> bool:
    """Print a line for each check, and return whether all passed."""
    doctor = _Doctor(config)
    if not (_run("config", doctor.config) & _run("permissions", doctor.permissions)):
        print("The other checks need these two; fix them and run `findwell doctor` again.")
        return False
    checks = (doctor.models, doctor.folders, doctor.index, doctor.llm, doctor.server, doctor.clients)
    return all([_run(check.__name__, check) for check in checks])  # noqa: C419  (every check must run)


def _run(name: str, check: Callable[[], str]) -> bool:
    try:
        passed, finding = True, check()
    except Exception as error:
        passed, finding = False, explain(error).replace("run `findwell doctor`, or again", "run again")
    print(f"{'ok  ' if passed else 'FAIL'} {name}: {inert(finding)}", flush=True)
    return passed


class _Doctor:
    """Each check returns what it found, or raises an error that says what to do."""

    def __init__(self, config: str | None) -> None:
        self._config, self._settings = config, Settings()

    @cached_property
    def _core(self) -> "Core":
        from ..api import open_core

        return open_core(config=self._settings)

    def config(self) -> str:
        self._settings = load_settings(self._config)
        path, _ = config_path(self._config)
        return str(path) if path.exists() else f"the defaults, as there is no {path}"

    def permissions(self) -> str:
        home = Home().path
        if os.name == "posix" and stat.S_IMODE(home.stat().st_mode) & 0o077:
            raise FindwellError(f"Other users can read the index; run `chmod 700 {home}`.")
        if not os.access(home, os.W_OK):
            raise FindwellError(f"{home} cannot be written to; make it yours, or set FINDWELL_HOME.")
        if shutil.disk_usage(home).free < _LEAST_FREE_BYTES:
            raise FindwellError(f"The disk of {home} is almost full; free some space.")
        return f"{home} is private and writable"

    def models(self) -> str:
        from .progress import with_progress

        ready, names = self._core.readiness, self._settings.models
        with_progress(ready, ready.fetch_models)
        ready.embedder.get().embed_query("a question")
        ready.reranker.get().score("a question", ["a passage"])
        return f"{names.embedder_name} and {names.reranker_name} answer"

    def folders(self) -> str:
        folders = self._core.index.folders()
        for path, facts in folders.items():
            if absences(path, facts):
                raise FindwellError(" ".join(self._core.view(lambda view: view.absence_notes())))
            for closed, why in facts.unreadable.items():
                raise FindwellError(f"{closed} {why}; give access to it, or name it in .findwellignore.")
        findings = [f"{len(folders)} reachable"] * bool(folders)
        for client, named in served_folders().items():
            if unread := [path for path in named if resolved(path) not in folders]:
                findings.append(f"{client} will index {', '.join(unread)} at its next start")
        return "; ".join(findings) or "none yet; add one with `findwell index FOLDER`"

    def index(self) -> str:
        from ...store.sync.embed import check_vectors
        from ...tools.toolbox import Toolbox

        was_whole = self._core.index.writer.verify() & check_vectors(self._core.index, thoroughly=True)
        status = Toolbox(self._core).status()
        files, pending = (
            sum(getattr(folder, name) for folder in status.folders) for name in ("files", "pending")
        )
        advice = "; `findwell index` or a running server makes the rest" * bool(pending)
        if not was_whole:
            raise FindwellError("A table was damaged, and is now repaired; run `findwell index`.")
        return f"every row reads; {files:,} files, {pending:,} vectors pending{advice}"

    def llm(self) -> str:
        if not (hyde := self._settings.hyde).base_url:
            return "none is set up, and none is needed: agents can pass their own `hypotheticals`"
        self._core.hyde.write("What is a pump?")
        return f"{hyde.model} answers"

    def server(self) -> str:
        """Start it as a client does, on a scratch folder and home, so that the real index is left alone."""
        import anyio
        from mcp import Client, StdioServerParameters

        async def converse(scratch: Path) -> int:
            (scratch / "folder").mkdir()
            config = ["--config", self._config] if self._config else []
            arguments = ["-P", "-m", "findwell", "serve", str(scratch / "folder"), *config]
            environment = {**os.environ, "FINDWELL_HOME": str(scratch / "home")}
            with anyio.fail_after(_SERVER_SECONDS):
                async with Client(
                    StdioServerParameters(command=sys.executable, args=arguments, env=environment)
                ) as client:
                    if (await client.call_tool("status", {})).is_error:
                        raise FindwellError("status failed")
                    return len((await client.list_tools()).tools)

        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            try:
                return f"it starts over stdio and offers {anyio.run(converse, Path(scratch))} tools"
            except Exception as error:
                raise FindwellError(
                    "The server does not answer; run `findwell serve --debug` to see why."
                ) from error

    def clients(self) -> str:
        for client, command in (entries := installed()).items():
            named = [part for part in command if Path(part).is_absolute()]
            if missing := [part for part in named if not Path(part).exists()]:
                raise FindwellError(
                    f"{client}'s entry names {missing[0]}, which is gone; "
                    f"run `findwell install {client} FOLDER`."
                )
        return ", ".join(entries) or "none is set up; `findwell install CLIENT FOLDER` adds one"
