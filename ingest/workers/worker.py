"""A reader process: paths come in on stdin, and documents go out on stdout, both pickled."""

import os
import pickle
import signal
import sys
from queue import SimpleQueue
from typing import BinaryIO

from ...background import in_background
from ..readers import heartbeat
from ..readers.read_file import read_file
from .orders import Drawing


def _take_orders(orders: BinaryIO, paths: SimpleQueue[str | Drawing]) -> None:
    try:
        while True:
            paths.put(pickle.load(orders))
    finally:
        os._exit(0)  # the pipe closes when the parent ends, however it ends


def _die_with_parent() -> None:
    """A parser that hangs while it holds the GIL would never let the closed pipe be seen."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _die_with_parent()
    # The pipes move aside, so that a library that prints cannot garble a reply.
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(null, 1)

    def send(message: object) -> None:
        pickle.dump(message, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()

    heartbeat.listeners.append(lambda: send(None))
    sys.setrecursionlimit(50_000)  # pages that never close their tags nest this deep
    paths: SimpleQueue[str | Drawing] = SimpleQueue()
    in_background(lambda: _take_orders(orders, paths))
    send(os.getpid())  # on Windows, the process that the parent started may be only a launcher
    while True:
        order = paths.get()
        send(read_file(order) if isinstance(order, str) else order.carry_out())


if __name__ == "__main__":
    main()
