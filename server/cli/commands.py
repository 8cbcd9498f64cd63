"""What each command does. Each imports what it needs itself, so that none pays for another's start."""

import json
import os
import sys
from argparse import Namespace
from base64 import b64decode
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...errors import FindwellError, UsageError
from ...paths import absolute, expanded, resolved
from ...store.home import Home
from ...validators import built_on_first_use
from ..config import load_settings

if TYPE_CHECKING:
    from ...tools.core import Core
    from ...tools.results import ToolResult
    from ...tools.toolbox import Toolbox

_FILTERS = ("limit", "path", "types", "after", "before", "where", "modified_after")


def _config(options: Namespace) -> str | None:
    return getattr(options, "config", None)


def _open(options: Namespace, *folders: str) -> "Core":
    from ..api import open_core

    return open_core(*folders, config=_config(options))


def _tools(core: "Core") -> "Toolbox":
    from ...tools.toolbox import Toolbox

    return Toolbox(core)


def _print_json(result: object) -> None:
    from ...tools.results import to_json
    from ..render import quoted

    print(quoted(to_json(result)), flush=True)


def _arguments(options: Namespace, *names: str) -> dict[str, Any]:
    given = {name: value for name in names if (value := getattr(options, name)) is not None}
    if path := given.get("path"):
        given["path"] = _from_shell(path) if isinstance(path, str) else [_from_shell(each) for each in path]
    if "where" in given:
        pairs = given["where"]
        given["where"] = {name: [words for own, words in pairs if own == name] for name, _ in pairs}
    return given


def _from_shell(path: str) -> str:
    """A shell user means the working directory, and may name a folder through a link."""
    if not os.path.lexists(path):
        return path
    folders, full = Home().folders(), Path(absolute(path))
    if (real := resolved(path)) in folders:
        return real
    # Links are followed as far as the first indexed folder. One inside it is asked about as itself.
    way = (parent for parent in reversed(full.parents) if resolved(parent) in folders)
    start = next(way, full.parent)
    return str(resolved(start) / full.relative_to(start))


def _show(options: Namespace, result: "ToolResult") -> None:
    from ..render import as_text

    _print_json(result) if options.json else print(as_text(result))


def serve(options: Namespace) -> None:
    if not options.http and (options.port is not None or options.host or options.allow_host):
        raise UsageError("--port, --host and --allow-host go with --http; add it.")
    from ...tools.readiness import Readiness

    settings, home = load_settings(_config(options)), Home()
    folders = home.check(options.folders)
    readiness = Readiness(settings.models)
    readiness.get_ahead()  # on another core, while this one imports mcp
    with built_on_first_use():
        from ..mcp.serve import prepare, serve_stdio

    run = _over_http(options, home) if options.http else serve_stdio
    run(prepare(home, folders, settings, readiness))


def _over_http(options: Namespace, home: Home) -> Callable[[Any], None]:
    from ..mcp.http import serve_http
    from .parser import DEFAULT_PORT

    port = DEFAULT_PORT if options.port is None else options.port
    return lambda server: serve_http(
        server, home, options.host or "127.0.0.1", port, options.allow_host or ()
    )


def index(options: Namespace) -> None:
    from .progress import with_progress
    from .terminal import show_summary

    core = _open(options, *options.folders)
    if not options.folders and not core.index.folders():
        raise UsageError("No folder is indexed yet; name one, as in `findwell index ~/Documents`.")
    with_progress(core.readiness, lambda: core.indexing.once(options.ray))
    show_summary(_tools(core).status())


def search(options: Namespace) -> None:
    from .terminal import show_hits

    arguments = _arguments(
        options, "query", "rerank", "explain", "fusion", "alpha", "hypotheticals", "sort", *_FILTERS
    )
    for name, method in (("fusion", "hybrid"), ("alpha", "hybrid"), ("hypotheticals", "hyde")):
        if name in arguments and options.method != method:
            raise UsageError(
                f"--{name.removesuffix('s')} goes with --method {method}; add that or leave it out."
            )
    if options.method in ("semantic", "keyword"):
        tool, arguments = "search", arguments | {"mode": options.method}
    else:
        tool = f"{options.method}_search"
    answer = getattr(_tools(_open(options)), tool)(**arguments)
    if options.json:
        _print_json(answer)
    else:
        show_hits(answer, options.query)


