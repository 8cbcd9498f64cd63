"""A string or a regular expression as a matcher of lines. Every one takes time linear in the text."""

import re
import unicodedata
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from ...errors import UsageError

_WORD = r"\pL\pM\pN_"
# RE2's own classes cover ASCII alone. Each is given as it stands outside brackets, and inside them.
_CLASSES = {
    r"\w": (f"[{_WORD}]", _WORD),
    r"\d": (r"\p{Nd}", r"\p{Nd}"),
    r"\s": (r"[\s\v\pZ]", r"\s\v\pZ"),
    r"\W": (f"[^{_WORD}]", r"\pZ\pC\pS\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}"),
    r"\D": (r"\P{Nd}", r"\P{Nd}"),
    r"\S": (r"[^\s\v\pZ]", r"\pL\pM\pN\pP\pS"),
    r"\A": ("^", r"\A"),
    r"\z": ("$", r"\z"),
    r"\Z": ("$", r"\Z"),
}
_TOKEN = re.compile(
    r"\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\.|\[:\^?\w+:\]|\[\^?\]?|\(\?:|\{[\d,]+\}|.", re.DOTALL
)
_WORD_ATOM = re.compile(r"\w|\\[wd]")


class Pattern:
    """Finds lines in UTF-8 text."""

    def __init__(self, pattern: str, *, regex: bool, case_sensitive: bool) -> None:
        if "\n" in pattern:
            raise UsageError(
                "`pattern` holds a line end, but grep matches within lines; give one line of it."
            )
        self._needle: bytes | None = None  # for the plain strings that Python's own search finds quicker
        self._folds = not case_sensitive
        if not regex and pattern.isascii():
            self._needle = (pattern.lower() if self._folds else pattern).encode()
            self._to_line_end = re.compile(re.escape(self._needle) + b"[^\n]*+")
            return
        re2: Any = import_module("re2")  # it has no type annotations
        options = re2.Options()
        options.never_nl = options.never_capture = True
        options.case_sensitive, options.log_errors, options.max_mem = case_sensitive, False, 64 << 20
        spellings = dict.fromkeys(
            [pattern, *(unicodedata.normalize(form, pattern) for form in ("NFC", "NFD"))]
        )
        try:
            if regex:
                re2.compile(
                    pattern.replace(r"\Z", "$").encode(), options
                )  # so that an error quotes what was typed
            expression = _for_every_script(pattern) if regex else "|".join(map(re2.escape, spellings))
            self._search = re2.compile(f"(?m){expression}".encode(), options).search
        except re2.error as error:
            cause = (
                error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
            )
            raise UsageError(
                f"`pattern` is not an RE2 expression ({cause[:100]}); correct it, without look-around "
                "or back-references, or leave `regex` out to search for it as it stands."
            ) from None

    def count(self, text: bytes) -> int:
        """How many lines match."""
        if self._needle is None:
            return sum(1 for _ in self.matches(text))
        text = text.lower() if self._folds else text
        return len(self._to_line_end.findall(text)) if self._needle in text else 0

    def matches(self, text: bytes) -> Iterator[tuple[int, int]]:
        """Where the first match of each matching line starts and ends."""
        if self._needle is not None:
            for match in self._to_line_end.finditer(text.lower() if self._folds else text):
                yield match.start(), match.start() + len(self._needle)
            return
        at = 0
        while at < len(text) and (match := self._search(text, at)):
            start, end = match.span()
            if start == len(text) and text.endswith(b"\n"):  # no line follows the last line end
                return
            yield start, end
            at = text.find(b"\n", end) + 1 or len(text)


def _for_every_script(expression: str) -> str:
    tokens: list[str] = []
    depths: list[int] = []  # in parentheses; -1 inside brackets
    depth, in_brackets = 0, False
    for token in _TOKEN.findall(expression):
        if in_brackets and token[0] == "[" and token.endswith("]") and token[1] != ":":
            tokens.append(token[:-1])  # a bracket as a member, and then the closing one
            depths.append(-1)
            token = "]"
        tokens.append(token)
        depths.append(-1 if in_brackets else depth)
        if in_brackets:
            in_brackets = token != "]"
        elif token[0] == "[" and not token.startswith("[:"):
            in_brackets = True
        else:
            depth += (token[0] == "(") - (token == ")")
    return "".join(
        _boundary(tokens, at)
        if (token, depth) == (r"\b", 0)
        else _CLASSES.get(token, (token, token))[depth < 0]
        for at, (token, depth) in enumerate(zip(tokens, depths, strict=True))
    )


def _boundary(tokens: list[str], at: int) -> str:
    r"""RE2's \b knows ASCII alone. At the ends of an alternative, "no letter here" can stand in for it."""
    after = next((token for token in tokens[at + 1 :] if token not in ("(", "(?:")), "")
    before = next(
        (token for token in reversed(tokens[:at]) if token not in (")", "+") and token[0] != "{"), ""
    )
    if tokens[at - 1 : at] in ([], ["|"]) and _WORD_ATOM.fullmatch(after):
        return f"(?:^|[^{_WORD}])"
    if tokens[at + 1 : at + 2] in ([], ["|"]) and _WORD_ATOM.fullmatch(before):
        return f"(?:$|[^{_WORD}])"
    return r"\b"
