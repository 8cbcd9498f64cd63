"""Answers before the vectors are made, and the order in which those are made."""

import re

from conftest import assert_whole, names, scan, snapshot

from findwell.store.sync import embed
from findwell.store.sync.progress import time_left
from findwell.tools.search import pipeline

FILES = {
    "river.md": "The bank of the river is muddy after the flood, and the bank path is closed.",
    "savings.md": "My bank pays three percent on the deposit account.",
    "soup.md": "Simmer the leeks for twenty minutes.",
}
QUESTION = "where do I keep money at the bank"


def files_of(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and "-shm" not in path.name}


def test_a_query_ranks_by_meaning_and_writes_nothing(desk, embedded):
    core = desk.scanned(FILES)
    assert names(core.search("bank", mode="keyword"))[0] == "river.md"
    before = files_of(desk.home)
    early = core.hybrid_search(QUESTION, rerank=False)
    assert names(early)[0] == "savings.md" and early.notes[0].startswith("Vectors 0% done")
    assert files_of(desk.home) == before and FILES["savings.md"] in embedded
    assert (
        desk.json("search", "--json", "--no-rerank", QUESTION)["results"][0]["score"]
        == early.results[0].score
    )
    assert files_of(desk.home) == before
    core.hybrid_search(QUESTION)
    core.index()
    assert sorted(embedded) == sorted(FILES.values())  # each once, by the query or by the indexer
    assert core.hybrid_search(QUESTION, rerank=False).results[0] == early.results[0]
    assert_whole(core)


def test_the_vector_of_a_deleted_passage_is_not_handed_over(desk):
    core = desk.scanned(FILES)
    core.hybrid_search(QUESTION)
    (desk.docs / "savings.md").unlink()
    scan(core).index()
    assert snapshot(core).vectors.shape.rows == 2


def test_the_work_is_capped_in_tokens(desk, embedded, monkeypatch):
    monkeypatch.setattr(pipeline, "_EARLY_TOKENS", (100, 100))
    core = desk.scanned({f"{n}.md": f"Pump {n}: " + "check the seal. " * 10 for n in range(30)})
    assert len(core.hybrid_search("pump seal", limit=10).results) == 10
    assert len(embedded) == 4


def test_code_has_a_cap_of_its_own(desk, embedded, monkeypatch):
    monkeypatch.setattr(pipeline, "_EARLY_TOKENS_IN_CODE", (100,))
    core = desk.scanned({f"{n}.py": f"def pump_{n}():\n" + "    check(seal)\n" * 10 for n in range(30)})
    assert len(core.hybrid_search("pump seal", limit=10).results) == 10
    assert len(embedded) == 2


def test_prose_goes_before_code_and_data_goes_last(desk, embedded, monkeypatch):
    monkeypatch.setattr(embed, "_BATCH_SIZES", (1, 1))
    desk.config.write_text("[chunking]\ntokens = 32")

    def essay(word):
        return "\n\n".join(f"{word} {place}: " + "the weather was fine. " * 4 for place in ("first", "later"))

    desk.indexed(
        {
            "a.md": essay("prose"),
            "b.md": essay("prose again"),
            "c.py": "def code():\n    return 1\n",
            "app.log.1": "data: the server started",
            "readings.txt": "\n\n".join(" ".join([str(10_000 + n)] * 15) for n in range(60)),
        }
    )
    kinds = [found[0] if (found := re.search("first|later|code", text)) else "data" for text in embedded]
    assert kinds == ["first"] * 2 + ["later"] * 2 + ["code"] + ["data"] * 61


def test_status_gives_the_time_left_in_any_process(desk):
    desk.indexed(FILES)
    assert desk.json("status", "--json")["notes"] == []
    desk.scanned({"new.md": "A new note."})
    assert re.match(r"The missing vectors take about \d+ seconds", desk.json("status", "--json")["notes"][0])


def test_time_left():
    times = [time_left(pending, 20) for pending in (0, 1, 1000, 15_000, 500_000, 10**7)]
    assert times == [
        "",
        "about 2 seconds",
        "about 50 seconds",
        "about 12 minutes",
        "about 7 hours",
        "about 6 days",
    ]
    assert time_left(5, 0) == ""
