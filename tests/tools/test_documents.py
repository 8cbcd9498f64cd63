"""Dates, fields and parts of files: the filters, `list_files`, `sort`, and what the notes point out."""

import json
import os
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path

import pytest
from conftest import by_keyword, names
from documents import zipped

from findwell import to_json
from findwell.ingest.dates import iso_day


def mail(sender, day, subject, body, attachment=None, to="ben@example.com"):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, to, subject
    message["Date"] = datetime.fromisoformat(f"{day}T12:00+00:00")
    message.set_content(body)
    if attachment:
        message.add_attachment(attachment[1].encode(), "application", "octet-stream", filename=attachment[0])
    return message.as_string()


def dated(desk, days):
    for name, day in days.items():
        os.utime(desk.docs / name, (datetime.fromisoformat(f"{day}T12:00").timestamp(),) * 2)
    return desk


def citations(listed):
    return [file.citation for file in listed.files]


MAILBOX = "".join(
    f"From x Mon Jan  5 10:00:00 2026\n{each}\n"
    for each in (
        mail("Anna Lind <anna@example.com>", "2026-01-05", "Budget", "The budget is 120."),
        mail(
            "Joanna Ek <jo@example.com>",
            "2026-05-12",
            "Offer",
            "The budget is tight.",
            ("sums.csv", "budget,155\n"),
        ),
        mail("Anna Lind <anna@example.com>", "2026-09-03", "Meeting", "We settle the budget on Friday."),
    )
)


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("2024-03-05 notes.md", "2024-03-05"), ("scan_20240305_101500.pdf", "2024-03-05"),
        ("Brief 5.3.2024.docx", "2024-03-05"), ("March 5th, 2024.md", "2024-03-05"),
        ("5 de marzo de 2024.txt", "2024-03-05"), ("2024年3月5日.md", "2024-03-05"),
        ("bill 25-03-2024.pdf", "2024-03-25"), ("bill 03-05-2024.pdf", ""), ("report 2024.pdf", ""),
        ("2024-13-45.md", ""), ("order 9202403051.pdf", ""),
    ],
)  # fmt: skip
def test_a_name_gives_a_date_only_if_it_is_whole_and_unambiguous(name, day):
    assert iso_day(name) == day


def test_a_document_takes_the_first_date_that_it_has(desk):
    files = {
        "2020-01-01 a.eml": mail("a@example.com", "2021-02-03", "Hi", "text"),
        "2020-01-01 b.md": "---\ndate: 2022-02-03\n---\ntext",
        "2020-01-01 c.md": "text",
        "d.md": "text",
    }
    core = dated(desk.write(files), dict.fromkeys(files, "2019-06-07")).scanned()
    assert [file.date for file in core.list_files(sort="name").files] == [
        "2021-02-03",
        "2022-02-03",
        "2020-01-01",
        "2019-06-07",
    ]
    assert citations(core.list_files(after="2020-01-01", before="2022-02-03")) == [
        "2020-01-01 a.eml",
        "2020-01-01 c.md",
    ]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"where": {"From": "LIND anna"}}, {"Budget", "Meeting"}),
        ({"where": {"from": "anna", "to": "ben@example.com"}, "after": "2026-02"}, {"Meeting"}),
        ({"where": {"from": "ann"}}, set()),
        ({"before": "2026-05-12"}, {"Budget"}),
        ({"types": ["csv"]}, {"Offer"}),
    ],
)
def test_each_mail_of_a_mailbox_is_filtered_by_itself_in_every_tool(desk, filters, expected):
    core = desk.indexed({"inbox.mbox": MAILBOX})
    hits, lines = core.hybrid_search("budget", **filters).results, core.grep("budget", **filters).matches
    assert (
        {hit.title for hit in hits} == {file.title for file in core.list_files(**filters).files} == expected
    )
    assert {line.citation.split(", ")[1] for line in lines} == expected
    if "types" in filters:
        assert [hit.text for hit in hits] == ["budget,155"] and hits[0].date == "2026-05-12"


def test_a_list_of_mails_that_is_cut_counts_the_senders(desk):
    assert (
        "Anna Lind <anna@example.com> 2; Joanna"
        in desk.scanned({"inbox.mbox": MAILBOX}).list_files(limit=1).notes[0]
    )


