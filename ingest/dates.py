"""Whole dates as people write them, in a text, in metadata or in a file's name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

# In English, German, French, Spanish, Portuguese, Italian, Dutch, Swedish, Polish and Russian.
_MONTH_NAMES = (
    "jan january januar jänner janvier enero janeiro gennaio januari stycznia января январь",
    "feb february februar février févr febrero fevereiro febbraio februari lutego февраля февраль",
    "mar march märz maerz mär mars marzo março maart marca марта март",
    "apr april avril abril aprile kwietnia апреля апрель",
    "may mai mayo maio maggio mei maj maja мая май",
    "jun june juni juin junio junho giugno czerwca июня июнь",
    "jul july juli juillet julio julho luglio lipca июля июль",
    "aug august août agosto augustus augusti sierpnia августа август",
    "sep sept september septembre septiembre setembro settembre września сентября сентябрь",
    "oct october okt oktober octobre octubre outubro ottobre października октября октябрь",
    "nov november novembre noviembre novembro listopada ноября ноябрь",
    "dec december dez dezember décembre déc diciembre dezembro dicembre grudnia декабря декабрь",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}

YEAR = r"(?:1[89]|2[01])\d\d"
_NAME = r"[^\W\d_]{3,12}"
_GAP = r"[\s_.,/-]{0,3}"
_ORDINAL = r"(?:st|nd|rd|th|er|º)?"
_OF = r"(?:(?:of|de|del)\s)?"
_SPELLINGS = [
    re.compile(rf"(?<!\d){spelling}(?!\d)", re.IGNORECASE)
    for spelling in (
        rf"(?P<year>{YEAR})(?:[-_./ ]|\s?[年년]\s?)(?P<month>\d\d?|{_NAME})"
        r"(?:[-_./ ]|\s?[月월]\s?)(?P<day>\d\d?)",
        rf"(?P<year>{YEAR})(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?",
        rf"(?P<day>\d\d?){_ORDINAL}{_GAP}{_OF}(?P<month>{_NAME}){_GAP}{_OF}(?P<year>{YEAR})",
        rf"(?<![^\W\d_])(?P<month>{_NAME}){_GAP}(?P<day>\d\d?){_ORDINAL}[\s_,-]{{1,3}}(?P<year>{YEAR})",
        rf"(?P<day>\d\d?)(?:\. ?| tháng )(?P<month>\d\d?)(?:\. ?| năm )(?P<year>{YEAR})",
        rf"(?P<day>\d\d?)(?P<either>[-_/])(?P<month>\d\d?)(?P=either)(?P<year>{YEAR})",
    )
]
_MONTH_SPELLINGS = [
    re.compile(rf"(?<!\w){spelling}(?!\d)", re.IGNORECASE)
    for spelling in (
        rf"(?P<month>{_NAME}),? {_OF}(?P<year>{YEAR})",
        rf"(?P<year>{YEAR})(?:-(?=0\d|1[0-2])|[年년] ?)(?P<month>\d\d?)",
        rf"(?P<month>\d\d?)(?:/| năm )(?P<year>{YEAR})",
    )
]
_A_YEAR = re.compile(YEAR)
_REACH = 28  # characters on either side of a year that its date may take


def dates_in(text: str) -> Iterator[list[date]]:
    """For each date, what it may mean: 03/04/2024 is in March or in April."""
    for year in _A_YEAR.finditer(text):
        low, high = max(year.start() - _REACH, 0), year.end() + _REACH
        for spelling in _SPELLINGS:
            matches = (
                each for each in spelling.finditer(text, low, high) if each.start("year") == year.start()
            )
            if (match := next(matches, None)) and (meanings := _meanings(match)):
                yield meanings
                break


def months_in(text: str) -> list[date]:
    """The first day of each month that is named with its year: "August 2022", 2022-08 or 2022年8月."""
    found = (
        (match["year"], match["month"].casefold())
        for spelling in _MONTH_SPELLINGS
        for match in spelling.finditer(text)
    )
    numbered = (
        (int(year), int(month) if month.isdecimal() else MONTHS.get(month, 0)) for year, month in found
    )
    return [date(year, month, 1) for year, month in numbered if 1 <= month <= 12]


def iso_day(text: str) -> str:
    """The first date near the start of the text that can mean only one day, as "2026-05-12", or ""."""
    return next((days[0].isoformat() for days in dates_in(text[:300]) if len(days) == 1), "")


def _meanings(match: re.Match[str]) -> list[date]:
    day, month = int(match["day"]), match["month"].casefold()
    number = int(month) if month.isdecimal() else MONTHS.get(month, 0)
    meanings: set[date] = set()
    for order in [(number, day), (day, number)][: 1 + ("either" in match.re.groupindex)]:
        with suppress(ValueError):
            meanings.add(date(int(match["year"]), *order))
    return sorted(meanings)
