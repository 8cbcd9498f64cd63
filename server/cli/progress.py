"""Progress bars on stderr while the index or the models are being made."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import NamedTuple, TypeVar

from ...background import in_background
from ...store.sync.progress import time_left
from ...tools.readiness import Readiness

T = TypeVar("T")

_PREPARING = "Preparing the models (once; they are downloaded first)"
_SECONDS_BETWEEN_LINES = 10


class _Stage(NamedTuple):
    done: int = 0
    total: int = 0  # 0 if it cannot be counted
    rate: float = 0.0

    def __str__(self) -> str:
        left = time_left(self.total - self.done, self.rate)
        return f"{self.done:,} of {self.total:,}" * bool(self.total) + f", {left} left" * bool(left)


def with_progress(readiness: Readiness, work: Callable[[], T]) -> T:
    running = in_background(work)
    (_draw_bars if sys.stderr.isatty() else _print_lines)(readiness, running)
    return running.result()


def _stages(readiness: Readiness) -> dict[str, _Stage]:
    progress = readiness.progress
    counted = {
        "Reading files": _Stage(*progress.files),
        "Making vectors": _Stage(*progress.vectors, progress.rate),
    }
    stages = {name: stage for name, stage in counted.items() if stage.total}
    is_preparing = readiness.embedder.is_downloading or readiness.reranker.is_downloading
    return stages | ({_PREPARING: _Stage()} if is_preparing else {})


def _print_lines(readiness: Readiness, running: Future[T]) -> None:
    """Each only when it has something new to say."""
    said: dict[str, _Stage] = {}
    while not wait([running], _SECONDS_BETWEEN_LINES).done:
        for name, stage in _stages(readiness).items():
            if said.get(name) != stage:
                print(f"{name}: {stage}" if stage.total else name, file=sys.stderr)
                said[name] = stage


def _draw_bars(readiness: Readiness, running: Future[T]) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID

    columns = ("{task.description}", BarColumn(), "{task.fields[count]}")
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5) as bars:
        tasks: dict[str, TaskID] = {}
        while not wait([running], 0.2).done:
            stages = _stages(readiness)
            for name in stages.keys() - tasks.keys():
                tasks[name] = bars.add_task(name, total=None, count="")
            for name, task in tasks.items():
                stage = stages.get(name, _Stage())
                bars.update(
                    task,
                    visible=name in stages,
                    completed=stage.done,
                    total=stage.total or None,
                    count=str(stage),
                )
