"""What a file records about itself: its title, its author and the day of its last change."""

from dataclasses import replace
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from ...document import Document
from ..builder import Builder
from ..recorded import author_field, last_change
from .package import Package, compound_file

_OLE_CODE_PAGE, _OLE_TITLE, _OLE_AUTHOR, _OLE_SAVED = 1, 2, 4, 13


class Properties(NamedTuple):
    title: str = ""
    author: str = ""
    modified: str = ""  # starts with a date in ISO form


def xml_properties(parent: Element) -> Properties:
    """Office and OpenDocument both use Dublin Core, but OpenDocument's `creator` is the last editor."""

    def first(*names: str) -> str:
        return next(filter(None, (parent.findtext(f".//{{*}}{name}", "").strip() for name in names)), "")

    return Properties(
        first("title", "Title"),
        first("initial-creator", "creator", "Author"),
        first("modified", "date", "LastSaved"),
    )


def package_properties(package: Package) -> Properties:
    return xml_properties(package.xml("".join(package.linked("", "core-properties")[:1])))


def ole_properties(data: bytes) -> Properties:
    try:
        values: dict[int, Any] = compound_file(data).getproperties("\x05SummaryInformation", True)
        page = values.get(_OLE_CODE_PAGE, 1252) & 0xFFFF or 1252
        codec = {10000: "mac_roman", 1200: "cp1252"}.get(page, f"cp{page}")
        title, author = (
            value.decode(codec, "replace") if isinstance(value, bytes) else str(value)
            for value in (values.get(_OLE_TITLE) or "", values.get(_OLE_AUTHOR) or "")
        )
    except (OSError, LookupError, TypeError):  # the properties are optional, and must not cost the text
        return Properties()
    return Properties(title, author, str(values.get(_OLE_SAVED, "")))


def finish(builder: Builder, properties: Properties, note: str = "", pages: int | None = None) -> Document:
    """A title that the text shows outweighs the recorded one, which is often left from a template."""
    # A program with no Unicode records question marks, and Word may record just the first letter.
    if not builder.title and sum(map(str.isalnum, properties.title)) > 1:
        builder.name(properties.title)
    return replace(
        builder.document(note),
        modified=last_change(properties.modified[:10]),
        fields=author_field([properties.author]),
        pages=pages,
    )
