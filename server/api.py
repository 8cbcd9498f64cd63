"""The Python interface: the tools, with the commands that index and forget folders."""

from collections.abc import Callable, Coroutine
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from ..paths import PathName
from ..store.home import Home
from ..tools.core import Core
from ..tools.readiness import Readiness
from ..tools.results import Status
from ..tools.schema import Json
from ..tools.settings import Settings
from ..tools.toolbox import TOOLS, Toolbox
from .config import load_settings

P = ParamSpec("P")
R = TypeVar("R")


def open_core(
    *folders: PathName, home: PathName | None = None, config: PathName | Settings | None = None
) -> Core:
    settings = config if isinstance(config, Settings) else load_settings(config)
    opened = Home(home)
    return Core(opened, opened.check(folders), settings, Readiness(settings.models))


class Findwell(Toolbox):
    """Searches the given folders, or with none every indexed folder. Safe to share among threads."""

    def __init__(
        self, *folders: PathName, home: PathName | None = None, config: PathName | Settings | None = None
    ) -> None:
        super().__init__(open_core(*folders, home=home, config=config))

    def index(self, *, ray: str | None = None) -> Status:
        """Bring the folders up to date, and return once every vector is stored."""
        self._core.indexing.once(ray)
        return self.status()

    def watch(self) -> None:
        """Return at once, and keep the folders up to date in the background until `close`."""
        self._core.indexing.watch()

    def remove(self, folder: PathName) -> None:
        """Forget a folder and delete its text from the index. The folder itself is not touched."""
        self._core.indexing.remove(folder)

    def close(self) -> None:
        self._core.indexing.stop()
        self._core.index.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _threaded(
    method: Callable[Concatenate[Findwell, P], R],
) -> Callable[Concatenate["AsyncFindwell", P], Coroutine[Any, Any, R]]:
    @wraps(method)
    async def run(self: "AsyncFindwell", /, *arguments: P.args, **named: P.kwargs) -> R:
        from anyio import to_thread

        call = partial(method, self._blocking, *arguments, **named)  # pyright: ignore[reportPrivateUsage]
        return await to_thread.run_sync(call, abandon_on_cancel=True)

    return run


class AsyncFindwell:
    """`Findwell` for asyncio and trio: each method runs on a worker thread."""

    def __init__(
        self, *folders: PathName, home: PathName | None = None, config: PathName | Settings | None = None
    ) -> None:
        self._blocking = Findwell(*folders, home=home, config=config)

    hybrid_search = _threaded(Findwell.hybrid_search)
    search = _threaded(Findwell.search)
    hyde_search = _threaded(Findwell.hyde_search)
    grep = _threaded(Findwell.grep)
    list_files = _threaded(Findwell.list_files)
    outline = _threaded(Findwell.outline)
    read = _threaded(Findwell.read)
    status = _threaded(Findwell.status)
    index = _threaded(Findwell.index)
    watch = _threaded(Findwell.watch)
    remove = _threaded(Findwell.remove)
    call = _threaded(Findwell.call)
    close = _threaded(Findwell.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def function_definitions() -> list[Json]:
    """The tools in the form that OpenAI-style chat completions take as `tools`."""
    return [
        {
            "type": "function",
            "function": {"name": name, "description": tool.description, "parameters": tool.input_schema},
        }
        for name, tool in TOOLS.items()
    ]
