"""Headings, tables, columns and running headers of PDFs."""

import random
import re
from collections import Counter

import pytest
from pdf_maker import BODY, at, flat, lines, make, outline, passages, row, tables

from findwell.ingest.readers.pages import layout
from findwell.ingest.readers.pages.pdf import read

LEFT = [
    "The roof is inspected in the spring",
    "by a firm that the owner picks and",
    "pays for out of the yearly reserve",
    "fund.",
]
RIGHT = [
    "Pets are welcome in the garden but",
    "must be kept on a lead at all times",
    "and may not be left there overnight",
    "alone.",
]


def section(y: float, name: str, size: float = 10, font: str = "B") -> str:
    return at(50, y, name, size, font) + lines(50, y + 22)


def test_larger_type_heads_smaller_type_across_pages():
    first = section(130, "Pumps", 16) + section(230, "Seals", 12) + section(330, "Grease")
    document = read(make(first, lines(50, 130) + section(230, "Motors", 12) + section(330, "Pipes", 16)))
    assert outline(document) == [
        "Pumps",
        "Pumps > Seals",
        "Pumps > Seals > Grease",
        "Pumps > Motors",
        "Pipes",
    ]
    assert next(block for block in document.blocks if block.page == 2).headings == (
        "Pumps",
        "Seals",
        "Grease",
    )


@pytest.mark.parametrize(
    ("names", "depths"),
    [
        (["1 Scope", "1.1 Terms", "1.1.1 Units", "1.2 Parties", "2 Price"], [1, 2, 3, 2, 1]),
        (
            ["Part I. Rules", "Article 1. Aims", "Background", "Article 2. Fees", "Part II. Forms"],
            [1, 2, 3, 2, 1],
        ),
    ],
)
def test_numbers_give_the_levels_where_the_type_is_the_same(names: list[str], depths: list[int]):
    document = read(make("".join(section(130 + 100 * index, name) for index, name in enumerate(names))))
    assert [path.count(" > ") + 1 for path in outline(document)] == depths


def test_a_chapters_number_joins_its_name():
    page = at(50, 130, "Chapter 1", 14, "B") + section(165, "Getting started", 20)
    assert outline(read(make(page))) == ["Chapter 1 Getting started"]


@pytest.mark.parametrize(
    "text",
    [
        "Never open the valve while the motor is still running.",
        "(in thousands)",
        "Table 3: Flow rates",
        "12,400",
    ],
)
def test_not_every_bold_line_is_a_heading(text: str):
    document = read(make(lines(50, 130) + section(200, text)))
    assert outline(document) == [] and text in flat(document)


def test_a_bold_line_within_a_sentence_is_no_heading():
    page = at(50, 130, BODY[0]) + at(50, 142, "Replaced By The Owner", font="B") + lines(50, 154, BODY[1:])
    assert [block.kind for block in read(make(page)).blocks] == ["prose"]


def test_a_cover_and_a_table_of_contents_head_nothing_after_them():
    cover = at(50, 200, "Pump Manual", 30, "B")
    document = read(
        make(cover, section(130, "Contents", 20), section(130, "Seals", 14), section(130, "Oil", 14))
    )
    assert (document.title, outline(document)[-2:]) == ("Pump Manual", ["Seals", "Oil"])


def test_found_headings_go_below_bookmarks():
    pages = section(130, "Pumps", 12) + section(230, "Seals", 14), lines(50, 130) + lines(50, 300)
    document = read(make(*pages, bookmarks=[("Pumps", 1, 110), ("Not printed", 2, 280)]))
    assert outline(document) == ["Pumps", "Pumps > Seals"]
    assert [block.headings for block in document.blocks if block.page == 2] == [
        ("Pumps", "Seals"),
        ("Not printed",),
    ]


def test_a_bookmark_finds_its_line_in_plain_type():
    document = read(
        make(lines(50, 130, [*BODY, "2.1 Spare parts", *BODY]), bookmarks=[("Spare parts", 1, 0)])
    )
    assert [(block.kind, block.headings) for block in document.blocks] == [
        ("prose", ()),
        ("heading", ("Spare parts",)),
        ("prose", ("Spare parts",)),
    ]


