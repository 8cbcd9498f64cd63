"""The zip of XML parts that Office, OpenDocument and EPUB files are."""

import posixpath
from collections.abc import Iterator
from io import BytesIO
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from ...document import NEEDS_PASSWORD, Unreadable

MAX_UNPACKED_MB = 2000
OLE = b"\xd0\xcf\x11\xe0"  # how the older Office formats start, and encrypted newer ones


def local(name: str) -> str:
    """Without its namespace, which differs between Strict and Transitional Office files."""
    return name.rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """By its local name. Of two alike, the one with a namespace is meant."""
    if element is None:
        return ""
    found = (value for key, value in element.items() if key.endswith("}" + name))
    return next(found, element.get(name, ""))


def resolve(part: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(target))).lstrip("/")


class Package:
    def __init__(self, data: bytes) -> None:
        if data.startswith(OLE) and "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable(NEEDS_PASSWORD)
        self.zip = ZipFile(BytesIO(data))
        # A part is never unpacked past its declared size, so this stops a zip bomb unopened.
        if sum(part.file_size for part in self.zip.infolist()) > MAX_UNPACKED_MB * 1e6:
            raise Unreadable(f"is over the size limit of {MAX_UNPACKED_MB} MB when unpacked")

    def __contains__(self, part: str) -> bool:
        return part in self.zip.NameToInfo

    def xml(self, part: str) -> Element:
        """An empty element if there is no such part."""
        return fromstring(self.zip.read(part)) if part in self else Element("")

    def stream(self, part: str, *tags: str) -> Iterator[Element]:
        """The elements of these local names as each ends, for parts too large to hold as a tree."""
        endings = tuple("}" + tag for tag in tags)
        for _, element in iterparse(self.zip.open(part)):
            if element.tag.endswith(endings):
                yield element
                element.clear()

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """The parts that an Office part refers to: by id, the kind and the name."""
        folder, name = posixpath.split(part)
        return {
            link.get("Id", ""): (
                link.get("Type", "").rpartition("/")[2],
                resolve(part, link.get("Target", "")),
            )
            for link in self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
        }

    def linked(self, part: str, *kinds: str) -> list[str]:
        return [name for kind, name in self.links(part).values() if kind in kinds and name in self]

    def title(self, part: str = "docProps/core.xml") -> str:
        return self.xml(part).findtext(".//{http://purl.org/dc/elements/1.1/}title", "")
