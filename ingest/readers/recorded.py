"""What a file records of its author and its last change, without the stand-ins that programs write."""

import re
from collections.abc import Iterable

from ..dates import iso_day
from ..document import Fields
from .builder import label

_NOBODY = re.compile(
    r"\(?(admin(istrator)?|anonymous|author|owner|unknown( author)?|((microsoft office|windows) )?user"
    r"|openpyxl|python-\w+)\)?",
    re.IGNORECASE,
)
_LONGEST_AUTHOR = 300  # a paper lists all its authors in one value


def author_field(names: Iterable[str]) -> Fields:
    shown = dict.fromkeys(label(name, _LONGEST_AUTHOR) for name in names)
    authors = [name for name in shown if name and not _NOBODY.fullmatch(name)]
    return {"author": authors[0] if len(authors) == 1 else authors} if authors else {}


def last_change(*dates: str) -> str:
    """The first of these that is a real day. A clock that was never set gives 1601, 1970 or 1980."""
    return next((day for day in map(iso_day, dates) if day > "1981"), "")
