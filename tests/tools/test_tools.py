"""The searches, `read` and `status`, through the Python interface."""

import json
import os
import socket
import sys
from pathlib import Path

import pytest
from conftest import by_keyword, link, names, passages

from findwell import AsyncFindwell, UsageError, function_definitions, to_json
from findwell.tools.citations import path_of
from findwell.tools.resources import read_resource
from findwell.tools.results import MOST_BYTES

FILES = {
    "manuals/pump.md": "# XR-200\n\n## Faults\n\nError E04 means that the drain filter is blocked.\n",
    "manuals/[old] oven.TXT": "The oven is cleaned with a damp cloth, never with a filter of steel wool.\n",
    "notes/garden.md": "Water the tomatoes on Sunday mornings.\n",
    "notes/洗濯機.md": "洗濯機の保証期間は購入日から三年間です。\n",
}


def long_text(paragraphs):
    return "".join(
        f"  Paragraph {n} " + f"tells of item{n} at length. " * 20 + "\n\n" for n in range(paragraphs)
    )


def test_a_hit_cites_its_file_and_lines(desk):
    answer = desk.indexed(FILES).hybrid_search("what does E04 mean?")
    hit, path = answer.results[0], desk.docs / "manuals/pump.md"
    assert (hit.rank, hit.path, hit.uri, hit.title, hit.stale) == (
        1,
        str(path),
        path.as_uri(),
        "XR-200",
        False,
    )
    assert (hit.lines, hit.citation, hit.text) == (
        (1, 5),
        "pump.md, lines 1-5",
        FILES["manuals/pump.md"].strip(),
    )
    assert (answer.weak, answer.notes) == (False, [])


def test_meaning_crosses_languages(desk):
    core = desk.indexed(FILES)
    for answer in (
        core.hybrid_search("how long is the washing machine's warranty?"),
        core.search("washer warranty"),
    ):
        assert names(answer)[0] == "洗濯機.md"


@pytest.mark.parametrize(
    "options", [{}, {"rerank": False}, {"fusion": "rrf"}, {"alpha": 0.0}, {"alpha": 1.0}]
)
def test_scores_fall_with_rank_and_repeat(desk, options):
    core = desk.indexed(FILES)
    answer = core.hybrid_search("blocked filter", **options)
    scores = [hit.score for hit in answer.results]
    assert names(answer)[0] == "pump.md"
    assert scores == sorted(scores, reverse=True) and 0 <= scores[-1] < scores[0] < 1
    assert len(scores) == (2 if options.get("alpha") == 0 else 4)
    assert core.hybrid_search("blocked filter", **options) == answer


def test_a_question_that_nothing_answers_is_weak(desk):
    answer = desk.indexed(FILES).hybrid_search("Who won the battle of Hastings?")
    assert answer.weak and len(answer.results) == 4


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"path": "manuals"}, {"pump.md", "[old] oven.TXT"}),
        ({"path": "{docs}/notes/"}, {"garden.md", "洗濯機.md"}),
        ({"path": "manuals/[old] oven.TXT"}, {"[old] oven.TXT"}),
        ({"path": "[old] oven.TXT"}, {"[old] oven.TXT"}),
        ({"path": "docs/notes/garden.md"}, {"garden.md"}),
        ({"path": "*.txt"}, {"[old] oven.TXT"}),
        ({"path": "{docs}/**/g*.md"}, {"garden.md"}),
        ({"types": ["txt"]}, {"[old] oven.TXT"}),
        ({"types": ".MD", "path": "manuals"}, {"pump.md"}),
        ({"modified_after": "2020-01-01", "path": "notes"}, {"洗濯機.md"}),
        ({"path": "manual"}, set()),
        ({"path": "' OR 1=1 --"}, set()),
        ({"path": "[!"}, set()),
    ],
)
def test_filters_apply_before_ranking(desk, filters, expected):
    os.utime(desk.write(FILES).docs / "notes/garden.md", (1e9, 1e9))
    filters = {k: v.replace("{docs}", str(desk.docs)) if k == "path" else v for k, v in filters.items()}
    answer = desk.indexed().hybrid_search("blocked filter", limit=max(len(expected), 1), **filters)
    assert set(names(answer)) == expected
    assert any("filters" in note for note in answer.notes) == (not expected)


def test_copies_share_one_place(desk):
    copies = {f"copy{number}.md": "The boiler is serviced each autumn." for number in range(150)}
    answer = desk.indexed({**copies, "other.md": "The boiler room is cold."}).hybrid_search("boiler serviced")
    assert len(answer.results) == 2 and names(answer)[1] == "other.md"
    assert len(set(answer.results[0].also_in) - {answer.results[0].path}) == 10
    assert answer.results[0].also_in_total == 149


