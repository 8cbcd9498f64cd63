"""XML as a small tree that knows its lines, and that takes HTML's entities without fetching a DTD."""

from dataclasses import dataclass
from html import unescape
from xml.parsers import expat

DEEPEST = 200


@dataclass(slots=True)
class Node:
    tag: str  # without its prefix
    attributes: dict[str, str]
    children: list["Node | str"]
    first_line: int
    last_line: int = 0


def parse(text: str) -> Node | None:
    """The root, or None if the text is not well-formed XML of a usual depth."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.UseForeignDTD(True)  # an unknown entity is then skipped, and not an error
    path = [Node("", {}, [], 0)]
    markup = text.lstrip()  # nothing may come before the declaration
    lines_above = text.count("\n", 0, len(text) - len(markup))

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(path) > DEEPEST:
            raise expat.ExpatError
        node = Node(tag.rpartition(":")[2], attributes, [], lines_above + parser.CurrentLineNumber)
        path[-1].children.append(node)
        path.append(node)

    def end(_: str) -> None:
        path.pop().last_line = lines_above + parser.CurrentLineNumber

    def characters(text: str) -> None:
        path[-1].children.append(text)

    def entity(name: str, is_parameter: bool) -> None:
        characters("" if is_parameter else unescape(f"&{name};"))

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.SkippedEntityHandler = characters, entity
    try:
        parser.Parse(markup, True)
    except expat.ExpatError:
        return None
    return elements(path[0])[0]


def elements(node: Node) -> list[Node]:
    return [child for child in node.children if isinstance(child, Node)]
