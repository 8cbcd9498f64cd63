"""`grep`, against a plain search of the files line by line."""

import random
import re
from pathlib import Path

import pytest
from documents import MAKERS

from findwell import UsageError
from findwell.store.files import texts

WORDS = [
    "pump",
    "Pump",
    "seal",
    "Straße",
    "ÉTÉ",
    "été",
    "мир",
    "Мирный",
    "東京",
    "٢٠١٩",
    "42",
    "a.b",
    "[x]",
    "e_1",
    "  ",
    "\t",
]
EXPRESSIONS = [
    r"^pump", r"seal$", r"\w{6}", r"\d\d", r"pump\s+seal", r"^$", r"\s$", r"\bмир\b",
    r"\b(?:été|seal)\b", r"[^a-z ]{3}", r"^\W", r"[\d_]1", r"x*",
    r"\Apump|42\Z", r"seal[^x]*pump", r"[]x]\]", r"\D\d{2}\b", r"\S{3}\.",
]  # fmt: skip


def random_text(dice):
    def line():
        return " ".join(dice.choices(WORDS, k=dice.choice([0, 1, 3, 8, 90])))

    return "\n".join(line() for _ in range(dice.randrange(25))) + dice.choice(["", "\n", "\n\n", " \n"])


@pytest.mark.parametrize("seed", range(3))
def test_the_lines_are_those_of_a_plain_search(desk, monkeypatch, seed):
    monkeypatch.setattr(texts, "_BLOCK_BYTES", 300)
    monkeypatch.setattr(texts, "_MOST_BYTES", 900)
    desk.config.write_text("[chunking]\ntokens = 16")  # so that many matches span two passages
    dice = random.Random(seed)
    files = {
        f"{dice.choice(['', 'a/', 'a b/'])}{number}.{dice.choice(['txt', 'md', 'py'])}": random_text(dice)
        for number in range(12)
    }
    core = desk.scanned(files)
    lines = [
        (name, number, line)
        for name in sorted(files, key=lambda name: name.split("/"))
        for number, line in enumerate(files[name].splitlines(), 1)
    ]
    strings = [
        line[dice.randrange(len(line)) :][: dice.choice([2, 9, 150])]
        for *_, line in dice.sample([each for each in lines if each[2]], 25)
    ]
    for pattern, regex in [*((each, False) for each in strings), *((each, True) for each in EXPRESSIONS)]:
        exact, offset = dice.random() < 0.5, dice.choice([0, 0, 3])
        plain = re.compile(pattern if regex else re.escape(pattern), 0 if exact else re.IGNORECASE)
        expected = [each for each in lines if plain.search(each[2])]
        found = core.grep(pattern, regex=regex, case_sensitive=exact, limit=40, offset=offset)
        assert (found.total, found.files) == (len(expected), len({name for name, *_ in expected})), pattern
        for match, (name, number, line) in zip(found.matches, expected[offset : offset + 40], strict=True):
            assert (match.path, match.line) == (str(desk.docs / name), number), pattern
            assert (
                match.text == line
                if len(line) <= 200
                else match.text.strip("…") in line and len(match.text) <= 202
            )


@pytest.mark.parametrize("extension", ["pdf", "docx", "eml"])
def test_extracted_text_has_no_line_but_a_citation_and_an_id(desk, extension):
    core = desk.scanned(
        {f"a.{extension}": MAKERS[extension]([("Faults", ["Code E04 is a blockage.", "E07 is not."])])}
    )
    (match,) = core.grep("code e04").matches
    assert (match.line, match.page, match.text) == (
        None,
        1 if extension == "pdf" else None,
        "Code E04 is a blockage.",
    )
    assert match.citation.startswith(f"a.{extension}, ") and match.text in core.read(match.id).text


def test_a_long_line_is_cut_around_its_match_and_a_deleted_file_is_not_counted(desk):
    core = desk.scanned({"a.txt": "word " * 900 + "needle " + "word " * 900, "b.txt": "needle"})
    (desk.docs / "b.txt").unlink()
    found = core.grep("NEEDLE")
    assert (found.total, Path(found.matches[0].path).name) == (1, "a.txt")
    assert re.fullmatch("….{90,100}needle.{90,100}…", found.matches[0].text)


def test_no_pattern_backtracks(desk):
    core = desk.scanned({f"{'a' * 100}/{'a' * 100}.txt": "a" * 5000 + "!"})
    assert core.grep("(a+)+$", regex=True).total == 0
    for path in ("*" * 40 + ".pdf", "*a" * 40 + "b", "**/" * 40 + "b", "{a,b}" * 8):
        assert core.grep("a", path=path).total == 0


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"pattern": "f(x", "regex": True}, "not an RE2 expression"),
        ({"pattern": "(?<=a)b", "regex": True}, "look-around"),
        ({"pattern": ""}, "is empty"),
        ({"pattern": "a\nb"}, "within lines"),
        ({"pattern": "a", "limit": 501}, "500"),
        ({"pattern": "a", "after": "last week"}, "ISO date"),
        ({"pattern": "a", "where": "anna"}, '{"from": "anna"}'),
        ({"pattern": "a", "path": "{a,b}" * 20}, "choices"),
    ],
)
def test_bad_input_gets_one_sentence(desk, arguments, says):
    with pytest.raises(UsageError, match=re.escape(says)):
        desk.scanned({"a.md": "text"}).call("grep", arguments)
