"""Each stage of the ranking alone, on hits made for the purpose."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from findwell.ingest.chunking.chunk import Chunk
from findwell.models.settings import ModelSettings
from findwell.store.keywords.index import Match
from findwell.store.records import FileRecord, Passage
from findwell.tools import readiness
from findwell.tools.search.calibrate import WEAK_BELOW, calibrated
from findwell.tools.search.code import files_first
from findwell.tools.search.feedback import with_feedback
from findwell.tools.search.fuse import fuse
from findwell.tools.search.hit import Hit
from findwell.tools.search.rerank import rerank


def hit(key, keyword=0.0, semantic=None, *, file=None, text="", **more):
    passage = Passage(
        key, key, 0, Chunk(text), FileRecord(f"/{key}.md", ("/",), (0, 0, 0), "").sources()[0, ""]
    )
    return Hit(
        Match(key, file or key, key, keyword, file or key), keyword, semantic, copies=(passage,), **more
    )


def keys(hits):
    return [each.match.key for each in hits]


@pytest.mark.parametrize(("alpha", "order"), [(0, [1, 3, 2]), (0.5, [3, 1, 2]), (1, [2, 3, 1])])
def test_fusion_weighs_the_two_scores_by_alpha(alpha, order):
    fused = fuse([hit(1, 1.0, 0.0), hit(2, 0.0, 0.8), hit(3, 0.7, 0.6)], "score", alpha)
    assert keys(fused) == order
    assert fused[order.index(3)].score == pytest.approx((1 - alpha) * 0.9 * 0.7 + alpha * 0.6)


def test_rrf_counts_ranks_and_not_the_size_of_a_lead():
    hits = [hit(1, 9.0, 0.1), hit(2, 0.5, 0.5), hit(3, 0.4, 0.4), hit(4, 0.1, 0.3)]
    assert (keys(fuse(hits, "score", 0.5))[0], keys(fuse(hits, "rrf", 0.5))[0]) == (1, 2)


def test_a_hit_with_no_vector_is_taken_to_be_as_close_as_its_like():
    assert keys(fuse([hit(1, 0.3, 0.6), hit(2, 0.35), hit(3, 0.1, 0.6)], "score", 0.5)) == [2, 1, 3]


def test_in_code_a_files_later_passages_must_beat_other_files_clearly():
    hits = [
        hit(1, file=9, score=0.9),
        hit(2, file=9, score=0.8),
        hit(3, file=9, score=0.61),
        hit(4, score=0.6),
    ]
    assert keys(files_first(hits)) == [1, 4, 2, 3]


def test_feedback_lifts_what_is_like_the_leaders_and_never_above_them():
    directions = {1: [1, 0.1, 0], 2: [1, 0, 0.1], 3: [1, 0, 0], 4: [0, 1, 0], 5: [0, 0, 1], 6: [1, 0.1, 0.1]}
    hits = [hit(key, vector=np.float32(own), score=1 - key / 50) for key, own in directions.items()]
    after = with_feedback(hits)
    assert keys(after)[:4] == [1, 2, 3, 6] and after[3].score < after[2].score == hits[2].score
    assert keys(with_feedback([*hits, hit(7)]))[:4] == [1, 2, 3, 6]  # also while a vector is missing
    assert keys(with_feedback([*hits, hits[0]._replace(score=0.5)]))[:4] == [1, 2, 3, 6]  # or a copy trails


@pytest.fixture
def reranker():
    return readiness.load_reranker(ModelSettings())


def test_reranking_reorders_close_hits_and_leaves_distant_ones_unread(reranker):
    answer = "The rent is due on the first day of each month."
    hits = [
        hit(1, text="Rent a boat by the hour.", score=0.52),
        hit(2, text=answer, score=0.5),
        hit(3, text=answer, score=0.1),
    ]
    after = rerank(hits, "When is the rent due?", {}, reranker, 8)
    assert keys(after) == [2, 1, 3] and after[0].logit > 0 > after[1].logit and after[2].logit is None


def test_the_reranker_is_shown_the_sentences_that_hold_the_query(reranker):
    filler = "The garden gate was painted green last spring. " * 12
    texts = filler * 2, f"{filler}The rent is due on the first day of each month. {filler}"
    hits = [hit(key, 0.9, text=text, score=0.5) for key, text in enumerate(texts, 1)]
    assert keys(rerank(hits, "When is the rent due?", {"rent": 0.5, "due": 0.5}, reranker, 8)) == [2, 1]


def test_confidence_tells_an_answer_from_a_stray_hit_with_any_evidence():
    for good, stray in (
        (hit(1, 0.9), hit(1, 0.1)),
        (hit(1, 0.9, logit=4.0), hit(1, 0.1, logit=-8.0)),
        (hit(1, 0.6, 0.6), hit(1, 0.1, 0.1)),
        (hit(1, 0.0, 0.4, logit=4.0), hit(1, 0.1, 0.2, logit=-8.0)),
    ):
        assert calibrated([stray])[0].confidence < WEAK_BELOW < calibrated([good])[0].confidence


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.floats(0, 2), st.none() | st.floats(0, 1)), max_size=12),
    st.sampled_from(["score", "rrf"]),
)
def test_no_stage_loses_or_repeats_a_hit_and_confidence_never_rises(scores, fusion):
    found = [
        hit(key, *own, file=key % 3 + 1, vector=np.float32([key, 1, key % 2]))
        for key, own in enumerate(scores)
    ]
    hits = calibrated(files_first(with_feedback(fuse(found, fusion, 0.5))))
    confidences = [each.confidence for each in hits]
    assert sorted(keys(hits)) == keys(found) and confidences == sorted(confidences, reverse=True)


def test_pages_get_no_feedback():
    vectors = np.eye(3, dtype=np.float32)[[0, 0, 0, 1, 2, 0]]
    hits = [hit(key, vector=vector, score=1 - key / 100) for key, vector in enumerate(vectors, 1)]
    pages = [each._replace(match=each.match._replace(page=7)) for each in hits]
    assert (keys(with_feedback(hits))[3], with_feedback(pages)) == (6, pages)
