"""PowerPoint, slide by slide: shapes in the author's order, then diagrams, charts, notes and comments."""

from xml.etree.ElementTree import Element

from ...document import Document
from ..builder import Builder
from .package import Package, attribute, local

_FURNITURE = {"sldNum", "dt", "sldImg"}


def _paragraph(paragraph: Element) -> str:
    parts = [(local(node.tag), node.text or "") for node in paragraph.iter()]
    return "".join("\n" if tag == "br" else text for tag, text in parts if tag in ("t", "br"))


def _text(element: Element) -> str:
    return "\n".join(filter(str.strip, map(_paragraph, element.iterfind(".//{*}p"))))


def _role(shape: Element) -> str:
    return attribute(shape.find("{*}nvSpPr/{*}nvPr/{*}ph"), "type")


def add_shapes(builder: Builder, parent: Element, title: Element | None = None) -> None:
    for node in parent:
        match local(node.tag):
            case "sp" if node is not title and _role(node) not in _FURNITURE:
                builder.paragraph(_text(node))
            case "tbl":
                builder.table([*map(_text, row.iterfind("{*}tc"))] for row in node.iterfind("{*}tr"))
            case "sp" | "Fallback":  # a fallback repeats the shape before it
                pass
            case _:
                add_shapes(builder, node, title)


def _add_chart(builder: Builder, chart: Element) -> None:
    def values(series: Element, tag: str) -> list[str]:
        return [value.text or "" for value in series.iterfind(f"{{*}}{tag}//{{*}}v")]

    builder.paragraph(_text(chart))
    if series := chart.findall(".//{*}ser"):
        rows = [[" ".join(values(each, "tx")), *values(each, "val")] for each in series]
        builder.table([["", *values(series[0], "cat")], *rows])


def read(data: bytes) -> Document:
    package = Package(data)
    (deck,) = package.linked("", "officeDocument")
    links = package.links(deck)
    builder = Builder(package.title())
    for number, entry in enumerate(package.xml(deck).iterfind("{*}sldIdLst/{*}sldId"), start=1):
        _, part = links[attribute(entry, "id")]
        slide = package.xml(part)
        builder.turn_to(number, "slide")
        title = next(
            (shape for shape in slide.iterfind(".//{*}sp") if _role(shape) in ("title", "ctrTitle")), None
        )
        builder.heading(1, "" if title is None else _text(title))
        add_shapes(builder, slide, title)
        for diagram in package.linked(part, "diagramData"):
            builder.paragraph(_text(package.xml(diagram)))
        for chart in package.linked(part, "chart"):
            _add_chart(builder, package.xml(chart))
        for notes in package.linked(part, "notesSlide"):
            add_shapes(builder, package.xml(notes))
        for comments in package.linked(part, "comments"):
            for comment in package.xml(comments):
                builder.paragraph(comment.findtext("{*}text") or _text(comment))
    return builder.document()
