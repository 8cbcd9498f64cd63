"""What the home knows of an indexed folder, and whether that folder can be reached just now."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeVar

from ..background import Pool
from ..paths import is_within

T = TypeVar("T")

_PATIENCE_SECONDS = 2.0

_threads = Pool(64)
_hung: dict[str, Future[Any]] = {}  # by place, a call that has not come back


@dataclass(frozen=True, slots=True)
class Folder:
    """As its last whole scan saw it."""

    device: int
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


def patiently(place: str, work: Callable[[], T]) -> T:
    """Touch the disk at a folder or a mount point, or raise TimeoutError.

    A call on a dead network mount can hang for ever and cannot be cancelled. So it runs on another
    thread, and until it comes back nothing more is asked of that place.
    """
    if is_hung(place):
        raise TimeoutError
    future = _threads.submit(work)
    if not wait([future], _PATIENCE_SECONDS).done:
        mark_hung(place, future)
        raise TimeoutError
    return future.result()


def mark_hung(place: str, call: Future[Any]) -> None:
    _hung[place] = call


def is_hung(place: str) -> bool:
    return place in _hung and not _hung[place].done()


def innermost(path: str, places: Iterable[str]) -> str:
    """The deepest of the places that holds the path, or ""."""
    return max((place for place in places if is_within(path, place)), key=len, default="")


def mount_points() -> set[str]:
    """As the system lists them. A bind mount shows nowhere else, since it has its parent's device."""
    import psutil

    return {partition.mountpoint for partition in psutil.disk_partitions(all=True)}


def absences(path: str, folder: Folder) -> dict[str, Absence]:
    """The folder, or the drives below it, that cannot be reached. Their files are not known to be deleted."""
    found: dict[str, Absence] = {}
    for place in dict.fromkeys([path, *folder.mounts]):
        if not innermost(place, found):
            try:
                if absence := patiently(place, lambda place=place: _absence(place, folder)):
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
                is_there = os.stat(place).st_dev == folder.device or next(entries, None)  # noqa: PTH116
    except PermissionError:
        return Absence.DENIED
    except OSError:
        return Absence.OFFLINE
    return None if is_there else Absence.OFFLINE
