"""Spreadsheets: their rows, their values as shown, their merged cells and their headers."""

from datetime import date
from io import BytesIO
from pathlib import Path

import pytest
from documents import chunks_of, odf
from office_files import fods, spreadsheetml, xls, xlsb, xlsx
from xlsxwriter import Workbook

from findwell.ingest.readers.office.cells import show

WRITERS = {"a.xlsx": xlsx, "a.xls": xls, "a.xlsb": xlsb, "a.fods": fods, "export.xls": spreadsheetml}
FIGURES = [[f"Part {n}", n, 2, 3, 4] for n in range(150)]
every_format = pytest.mark.parametrize("name", WRITERS)


def sheet(folder, name, grid, merges=()):
    return chunks_of(folder, name, WRITERS[name]({"Sales": grid}, merges))


@every_format
def test_rows_keep_their_numbers(tmp_path, name):
    (chunk,) = sheet(tmp_path, name, [[], [], [None, "Tür", -3], [], [None, "東京", 1.5]])
    assert (chunk.place, chunk.text) == ("Sales, rows 3-5", "Tür | -3\n東京 | 1.5")


@every_format
def test_a_cell_merged_down_is_in_each_of_its_rows(tmp_path, name):
    rows = [[{0: "North", 100: "South"}.get(n), f"Shop {n}", n] for n in range(201)]
    chunks = sheet(tmp_path, name, [["Region", "Shop", "Sum"], *rows], [(1, 0, 100, 0), (101, 0, 200, 0)])
    lines = [line for chunk in chunks for line in chunk.text.splitlines()]
    assert [line.partition("|")[0] for line in lines[1:]] == ["North "] * 100 + ["South "] * 100 + [""]


@every_format
@pytest.mark.parametrize(
    "merges", [(), [(0, 1, 0, 2), (0, 3, 0, 4)], [(0, 0, 1, 0), (0, 1, 0, 2), (0, 3, 0, 4)]]
)
def test_a_header_of_two_rows_reaches_every_passage(tmp_path, name, merges):
    top = [["Part", 2023, None, 2024], [None, "Units", "Cost", "Units", "Cost"]]
    _, *rest = sheet(tmp_path, name, top + FIGURES, merges)
    assert {chunk.section for chunk in rest} == {
        "Sales › Part | 2023 Units | 2023 Cost | 2024 Units | 2024 Cost"
    }


@every_format
def test_a_merged_title_and_bands_govern_the_rows_below(tmp_path, name):
    grid = [["Stock"], ["Part", *"ABCD"], ["North"], *FIGURES, ["South"], *FIGURES, ["Figures are rounded."]]
    _, *rest = sheet(tmp_path, name, grid, [(row, 0, row, 4) for row in (0, 2, 153, 304)])
    for chunk in rest:
        band = "North" if int(chunk.place.split()[-1].partition("-")[0]) < 154 else "South"
        assert chunk.section == f"Sales › Stock › {band} › Part | A | B | C | D"
    assert rest[-1].place.endswith("305")


@pytest.mark.parametrize(
    ("top", "body", "header"),
    [
        ([["Part", "Mass", "Size"], [None, "kg", "mm"]], ["Bolt", 1, 2], "Part | Mass kg | Size mm"),
        ([["Item", 2023, 2023], ["Name", "Low", "High"]], ["Bolt", 1, 2], "Item Name | 2023 Low | 2023 High"),
        ([["Name", "Age"], ["Bo", "unknown"]], ["Ana", 31], "Name | Age"),
        ([["Name", "City", "Job"], [None, "Bern", "Cook"]], ["Ana", "Rome", "Cook"], "Name | City | Job"),
        ([["Day", "Monday"], ["Part", *"ABCD"]], ["Bolt", 1, 2, 3, 4], "Part | A | B | C | D"),
        ([[None, "Plan", None], ["Part", "Low", "High"]], ["Bolt", 1, 2], "Part | Low | High"),
    ],
)
def test_which_rows_make_the_header_where_nothing_is_merged(tmp_path, top, body, header):
    assert sheet(tmp_path, "a.xlsx", top + [body] * 200)[-1].section == f"Sales › {header}"


def test_a_cell_merged_down_from_the_first_row(tmp_path):
    grid = [["North", "Bolt", 1], *([None, "Nut", n] for n in range(300))]
    assert sheet(tmp_path, "a.xlsx", grid, [(0, 0, 300, 0)])[-1].text.endswith("North | Nut | 299")


def test_a_first_row_of_words_is_not_taken_into_a_merged_header(tmp_path):
    grid = [["Name", None, "City"], *[["Ana", "Lee", "Bern"]] * 200]
    assert sheet(tmp_path, "a.xlsx", grid, [(0, 0, 0, 1)])[-1].section == "Sales › Name | | City"


