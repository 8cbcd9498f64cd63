"""The `findwell` program: its start, its error messages and its exit."""

import gc
import io
import logging
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from ...errors import UsageError, explain
from ...store.memory import keep_little_spare
from .parser import build_parser


def main() -> NoReturn:
    # Every write is safe against being cut off, so Ctrl-C need not wait for any thread.
    signal.signal(signal.SIGINT, lambda _signal, _frame: _leave(130))
    os.umask(0o077)
    gc.set_threshold(50_000)  # imports and indexing make many objects, and next to no cycles
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start a pool that nothing uses
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # a pool of its own would hold more memory
    keep_little_spare()
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    _leave(_run(sys.argv[1:]))


def _run(arguments: list[str]) -> int:
    debug = "--debug" in arguments
    # Libraries stay silent, since they may quote requests.
    logging.basicConfig(format="findwell: %(message)s", level=logging.CRITICAL)
    logging.captureWarnings(True)
    logging.getLogger(__name__.partition(".")[0]).setLevel(logging.DEBUG if debug else logging.WARNING)
    try:
        options = build_parser().parse_args(arguments)
        from .commands import COMMANDS

        return COMMANDS[options.command](options) or 0
    except BrokenPipeError:
        return 0  # whoever was reading has had enough
    except Exception as error:
        if debug:
            raise
        from ..render import inert

        print(f"findwell: {inert(explain(error))}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1


def _leave(status: int) -> NoReturn:
    """Skip Python's teardown, which would wait for, or crash under, threads that are inside native code."""
    with suppress(OSError, RuntimeError, ValueError):
        if status == 130 and sys.stderr.isatty():
            sys.stderr.write("\x1b[?25h\n")  # a progress bar hides the cursor
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)
