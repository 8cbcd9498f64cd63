"""The whole ranking, through the tools."""

import math
import random
from statistics import fmean

import pytest
from conftest import names
from documents import prose
from household import FILES, QUESTIONS

from findwell.store import selection
from findwell.store.vectors import cache, table


def test_the_order_of_indexing_changes_no_hit(desk):
    kinds = ("bills/Invoice", "bills/Offer", "house/Invoice", "house/Minutes")
    files = {f"{kinds[n % 4]} {n}.md": prose(n, 2 + n % 5) for n in range(120)}
    queries = [f"{word} {prose(n, 1)[:24]}" for n in range(4) for word in ("invoice", "bills", "House offer")]

    def answers(seed):
        order = random.Random(seed).sample([*files], len(files))
        for path in desk.docs.glob("*/*.md"):
            path.unlink()
        core = desk.open(home=desk.root / f"home{seed}")
        for start in range(0, len(order), 30):
            desk.write({name: files[name] for name in order[start : start + 30]})
            core.index()
        return [
            [(hit.path, round(hit.score, 2)) for hit in answer.results]
            for query in queries
            for answer in (core.search(query, mode="keyword"), core.hybrid_search(query))
        ]

    first = answers(1)
    assert all(first) and first == answers(2)


def test_ndcg_stays_above_its_floor(desk):
    core = desk.indexed(FILES)

    def ndcg(search, **options):
        found = [(names(search(query, limit=10, **options)), right) for query, right in QUESTIONS.items()]
        return fmean(1 / math.log2(hits.index(right) + 2) if right in hits else 0 for hits, right in found)

    keyword, fused = ndcg(core.search, mode="keyword"), ndcg(core.hybrid_search, rerank=False)
    assert keyword > 0.5 and fused > 0.93 and ndcg(core.hybrid_search) > 0.95


@pytest.mark.parametrize("alpha", [0.0, 0.5, 1.0])
def test_a_filter_reaches_what_the_retrievers_would_never_name(desk, alpha):
    desk.config.write_text("[search]\ncandidates = 3")
    better = {f"many/{number}.md": f"Pump seal leak number {number}." for number in range(30)}
    core = desk.indexed(
        {**better, "few/far.txt": f"Holiday plans, with one word about a pump. {'Beach. ' * 30}"}
    )
    assert "far.txt" not in names(core.hybrid_search("pump seal leak", alpha=alpha, limit=10))
    for filters in ({"path": "few"}, {"types": ["txt"]}):
        assert names(core.hybrid_search("pump seal leak", alpha=alpha, limit=1, **filters)) == ["far.txt"]


def test_a_large_index_is_searched_approximately(desk, monkeypatch):
    for module in (cache, table):
        monkeypatch.setattr(module, "EXACT_ROWS", 300)
    monkeypatch.setattr(selection, "_FEW", 300)
    asked, real = [], table.VectorTable.nearest
    monkeypatch.setattr(table.VectorTable, "nearest", lambda *own: asked.append(keys := real(*own)) or keys)
    core = desk.indexed(
        {**FILES, **{f"n{number}.md": f"{number}. {prose(number, 1)}" for number in range(600)}}
    )
    for query in ("what is wrong with my tooth?", "retirement age"):
        assert names(core.search(query))[0] == QUESTIONS[query]
    assert len(asked) == 2 and all(len(keys) >= 40 for keys in asked)


def test_duplicates_collapse_into_the_copy_that_is_current(desk):
    text = "The boiler is serviced each autumn."
    core = desk.scanned({"a.md": text, "bb.md": text, "ccc.md": text, "other.md": "The boiler room is cold."})
    (desk.docs / "a.md").unlink()
    desk.write({"bb.md": "Something else."})
    first, second = core.search("boiler serviced", mode="keyword").results
    assert (first.path, first.stale, first.also_in) == (
        str(desk.docs / "ccc.md"),
        False,
        [str(desk.docs / "bb.md")],
    )
    assert second.path.endswith("other.md")


def test_deleting_the_best_copy_neither_repeats_nor_drops_a_hit(desk):
    text = "The seal is replaced each spring."
    others = {f"{number}.md": f"The pump seal, note {number}." for number in range(4)}
    core = desk.indexed(
        {"pump seal gasket.md": text, "z.md": text, "gasket.md": "Pump seal gasket.", **others}
    )
    (desk.docs / "pump seal gasket.md").unlink()
    for query in ("pump seal gasket replaced", "pump seal gasket spring", "pump gasket"):
        assert sorted(names(core.hybrid_search(query, limit=10))) == sorted([*others, "gasket.md", "z.md"])
