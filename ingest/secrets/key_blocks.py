"""Finds private keys in PEM, OpenSSH, PGP, PuTTY and OpenVPN form, however they were pasted.

A key's lines may be quoted in a mail, escaped in JSON, joined in source code or parted by a page's footer.
So this reads word by word from the header on, and takes the words that are key material.
"""

import re
from collections.abc import Iterator

from .tokens import Span, looks_random

# Word processors turn the hyphens into dashes, which come here as "?", and PDFs may break the line.
_DASHES = rb"[-?]{0,5}"
_KIND = rb"\s{1,3}(?:[A-Z0-9\s]{0,30}(?:PRIVATE|SECRET)\s{1,3}KEY(?:\sBLOCK)?|OpenVPN Static key V1)"
_HEADERS = (re.compile(rb"BEGIN%s(?: ?[-?]{1,5})?" % _KIND), re.compile(rb"Private-Lines: \d+"))
_LEADING_DASHES = re.compile(rb"[-?]{1,5} ?\Z")
_WORD = re.compile(
    rb"(?P<footer>(?:%s ?END%s(?: ?[-?]{1,5})?)|Private-MAC: \w+)" % (_DASHES, _KIND)
    + rb"|(?P<header>BEGIN\s|Private-Lines: )"
    + rb"|(?P<filler>(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^\n\\]{0,100}?(?=\n|\\| \S{40})"
    + rb"|\\{1,8}[nrt]|\\{1,8}u00(?!2[bBfF])[0-9a-fA-F]{2}|</?\w{1,6} ?/?>"
    + rb"|&#?\w{1,5};|%0[AD]|[+/]{1,3}(?![A-Za-z0-9+/]))"
    + rb"|(?:[A-Za-z0-9+/]|\\/|\\u002[bBfF]|%2[BF])++=*+"
)
_FOOTER = re.compile(rb"END%s" % _KIND)
_LONG_WORD = re.compile(rb"[A-Za-z0-9+/]{40,}")
_LONGEST_KEY = 14_000  # characters, as for RSA with 16,384 bits
_LONGEST_GAP = 400  # enough for one page's footer and the next one's header


def _is_material(word: bytes, is_next: bool, has_begun: bool) -> bool:
    """`is_next`: no other word stands between this one and the header, or the key so far."""
    if is_next and len(word) >= 32:
        return not (word.islower() and b"/" in word)  # a path
    if has_begun:
        is_last = word.endswith(b"=") and len(word) % 4 == 0
        return (looks_random(word) or is_last) and (is_next or len(word) >= 8)
    if is_next:
        return len(word) >= 16 and (looks_random(word) or word.startswith(b"MI"))
    return len(word) >= 60 and looks_random(word)


def _block(text: bytes, start: int, end: int) -> list[Span]:
    """The stretches of the key whose header has this span. A header that is only quoted has none."""
    spans = [(start, end)]
    has_begun, others = False, 0  # other words since the last stretch
    at = end
    while (word := _WORD.search(text, at)) and word.start() - spans[-1][1] < _LONGEST_GAP:
        at = word.end()
        if word["header"]:
            break
        if word["filler"]:
            continue
        # One odd word amid a key is the short rest of a wrapped line, or the key's last line.
        is_next = others <= has_begun
        if not word["footer"] and not _is_material(word[0], is_next, has_begun):
            others += 1
            continue
        spans.append((spans.pop()[0] if is_next else word.start(), at))
        if word["footer"]:
            break
        has_begun, others = True, 0
    return spans if has_begun else []


def _headless(text: bytes) -> Iterator[Span]:
    """Keys whose header was cut off, as in the tail of a log."""
    done = 0
    for footer in _FOOTER.finditer(text):
        earliest, start, done = max(done, footer.start() - _LONGEST_KEY), footer.start(), footer.end()
        if _HEADERS[0].search(text, earliest, start):
            continue
        for word in reversed(list(_LONG_WORD.finditer(text, earliest, start))):
            if start - word.end() > _LONGEST_GAP or b"END " in text[word.end() : start]:
                break
            start = word.start() if looks_random(word[0]) else start
        yield from _block(text, start, start) if start < footer.start() else ()


def key_spans(text: bytes) -> Iterator[Span]:
    yield from _headless(text)
    for pattern in _HEADERS:
        done = 0
        while header := pattern.search(text, done):
            dashes = _LEADING_DASHES.search(text, max(0, header.start() - 6), header.start())
            spans = _block(text, (dashes or header).start(), header.end())
            yield from spans
            done = spans[-1][1] if spans else header.end()
