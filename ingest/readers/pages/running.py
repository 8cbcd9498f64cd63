"""Running headers and footers are kept where they first appear, and page numbers nowhere."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from .span import NUMBER, Page, Row, Span, rows_of

_DEEPEST = 4  # rows from the edge
_MARGIN = 0.14  # of the page's height
_APART = 4  # pages; facing pages differ, and a chapter's first page has no header
_COUNTER = re.compile(r"(?<![\d.,/])\d{1,4}(?![\d,]|\.\d)|^[ivxl]{1,7}$")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}
_HERE = "\ue000"  # stands for the page number in a row's pattern
_AFTER_A_WORD = re.compile(rf"[^\W\d][-#.:]? ?#?{_HERE}")
# The page number with what goes with it: "- 3 -", "F-3", ", page 3 of 9", "3/9".
_PAGE_NUMBER = re.compile(
    r"[-–—|,•·\[( ]{0,4}"
    r"(?:\b(?:p[aá]g\w{0,3}|pg|p|seite|strona|sida|side|trang|стр\w{0,5})\.?:? ?|\b[A-Z]-|第 ?)?"
    rf"{_HERE}(?: ?(?:/|of|von|de|sur|di|van|av|из) ?\d+)?(?: ?[页頁])?[-–—|\]). ]{{0,3}}",
    re.IGNORECASE,
)

_Key = tuple[int, str, int | None]  # the edge, the pattern, and how far its number is from the page's


@dataclass(slots=True)
class _Candidate:
    page: int
    row: Row
    in_margin: bool
    set_off: bool  # by white space, from the next row inward
    stressed: bool
    keys: Sequence[_Key] = ()


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    values = [_ROMAN[letter] for letter in number]
    return sum(
        -value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True)
    )


def _rest(pattern: str) -> str:
    return " ".join(_PAGE_NUMBER.sub(" ", pattern).split())


def _names_something(pattern: str, offset: int) -> bool:
    """The numbers of "Exercise 3" and "Invoice no.  1041" count along with the pages too."""
    rest = _rest(pattern)
    if rest != " ".join(pattern.replace(_HERE, " ").split()):  # it is marked as a page's number
        return False
    return _AFTER_A_WORD.search(pattern) is not None or (offset > 30 and rest.count(" ") < 3)


def _keys(candidate: _Candidate, edge: int) -> Iterator[_Key]:
    """What other pages must match: the row with one number that counts along with them, or as it is."""
    text = "  ".join(span.text for span in candidate.row)
    if len(text) > 300 or sum(bool(NUMBER.fullmatch(span.text)) for span in candidate.row) > 1:
        return
    for match in _COUNTER.finditer(text):
        pattern = text[: match.start()] + _HERE + text[match.end() :]
        offset = _value(match[0]) - candidate.page
        if not _rest(pattern) or (candidate.in_margin and not _names_something(pattern, offset)):
            yield edge, pattern, offset
    if candidate.in_margin:
        yield edge, text, None


def _candidates(page: Page, number: int) -> Iterator[list[_Candidate]]:
    """For the top and then the bottom of a page, its rows from the edge inward."""
    rows = rows_of(page.spans)
    size = median(span.size for span in page.spans)
    margin = _MARGIN * (page.bottom - page.top)
    for edge, inward in enumerate((rows, rows[::-1])):
        found: list[_Candidate] = []
        for index, row in enumerate(inward[:_DEEPEST]):
            y = row[0].y
            after = inward[index + 1] if index + 1 < len(inward) else None
            gap = abs(after[0].y - y) / row[0].size if after else 99
            if edge == 0 and after and len(row) > 1 and len(after) >= len(row) and gap < 3:
                break  # a table's header, which each page needs
            in_margin = (page.bottom - y if edge else y - page.top) < margin
            found.append(
                _Candidate(number, row, in_margin, gap > 1.5, row[0].bold or row[0].size > 1.15 * size)
            )
            found[-1].keys = list(_keys(found[-1], edge))
        yield found


def _runs(candidates: list[_Candidate]) -> Iterator[list[_Candidate]]:
    run: list[_Candidate] = []
    for candidate in candidates:
        if run and candidate.page - run[-1].page > _APART:
            yield run
            run = []
        run.append(candidate)
    yield run


def drop_running(pages: Sequence[Page]) -> None:
    edges = [edge for at, page in enumerate(pages, 1) if page.spans for edge in _candidates(page, at)]
    by_key: defaultdict[_Key, list[_Candidate]] = defaultdict(list)
    for edge in edges:
        for candidate in edge:
            for key in candidate.keys:
                by_key[key].append(candidate)
    repeated: dict[int, tuple[_Key, _Candidate]] = {}  # by a candidate's identity: why, and the first like it
    for key, alike in by_key.items():
        bare = key[2] is not None and not _rest(key[1])
        for run in _runs(alike):
            enough = 2 if bare or len(pages) <= 4 else 3
            if len(run) >= enough or (bare and key[2] == 0 and run[0].in_margin):
                for candidate in run:
                    if key[2] is not None or id(candidate) not in repeated:
                        repeated[id(candidate)] = key, run[0]
    shown: set[tuple[str, int]] = set()
    for edge in edges:
        depth = next((at for at, each in enumerate(edge) if id(each) not in repeated), len(edge))
        while depth and not edge[depth - 1].set_off and _rest(repeated[id(edge[depth - 1])][0][1]):
            depth -= 1
        for candidate in edge[:depth]:
            (_, pattern, offset), first = repeated[id(candidate)]
            page = pages[candidate.page - 1]
            rest = pattern if offset is None else _rest(pattern)
            # A slide's title may come back later, and then opens a section again.
            once = rest, first.page if candidate.stressed else 0
            _replace(page, candidate.row, rest if once not in shown else "", offset is not None)
            shown.add(once)


def _replace(page: Page, row: Row, text: str, numbered: bool) -> None:
    """Leave of a row only this text, which is all of it unless it held a page number."""
    if text and not numbered:
        return
    first = row[0]
    kept = Span(text, first.left, row[-1].right, first.y, first.size)
    page.spans = [
        kept if span is first else span for span in page.spans if span not in row or (text and span is first)
    ]
