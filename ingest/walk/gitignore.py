"""The patterns of one ignore file, as gitignore(5) defines them. Like git, this matches bytes."""

import codecs
import re
import string
from dataclasses import dataclass
from functools import lru_cache

from ..patterns import Matcher, matcher

_CLASSES = {
    b"alnum": string.ascii_letters + string.digits,
    b"alpha": string.ascii_letters,
    b"blank": " \t",
    b"cntrl": "".join(map(chr, (*range(32), 127))),
    b"digit": string.digits,
    b"graph": "".join(map(chr, range(33, 127))),
    b"lower": string.ascii_lowercase,
    b"print": "".join(map(chr, range(32, 127))),
    b"punct": string.punctuation,
    b"space": " \t\n\r",
    b"upper": string.ascii_uppercase,
    b"xdigit": string.hexdigits,
}
_TOKEN = re.compile(
    rb"(?P<stars>\*+)|(?P<any>\?)|\\(?P<escaped>.)|(?P<plain>[^\\\[])|\[(?P<negated>[!^]?+)", re.S
)
_SET_MEMBER = re.compile(rb"\[:(?P<named>[^\]]{0,20}):\]|(?P<low>\\.|[^\\])(?:-(?P<high>\\.|[^\\\]]))?", re.S)
_LITERAL_NAME = re.compile(rb"(?:\\.|[^\\*?\[])++", re.S)


class _Malformed(Exception):
    """Git lets such a pattern match nothing."""


def _byte(value: int) -> str:
    return f"\\x{value:02x}"


def _bracket(glob: bytes, start: int, negated: bool, fold_case: bool) -> tuple[str, int]:
    """Translate the set whose members begin at `start`, and say where it ends."""
    members: set[int] = set()
    at = start
    while at == start or not glob.startswith(b"]", at):
        member = _SET_MEMBER.match(glob, at)
        if not member or member["named"] not in (None, *_CLASSES):
            raise _Malformed
        span = b""
        if member["named"]:
            span = _CLASSES[member["named"]].encode()
        else:
            members.add(member["low"][-1])
            if member["high"]:
                span = bytes(range(member["low"][-1], member["high"][-1] + 1))
        members.update(span.lower() if fold_case else span)
        at = member.end()
    matching = (set(range(256)) - members if negated else members) - {ord("/")}
    if not matching:
        raise _Malformed
    return f"[{''.join(map(_byte, sorted(matching)))}]", at + 1


def _translate(glob: bytes, fold_case: bool) -> str:
    """A regular expression for the paths, relative to the ignore file, that the glob matches."""
    anchored = b"/" in glob
    parts = [] if anchored else ["(?:.*/)?"]
    glob, at = glob.removeprefix(b"/"), 0
    while at < len(glob):
        if not (token := _TOKEN.match(glob, at)):
            raise _Malformed
        start, at = token.span()
        if token["stars"]:
            crosses = anchored and at - start > 1 and glob[start - 1 : start] in (b"", b"/")
            if crosses and glob.startswith(b"/", at):
                part, at = "(?:.*/)?", at + 1
            else:
                part = ".*" if crosses and glob[at : at + 2] in (b"", b"\\/") else "[^/]*"
        elif token["any"]:
            part = "[^/]"
        elif token["plain"]:
            part = _byte((token["plain"].lower() if fold_case else token["plain"])[0])
        elif token["escaped"]:
            part = _byte(token["escaped"][0])
        else:
            part, at = _bracket(glob, at, bool(token["negated"]), fold_case)
        parts.append(part)
    return "".join(parts)


def _trimmed(line: bytes) -> bytes:
    """Without its closing spaces, but for one that a backslash escapes."""
    line = line.removesuffix(b"\r")
    bare = line.rstrip(b" ")
    backslashes = len(bare) - len(bare.rstrip(b"\\"))
    return line[: len(bare) + backslashes % 2]


def _lines(data: bytes) -> list[bytes]:
    """UTF-8 is taken as it is, like git: the usual pattern for the Finder's icons holds a carriage return."""
    if b"\0" in data or data.decode("utf-8", "ignore").encode() != data:
        from ..readers.decoding import decode

        data = decode(data).encode()
    return data.removeprefix(codecs.BOM_UTF8).split(b"\n" if b"\n" in data else b"\r")


@dataclass(frozen=True, slots=True)
class Pattern:
    negated: bool
    directories_only: bool
    literal: bool  # its last part is a name with no wildcard


@dataclass(frozen=True, slots=True)
class Patterns:
    patterns: tuple[Pattern, ...]
    match: Matcher
    fold_case: bool

    def matching(self, path: bytes, is_directory: bool) -> list[Pattern]:
        """Those that match this very path, whatever holds for its parents. The last one decides."""
        if not (indexes := self.match(path.lower() if self.fold_case else path)):
            return []
        found = (self.patterns[index] for index in sorted(indexes))
        return [pattern for pattern in found if is_directory or not pattern.directories_only]


@lru_cache(maxsize=256)
def parse(data: bytes, fold_case: bool) -> Patterns:
    """Raises Unreadable for a file that is not text, and ValueError for one of many megabytes."""
    patterns: list[Pattern] = []
    expressions: list[str] = []
    for line in map(_trimmed, _lines(data)):
        glob = line.removeprefix(b"!").removesuffix(b"/")
        if not glob or line.startswith(b"#"):
            continue
        try:
            expressions.append(_translate(glob, fold_case))
        except _Malformed:
            continue
        literal = bool(_LITERAL_NAME.fullmatch(glob.rpartition(b"/")[2]))
        patterns.append(Pattern(line.startswith(b"!"), line.endswith(b"/"), literal))
    return Patterns(tuple(patterns), matcher(expressions), fold_case)
