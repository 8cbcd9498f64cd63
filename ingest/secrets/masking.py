"""Replaces tokens and key blocks with a mark. Line ends stay, so that line numbers hold."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from ..document import Block, Document, Fields
from .key_blocks import key_spans
from .tokens import Span, token_spans

MASK = "[secret]"

_WORD = re.compile(r"[A-Za-z0-9+/_-]{12,}")
_KNOWN_BY = 12  # characters by which the start of a secret is recognised


def secret_spans(text: str) -> list[Span]:
    """In order, and apart from each other."""
    # One byte for each character, so that the offsets are those of the text.
    data = text.replace("\xa0", " ").encode("ascii", "replace")
    spans: list[Span] = []
    for start, end in sorted((*token_spans(data), *key_spans(data))):
        if spans and start < spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def _mask(secret: str) -> str:
    if not (bare := secret.strip()):
        return secret
    before, _, after = secret.partition(bare)
    return before + MASK + "\n" * bare.count("\n") + after


def _without(pieces: Sequence[str], spans: Sequence[Span]) -> list[str]:
    result: list[str] = []
    offset = index = 0
    for piece in pieces:
        kept: list[str] = []
        done = 0
        while index < len(spans) and spans[index][0] < offset + len(piece):
            start, end = max(0, spans[index][0] - offset), spans[index][1] - offset
            kept += piece[done:start], _mask(piece[start:end])
            done = end
            if end > len(piece):  # it goes on in the next piece
                break
            index += 1
        result.append("".join(kept) + piece[done:])
        offset += len(piece)
    return result


def masked(pieces: Sequence[str]) -> list[str]:
    """Mask one text, given as pieces that join up into it. Each piece that loses anything shows the mark."""
    return _without(pieces, secret_spans("".join(pieces)))


def _label_masker(secrets: Sequence[str]) -> Callable[[str], str]:
    """A label may be one line of a key, or end in a token that is cut short, so it has no telling shape."""
    starts = {word[:_KNOWN_BY] for secret in secrets for word in _WORD.findall(secret)}

    @cache
    def mask(label: str) -> str:
        (label,) = masked([label])
        return _WORD.sub(lambda word: MASK if word[0][:_KNOWN_BY] in starts else word[0], label)

    return mask


def _labels(document: Document) -> set[str]:
    labels = {document.title, document.note, document.member, *document.fields}
    for value in document.fields.values():
        labels.update([value] if isinstance(value, str) else value)
    for block in document.blocks:
        labels.update(block.headings, (block.place, block.header))
    return labels


def _masked_block(block: Block, text: str, mask: Callable[[str], str]) -> Block:
    header_at = block.header_at
    if header_at and text != block.text:  # the header keeps its line
        line = block.text.count("\n", 0, header_at)
        header_at = len(text) - len(text.split("\n", line)[-1])
    return replace(
        block,
        text=text,
        headings=tuple(map(mask, block.headings)),
        place=mask(block.place),
        header=mask(block.header),
        header_at=header_at,
    )


def _masked_own(document: Document) -> Document:
    pieces = [block.text for block in document.blocks]
    text = "".join(pieces)
    spans = secret_spans(text)
    if not spans and not secret_spans("\0".join(_labels(document))):
        return document
    mask = _label_masker([text[start:end] for start, end in spans])
    fields: Fields = {
        mask(name): mask(value) if isinstance(value, str) else list(map(mask, value))
        for name, value in document.fields.items()
    }
    blocks = zip(document.blocks, _without(pieces, spans), strict=True)
    return replace(
        document,
        title=mask(document.title),
        note=mask(document.note),
        member=mask(document.member),
        fields=fields,
        blocks=tuple(_masked_block(block, text, mask) for block, text in blocks),
    )


def masked_document(document: Document) -> Document:
    """With every text masked: those of its blocks, labels and fields, and of its parts."""
    own = _masked_own(document)
    return replace(own, parts=tuple(map(_masked_own, own.parts))) if own.parts else own
