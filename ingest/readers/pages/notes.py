"""Notes on the pages that could not be read in full."""

from collections.abc import Mapping, Sequence
from itertools import groupby


def _name_pages(numbers: Sequence[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda at: at[1] - at[0])]
    spans = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    listed = ", ".join(spans[:20]) + (" and more" if len(spans) > 20 else "")
    return f"pages {listed} are" if len(numbers) > 1 else f"page {listed} is"


def page_notes(faults: Mapping[int, str]) -> list[str]:
    """From what is wrong with each page, by its number. An empty text means nothing is."""
    return [
        f"{_name_pages([number for number in faults if faults[number] == fault])} {fault}"
        for fault in dict.fromkeys(faults.values())
        if fault
    ]
