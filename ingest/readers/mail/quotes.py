"""Tells a mail's own text from its copy of earlier mails."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from selectolax.lexbor import LexborHTMLParser

from ...document import Block
from ..builder import Builder
from ..web.html import add_html
from . import phrases

# A single ">" before "From " is a mailbox's escape.
_MARKS = re.compile(r"(?!>From )(?: ?>)++")
_FIELD = re.compile(r"\*?\w[\w -]{0,20}\s?\*?[:：]")
# Outlook's "Preface comments with" puts the writer's name before each inline answer.
_INLINE_ANSWER = re.compile(r"\*?\[(?!cid|image|mailto|EXT|CAUTION)[^\W\d][\w .,'-]{0,40}\]\*?:? +\w")
_LONGEST_PHRASE = 300
_HEADER_LINES = 6  # in the header of a quoted or forwarded mail
# A blockquote with none of these is the writer's own, and Gmail also indents with one.
_HTML_QUOTES = (
    "blockquote[type=cite i], blockquote[cite^='mid:'], blockquote[class*=quote i], blockquote[id*=reply i], "
    "blockquote[style*=border-left i], .yahoo_quoted blockquote"
)
_HAS_BLOCKQUOTE = re.compile("<blockquote", re.IGNORECASE)
_OPEN, _CLOSE = "findwell-quote-open", "findwell-quote-close"


@dataclass(frozen=True, slots=True)
class Thread:
    """What a mail's headers say of its place in a conversation."""

    replies: bool
    forwards: bool


@dataclass(slots=True)
class _Line:
    block: int
    text: str  # with its line end
    bare: str  # without quote marks and white space
    depth: int  # how many quotes it lies within
    opens_paragraph: bool
    quoted: bool = False


def _lines(blocks: Sequence[Block], depths: Sequence[int]) -> Iterator[_Line]:
    bare = ""
    for index, (block, depth) in enumerate(zip(blocks, depths, strict=True)):
        for text in block.text.splitlines(keepends=True):
            marks = match[0] if (match := _MARKS.match(text)) else ""
            after_blank, bare = not bare, text[len(marks) :].strip()
            yield _Line(index, text, bare, depth + marks.count(">"), after_blank)


def _header_at(lines: Sequence[_Line], at: int) -> bool:
    """Whether the "From:" and "Sent:" of another mail start here."""
    if not phrases.FROM.match(lines[at].bare):
        return False

    def has(label: re.Pattern[str]) -> bool:
        return any(label.match(line.bare) for line in lines[at + 1 : at + _HEADER_LINES])

    # A ticket has "From:" and "Date:" too, but neither an address nor a subject.
    return has(phrases.SENT) or (has(phrases.DATE) and ("@" in lines[at].bare or has(phrases.SUBJECT)))


def _mark_attribution(lines: Sequence[_Line], quote: int) -> None:
    """The line that introduces a quote goes with it, as does its first half if it was wrapped."""
    last = lines[quote - 1]
    if len(last.bare) < _LONGEST_PHRASE and phrases.WROTE.search(last.bare):
        last.quoted = True
        if not last.opens_paragraph and not phrases.ATTRIBUTION_START.match(last.bare):
            lines[quote - 2].quoted |= bool(phrases.ATTRIBUTION_START.match(lines[quote - 2].bare))


def _mark_history(lines: Sequence[_Line], depth: int) -> None:
    """Outlook's way: a header, and below it the earlier mail to the end."""
    starts = (
        at
        for at, line in enumerate(lines)
        if line.depth > depth or (at and line.opens_paragraph and not _FIELD.match(line.bare))
    )
    body = next(starts, len(lines))
    # Where that mail's lines are marked as well, those without a mark are the writer's answers.
    marked = body < len(lines) and lines[body].depth > depth
    for at, line in enumerate(lines):
        is_answer = at >= body and bool(marked or _INLINE_ANSWER.match(line.bare))
        line.quoted = line.depth > depth or (line.depth == depth and not is_answer)


