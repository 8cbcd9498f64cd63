"""Running a prepared graph on the CPU: one unpadded text a run, and one run a core."""

import os
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ...background import Pool, cores
from ..cache import GRAPH
from ..priority import background
from .shutdown import native
from .token_table import TOKEN_ROWS, TokenTable
from .tokenizer import Tokens

# ONNX Runtime reads this while it is imported; its API switch comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

Row = NDArray[np.float32]

WEIGHTS = "weights"

runtime = cast(Any, onnxruntime)  # it has no type information
# One text's matrices are too small to keep more threads busy.
_WIDTH = min(cores(), 4)
_LONG = 400  # tokens
# Release 1.23, the last for macOS 13, crashes on weights that it has stored packed. It packs at each start.
_MAPS_PACKED_WEIGHTS = [*map(int, runtime.__version__.split(".")[:2])] >= [1, 32]
_urgent = Pool(cores())


class Network:
    def __init__(self, folder: Path) -> None:
        self._narrow = _session(folder / GRAPH, threads=1)
        self._wide = _session(folder / GRAPH, threads=_WIDTH) if _WIDTH > 1 else self._narrow
        shapes = {each.name: each.shape for each in self._narrow.get_inputs()}
        self._typed = "types" in shapes
        self._table = TokenTable(folder, shapes[TOKEN_ROWS][-1]) if TOKEN_ROWS in shapes else None

    def run_now(self, inputs: Sequence[Tokens]) -> list[Row]:
        """A core for each input, except that one left over after full rounds gets several cores."""
        order = sorted(range(len(inputs)), key=lambda index: -len(inputs[index].ids))
        rows: dict[int, Row] = {}
        if len(inputs) % cores() == 1:
            longest = order.pop(0)
            rows[longest] = self._run(self._wide, inputs[longest])
        rest = _urgent.map(partial(self._run, self._narrow), [inputs[index] for index in order])
        rows.update(zip(order, rest, strict=True))
        return [rows[index] for index in range(len(inputs))]

    def run_between_searches(self, tokens: Tokens) -> Row:
        """A run lasts several times as long as a search, so a search breaks it off and it starts again."""
        since = time.monotonic()
        while True:
            options = runtime.RunOptions()
            try:
                with background(since, partial(setattr, options, "terminate", True)):
                    return self._run(self._narrow, tokens, options)
            except Exception:
                if not options.terminate:
                    raise

    @native()
    def _run(self, session: Any, tokens: Tokens, options: Any = None) -> Row:
        options = options or runtime.RunOptions()
        if len(tokens.ids) > _LONG:  # the runtime would keep up to 50 MB a core for the next such text
            options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        feed: dict[str, NDArray[Any]] = {"ids": np.array([tokens.ids], np.int64)}
        if self._table:
            feed[TOKEN_ROWS] = self._table.rows(tokens.ids)[None]
        if self._typed:
            feed["types"] = (np.arange(len(tokens.ids))[None] >= tokens.second).astype(np.int64)
        return session.run(None, feed, options)[0].reshape(-1)


def _session(graph: Path, threads: int) -> Any:
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL  # done at preparation
    options.enable_mem_pattern = False  # it would keep a plan for every length of text
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Left on, a failed run would be reported on stdout and tried again.
    return runtime.InferenceSession(str(graph), options, ["CPUExecutionProvider"], enable_fallback=False)


def save_optimised(graph: Path, folder: Path) -> None:
    """Store the graph as it will run, with its weights in a file that is mapped rather than read."""
    options = runtime.SessionOptions()
    options.log_severity_level = 4
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(folder / GRAPH)
    for key, value in {
        "session.optimized_model_external_initializers_file_name": WEIGHTS,
        "session.optimized_model_external_initializers_min_size_in_bytes": "1024",
        "session.save_external_prepacked_constant_initializers": str(int(_MAPS_PACKED_WEIGHTS)),
    }.items():
        options.add_session_config_entry(key, value)
    # The fused operator takes eight times as long as the two that it would replace.
    slower = ["SkipLayerNormFusion"]
    runtime.InferenceSession(str(graph), options, ["CPUExecutionProvider"], disabled_optimizers=slower)
