"""The zip of XML parts that Office, OpenDocument and EPUB files are."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache
from io import BytesIO
from typing import IO, Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from olefile import OleFileIO

from ...document import NEEDS_PASSWORD, Unreadable

MAX_UNPACKED_MB = 2000
OLE = b"\xd0\xcf\x11\xe0"  # how the older Office formats start, and encrypted newer ones


@lru_cache(maxsize=4096)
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


def flat_xml(data: bytes) -> Element:
    """A document that is one XML file. Templates often leave empty lines before its declaration."""
    return fromstring(data.removeprefix(b"\xef\xbb\xbf").lstrip())


def compound_file(data: bytes) -> Any:
    """The container of the older Office formats, whose parts are called streams."""
    return OleFileIO(BytesIO(data))  # pyright: ignore[reportUnknownVariableType]


class Package:
    def __init__(self, data: bytes) -> None:
        if data.startswith(OLE) and "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable(NEEDS_PASSWORD)
        self.zip = ZipFile(BytesIO(data))
        # A part is never unpacked past its declared size, so this stops a zip bomb unopened.
        if sum(part.file_size for part in self.zip.infolist()) > MAX_UNPACKED_MB * 1e6:
            raise Unreadable(f"is over the size limit of {MAX_UNPACKED_MB} MB when unpacked")
        # Office takes a part's name in any letter case, and some writers use backslashes.
        self._names = {name.lower().replace("\\", "/"): name for name in self.zip.namelist()}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._names

    def open(self, part: str) -> IO[bytes]:
        return self.zip.open(part if part in self.zip.NameToInfo else self._names[part.lower()])

    def xml(self, part: str) -> Element:
        """An empty element if there is no such part."""
        return fromstring(self.open(part).read()) if part in self else Element("")

    def root_tag(self, part: str) -> str:
        return next(iterparse(self.open(part), ["start"]))[1].tag

    def stream(self, part: str, *tags: str) -> Iterator[Element]:
        """The elements of these local names as each ends, for parts too large to hold as a tree."""
        endings = tuple("}" + tag for tag in tags)
        for _, element in iterparse(self.open(part)):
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

    def related(self, part: str, kind: str) -> Element:
        """The XML of the first part of this kind that `part` refers to, or an empty element."""
        return self.xml("".join(self.linked(part, kind)[:1]))

    def main_part(self) -> str:
        """The document, workbook or presentation of an Office file."""
        for part in self.linked("", "officeDocument"):
            return part
        raise ValueError("its main part is missing")
