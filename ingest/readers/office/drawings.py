"""DrawingML: the shapes, tables, diagrams and charts of Word, Excel and PowerPoint files."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from .cells import show
from .flow import Cell, Item, Paragraph, Table
from .numbering import Counters, Level, ListRules
from .package import Package, attribute, local

_FURNITURE = {"sldNum", "dt", "sldImg"}
_SCHEME = re.compile(r"(arabic|alphaLc|alphaUc|romanLc|romanUc)(Period|ParenR|ParenBoth|Plain)")
_STYLES = {"arabic": "decimal", "alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman",
           "romanUc": "upperRoman"}  # fmt: skip
_PATTERNS = {"Period": "%1.", "ParenR": "%1)", "ParenBoth": "(%1)", "Plain": "%1"}


def _lines(body: Element) -> Iterator[str]:
    # A run of numbered paragraphs ends at a paragraph of another kind on its level, or on one above.
    runs: dict[int, tuple[object, Counters]] = {}
    for paragraph in body.iterfind(".//{*}p"):
        parts = [(local(node.tag), node.text or "") for node in paragraph.iter()]
        text = "".join("\n" if tag == "br" else text for tag, text in parts if tag in ("t", "br"))
        if not text.strip():
            continue
        auto = paragraph.find("{*}pPr/{*}buAutoNum") if ("buAutoNum", "") in parts else None
        if runs or auto is not None:
            depth = int(attribute(paragraph.find("{*}pPr"), "lvl") or 0)
            kind = attribute(auto, "type"), int(attribute(auto, "startAt") or 1)
            runs = {at: run for at, run in runs.items() if at < depth or (at == depth and run[0] == kind)}
            if scheme := _SCHEME.fullmatch(kind[0]):
                rules = ListRules(0, {0: Level(_PATTERNS[scheme[2]], _STYLES[scheme[1]], kind[1])})
                text = f"{runs.setdefault(depth, (kind, Counters()))[1].label(rules, 0)} {text}"
        yield text


def text_of(element: Element) -> str:
    return "\n".join(_lines(element))


def role(shape: Element) -> str:
    return attribute(shape.find("{*}nvSpPr/{*}nvPr/{*}ph"), "type")


def _cells(row: Element) -> list[Cell]:
    return [
        Cell([Paragraph(text_of(cell))], int(cell.get("gridSpan", 1)), cell.get("vMerge") in ("1", "true"))
        for cell in row.iterfind("{*}tc")
        if cell.get("hMerge") not in ("1", "true")
    ]


def shapes(parent: Element, title: Element | None = None) -> Iterator[Item]:
    for node in parent:
        match local(node.tag):
            case "sp" if node is not title and role(node) not in _FURNITURE:
                yield Paragraph(text_of(node))
            case "tbl":
                yield Table([_cells(row) for row in node.iterfind("{*}tr")])
            case "sp" | "Fallback":  # a fallback repeats the shape before it
                pass
            case _:
                yield from shapes(node, title)


def _point(value: str, code: str | None) -> str:
    try:
        return value if code is None else show(float(value), code)[0]
    except ValueError:  # as "#N/A"
        return value


def _series_table(chart: Element) -> Table:
    def points(series: Element, *tags: str) -> dict[int, str]:
        found: dict[int, str] = {}
        for source in (each for tag in tags for each in series.iterfind(f"{{*}}{tag}")):
            code = source.findtext(".//{*}formatCode")  # only numbers have one
            for point in source.iterfind(".//{*}pt"):
                found.setdefault(int(point.get("idx", 0)), _point(point.findtext("{*}v", ""), code))
        return found

    every = chart.findall(".//{*}ser")
    names = [" ".join(value.text or "" for value in each.iterfind("{*}tx//{*}v")) for each in every]
    rows = [
        *(points(each, "cat", "xVal") for each in every[:1]),
        *(points(each, "val", "yVal") for each in every),
    ]
    indexes = sorted({index for row in rows for index in row})  # a series leaves out its empty points
    return Table(
        [
            [Cell([Paragraph(text)]) for text in (name, *(row.get(index, "") for index in indexes))]
            for name, row in zip(["", *names], rows, strict=False)
        ]
    )


def graphic(package: Package, kind: str, part: str, *, values: bool = True) -> Iterator[Item]:
    """A diagram or a chart. A workbook's charts need no `values`, which are in its cells."""
    if kind in ("chart", "diagramData"):
        root = package.xml(part)
        yield Paragraph(text_of(root))
        if kind == "chart" and values:
            yield _series_table(root)


def graphics(package: Package, part: str, *, values: bool = True) -> Iterator[Item]:
    for kind in ("diagramData", "chart"):
        for linked in package.linked(part, kind):
            yield from graphic(package, kind, linked, values=values)
