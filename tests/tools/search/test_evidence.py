"""A file's name and date, a passage's context, and the conventions of code."""

import pytest
from conftest import by_keyword, names
from documents import MAKERS, prose

from findwell.ingest.code import defined_names


def test_a_query_that_is_a_name_or_a_title_finds_that_file(desk):
    core = desk.indexed(
        {
            "Heat pump.md": "Serviced each October. The reset button is behind the flap.",
            "x1.md": "# Loft ladder\n\n" + prose(1, 12),
            "diary.md": "Heat pump, heat pump! And the loft ladder.",
        }
    )
    for query, name in (("heat pump", "Heat pump.md"), ("Loft ladder", "x1.md")):
        answer = core.hybrid_search(query)
        assert names(answer)[0] == by_keyword(core, query)[0] == name and not answer.weak


@pytest.mark.parametrize("where", ["name", "title"])
def test_the_file_of_that_very_name_is_found_among_many_that_add_to_it(desk, where):
    def note(name, number, text):
        return {f"{name}.md": text} if where == "name" else {f"{number + 500}.md": f"# {name}\n\n{text}"}

    others = [
        note(f"Budget {number}", number, "The budget, and the budget again.") for number in range(100, 180)
    ]
    desk.scanned({name: text for each in others for name, text in each.items()})
    core = desk.scanned(last := note("Budget", 999, prose(1, 8)))
    assert by_keyword(core, "budget")[0] == next(iter(last))


def test_files_of_like_names_gain_alike_however_many_they_are(desk):
    files = {f"Invoice {number}.md": f"Paid for the roof, item {number}." for number in range(100, 140)}
    core = desk.scanned(files | {f"{number}.md": "Nothing of note." for number in range(100, 140)})
    hits = core.search("invoice roof", mode="keyword", limit=40).results
    assert len(hits) == 40 and len({hit.score for hit in hits}) == 1


def test_a_photo_is_named_among_hundreds_that_share_a_word_with_it(desk):
    core = desk.scanned({f"IMG_{number}.heic": b"\0" for number in range(1000, 1900)} | {"a.md": "Text."})
    for number in (1000, 1333, 1666, 1899):
        notes = " ".join(core.search(f"IMG_{number}", mode="keyword").notes)
        assert f"Not read, but named like the query: {desk.docs / f'IMG_{number}.heic'}" in notes


def test_a_name_and_a_year_choose_among_reports_that_are_alike(desk):
    def report(seed):
        return "\n\n".join(
            f"Net sales in 2017, 2018 and 2019 rose. {prose(seed * 50 + n, 9)}" for n in range(12)
        )

    files = [f"{firm}_{year}.txt" for firm in ("NORTHWIND", "BLUEHARBOUR") for year in (2017, 2018, 2019)]
    core = desk.indexed({name: report(seed) for seed, name in enumerate(files)})
    assert set(names(core.hybrid_search("What were the net sales of Blue Harbour in FY2018?"))) == {
        "BLUEHARBOUR_2018.txt"
    }
    assert names(core.hybrid_search("Northwind's net sales for 2019"))[0] == "NORTHWIND_2019.txt"
    # Of two years, only the later report knows both.
    assert names(core.hybrid_search("Northwind's net sales, FY17 against FY18"))[0] == "NORTHWIND_2018.txt"


def test_a_date_in_the_query_finds_the_documents_of_that_date(desk):
    files = {
        "2021-04-09.md": "Mended the fence.",
        "2021-09-04.md": "What did I do? Nothing.",
        "trip.md": "---\ndate: 2021-04-20\n---\nTook a train.",
    }
    core = desk.indexed(files)
    assert names(core.hybrid_search("what did I do on 9 April 2021?"))[0] == "2021-04-09.md"
    assert set(names(core.hybrid_search("what did I do in April 2021?", limit=2))) == {
        "2021-04-09.md",
        "trip.md",
    }


def test_a_page_takes_one_place_and_a_heading_alone_is_no_hit(desk):
    pages = [
        (f"Part {page}", [f"The turbine hums. {prose(page * 9 + n, 8)}" for n in range(5)])
        for page in range(3)
    ]
    core = desk.indexed(
        {
            "a.pdf": MAKERS["pdf"](pages),
            "Helm.md": f"## What\n\nIt installs charts. {prose(0, 9)}\n\n## Links\n-\n",
        }
    )
    assert core.status().folders[0].chunks > 7
    found = [hit.page for hit in core.search("turbine", mode="keyword", limit=10).results]
    assert len(found) == len(set(found)) >= 3
    assert "installs charts" in core.hybrid_search("Helm").results[0].text


def test_a_short_section_still_answers(desk):
    core = desk.indexed(
        {"flat.md": f"## Gate code\n\n4826\n\n## Bins\n\n{prose(0, 5)}", "b.md": "The gate was painted."}
    )
    assert "4826" in core.hybrid_search("gate code").results[0].text


CODE = {
    "app/billing.py": "class InvoiceParser:\n    def run(self, text):\n        return text.split()\n",
    "app/cli.py": "from billing import InvoiceParser\n\nInvoiceParser().run(InvoiceParser.__name__)\n",
    "tests/test_billing.py": "def test_it():\n    assert InvoiceParser().run('invoice parser')\n",
    "CHANGELOG.md": "InvoiceParser is new: the invoice parser.",
}


def test_a_definition_comes_first_and_tests_last_unless_they_are_asked_for(desk):
    core = desk.indexed(CODE)
    for found in (names(core.hybrid_search("InvoiceParser")), by_keyword(core, "InvoiceParser")):
        assert found[:2] == ["billing.py", "cli.py"]
    assert names(core.hybrid_search("tests of the invoice parser"))[0] == "test_billing.py"


def test_a_folder_of_school_tests_is_not_code(desk):
    core = desk.indexed(
        {
            "tests/spring.md": "Photosynthesis turns light into sugar.",
            "notes/plants.md": "Plants need light and water.",
        }
    )
    assert names(core.hybrid_search("how does light become sugar?"))[0] == "spring.md"


@pytest.mark.parametrize(
    ("code", "defined"),
    [
        ("async def fetch(url):\n    return get(url)", {"fetch"}),
        ("func (e *Engine) Run(addr string) error {\n\tlisten(addr)\n}", {"Run"}),
        ("pub(crate) trait Service<R> {", {"Service"}),
        ("export const router = make();", {"router"}),
        ("final class Logger implements Sink\n{", {"Logger"}),
        (
            "static int open_socket(int fd,\n    int flags) {\n  struct stat info;\n  if (fd) {",
            {"open_socket"},
        ),
        ("    public static List<T> Query<T>(string sql)\n    {", {"Query"}),
        ("    return compute(a, b);\n    else if (x) {", set()),
    ],
)
def test_definitions_are_known_by_their_layout(code, defined):
    assert defined_names(code) == defined