def _mark(lines: Sequence[_Line], thread: Thread) -> None:
    """These lines are not blank. A forward's own text goes on at the depth where its mail starts."""
    own = 0  # the depth of the text that is no copy
    awaited = thread.forwards  # a forwarded mail is still to start
    deadline = -1  # once announced, it has started by this line, even if its header is not known
    replies = thread.replies
    for at, line in enumerate(lines):
        short = len(line.bare) < _LONGEST_PHRASE
        # Apple Mail puts its announcement inside the quote that holds the forwarded mail.
        if short and line.depth <= own + (not replies) and phrases.FORWARDED.match(line.bare):
            own, awaited, deadline = max(own, line.depth), True, at + _HEADER_LINES
        elif line.depth > own and awaited:
            own = line.depth
            awaited = bool(short and phrases.ORIGINAL.match(line.bare))
            if _header_at(lines, at):
                replies = _replies(lines, at)
        elif line.depth > own:
            line.quoted = True
            if at and not lines[at - 1].quoted:
                _mark_attribution(lines, at)
        elif _header_at(lines, at):
            if replies and not awaited:
                start = at - 1 if at and _is_rule(lines[at - 1]) else at
                return _mark_history(lines[start:], line.depth)
            awaited, replies = False, _replies(lines, at)
        elif replies and not awaited and short and phrases.ORIGINAL.match(line.bare):
            return _mark_history(lines[at:], line.depth)
        elif at == deadline:
            awaited = False
    return None


def _is_rule(line: _Line) -> bool:
    return not line.bare.strip("-_")


def _replies(lines: Sequence[_Line], header: int) -> bool:
    """Whether the forwarded mail whose header starts here is itself a reply."""
    values = (
        line.bare[field.end() :]
        for line in lines[header : header + _HEADER_LINES]
        if (field := _FIELD.match(line.bare))
    )
    return any(phrases.REPLY.match(value.lstrip("* ")) for value in values)


def _marked(blocks: Sequence[Block], depths: Sequence[int], thread: Thread) -> list[Block]:
    lines = list(_lines(blocks, depths))
    _mark([line for line in lines if line.bare], thread)
    quoted = False
    for line in lines:  # a blank line goes with the text above it
        quoted = line.quoted = line.quoted if line.bare else quoted
    result: list[Block] = []
    for (index, quoted), run in groupby(lines, lambda line: (line.block, line.quoted)):
        result.append(replace(blocks[index], text="".join(line.text for line in run), quoted=quoted))
    return result


def plain_body(text: str, thread: Thread) -> list[Block]:
    builder = Builder()
    builder.paragraph(text)
    return blocks_body(builder.blocks, thread)


def blocks_body(blocks: Sequence[Block], thread: Thread) -> list[Block]:
    return _marked(blocks, [0] * len(blocks), thread)


def html_body(markup: str, thread: Thread) -> list[Block]:
    builder, places = Builder(), dict[str, str]()
    if _HAS_BLOCKQUOTE.search(markup):
        markup, places = _with_depths(markup)
    add_html(builder, markup, places)
    return _marked(builder.blocks, [int(block.place or 0) for block in builder.blocks], thread)


def _with_depths(markup: str) -> tuple[str, dict[str, str]]:
    """Put an anchor wherever the depth of quoting changes, and name each anchor's place by that depth."""
    tree = LexborHTMLParser(markup)
    for quote in {node.mem_id: node for node in tree.css(_HTML_QUOTES)}.values():
        for name, insert in ((_OPEN, quote.insert_before), (_CLOSE, quote.insert_after)):
            anchor = tree.create_node("div")
            anchor.attrs["class"] = name
            insert(anchor)
    depth, places = 0, dict[str, str]()
    for number, anchor in enumerate(tree.css(f".{_OPEN}, .{_CLOSE}")):
        depth += 1 if anchor.attrs["class"] == _OPEN else -1
        anchor.attrs["id"] = name = f"findwell-{number}"
        places[name] = str(depth)
    return tree.html or "", places
