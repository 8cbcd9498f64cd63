"""`outline`, and `read` by section, by pages and as a picture."""

import base64
import json

import pytest
from documents import MAKERS, prose

from findwell import UsageError, to_json
from findwell.tools.results import MOST_BYTES

REPORT = f"""# Report

## 1. Business

We sell pumps.

## Item 1A. Risk factors

### Notes

{prose(1, 60)}

## Empty
## Properties

### Notes

We lease one shed.
"""
PAGES = [(f"Chapter {number}", [f"Text of page {number}."]) for number in range(1, 5)]


def test_the_outline_gives_each_headings_level_line_and_size(desk):
    sections = desk.scanned({"report.md": REPORT}).outline("report.md").sections
    lines = REPORT.split("\n")
    assert [f"{'#' * each.level} {each.title}" for each in sections] == [
        lines[each.line - 1] for each in sections
    ]
    assert (
        len(sections) == 7
        and sections[0].tokens == pytest.approx(len(REPORT) / 4, rel=0.02)
        and sections[4].tokens < 5
    )


def test_a_section_is_read_whole_and_alone(desk):
    core = desk.scanned({"report.md": REPORT})
    for name, first, after in (
        ("RISK FACTORS", "## Item 1A", "## Empty"),
        ("business", "## 1.", "## Item"),
        ("Empty", "## Empty", "## Prop"),
    ):  # fmt: skip
        excerpt = core.read(path="report.md", section=name)
        assert (
            excerpt.text == REPORT[REPORT.index(first) : REPORT.index(after)].strip() and excerpt.notes == []
        )
        assert excerpt.text.split("\n") == REPORT.split("\n")[excerpt.lines[0] - 1 : excerpt.lines[1]]
    assert "2 headings fit" in core.read(path="report.md", section="Notes").notes[0]
    assert core.read(path="report.md", section="Properties › Notes").text.endswith("one shed.")
    with pytest.raises(UsageError, match="did you mean 'Properties'"):
        core.read(path="report.md", section="Propertys")


def test_a_long_section_goes_on_in_large_steps_to_its_end(desk):
    body = "\n\n".join(prose(seed, 10) for seed in range(150))
    core = desk.scanned({"a.md": f"# Long\n\n{body}\n\n# After\n\nMore."})
    parts = [core.read(path="a.md", section="Long")]
    while parts[-1].notes:
        parts.append(core.read(parts[-1].next))
    assert len(parts) == 3 and all(len(json.dumps(to_json(part))) <= MOST_BYTES for part in parts)
    assert " ".join(part.text for part in parts).split() == f"# Long {body}".split()


def test_an_ambiguous_path_names_its_candidates(desk):
    with pytest.raises(UsageError) as refusal:
        desk.scanned({"a/notes.md": "x", "b/notes.md": "y"}).outline("notes.md")
    assert all(str(desk.docs / folder / "notes.md") in str(refusal.value) for folder in "ab")


def test_a_range_of_pages(desk):
    excerpt = desk.scanned({"a.pdf": MAKERS["pdf"](PAGES)}).read(path="a.pdf", pages=(2, 3))
    assert [f"page {number}" in excerpt.text for number in range(1, 5)] == [False, True, True, False]
    assert excerpt.citation == "a.pdf, pp. 2-3"


def test_a_picture_is_of_an_unchanged_page_with_no_secret(desk):
    token = "ghp" + "_" + "k8Zq3Lm9Xw2Rt7Vb4Nc6Yd1Fs5Hj0Pa8Ue3G"
    core = desk.scanned({"a.pdf": MAKERS["pdf"]([PAGES[0], ("Keys", [token])]), "b.md": "text"})
    shown, withheld = (core.read(path="a.pdf", page=page, image=True) for page in (1, 2))
    assert base64.b64decode(shown.image).startswith(b"\x89PNG") and "page 1" in shown.text
    assert withheld.image is None and "secret" in withheld.notes[0] and token not in withheld.text
    for arguments, says in (
        ({"path": "a.pdf", "page": 9}, "no page 9"),
        ({"path": "b.md", "page": 1}, "not a PDF"),
    ):
        with pytest.raises(UsageError, match=says):
            core.read(**arguments, image=True)
    desk.write({"a.pdf": MAKERS["pdf"](PAGES)})
    with pytest.raises(UsageError, match="has changed"):
        core.read(path="a.pdf", page=1, image=True)


@pytest.mark.anyio
async def test_the_tools_agree_through_mcp_the_command_line_and_python(desk):
    core = desk.indexed({"a.pdf": MAKERS["pdf"](PAGES), "report.md": REPORT})
    calls = {
        ("grep", "--regex", r"page \d", "--path", "!*.md", "--offset", "1"): (
            "grep",
            {"pattern": r"page \d", "regex": True, "path": ["!*.md"], "offset": 1},
        ),
        ("ls", "report", "--after", "2020-01-01"): ("list_files", {"name": "report", "after": "2020-01-01"}),
        ("outline", "report.md"): ("outline", {"path": "report.md"}),
        ("read", "a.pdf", "--pages", "2-3"): ("read", {"path": "a.pdf", "pages": [2, 3]}),
    }
    async with desk.client() as client:
        for command, call in calls.items():
            reply = await client.call_tool(*call)
            assert reply.structured_content == desk.json(*command, "--json") == to_json(core.call(*call))
        text, picture = (await client.call_tool("read", {"path": "a.pdf", "page": 1, "image": True})).content
    desk.run("read", "a.pdf", "--page", 1, "--image", desk.root / "page.png")
    assert "page 1" in text.text and base64.b64decode(picture.data) == (desk.root / "page.png").read_bytes()
    assert (
        "exists"
        in desk.run("read", "a.pdf", "--page", 1, "--image", desk.docs / "report.md", status=2).stderr
    )
