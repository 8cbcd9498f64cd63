"""Calendars. Each event, task or journal entry is a document of its own."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from ...document import Document, Fields
from ..builder import Builder, label
from ..text import plain
from ..web.html import add_html
from .components import Component, Property, components, text_in

_RECORDS = ("VEVENT", "VTODO", "VJOURNAL")
_PERIODS = {"DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year", "HOURLY": "hour"}
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DAY_BY_CODE = {day[:2].upper(): day for day in _DAYS}
_ORDINALS = {"": "", "1": "first ", "2": "second ", "3": "third ", "4": "fourth ", "5": "fifth ",
             "-1": "last "}  # fmt: skip
_HTML = re.compile(r"</(?:a|b|p|i|u|ul|div|span|html-blob)>|<br ?/?>", re.IGNORECASE)
_DURATION = re.compile(r"P(?:(\d{1,4})W)?(?:(\d{1,4})D)?(?:T(?:(\d{1,4})H)?(?:(\d{1,6})M)?(?:(\d{1,8})S)?)?")


def _home_zone(calendar: Component | None) -> tzinfo:
    """Google exports times in UTC, and names the owner's zone once."""
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(calendar.text("X-WR-TIMEZONE") if calendar else "")
    return UTC


def _moment(text: str, home: tzinfo) -> date | None:
    """A day, or a time as the calendar's owner sees it."""
    with suppress(ValueError, OverflowError):
        if "T" not in text:
            return date.fromisoformat(text)
        time = datetime.fromisoformat(text)
        return time.astimezone(home) if time.tzinfo else time
    return None


def _day(moment: date | None) -> str:
    return moment.isoformat()[:10] if moment else ""


def _shown(moment: date | None) -> str:
    return f"{_day(moment)} {moment:%H:%M}" if isinstance(moment, datetime) else _day(moment)


def _end(record: Component, start: date, home: tzinfo) -> date | None:
    end = _moment(record.text("DTEND"), home)
    with suppress(OverflowError):
        if not end and (length := _DURATION.fullmatch(record.text("DURATION"))):
            weeks, days, hours, minutes, seconds = (int(count or 0) for count in length.groups())
            end = start + timedelta(days, seconds, minutes=minutes, hours=hours, weeks=weeks)
        if end and not isinstance(end, datetime):  # whole days end before the day that is named
            end -= timedelta(days=1)
    return end


def _when(record: Component, home: tzinfo) -> str:
    if not (found := record.get("DTSTART")) or not (start := _moment(found.text, home)):
        return record.text("DTSTART")
    first, last = _shown(start), _shown(_end(record, start, home))
    span = f"{first} to {last.removeprefix(_day(start) + ' ')}" if last and last > first else first
    zone = str(start.tzinfo or found.parameter("TZID")) if isinstance(start, datetime) else ""
    return f"{_DAYS[start.weekday()]} {span}" + (f" ({zone})" if zone else "")


def _repeats(rule: str, home: tzinfo) -> str:
    """In words, as far as the rule is a common one. The rest of it stays as it is written."""
    terms = dict[str, str](re.findall(r"([^;=]++)=?([^;]*+)", rule.upper()))
    if not (period := _PERIODS.get(terms.pop("FREQ", ""))):
        return rule
    interval = terms.pop("INTERVAL", "1")
    words = [f"every {period}" if interval == "1" else f"every {interval} {period}s"]
    if days := terms.pop("BYDAY", ""):
        named = (
            _ORDINALS.get(day[:-2].lstrip("+"), f"{day[:-2]} ") + _DAY_BY_CODE.get(day[-2:], day[-2:])
            for day in days.split(",")
        )
        words.append(f"on {', '.join(named)}")
    if count := terms.pop("COUNT", ""):
        words.append(f"({count} times)")
    if until := terms.pop("UNTIL", ""):
        words.append(f"until {_day(_moment(until, home)) or until}")
    terms.pop("WKST", "")
    return " ".join((*words, *(f"{name}={value}" for name, value in terms.items())))


def _days(record: Component, name: str, home: tzinfo) -> str:
    values = (value.partition("/")[0] for each in record.all(name) for value in each.split(","))
    return ", ".join(filter(None, (_day(_moment(value, home)) for value in values)))


def _person(person: Property) -> str:
    name, address = person.parameter("CN"), re.sub("(?i)^mailto:", "", person.text)
    return f"{name} <{address}>" if name and name != address and "@" in address else name or address


def _description(record: Component) -> str:
    text = record.text("DESCRIPTION") or record.text("X-ALT-DESC")
    if not _HTML.search(text):  # Google puts HTML here, though the standard says plain text
        return text
    add_html(builder := Builder(), text.replace("\n", "<br>"))
    return "".join(block.text for block in builder.blocks).strip()


def _record(record: Component, home: tzinfo, size: int) -> Document:
    title, status = record.text("SUMMARY"), record.text("STATUS").lower()
    due = _moment(record.text("DUE"), home)
    start = _moment(record.text("DTSTART"), home) or due
    organiser = ", ".join(map(_person, record.all("ORGANIZER")))
    tags = [tag for each in record.all("CATEGORIES") for tag in each.split(",") if tag]
    details = (
        ("When", _when(record, home)),
        ("Due", _shown(due)),
        ("Repeats", _repeats(record.text("RRULE"), home)),
        ("Also on", _days(record, "RDATE", home)),
        ("Except on", _days(record, "EXDATE", home)),
        ("In place of", _days(record, "RECURRENCE-ID", home)),
        ("Status", "" if status == "confirmed" else status),
        ("Where", record.text("LOCATION")),
        ("Organiser", organiser),
        ("Attendees", ", ".join(map(_person, record.all("ATTENDEE")))),
        ("Categories", ", ".join(tags)),
        ("Link", record.text("URL")),
        ("", _description(record)),
        *(("Comment", each.text) for each in record.all("COMMENT")),
    )
    place = ", ".join(filter(None, (label(title, 80) or "no title", _shown(start))))
    fields: Fields = {"author": label(organiser), "tags": [label(tag) for tag in tags]}
    return Document(
        label(title),
        (record.block(title, details, place),),
        date=_day(start),
        modified=_day(_moment(record.text("LAST-MODIFIED"), home)),
        fields={name: value for name, value in fields.items() if value},
        size=size,
    )


def read(data: bytes) -> Document:
    text, note = text_in(data)
    if not (found := list(components(text))):
        return plain.read(data)
    lines = text.split("\n")
    calendar = found[-1]
    homes = {id(each): _home_zone(each) for each in found if each.name == "VCALENDAR"}
    parts = tuple(
        _record(
            each, homes.get(id(each.parent), UTC), len("\n".join(lines[each.first - 1 : each.last]).encode())
        )
        for each in found
        if each.name in _RECORDS
    )
    return Document(label(calendar.text("X-WR-CALNAME")), (), note, parts=parts)
