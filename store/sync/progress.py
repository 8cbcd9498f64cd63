"""How far this process has come with its indexing, for progress bars and for `notes`."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Progress:
    folder: str = ""  # the one being read
    files: tuple[int, int] = (0, 0)  # read, of those that the running scan found changed
    vectors: tuple[int, int] = (0, 0)  # made, of those that were missing
    problems: dict[str, str] = field(default_factory=dict[str, str])  # job -> why it last failed
