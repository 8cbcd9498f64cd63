"""Address books in vCard 2.1, 3 and 4, a contact to a passage."""

import re
from collections import Counter
from collections.abc import Iterator

from ...document import Block, Document
from ..builder import label
from ..text import plain
from .components import Component, Property, components, text_in

_LABELS = {
    "NICKNAME": "Nickname", "ORG": "Organisation", "TITLE": "Title", "ROLE": "Role", "TEL": "Phone",
    "EMAIL": "Email", "ADR": "Address", "LABEL": "Address", "BDAY": "Birthday", "ANNIVERSARY": "Anniversary",
    "X-ANNIVERSARY": "Anniversary", "X-ABDATE": "Date", "URL": "Website", "IMPP": "Chat",
    "X-SOCIALPROFILE": "Profile", "RELATED": "Related", "X-ABRELATEDNAMES": "Related", "X-SPOUSE": "Spouse",
    "X-MAIDENNAME": "Birth name", "X-PHONETIC-FIRST-NAME": "Pronounced", "X-PHONETIC-LAST-NAME": "Pronounced",
    "CATEGORIES": "Groups", "NOTE": "Note",
}  # fmt: skip
_PLAIN_TYPES = {"pref", "internet", "voice", "quoted-printable", "8bit"}  # these tell a reader nothing
_BASIC_DATE = re.compile(r"(\d{4}|-)-?(\d\d)-?(\d\d)(?:T.*)?")


def _value(found: Property) -> str:
    if found.name in ("ADR", "ORG"):
        return ", ".join(filter(None, found.split(";"))).replace("\n", ", ")
    if found.name in ("BDAY", "ANNIVERSARY", "X-ABDATE") and (
        day := _BASIC_DATE.fullmatch(found.text.replace("--", "-", 1))
    ):
        # Apple writes the year 1604 where none is known.
        return "-".join(day.groups()[day[1] in ("-", found.parameter("X-APPLE-OMIT-YEAR")) :])
    return found.text.removeprefix("tel:").removeprefix("mailto:")


def _details(card: Component) -> Iterator[tuple[str, str]]:
    own_labels = {each.group: each.text.strip("_$!<>") for each in card.all("X-ABLABEL") if each.group}
    for found in card.properties:
        if name := _LABELS.get(found.name):
            types = (each.strip() for each in found.parameter("TYPE").lower().split(","))
            kind = own_labels.get(found.group) or ", ".join(
                each for each in types if each not in _PLAIN_TYPES
            )
            yield f"{name} ({kind})" if kind else name, _value(found)


def _full_name(card: Component) -> str:
    family, given, middle, prefix, suffix = [
        *(found.split(";") if (found := card.get("N")) else ()),
        *[""] * 5,
    ][:5]
    return " ".join(filter(None, (prefix, given, middle, family, suffix)))


def read(data: bytes) -> Document:
    text, note = text_in(data)
    cards = [each for each in components(text) if each.name == "VCARD"]
    if not cards:  # geneticists' variant calls share the extension
        return plain.read(data)
    blocks: list[Block] = []
    seen = Counter[str]()
    for card in cards:
        details, full_name = list(_details(card)), _full_name(card)
        name = card.text("FN") or full_name or next((value for _, value in details if value), "")
        if not all(word in name for word in full_name.split()):
            details.insert(0, ("Name", full_name))
        if name:
            seen[place := label(name, 80)] += 1  # two of one name must not share a passage
            blocks.append(
                card.block(name, details, place if seen[place] == 1 else f"{place} ({seen[place]})")
            )
    return Document(blocks[0].place if len(blocks) == 1 else "", tuple(blocks), note)
