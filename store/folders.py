"""What the home knows of an indexed folder, and whether that folder can be reached just now."""

import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, TypeVar

from ..background import Pool, check_stopped
from ..paths import is_within

T = TypeVar("T")
Caller = Literal["query", "indexing"]

_PATIENCE_SECONDS = {"query": 2.0, "indexing": 12.0}  # the latter lets a sleeping disk spin up

_threads = Pool(64)
_hung: dict[str, tuple[Future[Any], float]] = {}  # by place, a call that is late, and when it was made


@dataclass(frozen=True, slots=True)
class Folder:
    """As its last whole scan saw it."""

    device: int  # 0 before the first scan
    ignored: int = 0
    unreadable: dict[str, str] = field(default_factory=dict[str, str])  # directory -> why
    rules: dict[str, int] = field(default_factory=dict[str, int])  # `ignored`, by the rule's name
    mounts: list[str] = field(default_factory=list[str])  # the mount points at and below it
    aliases: list[str] = field(default_factory=list[str])  # the paths through links by which it was named
    seen: int = 0  # the day on which it was last online, counted from 1970


class Absence(Enum):
    OFFLINE = "offline"
    DENIED = "denied"
    HUNG = "hung"


def patiently(place: str, work: Callable[[], T], caller: Caller = "query") -> T:
    """Touch the disk at a folder or a mount point, or raise TimeoutError.

    A call on a dead network mount can hang for ever and cannot be cancelled. So it runs on another
    thread, and until it comes back nothing more is asked of that place.
    """
    patience = _PATIENCE_SECONDS[caller]
    if late := _hung.get(place):
        _wait(late[0], late[1] + patience)
    future, started = _threads.submit(work), time.monotonic()
    try:
        _wait(future, started + patience)
    except TimeoutError:
        mark_hung(place, future, started)
        raise
    return future.result()


def _wait(call: Future[Any], until: float) -> None:
    while not wait([call], min(until - time.monotonic(), 0.1)).done:
        check_stopped()
        if time.monotonic() >= until:
            raise TimeoutError


def mark_hung(place: str, call: Future[Any], since: float) -> None:
    _hung[place] = call, since


def innermost(path: str, places: Iterable[str]) -> str:
    """The deepest of the places that holds the path, or ""."""
    return max((place for place in places if is_within(path, place)), key=len, default="")


def mount_points() -> set[str]:
    """As the system lists them. A bind mount shows nowhere else, since it has its parent's device."""
    import psutil

    return {partition.mountpoint for partition in psutil.disk_partitions(all=True)}


def absences(path: str, folder: Folder, caller: Caller = "query") -> dict[str, Absence]:
    """The folder, or the drives below it, that cannot be reached. Their files are not known to be deleted."""
    found: dict[str, Absence] = {}
    for place in dict.fromkeys([path, *folder.mounts]):
        if not innermost(place, found):
            try:
                if absence := patiently(place, lambda place=place: _absence(place, folder), caller):
                    found[place] = absence
            except TimeoutError:
                found[place] = Absence.HUNG
    return found


def _absence(place: str, folder: Folder) -> Absence | None:
    try:
        with os.scandir(place) as entries:
            if place in folder.mounts:
                is_there = os.path.ismount(place) or place in mount_points()
            else:  # an empty directory on another device is the mount point of an unplugged drive
                is_there = folder.device in (0, os.stat(place).st_dev) or next(entries, None)  # noqa: PTH116
    except PermissionError:
        return Absence.DENIED
    except OSError:
        return Absence.OFFLINE
    return None if is_there else Absence.OFFLINE
