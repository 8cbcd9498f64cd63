"""How far this process has come with its indexing, for progress bars and for `notes`."""

from dataclasses import dataclass, field
from threading import Event

_UNITS = (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1))


@dataclass(slots=True)
class Progress:
    is_watching: bool = False
    scanned: Event = field(
        default_factory=Event
    )  # clear from the start of a watch to the end of its first scan
    folder: str = ""  # the one being read
    files: tuple[int, int] = (0, 0)  # read, of those that the running scan found changed
    vectors: tuple[int, int] = (0, 0)  # made, of those that were missing
    rate: float = 0.0  # of the vectors, a second
    outdated: dict[str, int] = field(
        default_factory=dict[str, int]
    )  # by folder, files to be read by a newer reader
    problems: dict[str, str] = field(default_factory=dict[str, str])  # job -> why it last failed

    def __post_init__(self) -> None:
        self.scanned.set()

    def unread(self, folder: str) -> int:
        """The files still to be read. Until the first scan ends, that is at least 1."""
        done, total = self.files if folder == self.folder else (0, 0)
        return max(total - done, int(not self.scanned.is_set())) + self.outdated.get(folder, 0)


def time_left(pending: int, rate: float) -> str:
    """Such as "about 12 minutes", or "" if nothing is pending or no rate is known yet."""
    if not pending or not rate:
        return ""
    seconds = max(pending / rate, 2)
    unit, length = next(each for each in _UNITS if seconds >= 2 * each[1])
    return f"about {round(seconds / length):,} {unit}"