def test_one_long_file_leaves_room_for_others(desk):
    log = "".join(
        f"# Day {n}\n\nThe crane was inspected on day {n}. " + "All is well. " * 50 + "\n\n"
        for n in range(30)
    )
    other = "# Report\n\nThe crane was inspected by the insurer. " + "Rain fell. " * 60
    assert "other.md" in names(
        desk.indexed({"log.md": log, "other.md": other}).hybrid_search("crane inspected")
    )


def test_hyde_takes_the_callers_passages_or_says_why_not(desk):
    core = desk.indexed(FILES)
    imagined = "Plants such as tomatoes should be watered in the morning."
    answer = core.hyde_search("weekly chore", hypotheticals=[imagined], explain=True)
    assert names(answer)[0] == "garden.md" and answer.explain["hypotheticals"] == [imagined]
    assert answer.explain["hits"][0]["keyword"]["rank"] == answer.explain["hits"][0]["semantic"]["rank"] == 1
    fallback = core.hyde_search("E04")
    assert fallback.results == core.hybrid_search("E04").results
    assert "No LLM configured" in fallback.notes[0]


def test_hyde_falls_back_when_its_endpoint_is_down(desk):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        desk.config.write_text(f'[hyde]\nbase_url = "http://{address}/v1"\nmodel = "m"\ntimeout = 2')
        core = desk.indexed(FILES)
        answer = core.hyde_search("E04")
    assert names(answer)[0] == "pump.md" and answer.notes[0].startswith("Ran hybrid_search instead.")
    assert core.status().notes == [f"HyDE queries are sent to {address}."]


def test_more_like_a_hit(desk):
    core = desk.indexed({**FILES, "washer.md": "If the washer will not drain, unblock its filter."})
    hit = core.hybrid_search("E04").results[0]
    for mode in ("semantic", "keyword"):
        found = names(core.search(like=hit.id, mode=mode))
        assert found[0] == "washer.md" and "pump.md" not in found


def test_keywords_answer_before_any_vector_is_made(desk):
    answer = desk.scanned(FILES).hybrid_search("E04")
    assert names(answer) == ["pump.md"] and answer.notes[0].startswith("Vectors 0% done")


def test_a_chunk_without_a_vector_is_not_ranked_down(desk):
    desk.indexed(FILES)
    answer = desk.scanned(
        {"new.md": "The steel filter for the dishwasher is sold separately."}
    ).hybrid_search("dishwasher filter")
    assert names(answer)[0] == "new.md" and answer.notes[0].startswith("Vectors 80% done")


def test_an_empty_index_says_so(desk):
    answer = desk.indexed().hybrid_search("anything")
    assert (answer.results, answer.weak) == ([], True) and "index is empty" in answer.notes[0]


def test_read_gives_the_files_own_lines(desk):
    text = long_text(40)
    core, lines = desk.scanned({"long.txt": text}), text.split("\n")
    hit = core.search("item20", mode="keyword").results[0]
    excerpt = core.read(hit.id)
    assert excerpt.lines[0] < hit.lines[0] and hit.lines[1] < excerpt.lines[1]
    for each in (excerpt, core.read(path=hit.path, lines=(7, 31)), core.read(path="long.txt")):
        assert each.text.strip() == "\n".join(lines[each.lines[0] - 1 : each.lines[1]]).strip()
    assert core.read(path="long.txt", lines=(7, 31)).lines == (7, 31)
    assert core.read(excerpt.next).lines[0] == excerpt.lines[1] + 2
    assert core.read(excerpt.previous).lines[1] == excerpt.lines[0] - 2


def test_pages_and_slides_are_cited_and_read(desk, shared):
    core = desk.scanned(
        {
            name: (shared / "formats" / name).read_bytes()
            for name in ("docling-multi_page.pdf", "docling-powerpoint_sample.pptx")
        }
    )
    hit = core.search('"expensive publishing equipment"', mode="keyword").results[0]
    assert (hit.page, hit.lines, hit.citation) == (4, None, "docling-multi_page.pdf, p. 4")
    assert hit.uri.endswith(".pdf#page=4") and hit.text in core.read(path=hit.path, page=4).text
    assert read_resource(core._core, hit.uri).text == core.read(path=hit.path, page=4).text
    assert "Final notes" in core.read(path="docling-powerpoint_sample.pptx", page=3).text
    with pytest.raises(UsageError, match="has no lines"):
        core.read(path=hit.path, lines=(1, 2))


def test_read_reaches_indexed_files_only(desk):
    desk.write({"outside.md": "outside"}, desk.root).write(
        {"a.md": "inside", ".hidden.md": "hidden", "k.pem": "key"}
    )
    core = desk.scanned()
    for path in (
        "../outside.md",
        desk.root / "outside.md",
        ".hidden.md",
        "k.pem",
        "*.md",
        desk.docs,
    ):
        with pytest.raises(UsageError, match="not an indexed file"):
            core.read(path=path)


