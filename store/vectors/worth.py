"""Which passages get their vectors first: those that a search by meaning is most likely to be after."""

import re
from collections.abc import Sequence

from ...ingest.code import is_code
from ..records import Passage

_PROSE, _CODE, _DATA = range(3)
_LONG = 50  # passages. A shorter table or list of records was probably written by a person
_LOG = re.compile(r"\.(?:log|out|trace)(?:[.-]\d+)*(?:\.(?:txt|gz|bz2|xz|zst))?$")
_TABLES = (".csv", ".tsv", ".xls", ".xlsx", ".xlsm", ".xlsb", ".ods", ".numbers")
_RECORDS = (".json", ".jsonl", ".ndjson", ".geojson", ".xml", ".yaml", ".yml", ".sql")


def turns(passages: Sequence[Passage]) -> bytes:
    """A number for each passage of one source; the lowest is embedded first.

    Within each kind, every document's first passage goes ahead, so that each can soon be found by meaning.
    """
    if not passages:
        return b""
    source = passages[0].source
    name, is_long = (source.document.member or source.path).lower() + source.type, len(passages) > _LONG
    if _LOG.search(name) or (is_long and name.endswith(_TABLES + _RECORDS)):
        kind = _DATA
    else:
        kind = _CODE if is_code(name) or name.endswith(_RECORDS) else _PROSE
    return bytes(
        2 * (_DATA if is_long and _is_figures(passage.chunk.text) else kind) + (number > 0)
        for number, passage in enumerate(passages)
    )


def _is_figures(text: str) -> bool:
    """Over a third of it is digits. A balance sheet, with a label on each row, has about half that."""
    data = text.encode()
    return 3 * len(data.translate(None, b"0123456789")) < 2 * len(data)
