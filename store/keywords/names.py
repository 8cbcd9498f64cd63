"""The words by which a document is named: those of its file's name and its folders."""

from functools import lru_cache
from typing import NamedTuple

from ..records import Source
from .analyser import tokens
from .spellings import pieces_of

# A file of such a name stands for its folder.
_GENERIC = frozenset({"index", "mod", "__init__", "main", "lib", "readme"})


class Names(NamedTuple):
    own: frozenset[str]
    folders: frozenset[str]


@lru_cache(maxsize=4096)
def name_stems(text: str) -> frozenset[str]:
    """Letters and digits count apart, as names are run together: 2023Q2, report2018."""
    stems: set[str] = set()
    for token in tokens(text):
        if token.kind == "word" and not (token.stem.isalpha() or token.stem.isdigit()):
            stems.update(each.stem for piece in pieces_of(token.stem) for each in tokens(piece))
        elif token.kind in ("word", "pair"):
            stems.add(token.stem)
    return frozenset(stems)


def names_of(source: Source, folder: str) -> Names:
    """`folder` is the indexed one, whose own name says nothing of a file in it."""
    *folders, name = source.path_below(folder).split("/")
    own = name.rpartition(".")[0] or name
    if source.part and not source.document.member:  # a mail or an event; its file is only where it is kept
        folders, own = [*folders, own], ""
    elif folders and own.lower() in _GENERIC:
        own = folders.pop()
    return Names(name_stems(own), name_stems(" ".join(folders)))