def test_read_follows_no_link(desk):
    desk.write({"outside.md": "outside"}, desk.root).write({"a.md": "inside"})
    link(desk.docs / "link.md", desk.root / "outside.md")
    core = desk.scanned()
    (desk.docs / "a.md").unlink()
    link(desk.docs / "a.md", desk.root / "outside.md")
    for path in ("link.md", desk.root / "outside.md"):
        with pytest.raises(UsageError, match="not an indexed file"):
            core.read(path=path)
    assert core.read(path=desk.docs / "a.md").text == "inside"


def test_results_stay_within_their_size_and_say_so(desk):
    desk.config.write_text("[chunking]\ntokens = 1000")
    core = desk.scanned({"long.txt": long_text(600)})
    for result in (
        core.search("paragraph", mode="keyword", limit=50),
        core.read(path="long.txt", lines=(1, 9999)),
    ):
        assert MOST_BYTES / 2 < len(json.dumps(to_json(result), ensure_ascii=False).encode()) <= MOST_BYTES
        assert "cut" in result.notes[0]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows all of these names")
def test_odd_names_are_cited_opened_and_kept_apart(desk):
    odd = [
        "a b.md",
        'it\'s "100%" #1.md',
        "[x] (y).md",
        "🦊.md",
        "%FF.md",
        "\udcff.md",
        "\udcfe.md",
        "new\nline.md",
    ]
    core = desk.scanned({name: f"word{number}" for number, name in enumerate(odd)})
    for number, name in enumerate(odd):
        (hit,) = core.search(f"word{number}", mode="keyword").results
        json.dumps(to_json(hit), ensure_ascii=False).encode()
        assert path_of(hit.uri) == str(desk.docs / name)
        assert (
            Path(hit.path).read_text()
            == core.read(path=hit.path).text
            == read_resource(core._core, hit.uri).text
            == hit.text
        )


@pytest.mark.parametrize(
    ("tool", "arguments", "says"),
    [
        ("hybrid_search", {"query": " "}, "`query` is empty"),
        ("search", {"query": ""}, "`query` is empty"),
        ("hybrid_search", {}, "needs the argument `query`"),
        ("hybrid_search", {"query": "x" * 5000}, "shorten it to 4,000"),
        ("hybrid_search", {"query": "x", "limit": 0}, "`limit` should be greater than or equal to 1"),
        ("hybrid_search", {"query": "x", "limit": 51}, "`limit` should be less than or equal to 50"),
        ("hybrid_search", {"query": "x", "limit": True}, "`limit` should be a valid integer"),
        ("hybrid_search", {"query": "x", "alpha": float("nan")}, "`alpha` should be"),
        ("hybrid_search", {"query": "x", "paths": "a"}, "did you mean 'path'?"),
        ("hybrid_search", {"query": "x", "modified_after": "01/02/2024"}, "should be an ISO date"),
        ("search", {"query": "x", "mode": "fuzzy"}, "`mode` should be 'semantic' or 'keyword'"),
        ("read", {}, "Give either"),
        ("read", {"id": "nonsense"}, "No passage has that id"),
        ("read", {"path": "a.md", "lines": [5, 2]}, "first not after last"),
        ("read", {"path": "a.md", "lines": [50, 60]}, "no text in lines 50-60"),
        ("status", {"path": "/somewhere/else"}, "not in an indexed folder"),
        ("serach", {}, "did you mean 'search'?"),
    ],
)
def test_a_wrong_call_gets_one_sentence(desk, tool, arguments, says):
    with pytest.raises(UsageError) as refusal:
        desk.scanned({"a.md": "text"}).call(tool, arguments)
    assert says in str(refusal.value) and "\n" not in str(refusal.value)


def test_cited_lines_hold_every_chunk_and_no_text_is_lost(desk, shared):
    core = desk.scanned({}, shared / "spans/corpora")
    found = passages(core)
    for file in (shared / "spans/corpora").iterdir():
        text = file.read_text("utf-8")
        lines, chunks = text.split("\n"), [chunk for path, *_, chunk in found if Path(path).name == file.name]
        assert all(chunk.text in "\n".join(lines[chunk.lines[0] - 1 : chunk.lines[1]]) for chunk in chunks)
        assert "".join("".join(chunk.text for chunk in chunks).split()) == "".join(text.split())


@pytest.mark.anyio
async def test_the_async_interface_and_function_definitions(desk):
    async with AsyncFindwell(desk.write(FILES).docs) as core:
        assert (await core.index()).folders[0].files == 4
        assert await core.call("hybrid_search", {"query": "E04"}) == await core.hybrid_search("E04")
    definitions = {each["function"]["name"]: each["function"] for each in function_definitions()}
    assert list(definitions) == [
        "hybrid_search",
        "search",
        "hyde_search",
        "grep",
        "list_files",
        "outline",
        "read",
        "status",
    ]
    assert definitions["hybrid_search"]["parameters"]["required"] == ["query"]
    assert by_keyword(core._blocking, "tomatoes") == ["garden.md"]
