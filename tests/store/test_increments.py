"""What a process carries from commit to commit is what a new process would work out."""

import os
import random

import numpy as np
import pytest
from conftest import scan, snapshot

from findwell.store import selection
from findwell.store.files.catalog import Catalog
from findwell.store.filters import Filters
from findwell.store.keywords import index as keywords
from findwell.store.vectors import cache

WORDS = ["pump", "seal", "lease", "rent", "violin", "harbour", "oven", "flour"]
FILTERS = [
    {},
    {"path": "a"},
    {"path": "*1.*"},
    {"types": ["txt"]},
    {"after": "2021"},
    {"where": {"author": "ann"}},
]


def note(dice):
    front = f"---\nauthor: {dice.choice(['Ann', 'Bo'])}\ndate: {dice.randint(2019, 2023)}-01-02\n---\n"
    return front + " ".join(dice.choices(WORDS, k=dice.randint(2, 9)))


def any_name(dice, count):
    return f"{dice.choice('ab')}/{dice.randrange(count)}.{dice.choice(['md', 'md', 'txt', 'jpg'])}"


def answers(core):
    return [
        core.status(),
        *(core.grep("seal", **own) for own in FILTERS),
        *(
            core.list_files(sort=order, limit=4, **own)
            for own in FILTERS
            for order in ("newest", "name", "largest")
        ),
    ]


def test_after_any_changes(desk, monkeypatch):
    monkeypatch.setattr(cache, "_NEW_ROWS", 3)
    dice = random.Random(0)
    core = desk.indexed({any_name(dice, 12): note(dice) for _ in range(30)})
    for step in range(8):
        desk.write({any_name(dice, 12): note(dice) for _ in range(3)})
        dice.choice(sorted(desk.docs.glob("*/*"))).unlink()
        scan(core) if step % 3 else core.index()
        assert answers(core) == answers(desk.open())
        (folder,), view = core.status().folders, snapshot(core)
        keys = np.frombuffer(view.catalog.keys(), np.int64)
        assert (folder.chunks, folder.pending) == (
            len(keys),
            np.isin(keys, view.vectors.keys, invert=True).sum(),
        )


def test_an_edit_reads_no_other_file_from_the_catalog(desk, monkeypatch):
    core = desk.indexed({f"{n}.md": f"Note {n} on the pump." for n in range(20)})
    monkeypatch.setattr(selection, "_FEW", 0)

    def ask():
        return (
            core.status(),
            core.list_files(),
            core.hybrid_search("pump"),
            core.hybrid_search("pump", path="*.md"),
        )

    ask()
    scan(desk.write({"3.md": "A seal."}).open())
    asked, real = [], Catalog._of_files
    monkeypatch.setattr(Catalog, "_of_files", lambda *own: asked.append(own[-1]) or real(*own))
    ask()
    assert [len(files) for files in asked] == [1, 1]  # for the backlog and for the inventory


@pytest.mark.parametrize("order", ["newest", "oldest", "name", "largest"])
def test_a_page_of_a_listing_is_a_part_of_the_whole(desk, order):
    dice = random.Random(1)
    desk.write({any_name(dice, 30): note(dice) for _ in range(60)})
    for path in desk.docs.glob("*/*"):
        os.utime(path, (moment := dice.choice([1e9, 1.1e9]), moment))
    core = desk.scanned()
    whole = core.list_files(sort=order, limit=500).files
    assert [
        each
        for at in range(0, len(whole), 7)
        for each in core.list_files(sort=order, limit=7, offset=at).files
    ] == whole
    key = {"name": lambda each: each.path, "largest": lambda each: -each.bytes}.get(
        order, lambda each: each.date
    )
    assert [*map(key, whole)] == sorted(map(key, whole), reverse=order == "newest")


@pytest.mark.parametrize("keys_a_lookup", [0, 400])
def test_a_broad_filter_finds_what_an_exact_one_does(desk, monkeypatch, keys_a_lookup):
    """Also where all the best hits lie outside it."""
    files = {f"in/{n}.md": f"The harbour was calm{' and grey' * n}, with one pump." for n in range(20)}
    core = desk.indexed(files | {f"out/{n}.md": f"Pump pump {n}." for n in range(60)})
    desk.config.write_text("[search]\ncandidates = 2")
    questions = [(query, mode) for query in ("pump", "harbour") for mode in ("keyword", "semantic")]

    def ask():
        core = desk.open()
        return core, [core.search(query, mode=mode, path="in", limit=1).results for query, mode in questions]

    _, exact = ask()
    monkeypatch.setattr(keywords, "_MANY_SOURCES", 5)
    monkeypatch.setattr(selection, "_FEW", 0)
    monkeypatch.setattr(selection, "_KEYS_A_LOOKUP", keys_a_lookup)
    core, broad = ask()
    assert isinstance(snapshot(core).select(Filters(("in",))).within, keywords._Broad)
    assert broad == exact and all(exact)
