"""Words that verbatim text spells with escapes, as a person would type them in a search."""

import re

from ..readers.builder import COLOUR, as_seen

_UNICODE = re.compile(r"\\u([0-9a-fA-F]{4})")
_SPELT = re.compile(rf"(?<!\w)\w*+(?:{_UNICODE.pattern}\w*+)+")
_GLUED = re.compile(rf"(?:\\[nt]|{COLOUR})(\w+)")  # "\nsecond" would be indexed as "nsecond"


def unescaped(text: str) -> str:
    if "\\" not in text and "\x1b" not in text:
        return ""
    words: list[str] = _GLUED.findall(text)
    if "\\u" in text:
        words += (match[0] for match in _SPELT.finditer(text))
    halves = _UNICODE.sub(lambda match: chr(int(match[1], 16)), " ".join(words))
    return as_seen(halves.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))
