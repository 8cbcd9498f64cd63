"""A date as people write one in a document's metadata."""

import re
from contextlib import suppress
from datetime import date

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4})"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_DAY}",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?",
        rf"{_DAY}\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"{_DAY}(?:\.? | of |-){_MONTH},?[ -]{_YEAR}",
        rf"\b{_MONTH} {_DAY},? {_YEAR}",
    )
]
_EITHER_ORDER = re.compile(r"(?<!\d)(\d\d?)[-/](\d\d?)[-/](\d{4})(?!\d)")


def iso_day(text: str) -> str:
    """As "2026-05-12". Empty if there is no whole date, or if day and month could be either way round."""
    text = text[:100]
    with suppress(ValueError):
        for form in _FORMS:
            if found := form.search(text):
                month = found["month"].lower()
                number = int(month) if month.isdecimal() else _MONTHS.index(month) + 1
                return date(int(found["year"]), number, int(found["day"])).isoformat()
        if found := _EITHER_ORDER.search(text):
            month, day = sorted((int(found[1]), int(found[2])))
            return date(int(found[3]), month, day).isoformat() if day > 12 or day == month else ""
    return ""
