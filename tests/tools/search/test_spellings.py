"""Words, numbers and dates that are typed another way than the file has them."""

import random

import pytest
from conftest import by_keyword, names

from findwell.tools.search.other_spellings import _is_one_edit

# The query, the text that it must find, and a rival that shares more of its letters.
CASES = [
    (
        "NL91ABNA0417164300",
        "Pay to NL91 ABNA 0417 1643 00 by Friday.",
        "Pay to NL91 ABNA 0417 1634 00 by Friday.",
    ),
    ("FR76 3000 6000 0112", "Account FR76300060000112 is closed.", "Account FR76 3000 is closed."),
    ("0161 496 0733", "Ring +44 161 496 0733 today.", "Ring 0161 496 0377 today."),
    ("+49 30 9018 2055", "Telefon 030/90182055", "Telefon 030/90182505"),
    ("order 7215", "This is order 00007215.", "This is order 00017215 and order 5."),
    ("000592", "Ticket 592 is closed.", "Ticket 5920 is closed."),
    ("661204", "See AB2031661204.", "See AB2031661240."),
    ("3.870,25", "Summe: 3870,25 Euro", "Summe: 3.780,25 Euro"),
    ("48300", "Le prix est de 48 300 francs.", "Le prix est de 43 800 francs."),
    ("audit 7. Juni 2021", "The audit is on 2021-06-07.", "The audit is on 2021-07-06."),
    ("2019-11-02 wedding", "The wedding: November 2nd, 2019.", "The wedding: 2019-02-11."),
    ("Schröder", "Call Schroeder.", "Call Schneider."),
    ("Jaeger", "Frau Jäger kommt.", "Frau Jansen kommt."),
    ("タナカ", "たなかさんに会う。", "たかださんに会う。"),
    ("電腦", "电脑在桌上。", "电话在桌上。"),
    ("Steuer", "Die Einkommensteuererklärung ist fällig.", "Die Einkommensgrenze ist hoch."),
    ("backup", "The host is eu2backup.", "The host is eu2primary."),
]


def test_each_is_found_first(desk):
    core = desk.indexed(
        {f"{kind}{chr(97 + n)}.txt": case[1 + (kind == "r")] for n, case in enumerate(CASES) for kind in "tr"}
    )
    for number, (query, *_) in enumerate(CASES):
        answer = core.hybrid_search(query)
        assert by_keyword(core, query)[0] == names(answer)[0] == f"t{chr(97 + number)}.txt", query
        assert not answer.notes, query


@pytest.mark.parametrize(
    "spellings",
    [("Müller", "Mueller"), ("護照", "护照"), ("020 7946 0958", "02079460958"), ("0004836", "4836")],
)
def test_an_exact_spelling_still_wins(desk, spellings):
    core = desk.scanned(
        {"a.txt": f"See {spellings[0]}.", "b.txt": f"See {spellings[1]}.", "c.txt": "See nothing."}
    )
    assert [by_keyword(core, query) for query in spellings] == [["a.txt", "b.txt"], ["b.txt", "a.txt"]]


def test_a_typo_is_corrected_from_the_served_folders_alone(desk):
    desk.write({"x.txt": "Ask Halvorsen."}, desk.root / "other").scanned({}, desk.root / "other")
    core = desk.scanned({"a.txt": "Lunch with Wojciechowski.", "b.txt": "Lunch with Adeyemi."})
    answer = core.search("lunch with Wojceichowski", mode="keyword")
    assert names(answer)[0] == "a.txt" and 'searched for "Wojciechowski"' in answer.notes[0]
    assert core.search("Halvorson", mode="keyword").notes == ['Nowhere in the folders: "Halvorson".']


def test_an_ordinary_word_is_not_corrected_into_another(desk):
    core = desk.scanned({"a.txt": "We insured the house."})
    assert by_keyword(core, "horse") == by_keyword(core, "Horse") == []


def test_one_edit_agrees_with_trying_every_edit():
    dice = random.Random(0)
    for _ in range(2000):
        ours, theirs = ("".join(dice.choices("abc", k=dice.randint(1, 4))) for _ in range(2))
        cuts = [(ours[:at], ours[at:]) for at in range(len(ours) + 1)]
        edits = {left + new + right[gone:] for left, right in cuts for new in ("", *"abc") for gone in (0, 1)}
        edits |= {left + right[1::-1] + right[2:] for left, right in cuts}
        assert _is_one_edit(ours, theirs) == (theirs in edits - {ours}), (ours, theirs)
