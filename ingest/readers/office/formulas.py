"""Word's equations, written on one line. Their characters alone would turn a half into 12."""

from xml.etree.ElementTree import Element

from .package import attribute, local

_MARKS = {"num": "", "den": "/", "sup": "^", "sub": "_"}
_SPACED = {"fName", "sSub", "sSup", "sSubSup", "f", "mr"}


def _sign(element: Element, name: str, usual: str) -> str:
    given = element.find(f"{{*}}{local(element.tag)}Pr/{{*}}{name}")
    return usual if given is None else attribute(given, "val")


def linear(element: Element, inner: str) -> str:
    """A part of an equation, given the text of the parts within it."""
    tag = local(element.tag)
    if tag in _MARKS:
        inner = inner.strip()
        return _MARKS[tag] + (inner if inner.isdigit() or len(inner) == 1 else f"({inner})")
    if tag == "d":
        return _sign(element, "begChr", "(") + inner.strip() + _sign(element, "endChr", ")")
    if tag == "nary":
        return _sign(element, "chr", "∫") + inner
    if tag == "rad":
        return f"√({inner.strip()})"
    return inner.rstrip() + " " if tag in _SPACED else inner.rstrip() if tag == "oMath" else inner
