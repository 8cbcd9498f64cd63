"""The styles and list definitions of a DOCX file, which decide a paragraph's level and number."""

from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element

from .flow import TITLE, style_level
from .numbering import Level, ListRules
from .package import attribute


class Style(NamedTuple):
    level: int = 0  # as in flow.Paragraph
    list_id: str = ""
    depth: int | None = None
    hidden: bool = False


def value(parent: Element | None, path: str) -> str:
    return "" if parent is None else attribute(parent.find("{*}" + path.replace("/", "/{*}")), "val")


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


def _level(element: Element) -> Level:
    form = element.find(".//{*}numFmt")  # a custom format comes before its fallback
    style = attribute(form, "val") or "decimal"
    restart = value(element, "lvlRestart")
    return Level(
        value(element, "lvlText"),
        "lowerGreek" if attribute(form, "format").startswith("α") else style,
        int(value(element, "start") or 0),
        is_on(element.find("{*}isLgl")),
        int(restart) if restart else None,
    )


def _levels(parent: Element) -> dict[int, Element]:
    return {int(attribute(each, "ilvl") or 0): each for each in parent.iterfind("{*}lvl")}


def applied(style: Style, properties: Element | None) -> Style:
    """With what a paragraph's or a derived style's own properties change."""
    if properties is None:
        return style
    if (outline := value(properties, "outlineLvl")) and style.level != TITLE:
        style = style._replace(level=(int(outline) + 1) % 10)  # 9 is body text
    if (numbering := properties.find("{*}numPr")) is not None:
        depth = value(numbering, "ilvl")
        style = style._replace(
            list_id=value(numbering, "numId") or style.list_id, depth=int(depth) if depth else style.depth
        )
    return style


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._elements = {attribute(each, "styleId"): each for each in styles.iterfind("{*}style")}
        self._resolved: dict[str, Style] = {}
        self.english = (value(styles, "docDefaults/rPrDefault/rPr/lang") or "en").startswith("en")
        self.lists: dict[str, ListRules] = {}
        self._depths: dict[tuple[str, str], int] = {}  # by list and style, where a level names its style
        abstracts = {attribute(each, "abstractNumId"): each for each in numbering.iterfind("{*}abstractNum")}
        # A list may only point to a list style, whose levels are in another definition.
        defining = {value(each, "styleLink"): each for each in abstracts.values()}
        for instance in numbering.iterfind("{*}num"):
            if (abstract := abstracts.get(value(instance, "abstractNumId"))) is not None:
                link = value(abstract, "numStyleLink")
                self._add_list(instance, defining.get(link, abstract) if link else abstract)

    def _add_list(self, instance: Element, abstract: Element) -> None:
        name = attribute(instance, "numId")
        elements, starts = _levels(abstract), dict[int, int]()
        for override in instance.iterfind("{*}lvlOverride"):
            depth = int(attribute(override, "ilvl") or 0)
            elements |= dict.fromkeys([depth], own) if (own := override.find("{*}lvl")) is not None else {}
            if start := value(override, "startOverride"):
                starts[depth] = int(start)
        levels = {depth: _level(element) for depth, element in elements.items()}
        levels |= {depth: replace(levels[depth], start=starts[depth]) for depth in starts.keys() & levels}
        self.lists[name] = ListRules(attribute(abstract, "abstractNumId"), levels, frozenset(starts))
        self._depths |= {(name, value(element, "pStyle")): depth for depth, element in elements.items()}

    def get(self, name: str) -> Style:
        if name not in self._resolved:
            self._resolved[name] = Style(style_level(name))  # also ends a loop of styles based on each other
            if (element := self._elements.get(name)) is not None:
                base = value(element, "basedOn")
                style = self.get(base) if base else Style()
                if style.level == TITLE:  # as a subtitle's style is
                    style = style._replace(level=0)
                style = applied(style, element.find("{*}pPr"))
                hidden = element.find("{*}rPr/{*}vanish")
                self._resolved[name] = Style(
                    style_level(value(element, "name")) or style.level,
                    style.list_id,
                    self._depths.get((style.list_id, name), style.depth),
                    style.hidden if hidden is None else is_on(hidden),
                )
        return self._resolved[name]
