"""Words that verbatim text spells with escapes, as a person would type them in a search."""

import re
import unicodedata
from contextlib import suppress
from html import unescape

from ..readers.builder import COLOUR, as_seen

_UNICODE = re.compile(r"\\u([0-9a-fA-F]{4})")
_SPELT = re.compile(rf"(?<!\w)\w*+(?:{_UNICODE.pattern}\w*+)+")
_BREAK = re.compile(rf"\\[nt]|{COLOUR}")
_GLUED = re.compile(rf"(?:{_BREAK.pattern})(\w++)(?!\\u[0-9a-fA-F]{{4}})")  # "\nsecond" is not "nsecond"
_WITH_ENTITY = re.compile(r"(?<!\w)\w*+(?:&(?!(?:lt|gt|quot|nbsp);)#?\w{2,31};\w*+)+")

# TeX's accents, as Unicode's combining marks, and the letters that it writes as commands.
_MARKS = dict(
    zip(
        "`'^~=u.\"hrHvdckb",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0309\u030a\u030b\u030c\u0323\u0327\u0328\u0331",
        strict=True,
    )
)
_LETTERS = {
    "aa": "å",
    "ae": "æ",
    "dh": "ð",
    "dj": "đ",
    "l": "ł",
    "o": "ø",
    "oe": "œ",
    "th": "þ",
    "AA": "Å",
    "AE": "Æ",
    "DJ": "Đ",
    "L": "Ł",
    "O": "Ø",
    "OE": "Œ",
    "i": "ı",
    "ss": "ß",
}
_BASE = r"(?:\\i\b ?|[^\W\d_])"
_ACCENT = rf"([`'^~=.\"]|[bcdhkruvH](?=[ {{])) ?(?:\{{({_BASE})\}}|({_BASE}))"
_COMMAND = rf"\\(?:{_ACCENT}|({'|'.join(_LETTERS)})\b(?:\{{\}}| )?)"
_TEX = re.compile(_COMMAND)
_TEX_WORD = re.compile(rf"(?<![\w{{}}])[\w{{}}]*+(?:(?:{_COMMAND}|\\[`'^~.dh]\{{?(?=\\))[\w{{}}]*+)+")
_ESCAPED_QUOTE = re.compile(r"\\[\"'](?![\w{\\])")  # the end of a quotation within a string


def unescaped(text: str) -> str:
    words: list[str] = []
    if "\\" in text or "\x1b" in text:
        words += _GLUED.findall(text)
        if "\\u" in text:
            words += (_from_json(match[0]) for match in _SPELT.finditer(_BREAK.sub(" ", text)))
        if _TEX.search(text) and not _ESCAPED_QUOTE.search(text):
            words += filter(None, (_from_tex(match[0]) for match in _TEX_WORD.finditer(text)))
    if "&" in text and ";" in text:
        spelt = (match[0] for match in _WITH_ENTITY.finditer(text))
        words += (word for each in spelt if (word := unescape(each)) != each and any(map(str.isalnum, word)))
    return as_seen(" ".join(words)) if words else ""


def _from_json(spelt: str) -> str:
    halves = _UNICODE.sub(lambda match: chr(int(match[1], 16)), spelt)
    with suppress(UnicodeError):  # Messenger and Instagram escape each byte of UTF-8 as a character
        return halves.encode("latin-1").decode()
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _tex_letter(match: re.Match[str]) -> str:
    accent, braced, bare, command = match.groups()
    if command:
        return _LETTERS[command]
    letter = unicodedata.normalize("NFC", (braced or bare).strip("\\ ") + _MARKS[accent])
    # No such letter exists, or this is the escaped dot of a regular expression.
    return match[0] if len(letter) > 1 or (accent == "." and bare and bare not in "zZI") else letter


def _from_tex(spelt: str) -> str:
    word = _TEX.sub(_tex_letter, _TEX.sub(_tex_letter, spelt))  # Vietnamese stacks two accents
    if "\\" in word:
        return ""
    # Braces round one letter only group it; any other brace ends a word, as in \author{G\"odel}.
    return " ".join(re.sub("[{}]", " ", re.sub(r"\{(\w)\}", r"\1", word)).split())
