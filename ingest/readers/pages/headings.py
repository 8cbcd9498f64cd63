"""Which paragraphs are headings, and at what level, judged by their type across the whole document."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from .layout import Item, Paragraph, Style

FOUND = 100  # the levels of found headings start here, below those of any bookmark

_COVER = 2  # pages
_CONTENTS = re.compile(
    r"(?:table of )?contents|inhalt(?:sverzeichnis)?|sommaire|table des matières|[íi]ndice|目[次录錄]", re.I
)
_LONGEST = 170  # characters
_LONGEST_RUN = 4  # more headings than this with no text between them are a cover or a list
_DECIMAL = re.compile(r"(?:\d{1,2}|[A-Z](?=\.\d))((?:\.\d{1,2})*)\.? +[^\W\d]")
_SERIES = re.compile(
    r"([^\W\d]{2,12}|§) ?(?<![A-Za-z])(\d{1,3}[A-Z]?|[IVX]{1,5})(?:$|[.:]|\s*[-–—]| [^\Wa-z\d])"
)
_CAPTION = re.compile(
    r"(?:fig(?:ure|ura)?|tab(?:le|la|elle|leau|ella)?|abb(?:ildung)?|listing|[图図表])\.? ?[A-Z]?\d", re.I
)
_LETTERS = re.compile(r"[^\W\d_]{3}|[^\W\d_a-zA-Zα-ω]{2}")
_NEVER = re.compile(r"^[^\w\"“‘'§¿¡«【第]|[,;=]$|[=@]|://|^By:|\s/s/")


def _is_numbered(text: str) -> bool:
    return bool(_SERIES.match(text) or _DECIMAL.match(text))


def _paragraphs(pages: Sequence[list[Item]]) -> Iterator[Paragraph]:
    return (item for page in pages for item in page if isinstance(item, Paragraph))


class _Body(NamedTuple):
    """How most of the text is set."""

    size: float
    bold: bool
    capitals: bool


def _body(pages: Sequence[list[Item]]) -> _Body:
    sizes: Counter[float] = Counter()
    bold = capitals = 0
    for paragraph in _paragraphs(pages):
        first = paragraph.lines[0]
        length = sum(len(line.text) for line in paragraph.lines)
        sizes[round(first.size * 2) / 2] += length
        bold += length * first.bold
        capitals += length * first.text.isupper()
    for table in (item for page in pages for item in page if not isinstance(item, Paragraph)):
        sizes[round(table.size * 2) / 2] += 10 * len(table.cells)
    total = sizes.total()
    return _Body(sizes.most_common(1)[0][0] if sizes else 0, bold * 2 > total, capitals * 2 > total)


def _part_remarks(page: list[Item]) -> None:
    """A line in brackets below a title, as "(in millions)", is no part of it. Nor is a second heading."""
    parted: list[Item] = []
    for item in page:
        parted.append(item)
        if isinstance(item, Paragraph) and 1 < len(item.lines) <= 6 and (item.lines[0].bold or item.centred):
            first, *rest = item.lines
            item.lines = [first]
            for line in rest:
                last = parted[-1]
                assert isinstance(last, Paragraph)
                if (line.text[0] == "(" and line.text[-1] == ")") or _is_numbered(line.text):
                    parted.append(Paragraph([line], attached=True, centred=item.centred))
                else:
                    last.lines.append(line)
    page[:] = parted


def _join_names(page: list[Item]) -> None:
    """A number on a line of its own, as "Chapter 2", makes one heading with the name below it."""
    for at in reversed(range(len(page) - 1)):
        number, name = page[at : at + 2]
        if isinstance(number, Paragraph) and isinstance(name, Paragraph) and len(name.lines) <= 2:
            first, second = number.lines[0], name.lines[0]
            alike = second.text.isupper() and first.text.isupper() and number.centred == name.centred
            if (
                len(number.lines) == 1
                and _SERIES.fullmatch(first.text)
                and not _is_numbered(second.text)
                and (alike or second.size > 1.05 * first.size)
            ):
                page[at : at + 2] = [Paragraph([first, *name.lines], number.attached, number.centred)]


def _stands_alone(before: Item | None, paragraph: Paragraph, after: Item | None) -> bool:
    """Whether it reads as a title, and not as a sentence or as the stressed part of one."""
    text = paragraph.text
    if len(text) > _LONGEST or not _LETTERS.search(text):
        return False
    if _NEVER.search(text) or _CAPTION.match(text) or text.split()[0].islower():
        return False
    if sum(map(str.isdigit, text)) > sum(map(str.isalpha, text)):
        return False
    if text[-1] in ".。" and text.count(" ") > 5 and not (_SERIES.match(text) or text.isupper()):
        return False
    if (text[-1] == ":" and text.count(" ") > 10) or (text.count(",") > 3 and not _is_numbered(text)):
        return False  # a lead-in, or a list of authors
    if paragraph.attached and isinstance(before, Paragraph):
        above = before.lines[-1]
        if not above.bold and above.text.count(" ") > 5 and above.text[-1] not in '.:!?)”"。':
            return False
    return not (
        isinstance(after, Paragraph)
        and after.attached
        and after.text.split()[0].islower()
        and after.text[0].isalpha()
    )


def _series(headings: Sequence[Paragraph]) -> dict[str, int]:
    """Words that number the parts of this document, each with its rank."""
    numbers: defaultdict[str, set[str]] = defaultdict(set)
    for heading in headings:
        if match := _SERIES.match(heading.text):
            numbers[match[1].lower()].add(match[2])
    words = [word for word, seen in numbers.items() if len(seen) > 1 and seen & {"1", "2", "I", "II"}]
    return {word: len(words) - index for index, word in enumerate(words)}


def _is_centred_title(paragraph: Paragraph) -> bool:
    first, *rest = paragraph.lines
    words = [word for word in paragraph.text.split() if len(word) > 4]
    return (
        paragraph.centred
        and all(abs(line.left + line.right - first.left - first.right) < line.size for line in rest)
        and len(words) > 1
        and sum(word[0].isupper() for word in words) > 0.7 * len(words)
    )


def _is_set_off(paragraph: Paragraph, body: _Body) -> bool:
    line, text = paragraph.lines[0], paragraph.text
    if line.size > 1.13 * body.size:
        return True
    if line.size < (0.75 if paragraph.centred else 0.85) * body.size:
        return False
    if (line.bold and not body.bold) or (not paragraph.attached and _is_centred_title(paragraph)):
        return True
    if len(paragraph.lines) > 1 or len(text) > 80 or paragraph.attached:
        return False
    if line.italic and not paragraph.centred and (_is_numbered(text) or text[-1].isalpha()):
        return True
    return text.isupper() and not body.capitals and len(text) > 5


def _candidates(pages: Sequence[list[Item]]) -> Iterator[tuple[int, Paragraph]]:
    body = _body(pages)
    for number, page in enumerate(pages):
        _part_remarks(page)
        _join_names(page)
        for before, item, after in zip([None, *page], page, [*page[1:], None], strict=False):
            if not isinstance(item, Paragraph) or len(item.lines) > 4:
                continue
            if _is_set_off(item, body) and _stands_alone(before, item, after):
                yield number, item


def _style(heading: Paragraph, series: dict[str, int]) -> Style:
    line, text = heading.lines[0], heading.text
    word, decimal = _SERIES.match(text), _DECIMAL.match(text)
    rank = series.get(word[1].lower(), 0) if word else 0
    depth = 9 - decimal[1].count(".") if decimal else 0
    looks = (True,) * 4 if rank or depth else (line.bold, text.isupper(), heading.centred, not line.italic)
    return Style(round(line.size), rank, depth, *looks)


def find_headings(pages: Sequence[list[Item]]) -> None:
    """Give each heading its style and its level."""
    candidates = list(_candidates(pages))
    series = _series([heading for _, heading in candidates])
    styled = [(number, heading, _style(heading, series)) for number, heading in candidates]
    recurring = {style for number, _, style in styled if number >= _COVER}
    levels = {
        style: FOUND + _LONGEST_RUN * at for at, style in enumerate(sorted({s for *_, s in styled})[::-1])
    }
    following = 0  # the level of the next heading in a style that recurs
    for _, heading, style in reversed(styled):
        heading.style, heading.level = style, levels[style]
        if _CONTENTS.fullmatch(heading.text):
            heading.level = FOUND + _LONGEST_RUN * len(levels)  # it heads a list, and none of what is listed
        elif style in recurring:
            following = heading.level
        else:  # the large type of a cover never comes again, so nothing else would close its section
            heading.level = max(heading.level, following)
    for page in pages:
        _settle_runs(page)


def _settle_runs(page: list[Item]) -> None:
    """Of headings in one style with nothing between them, the later ones lie within the first."""
    for is_heading, run in groupby(page, lambda item: isinstance(item, Paragraph) and item.level > 0):
        plain = [
            each for each in run if is_heading and isinstance(each, Paragraph) and not _is_numbered(each.text)
        ]
        equals: Counter[int] = Counter()
        for heading in plain:
            if len(plain) > _LONGEST_RUN and heading is not plain[0] and heading is not plain[-1]:
                heading.level = 0
            else:
                equals[heading.level] += 1
                heading.level += equals[heading.level] - 1


def find_title(pages: Sequence[list[Item]]) -> list[str]:
    """The lines of the heading that stands out on the first page, or else of the one that opens it."""
    first = next((page for page in pages[:_COVER] if page), None) or []
    headings = [
        (at, item, item.style) for at, item in enumerate(first) if isinstance(item, Paragraph) and item.style
    ]
    if not headings:
        return []
    at, title, style = max(headings, key=lambda each: each[2].size)
    rivals = sum(other.style.size >= style.size for other in _paragraphs(pages) if other.style)
    read_before = sum(len(item.text) if isinstance(item, Paragraph) else 100 for item in first[:at])
    if not (style.size > 1.25 * _body(pages).size and rivals <= 3 and read_before < 500):
        at, title, style = headings[0]
        # A file may store first what stands low on the page.
        if at > 0 or any(item.y < title.y - 6 * style.size for item in first):
            return []
    text = title.text
    is_words = sum(map(str.isalnum, text)) > 0.7 * len(text)
    is_section = _DECIMAL.match(text) or style.series or _CONTENTS.fullmatch(text)
    is_sentence = text[-1] == "." and text.count(" ") > 5
    return [line.text for line in title.lines] if is_words and not is_section and not is_sentence else []