def test_a_long_merged_text_is_repeated_in_short(tmp_path):
    grid = [["Note", "Sum"], ["word " * 2000, 0], *([None, n] for n in range(500))]
    assert sum(len(chunk.text) for chunk in sheet(tmp_path, "a.xlsx", grid, [(1, 0, 1_000, 0)])) < 80_000


@pytest.mark.parametrize(("name", "write"), [("a.xls", xls), ("a.xlsb", xlsb)])
def test_binary_workbooks_show_dates_as_formatted(tmp_path, name, write):
    (chunk,) = chunks_of(tmp_path, name, write({"Log": [[45356]]}, code="d mmmm yyyy"))
    assert (chunk.text, chunk.aliases) == ("5 March 2024", "2024-03-05")


def test_a_line_end_is_white_space_in_a_text_and_in_a_formulas_result(tmp_path):
    with Workbook(buffer := BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Elm\rStreet")
        sheet.write_formula(0, 1, "=A1", None, "Elm\rStreet")
    assert chunks_of(tmp_path, "a.xlsx", buffer.getvalue())[0].text == "Elm Street | Elm Street"


def test_a_page_header_is_read_without_its_codes(tmp_path):
    with Workbook(buffer := BytesIO()) as book:
        book.add_worksheet().set_header('&L&"Arial,Bold"&12R&&D only&RPage &P of &N')
    assert [chunk.text for chunk in chunks_of(tmp_path, "a.xlsx", buffer.getvalue())] == ["R&D only"]


@pytest.mark.parametrize("from_1904", [False, True])
def test_sheets_cite_true_rows_and_show_dates(tmp_path: Path, from_1904: bool):
    with Workbook(buffer := BytesIO(), {"date_1904": from_1904, "default_date_format": "d mmm yyyy"}) as book:
        sheet = book.add_worksheet("Sales")
        sheet.write("B2", "Orders by day")
        sheet.write_row("B4", ["Order", "Day"])
        for row in range(6, 300, 2):
            sheet.write_row(f"B{row}", [row, date(1900 + row, 3, 5)])
        sheet.write_row("B310", ["Region", "Total"])
        for row in range(311, 500):
            sheet.write_row(f"B{row}", [row, 0.5], book.add_format({"num_format": "0"}))
        sheet.write_comment("C8", "Paid late")
        sheet.insert_textbox("F2", "Draft")
    first, *rest, comment, box = chunks_of(tmp_path, "a.xlsx", buffer.getvalue())
    assert first.text.startswith("Orders by day\nOrder | Day\n6 | 5 Mar 1906\n")
    for chunk in rest:
        rows = [int(line.split()[0]) for line in chunk.text.splitlines() if line[:1].isdigit()]
        assert chunk.place == f"Sales, rows {310 if rows[0] == 311 else rows[0]}-{rows[-1]}"
        assert chunk.aliases.split() == [f"{1900 + row}-03-05" for row in rows if row < 300]
    assert (rest[0].section, rest[-1].section) == ("Sales › Order | Day", "Sales › Region | Total")
    assert (comment.place, comment.text, box.text) == ("Sales, comments, row 8", "Paid late", "Draft")


def test_repeated_rows_keep_their_numbers(tmp_path: Path):
    empty = '<table:table-row table:number-rows-repeated="999999"><table:table-cell/></table:table-row>'
    cell = (
        '<table:table-cell office:date-value="2024-03-05T00:00:00"><text:p>5.3.24</text:p></table:table-cell>'
    )
    body = (
        f'<table:table table:name="Log">{empty}<table:table-row>{cell}</table:table-row>{empty}</table:table>'
    )
    (chunk,) = chunks_of(tmp_path, "a.ods", odf("spreadsheet", body))
    assert (chunk.place, chunk.text, chunk.aliases) == ("Log, row 1000000", "5.3.24", "2024-03-05")


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (-1234567.891, "#,##0.00", "-1,234,567.89"),
        (-1234.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "($1,234.50)"),
        (12.5, r"_-* #,##0.00\ [$€-407]_-;\-* #,##0.00\ [$€-407]_-", "12.50 €"),
        (0, '#,##0;-#,##0;"nil"', "nil"),
        (123, "00000", "00123"),
        (2.675, "0.00", "2.68"),
        (0.125, "0%", "13%"),
        (12345.678, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (12_500_000, '0.0,,"M"', "12.5M"),
        (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (45000, "[$-409]ddd, d mmmm yy;@", "Wed, 15 March 23"),
        (45000.5, 'yyyy"年"m"月"d"日" hh:mm', "2023年3月15日 12:00"),
        (1, "yyyy-mm-dd", "1900-01-01"),
        (0.75, "h:mm AM/PM", "6:00 PM"),
        (1.5, "[h]:mm", "36:00"),
        (0.0012345, "mm:ss.0", "01:46.7"),
    ],
)
def test_numbers_are_as_a_spreadsheet_shows_them(value: float, code: str, shown: str):
    assert show(value, code)[0] == shown