@pytest.mark.parametrize("by_column", [False, True])
def test_a_table_keeps_its_empty_cells_in_any_stored_order(by_column: bool):
    rows = [
        ["Item", "Out", "In"],
        ["Rent", "950.00", ""],
        ["Wages", "", "2,100.00"],
        ["Gas", "61.10", "4.00"],
    ]
    cells = [
        (x, 130 + 14 * y, cell)
        for y, each in enumerate(rows)
        for x, cell in zip((50, 250, 350), each, strict=True)
    ]
    page = "".join(at(*cell) for cell in (sorted(cells) if by_column else cells) if cell[2])
    assert tables(make(page)) == [
        ["Item | Out | In", "Rent | 950.00", "Wages |  | 2,100.00", "Gas | 61.10 | 4.00"]
    ]


def test_every_passage_of_a_statement_has_its_heading_and_its_years():
    head = (
        at(50, 130, "Balance sheet", 14, "B")
        + at(275, 160, "At 31 December")
        + row(174, ["", "2031", "2030"])
    )
    first = "".join(row(200 + 14 * n, [f"Asset {n}", f"{n},100", f"({n},200)"]) for n in range(1, 30))
    second = "".join(row(130 + 14 * n, [f"Debt {n}", f"{n},300", "-"]) for n in range(1, 30))
    first, *later = passages(make(head + at(50, 198, "Assets", font="B") + first, second), tokens=64)
    assert "At 31 December" in first.text and "2031 | 2030" in first.text
    assert {chunk.page for chunk in later} == {1, 2}
    assert all(
        re.fullmatch(r"Balance sheet › .*At 31 December.*2031 \| 2030", chunk.section) for chunk in later
    )


def test_a_table_of_words_keeps_its_header_over_the_page_whether_or_not_it_is_repeated():
    header = row(40, ["Name", "Town"], "B")
    pages = ["".join(row(54 + 14 * n, [f"{letter}{n}x", "Leeds"]) for n in range(4)) for letter in "ABCD"]
    for repeated in (header, ""):
        document = read(make(header + pages[0], *(repeated + page for page in pages[1:])))
        assert [(block.header, block.header_at) for block in document.blocks[1:]] == [
            ("Name | Town", 0 if repeated else -1)
        ] * 3


def test_a_new_table_does_not_take_the_header_of_the_one_before():
    def table(y: float, year: str) -> str:
        return row(y, ["Sales", year], "B") + row(y + 14, ["North", "10"]) + row(y + 28, ["South", "20"])

    assert [block.header for block in read(make(table(130, "2031") + table(185, "2030"))).blocks] == [
        "Sales | 2031",
        "Sales | 2030",
    ]


def test_wrapped_cells_and_currency_signs_stay_in_their_cells():
    page = (
        row(130, ["Work", "Remarks", "Cost"], "B", (50, 200, 420))
        + lines(50, 146, ["Repairs to the", "Main Gate"])
        + lines(200, 146, ["Done in May by", "Smith and Sons,", "Leeds"])
        + row(146, ["$", "1,200"], xs=(420, 460))
        + row(186, ["Paint", "None", "80"], xs=(50, 200, 470))
    )
    assert tables(make(page)) == [
        [
            "Work | Remarks | Cost",
            "Repairs to the Main Gate | Done in May by Smith and Sons, Leeds | $ 1,200",
            "Paint | None | 80",
        ]
    ]


def test_a_list_is_no_table():
    page = "".join(
        row(130 + 14 * n, [mark, "Check the oil"], xs=(50, 80)) for n, mark in enumerate(["1.", "(b)", "-"])
    )
    assert flat(read(make(page))) == "1. Check the oil (b) Check the oil - Check the oil"


@pytest.mark.parametrize("columns", [[LEFT, RIGHT], [LEFT, RIGHT, LEFT]])
@pytest.mark.parametrize("by_row", [False, True])
def test_columns_are_read_one_after_the_other(columns: list[list[str]], by_row: bool):
    placed = [
        (30 + 190 * x, 130 + 12 * y, text)
        for x, column in enumerate(columns)
        for y, text in enumerate(column)
    ]
    page = "".join(at(*line) for line in sorted(placed, key=lambda line: line[1] * by_row))
    assert flat(read(make(page))) == " ".join(text for column in columns for text in column)


def test_a_heading_that_is_stored_last_still_heads_its_text():
    document = read(make(lines(50, 130) + lines(50, 260) + at(50, 235, "Seals", 14, "B")))
    assert [block.headings for block in document.blocks] == [(), ("Seals",), ("Seals",)]


