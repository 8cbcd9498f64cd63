"""A reader's sign of progress. It restarts the time limit, since a large mailbox or scan outlasts any."""

from collections.abc import Callable

listeners: list[Callable[[], None]] = []


def beat() -> None:
    for listener in listeners:
        listener()
