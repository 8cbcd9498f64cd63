"""Progress bars on stderr while the index or the models are being made."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from ...background import in_background
from ...tools.readiness import Readiness

T = TypeVar("T")

_PREPARING = "Preparing the models (once; they are downloaded first)"
_SECONDS_BETWEEN_LINES = 10


def with_progress(readiness: Readiness, work: Callable[[], T]) -> T:
    running = in_background(work)
    if sys.stderr.isatty():
        _draw_bars(readiness, running)
    else:
        while not wait([running], _SECONDS_BETWEEN_LINES).done:
            for name, (done, total) in _stages(readiness).items():
                print(f"{name}: {done:,} of {total:,}" if total else name, file=sys.stderr)
    return running.result()


def _stages(readiness: Readiness) -> dict[str, tuple[int, int]]:
    progress = readiness.progress
    counted = {"Reading files": progress.files, "Making vectors": progress.vectors}
    stages = {name: counts for name, counts in counted.items() if counts[1]}
    is_preparing = readiness.embedder.is_downloading or readiness.reranker.is_downloading
    return stages | ({_PREPARING: (0, 0)} if is_preparing else {})


def _draw_bars(readiness: Readiness, running: Future[T]) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskID, TimeRemainingColumn

    columns = ("{task.description}", BarColumn(), "{task.fields[count]}", TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5) as bars:
        tasks: dict[str, TaskID] = {}
        while not wait([running], 0.2).done:
            stages = _stages(readiness)
            for name in stages.keys() - tasks.keys():
                tasks[name] = bars.add_task(name, total=None, count="")
            for name, task in tasks.items():
                done, total = stages.get(name, (0, 0))
                count = f"{done:,} of {total:,}" if total else ""
                bars.update(task, visible=name in stages, completed=done, total=total or None, count=count)