def test_an_unknown_field_lists_those_there_are(desk):
    core = desk.scanned({"inbox.mbox": MAILBOX})
    for tool, first in ((core.hybrid_search, "budget"), (core.grep, "budget"), (core.list_files, "")):
        assert (
            tool(first, where={"sender": "anna"}).notes[-1]
            == "No document has the field 'sender'; the fields are from, to."
        )


def test_a_tag_matches_itself_and_those_below_it(desk):
    core = desk.scanned(
        {
            "a.md": "Roof. #house/repairs",
            "b.md": "---\ntags: [House]\ndone: true\n---\nx",
            "c.md": "#household",
        }
    )
    assert citations(core.list_files(where={"tags": "#house"}, sort="name")) == ["a.md", "b.md"]
    assert citations(core.list_files(where={"tags": "house/repairs"})) == ["a.md"]
    assert citations(core.list_files(where={"done": True})) == ["b.md"]


def test_fields_are_cut_but_keep_the_sender(desk):
    many = ", ".join(f"person{number}@example.com" for number in range(80))
    (hit,) = (
        desk.scanned({"a.eml": mail("anna@example.com", "2026-01-05", "Hi", "text", to=many)})
        .search("text", mode="keyword")
        .results
    )
    assert (
        hit.fields["from"] == "anna@example.com"
        and len(json.dumps(hit.fields, ensure_ascii=False).encode()) <= 200
    )


def test_members_of_an_archive_are_documents(desk):
    core = desk.scanned(
        {
            "taxes.zip": zipped(
                {"2025/refund.txt": "A refund of 412.", "passport.heic": b"\0", "b.md": "# Other"}
            )
        }
    )
    (hit,) = core.search("refund", mode="keyword", types=["txt"]).results
    assert (hit.path, hit.citation, hit.lines) == (
        str(desk.docs / "taxes.zip"),
        "taxes.zip › 2025/refund.txt",
        None,
    )
    assert core.read(hit.id).text == core.read(path=hit.citation).text == "A refund of 412."
    listed = core.list_files(sort="name")
    assert [(file.citation, bool(file.skipped)) for file in listed.files] == [
        ("taxes.zip › 2025/refund.txt", False), ("taxes.zip › b.md", False),
        ("taxes.zip › passport.heic", True),
    ]  # fmt: skip
    assert "taxes.zip › passport.heic" in core.search("passport", mode="keyword").notes[0]


def test_a_quotation_ranks_below_its_mail_and_is_found_without_it(desk):
    line = "The gate code for the allotment changes to 4826 on Saturday."
    original = mail(
        "a@example.com",
        "2024-03-05",
        "Allotment",
        f"Hello all,\n\n{line} " + "Please return the tools. " * 25,
    )
    replies = {
        f"re{n}.eml": mail(
            "b@example.com", "2024-03-06", "Re: Allotment", f"Thanks {n}!\n\nOn Tuesday, A wrote:\n> {line}\n"
        )
        for n in range(3)
    }
    core = desk.indexed({"original.eml": original, **replies})
    for query in (line, "gate code 4826"):
        assert names(core.hybrid_search(query))[0] == by_keyword(core, query)[0] == "original.eml"
    (desk.docs / "original.eml").unlink()
    core.index()
    assert "4826" in core.hybrid_search("gate code").results[0].text


