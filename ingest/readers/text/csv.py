"""CSV and TSV. The text stays verbatim: it is parsed only for its header and its records' ends."""

import csv
import re
from itertools import accumulate, islice, zip_longest

from ...document import Document
from ..builder import Builder, header_index, row_line
from ..decoding import decode_noting

_LINE = re.compile(r".*\n|.+")
_QUOTED = re.compile(r'"[^"]*"')
_NUMBER = re.compile(r"(?!(?:19|20)\d\d$)\W{0,2}\d[\d\W]*+")  # a year may well name a column

csv.field_size_limit(2**31 - 1)  # one for the whole process; the limit on a file's size stands in for it


def _names(rows: list[list[str]]) -> list[str]:
    """The columns' names. A first row with gaps above a row of words names groups of columns."""
    if len(rows) < 2 or any(_NUMBER.fullmatch(cell.strip()) for cell in rows[1]):
        return rows[0]
    names: list[str] = []
    group, spans = "", False
    for upper, lower in zip_longest(rows[0], rows[1], fillvalue=""):
        group = upper or group
        spans = spans or bool(group and lower and not upper)
        names.append(f"{group} {lower}" if lower else upper)
    return names if spans else rows[0]


def read(data: bytes) -> Document:
    text, note = decode_noting(data)
    lines: list[str] = _LINE.findall(text)
    starts = [0, *accumulate(map(len, lines))]
    # Commas come last, since they are also the decimal mark of files that use the others.
    sample = _QUOTED.sub("", "".join(lines[:20])[:100_000]).split("\n")
    delimiter = max("\t;|,", key=lambda mark: sum(mark in line for line in sample))
    records = csv.reader(lines, delimiter=delimiter)
    top = [(cells, records.line_num) for cells in islice(records, 20)] or [([], 0)]
    widths = [sum(bool(cell.strip()) for cell in cells) for cells, _ in top]
    index = header_index(widths)
    header = row_line(_names([cells for cells, _ in top[index : index + 2]])) if widths[index] > 1 else ""
    header_at = starts[top[index - 1][1]] if index else 0

    builder = Builder()
    records = csv.reader(lines if '"' in text else (), delimiter=delimiter)
    done = first = 0
    for _ in records:
        if records.line_num > first + 1:  # a record of several lines is a block, so that it stays whole
            for end in starts[first], starts[records.line_num]:
                builder.add(text[done:end], "table", header, header_at - done)
                done = end
        first = records.line_num
    builder.add(text[done:], "table", header, header_at - done)
    return builder.document(note, verbatim=True)