@pytest.mark.parametrize("turn", ["0 1 -1 0 612 0", "-1 0 0 -1 612 792", "0 -1 1 0 -180 792"])
def test_a_page_that_lies_on_its_side_has_the_same_layout(turn: str):
    page = section(230, "Seals", 14) + row(330, ["Part", "Price"]) + row(344, ["Ring", "4.50"])
    assert read(make(f"{turn} cm {page}")).blocks == read(make(page)).blocks


@pytest.mark.parametrize(
    "footer", ["{}", "- {} -", "Page {} of 5", "A-{}", "Pump Manual | {}", "Pump Manual, page {}"]
)
def test_a_running_header_is_kept_once_and_page_numbers_not_at_all(footer: str):
    texts = ["Alpha.", "Beta.", "Gamma.", "Delta.", "Omega."]
    pages = [
        at(50, 40, "Pump Manual") + at(50, 200, text) + at(280, 760, footer.format(n))
        for n, text in enumerate(texts, 1)
    ]
    assert flat(read(make(*pages))) == "Pump Manual " + " ".join(texts)


def test_numbers_that_name_something_are_not_page_numbers():
    pages = [
        at(50, 40, f"Invoice {1040 + n}") + lines(50, 200) + at(50, 760, f"Total {7 * n}") for n in range(5)
    ]
    document = read(make(*pages))
    assert all(
        f"Invoice {1040 + n}" in flat(document, n + 1) and f"Total {7 * n}" in flat(document)
        for n in range(5)
    )


def test_a_page_whose_layout_would_lose_text_is_kept_as_stored(monkeypatch: pytest.MonkeyPatch):
    monkeypatch.setattr(layout, "flows", lambda spans: [spans[1:]])
    assert flat(read(make(lines(50, 130)))) == " ".join(BODY)


@pytest.mark.parametrize("seed", range(40))
def test_no_word_is_lost_wherever_it_stands(seed: int, monkeypatch: pytest.MonkeyPatch):
    monkeypatch.setattr(layout, "_length", lambda item: 0)  # so that no fallback hides a loss
    dice = random.Random(seed)
    places = dice.sample(
        [(x, y) for x in range(40, 560, 90) for y in range(130, 400, 13)], dice.randint(1, 120)
    )
    places = sorted(places, key=dice.choice([lambda p: p, lambda p: p[::-1], lambda p: 0]))
    texts = [
        dice.choice(["Seal {}", "{}.50", "({})", "oil {}", "20{}", "{}.", "PUMP {}"]).format(n)
        for n in range(len(places))
    ]
    page = "".join(
        at(*place, text, dice.choice([9, 9, 11]), dice.choice("RRBI"))
        for place, text in zip(places, texts, strict=True)
    )
    document = read(make(page, bookmarks=[(texts[0].strip("()"), 1, 200)]))
    assert Counter(re.findall(r"\w+", flat(document))) == Counter(re.findall(r"\w+", " ".join(texts)))


def test_a_centred_title_in_plain_type_is_a_heading_without_its_remark():
    title = at(175, 130, "Yearly Pump Report") + at(187, 142, "(in thousands)")
    page = title + lines(50, 170) + at(340, 220, "Signed here")
    assert outline(read(make(page))) == ["Yearly Pump Report"]


def test_numbered_clauses_in_columns_that_are_stored_by_row_are_no_table():
    page = "".join(
        row(130 + 12 * n, [f"{n + 1}.1", left, right], xs=(30, 60, 300))
        for n, (left, right) in enumerate(zip(LEFT * 2, RIGHT * 2, strict=True))
    )
    assert flat(read(make(page))).endswith(" ".join(RIGHT * 2))


def test_a_title_is_not_what_happens_to_be_stored_first():
    assert read(make(section(500, "Spare parts") + lines(300, 130) + lines(300, 500))).title == ""


def test_a_column_that_is_empty_on_a_later_page_keeps_its_place():
    first = row(130, ["Payee", "Out", "In"]) + row(144, ["Rent", "950.00"]) + row(158, ["Wages", "", "90.00"])
    second = row(130, ["Refund", "", "12.00"]) + row(144, ["Gift", "", "20.00"])
    last = read(make(first, second)).blocks[-1]
    assert (last.header, last.text) == ("Payee | Out | In", "Refund |  | 12.00\nGift |  | 20.00\n\n")


def test_a_serial_number_that_stands_apart_from_its_label_is_kept():
    document = read(make(*(row(40, ["Invoice no.", str(1040 + n)]) + lines(50, 200) for n in range(5))))
    assert all(str(1040 + n) in flat(document, n + 1) for n in range(5))
