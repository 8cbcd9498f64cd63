"""The cross-encoder's second opinion on the hits that are close to the best.

Its logit is blended with the fused score: in its own order it loses to no reranking on technical text.
Its work is capped in tokens, not seconds, so that a query always gives the same result.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...ingest.code import is_code
from ...models.protocols import Reranker
from ...store.keywords.analyser import analyse
from ...store.records import embedded_text
from ...text import BYTES_PER_TOKEN, LATIN_SENTENCE_END, OTHER_SENTENCE_END
from .calibrate import confidence
from .hit import Hit, best_first

# A hit further below the best is not read. Where few of the query's words match, as between languages,
# the fused score rests on one retriever, and deserves less trust.
_MARGIN = 0.05
_WIDE_MARGIN = 0.1
_FEW_WORDS = 0.3  # as a keyword score
_WEIGHT = 0.018  # of a logit, in fused score
_WEIGHT_IN_CODE = 0.008  # the cross-encoder has learnt on prose
_SURE = 0.7
_WINDOW_TOKENS = 80
# Below this keyword score, as between languages, the query's words cannot point to the right sentences.
_BLIND = 0.2
_BLIND_TOKENS = 256

# A sentence with its closing space, or failing that a stretch of some 200 characters.
_SENTENCE = re.compile(
    rf".{{1,300}}?(?:{LATIN_SENTENCE_END}|{OTHER_SENTENCE_END}|\n\s*\n|\n(?=\s*[-*|#\d])|\Z)"
    r"|.{1,200}\s|.{1,200}",
    re.DOTALL,
)


def rerank(
    hits: Sequence[Hit], query: str, shares: Mapping[str, float], reranker: Reranker, depth: int
) -> list[Hit]:
    """`shares` gives each stem's part in the query. Reranked hits stay above the rest."""
    margin = _WIDE_MARGIN if hits and hits[0].keyword < _FEW_WORDS else _MARGIN
    close = [hit for hit in hits[:depth] if hit.score >= hits[0].score - margin and not hit.is_echo]
    # With no rival, the cross-encoder could only change whether the hit is weak.
    if not close or (len(close) == 1 and confidence(close[0]) >= _SURE):
        return list(hits)
    scores = reranker.score(query, [_window(hit, shares) for hit in close])
    logits, lowest = dict(zip((hit.match.id for hit in close), scores, strict=True)), min(scores)
    weight = _WEIGHT_IN_CODE if is_code(close[0].copies[0].path) else _WEIGHT
    return best_first(
        [
            hit._replace(
                logit=logits.get(hit.match.id), score=hit.score + weight * logits.get(hit.match.id, lowest)
            )
            for hit in hits
        ]
    )


def _window(hit: Hit, shares: Mapping[str, float]) -> str:
    """The sentences that best cover the query, in their own order and under the passage's headings."""
    passage, tokens = hit.copies[0], _BLIND_TOKENS if hit.keyword < _BLIND else _WINDOW_TOKENS
    sentences = _SENTENCE.findall(passage.chunk.text)
    sizes = [len(sentence.encode()) for sentence in sentences]
    room = BYTES_PER_TOKEN * tokens
    if sum(sizes) > room:
        stems = [shares.keys() & analyse(sentence)[0].split() for sentence in sentences]
        left, worth, chosen = list(range(len(sentences))), dict(shares), list[int]()
        while left and room > 0:
            best = max(left, key=lambda number: sum(worth[stem] for stem in sorted(stems[number])))
            left.remove(best)
            if sizes[best] <= room + 2 * tokens or not chosen:
                chosen.append(best)
                room -= sizes[best]
                for stem in stems[best]:
                    worth[stem] /= 2  # a word that is covered already counts for less
        sentences = [sentences[number] for number in sorted(chosen)]
    return embedded_text(passage.title, replace(passage.chunk, text="".join(sentences)))