def call(options: Namespace) -> int:
    tools = _tools(_open(options))
    named = options.tool not in (None, "-")
    if named and options.arguments != "-":
        _print_json(tools.call(options.tool, _json_object(options.arguments)))
        return 0
    failed = False
    for line in filter(str.strip, sys.stdin):
        try:
            request = _json_object(line.removeprefix("\ufeff"))
            if named:
                request = {"tool": options.tool, "arguments": request}
            tool, arguments = request.pop("tool", None), request.pop("arguments", {})
            if request or not isinstance(tool, str) or not isinstance(arguments, dict):
                raise UsageError('Write each line as {"tool": "hybrid_search", "arguments": {"query": "…"}}.')
            _print_json(tools.call(tool, arguments))  # pyright: ignore[reportUnknownArgumentType]
        except FindwellError as error:  # in its place, so that answers stay in step with requests
            _print_json({"error": str(error)})
            failed = True
    return int(failed)


def _json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise UsageError('That is not a JSON object; write it as in \'{"query": "pump seal"}\'.')
    return value  # pyright: ignore[reportUnknownVariableType]


def grep(options: Namespace) -> None:
    arguments = _arguments(options, "pattern", "regex", "case_sensitive", "offset", *_FILTERS)
    _show(options, _tools(_open(options)).grep(**arguments))


def list_files(options: Namespace) -> None:
    _show(
        options, _tools(_open(options)).list_files(**_arguments(options, "name", "sort", "offset", *_FILTERS))
    )


def outline(options: Namespace) -> None:
    _show(options, _tools(_open(options)).outline(**_arguments(options, "path")))


def read(options: Namespace) -> None:
    arguments = _arguments(options, "id", "path", "section", "lines", "page", "pages")
    excerpt = _tools(_open(options)).read(**arguments, image=bool(options.image))
    if excerpt.image:
        try:
            with expanded(options.image).open("xb") as file:  # never over a file of the person's
                file.write(b64decode(excerpt.image))
        except FileExistsError:
            raise UsageError(f"{options.image} exists already; name a new file for --image.") from None
    _show(options, replace(excerpt, image=None))


def status(options: Namespace) -> None:
    _show(options, _tools(_open(options)).status(**_arguments(options, "path")))


def remove(options: Namespace) -> None:
    from ..render import inert

    _open(options).indexing.remove(options.folder)
    print(f"Removed {inert(options.folder)} from the index. The folder itself is untouched.")


def compare(options: Namespace) -> None:
    from ...tools.eval.compare import compare_methods
    from .tables import show_comparison

    comparison = compare_methods(_open(options), **_arguments(options, "query", "hypotheticals", *_FILTERS))
    if options.json:
        _print_json(comparison)
    else:
        show_comparison(comparison)


def evaluate(options: Namespace) -> None:
    from .eval import run_evaluation
    from .tables import show_evaluation

    evaluation = run_evaluation(options, _open(options))
    if options.json:
        _print_json(evaluation)
    else:
        show_evaluation(evaluation)


def doctor(options: Namespace) -> int:
    from .doctor import examine

    return 0 if examine(_config(options)) else 1


def install(options: Namespace) -> None:
    from ..install import entries

    if options.remove:
        print(entries.uninstall(options.client))
        return
    config = Path(named) if (named := _config(options)) else None
    folders = [Path(folder) for folder in Home().check(options.folders)]
    entry = entries.snippet(options.client, folders, config)  # a wrong call fails before any download
    if options.print:
        print(entry)
        return
    from .progress import with_progress

    readiness = _open(options).readiness
    with_progress(readiness, readiness.fetch_models)
    print(entries.install(options.client, folders, config))


def completion(options: Namespace) -> None:
    import shtab

    from .parser import build_parser

    print(shtab.complete(build_parser(shtab.FILE, shtab.DIRECTORY), options.shell))


COMMANDS: dict[str, Callable[[Namespace], int | None]] = {
    "serve": serve, "index": index, "search": search, "call": call, "status": status, "remove": remove,
    "grep": grep, "ls": list_files, "outline": outline, "read": read,
    "compare": compare, "eval": evaluate, "doctor": doctor, "install": install, "completion": completion,
}  # fmt: skip
