"""Which format an Office file really has. Exports named .doc or .xls are often something else."""

import re
from collections.abc import Callable
from functools import wraps

from ...document import NEEDS_PASSWORD, Document, Unreadable
from ..registry import reader, reader_name
from .package import OLE, Package, compound_file, local

_Read = Callable[[bytes], Document]
_BY_STREAM = {"WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "xls", "Book": "xls"}
_BY_ROOT = {"document": "docx", "presentation": "pptx", "workbook": "xlsx"}
_IWORK_PART = re.compile(r"(^|/)(Index\.zip|Index/Document\.iwa|index\.(xml|apxl)(\.gz)?|\.iwph)$")
_BARE_BIFF = re.compile(rb"\x09[\x00\x02\x04\x08][\x04\x06\x08\x10]\x00")  # Excel before version 5
_FLAT_ODF = re.compile(rb"<(\w+:)?document(-content)?\s[^<>]*urn:oasis:names:tc:opendocument")
_MARKS_AND_SPACE = b"\xef\xbb\xbf\xff\xfe \t\r\n"
_MIME = re.compile(rb"(?:[\w-]++:.*+\n(?:[ \t].*+\n)*+)*?MIME-Version:", re.IGNORECASE)


def _compound_format(data: bytes) -> str:
    file = compound_file(data)
    if file.exists("\tDRMContent") or file.exists("\x06DataSpaces/DataSpaceInfo/DRMEncryptedDataSpace"):
        raise Unreadable("is locked by rights management (DRM): save a copy without it")
    if file.exists("EncryptedPackage"):
        raise Unreadable(NEEDS_PASSWORD)
    for stream, name in _BY_STREAM.items():
        if file.exists(stream):
            return name
    raise ValueError("it holds no Word, Excel or PowerPoint document")


def _zip_format(package: Package) -> str:
    if "content.xml" in package or "META-INF/manifest.xml" in package:
        return "odf"
    if "_rels/.rels" not in package and any(map(_IWORK_PART.search, package.zip.namelist())):
        return "iwork"
    part = package.main_part()
    if name := "xlsb" if part.endswith(".bin") else _BY_ROOT.get(local(package.root_tag(part))):
        return name
    raise ValueError("it holds no Word, Excel or PowerPoint document")


def true_format(data: bytes, named: str) -> str:
    """The name of the reader for this content, where its extension points to the reader `named`."""
    if data.startswith(OLE):
        return _compound_format(data)
    if data.startswith(b"PK\x03\x04"):
        return _zip_format(Package(data))
    if _BARE_BIFF.match(data):
        return "xls"
    if data.startswith(b"\xffWPC"):
        raise Unreadable("is a WordPerfect document: save it as DOCX or PDF")
    head = data[:10_000].replace(b"\0", b"").lstrip(_MARKS_AND_SPACE)  # so that UTF-16 looks like ASCII
    if head.startswith(b"{\\rtf"):
        return "rtf"
    if head.startswith(b"<"):
        return "odf" if _FLAT_ODF.search(head) else reader_name("a.html", head)
    if _MIME.match(head):  # as Confluence exports a page to Word
        return reader_name("a.mht")
    if named not in ("doc", "ppt", "xls") and (head.startswith(b"PK") or b"\0\0\0" in data[:10_000]):
        raise ValueError("its start is missing or broken")
    # Graphviz has .dot too, and gettext .pot. A workbook of plain text is a table with tabs or commas.
    return reader_name("a.csv" if named.startswith("xls") else "a.txt")


def reads(name: str) -> Callable[[_Read], _Read]:
    """Marks the reader of one format, and passes a file of any other format on to its own reader."""

    def decorate(read: _Read) -> _Read:
        @wraps(read)
        def checked(data: bytes) -> Document:
            actual = true_format(data, name)
            return read(data) if actual == name else reader(actual)(data)

        return checked

    return decorate
