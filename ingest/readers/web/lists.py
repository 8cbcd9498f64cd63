"""The numbers that a browser shows before the items of an ordered list."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from ..office.numerals import numeral

_TYPES = {"a": "lowerAlpha", "A": "upperAlpha", "i": "lowerRoman", "I": "upperRoman"}
_CSS = re.compile(r"list-style(?:-type)?\s*:\s*(?:(none)|(lower|upper)-(alpha|latin|roman))")


def integer(node: LexborNode, name: str, default: int) -> int:
    value = (node.attributes.get(name) or "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _style(node: LexborNode, inherited: str) -> str:
    if css := _CSS.search((node.attributes.get("style") or "").lower()):
        return css[1] or css[2] + ("Roman" if css[3] == "roman" else "Alpha")
    return _TYPES.get(node.attributes.get("type") or "", inherited)


def list_markers(ordered_list: LexborNode) -> Iterator[str]:
    items = [child for child in ordered_list.iter() if child.tag == "li"]
    style, step = _style(ordered_list, "decimal"), -1 if "reversed" in ordered_list.attributes else 1
    number = integer(ordered_list, "start", 1 if step > 0 else len(items))
    for item in items:
        number = integer(item, "value", number)
        yield f"{shown}. " if (shown := numeral(number, _style(item, style))) else ""
        number += step
