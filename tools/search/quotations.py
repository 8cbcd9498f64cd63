"""A reply's quotation of a mail ranks below that mail, and is still found where the mail is absent."""

import re
from collections.abc import Sequence

from ...store.files.catalog import Catalog
from .hit import Hit, best_first

_QUOTED = 0.75  # of its score, since the mail that it quotes may have missed the candidates
_ECHO = 0.5  # of the score of the mail that it quotes
_WINDOW = 24  # characters, without spaces or punctuation, that two texts must share


def below_originals(hits: Sequence[Hit], catalog: Catalog) -> list[Hit]:
    if not any(hit.match.quoted for hit in hits):
        return list(hits)
    passages = catalog.passages(hit.match.id for hit in hits)
    bare = {id: _bare(passage.chunk.text) for id, passage in passages.items()}
    originals = [(hit, bare.get(hit.match.id, "")) for hit in hits if not hit.match.quoted]

    def demoted(hit: Hit) -> Hit:
        windows = _windows(passages[hit.match.id].chunk.text) if hit.match.id in passages else []
        # Hits come best first, so this is the best of the originals.
        original = next((each for each, text in originals if any(window in text for window in windows)), None)
        if original is None:
            return hit._replace(score=hit.score - (1 - _QUOTED) * abs(hit.score))
        score = min(hit.score, original.score)
        return hit._replace(score=score - (1 - _ECHO) * abs(score), is_echo=True)

    return best_first([demoted(hit) if hit.match.quoted else hit for hit in hits])


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _windows(text: str) -> list[str]:
    """Stretches of a quotation, which a mail program may have wrapped anew. A short line counts whole."""
    lines = [_bare(line) for line in text.splitlines()]
    long = [line[at : at + _WINDOW] for line in lines for at in range(0, len(line) - _WINDOW + 1, _WINDOW)]
    return long + [line for line in lines if _WINDOW // 2 <= len(line) < _WINDOW]
