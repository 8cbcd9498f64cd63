"""EPUB: the pages of the spine, each cited by its entry in the table of contents."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from selectolax.lexbor import LexborHTMLParser

from ...document import Document, Unreadable
from ..builder import Builder, label
from ..decoding import decode_noting
from ..office.package import Package, attribute, resolve
from ..recorded import author_field, last_change
from .html import add_html


def _contents(package: Package, items: dict[str, Element]) -> Iterator[tuple[str, str]]:
    """Each entry's target and name, from the tables of both EPUB 2 and EPUB 3."""
    for part, item in items.items():
        if item.get("media-type") == "application/x-dtbncx+xml":
            for point in package.xml(part).iterfind(".//{*}navPoint"):
                target = attribute(point.find("{*}content"), "src")
                yield resolve(part, target), point.findtext("{*}navLabel/{*}text", "")
        elif "nav" in item.get("properties", "").split() and part in package:
            table = LexborHTMLParser(package.zip.read(part)).css_first("nav")
            for link in table.css("a[href]") if table else ():
                yield resolve(part, link.attributes["href"] or ""), link.text()


def _modified(book: Element) -> str:
    """As EPUB 3 or EPUB 2 records it. A book's other date is that of its first printing."""
    for each in book.iterfind("{*}metadata//*"):
        if each.get("property") == "dcterms:modified" or attribute(each, "event") == "modification":
            return last_change(each.text or "")
    return ""


def read(data: bytes) -> Document:
    package = Package(data)
    root = attribute(package.xml("META-INF/container.xml").find(".//{*}rootfile"), "full-path")
    book = package.xml(root)
    items = {resolve(root, item.get("href", "")): item for item in book.iterfind("{*}manifest/{*}item")}
    parts = {item.get("id"): part for part, item in items.items()}
    spine = [parts.get(entry.get("idref"), "") for entry in book.iterfind("{*}spine/{*}itemref")]
    locked = package.xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
    if {resolve("", reference.get("URI", "")) for reference in locked} & set(spine):
        raise Unreadable("is encrypted by its publisher (DRM)")
    chapters: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for target, name in _contents(package, items):
        part, _, anchor = target.partition("#")
        chapters[part].setdefault(anchor, label(name))
    builder = Builder(book.findtext(".//{http://purl.org/dc/elements/1.1/}title", ""))
    note = ""
    for number, part in enumerate(spine, start=1):
        if part in package and "html" in items[part].get("media-type", ""):
            # A long chapter goes on in files that the table does not list.
            builder.place = (
                chapters[part].get("", builder.place) if any(chapters.values()) else f"part {number}"
            )
            markup, doubt = decode_noting(package.zip.read(part))
            add_html(builder, markup, chapters[part])
            note = note or doubt
    authors = author_field(each.text or "" for each in book.iterfind(".//{*}creator"))
    return replace(builder.document(note), modified=_modified(book), fields=authors)
