"""The styles of an OpenDocument file that decide a paragraph's number and whether it is a title or hidden."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from .numbering import Level, ListRules
from .package import attribute, local

# A format is named by its first numbers.
_STYLES = {
    "1": "decimal", "a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none",
    "01": "decimalZero", "１": "decimalFullWidth", "①": "decimalEnclosedCircle", "一": "chineseCounting",
    "ア": "aiueoFullWidth", "イ": "irohaFullWidth", "가": "ganada", "ㄱ": "chosung",
    "甲": "ideographTraditional", "а": "russianLower", "А": "russianUpper", "α": "lowerGreek",
    "1st": "ordinal", "One": "cardinalText", "First": "ordinalText",
}  # fmt: skip
_CLOSED_PLACEHOLDER = re.compile(r"%([1-9])%")


def _level(element: Element, depth: int, formats: dict[int, str]) -> Level:
    if not local(element.tag).endswith(("-number", "outline-level-style")):
        return Level("", "bullet")
    shown = range(max(depth + 1 - int(attribute(element, "display-levels") or 1), 0), depth + 1)
    numbers = ".".join(f"%{at + 1}%" for at in shown if formats.get(at)) if formats[depth] else ""
    pattern = attribute(element, "num-list-format") or (
        attribute(element, "num-prefix") + numbers + attribute(element, "num-suffix")
    )
    style = _STYLES.get(formats[depth].partition(",")[0], "")
    if style.endswith("Letter") and attribute(element, "num-letter-sync") != "true":
        style = style.replace("Letter", "Alpha")
    start = int(attribute(element, "start-value") or 1)
    return Level(
        _CLOSED_PLACEHOLDER.sub(r"%\1", pattern), style, start, attribute(element, "is-legal") == "true"
    )


def _levels(style: Element) -> dict[int, Level]:
    elements = {int(level) - 1: each for each in style if (level := attribute(each, "level"))}
    formats = {depth: attribute(each, "num-format") for depth, each in elements.items()}
    return {depth: _level(each, depth, formats) for depth, each in elements.items()}


class Styles:
    def __init__(self, roots: Iterable[Element]) -> None:
        self.lists: dict[str, dict[int, Level]] = {}
        self.outline = ListRules("outline", {})  # numbers the headings that are in no list
        self.outline_name = ""
        self._paragraphs: dict[str, Element] = {}
        self._hidden: set[str] = set()
        self.english = True
        for style in (
            each for root in roots for group in root if group.tag.endswith("styles") for each in group
        ):
            name = attribute(style, "name")
            if attribute(style.find("{*}text-properties"), "display") == "none":
                self._hidden.add(name)
            match local(style.tag):
                case "list-style":
                    self.lists[name] = _levels(style)
                case "outline-style":
                    self.lists[name] = _levels(style)
                    self.outline, self.outline_name = ListRules("outline", self.lists[name]), name
                case "style" if attribute(style, "family") == "paragraph":
                    self._paragraphs[name] = style
                case "default-style" if attribute(style, "family") == "paragraph":
                    self.english = attribute(style.find("{*}text-properties"), "language") in ("", "en")
                case _:
                    pass

    def _lineage(self, name: str) -> Iterator[Element]:
        for _ in range(20):  # styles may be based on each other in a loop
            if (style := self._paragraphs.get(name)) is None:
                return
            yield style
            name = attribute(style, "parent-style-name")

    def list_style(self, paragraph_style: str) -> str | None:
        """The list style that a paragraph style names. An empty name switches the numbers off."""
        for style in self._lineage(paragraph_style):
            for key, name in style.items():
                if key.endswith("}list-style-name"):
                    return name
        return None

    def is_hidden(self, name: str) -> bool:
        return name in self._hidden

    def is_title(self, name: str) -> bool:
        """Also for the automatic style that a title gets when it is formatted by hand."""
        return name == "Title" or (
            re.fullmatch(r"P\d+", name) is not None
            and attribute(self._paragraphs.get(name), "parent-style-name") == "Title"
        )
