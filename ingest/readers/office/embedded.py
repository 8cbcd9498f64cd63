"""Office files within Office files, such as a worksheet that is pasted into a report."""

from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field

from ...document import Document
from ..registry import reader
from .flow import Item, Paragraph
from .package import OLE, Package, compound_file
from .sniff import true_format

_inside: ContextVar[bool] = ContextVar("inside", default=False)


def unread_note(count: int) -> str:
    objects = "1 embedded object is" if count == 1 else f"{count} embedded objects are"
    return f"{objects} not read: save each as a file of its own" if count else ""


def _read(data: bytes) -> Document | None:
    # One level only, or a small file could unpack to any size.
    if _inside.get() or not data.startswith((OLE, b"PK")):
        return None
    token = _inside.set(True)
    try:
        if data.startswith(OLE) and (file := compound_file(data)).exists("Package"):  # a newer file, wrapped
            data = file.openstream("Package").read()
        return reader(true_format(data, ""))(data)
    except Exception:  # a sound, a program or a damaged object must not cost the file around it
        return None
    finally:
        _inside.reset(token)


@dataclass(slots=True)
class Embedded:
    package: Package
    _seen: set[str] = field(default_factory=set[str])
    _unread: int = 0

    def items(self, kind: str, part: str) -> Iterator[Item]:
        if kind in ("package", "oleObject") and part in self.package and part not in self._seen:
            self._seen.add(part)
            document = _read(self.package.open(part).read())
            self._unread += document is None
            for block in document.blocks if document else ():
                yield Paragraph(block.text)

    def within(self, part: str) -> Iterator[Item]:
        for link in self.package.links(part).values():
            yield from self.items(*link)

    def note(self) -> str:
        return unread_note(self._unread)