def test_newest_leads_among_good_hits_and_among_equals(desk):
    files = {
        f"{name}.md": f"# Agreement\n\nThe day rate is {rate} pounds."
        for name, rate in zip("abc", (700, 850, 780), strict=True)
    }
    files |= {
        "copy.md": "Notice is two months.",
        "copy of the last draft.md": "Notice is two months.",
        "new.md": "Roses need a day of sun.",
    }
    days = dict(
        zip(
            files,
            ("2024-01-01", "2026-01-01", "2025-01-01", "2020-01-01", "2021-01-01", "2026-12-01"),
            strict=True,
        )
    )
    core = dated(desk.write(files), days).indexed()
    assert names(core.hybrid_search("What is the day rate?", sort="newest", limit=4))[:3] == [
        "b.md",
        "c.md",
        "a.md",
    ]
    assert by_keyword(core, "pounds") == ["b.md", "c.md", "a.md"]
    assert by_keyword(core, "notice") == ["copy of the last draft.md"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (["a", "b"], {"x.md", "y.txt"}),
        ("*.{md,txt}", {"x.md", "y.txt", "z.md", "!é.md", "{a,b}.md"}),
        (["c", "!*.csv"], {"z.md"}),
        (["!a", "!c", "!?é.md", "!{a,b}.md"], {"y.txt"}),
        ("!é.md", {"!é.md"}),
        ("{a,b}.md", {"{a,b}.md"}),
        ("c/**/[w-y].*", {"w.csv"}),
    ],
)
def test_path_takes_lists_braces_and_negation_and_a_real_name_wins(desk, path, expected):
    core = desk.scanned(
        dict.fromkeys(["a/x.md", "b/y.txt", "c/z.md", "c/d/w.csv", "!é.md", "{a,b}.md"], "pump")
    )
    assert set(citations(core.list_files(path=path))) == expected


def test_listing_counts_pages_and_names_unread_files_but_no_secret(desk):
    files = {
        "Books/Old/Knots.md": "# Über Knoten",
        "Books/Maps.md": "x" * 90,
        "scans/Passport scan.heic": "x",
        "secrets.yaml": "a: b",
    }
    core = desk.scanned(files)
    listed = core.list_files(sort="largest", limit=1)
    assert (listed.total, citations(listed), listed.notes) == (
        3,
        ["Maps.md"],
        ["For more, call again with offset 1."],
    )
    assert [(Path(each.path).name, each.files) for each in listed.folders] == [("Books", 2), ("scans", 1)]
    assert [(Path(each.path).name, each.files) for each in core.list_files(path="Books").folders] == [
        ("Old", 1)
    ]
    assert (
        citations(core.list_files("knoten UBER old")) == ["Knots.md"]
        and core.list_files("secrets").total == 0
    )
    (scan,) = core.list_files("passport").files
    assert (scan.id, scan.bytes, "photo" in scan.skipped) == (None, 1, True)
    assert "Passport scan.heic" in core.hybrid_search("my passport scan").notes[-1]
    assert "Passport" not in str(core.hybrid_search("how to scan a map of the old town").notes)


def test_a_name_that_occurs_nowhere_is_noted_and_weak_whatever_other_folders_hold(desk):
    desk.write({"b.md": "Brightmart and XR-900."}, desk.root / "other").open(desk.root / "other").index()
    core = desk.indexed(
        {"a.md": "# Acme\n\nTotal revenue in fiscal 2022 was 51,761 million. Pump XR-200. Biuro w Krakowie."}
    )
    for query, name in (
        ("What was Brightmart's total revenue in 2022?", "Brightmart"),
        ("Brightmart revenue", "Brightmart"),
        ("pump XR-900", "XR-900"),
    ):
        answer = core.hybrid_search(query)
        assert answer.weak and answer.notes == [f'Nowhere in the folders: "{name}".']
    for query in (
        "What was Acme's total revenue?",
        "Summarise the total revenue of the year",
        "xr200 revenue in Kraków",
        "Wie hoch war der Umsatz?",
    ):
        assert core.hybrid_search(query).notes == []


def test_status_groups_skips_and_shows_the_rare_one(desk):
    photos = {f"photos/IMG_{number}.heic": "x" for number in range(300)}
    core = desk.scanned({**photos, "z/broken.pdf": b"%PDF-1.4", "node_modules/a.js": "x", ".x": "x"})
    status = core.status()
    assert len(status.skipped) == 4 and status.skipped[-1].path.endswith("broken.pdf")
    assert sorted(status.counts.values()) == [1, 1, 1, 300] and len(json.dumps(to_json(status))) < 2000
    assert len(core.status("photos").skipped) > 150


def test_a_hit_says_when_its_files_encoding_is_in_doubt(desk):
    core = desk.scanned({"a.csv": "name,town\nJürgen,Köln\nZoë,Genève\n".encode() + b"Ren\xe9,Paris\n"})
    assert "letters may be wrong" in core.search("Paris", mode="keyword").notes[0]
    assert "letters may be wrong" in core.status().skipped[0].reason
