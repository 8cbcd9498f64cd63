"""Points from a search to the files whose content is not read, such as a photo, but whose name fits."""

from ...store.files.derive import unread_name
from ...store.filters import Filters
from ...store.records import Source
from ...text import printable
from ..freshness import OnDisk
from ..view import View
from .query_terms import telling_stems

_LOOKED_AT = 200
_NAMED = 3


def unread_notes(view: View, query: str, filters: Filters) -> list[str]:
    snapshot, asked = view.snapshot, telling_stems(query)
    fitting: list[tuple[float, Source]] = []
    for source in snapshot.catalog.unread_named(asked, snapshot.folders, _LOOKED_AT):
        stems = {stem for stem in telling_stems(unread_name(source)) if stem in asked or not stem.isdigit()}
        shared = len(stems & asked)
        # Half of the name and a third of the query, or all of the query.
        fits = shared == len(asked) or (2 * shared >= len(stems) and 3 * shared >= len(asked))
        if shared and fits and (not filters or snapshot.found(filters).holds(source)):
            fitting.append((shared / len(stems | asked), source))
    best = [source for _, source in sorted(fitting, key=lambda each: (-each[0], each[1].path))][:_NAMED]
    states = view.freshness.check(best)
    names = [
        " › ".join(filter(None, (printable(each.path), each.document.member)))
        for each in best
        if states[each.path] is not OnDisk.DELETED
    ]
    return [f"Not read, but named like the query: {'; '.join(names)}."] if names else []
