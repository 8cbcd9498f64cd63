"""`eval` and `compare`, and the measures behind them."""

import json
import random

import pytest
import pytrec_eval

from findwell import UsageError
from findwell.tools.eval.metrics import score
from findwell.tools.eval.questions import Question, read_questions
from findwell.tools.eval.tune import tune

FILES = {
    "pump.md": "Error E04 means that the drain filter is blocked.",
    "notes/garden.md": "Water the tomatoes on Sunday mornings.",
    **{f"filler{number}.md": f"Meeting {number} about the drain was put off." for number in range(12)},
}
PLAIN = [Question("Où est le café, s’il vous plaît?", {"a.md": 1, "b.md": 1}), Question("E04", {"a.md": 1})]
TEXT = PLAIN[0].text


def test_the_measures_equal_trec_evals():
    chance, files = random.Random(3), [f"d{number}" for number in range(25)]
    for _ in range(200):
        grades = {name: chance.randint(1, 3) for name in chance.sample(files, chance.randint(1, 14))}
        ranked = chance.choices(files, k=chance.randint(1, 20))
        run = {name: -float(rank) for rank, name in enumerate(list(dict.fromkeys(ranked))[:10])}
        measures = ("ndcg_cut_10", "recall_10", "recip_rank")
        theirs = pytrec_eval.RelevanceEvaluator({"q": grades}, set(measures)).evaluate({"q": run})["q"]
        assert score(ranked, grades) == pytest.approx([theirs[measure] for measure in measures])


def locate(name):
    return {"a.md": ["a.md"], "b.md": ["b.md"], "twice.md": ["x/twice.md", "y/twice.md"]}.get(name, [])


@pytest.mark.parametrize(
    "content",
    [
        f'question,files\n"{TEXT}",a.md;b.md\nE04,a.md\n'.encode(),
        f"My questions;\r\n\r\nQuestion ;FILE\r\n{TEXT};a.md\r\n;\r\nE04;a.md\r\n{TEXT};b.md\r\n".encode(
            "cp1252"
        ),
        f"path\tquery\na.md, b.md\t{TEXT}\na.md\tE04\n".encode("utf-16"),
        f'{{"question": "{TEXT}", "files": ["a.md", "b.md"]}}\n\n{{"Query": "E04", "file": "a.md"}}'.encode(
            "utf-8-sig"
        ),
    ],
    ids=["plain", "spreadsheet", "tabs", "json"],
)
def test_questions_are_read_however_they_were_saved(tmp_path, content):
    (tmp_path / "q").write_bytes(content)
    assert read_questions(tmp_path / "q", locate) == PLAIN


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("what,where\nE04,a.md", "has no header"),
        ("question,files\nE04,c.md", "line 2: 'c.md' is not an indexed file"),
        ("question,files\nE04,twice.md", "matches 2 indexed files"),
        ("question,files\nE04,", "line 2 lacks its files"),
        ("question,files\nwhy, then,a.md", "too many cells"),
        ('{"question": "E04", "files": "a.md"}\n{oops', "line 2 is not a JSON object"),
        ("question,files\n", "holds no questions"),
    ],
)
def test_bad_questions_are_refused_with_their_line(tmp_path, content, says):
    (tmp_path / "q").write_text(content)
    with pytest.raises(UsageError, match=says):
        read_questions(tmp_path / "q", locate)


def test_eval_scores_own_questions_and_reports_the_failures(desk):
    desk.indexed(FILES)
    desk.write(
        {"q.csv": "question,files\nwhat is E04,pump.md\n<script>drain meeting put off,garden.md\n"}, desk.root
    )
    result = desk.json("eval", desk.root / "q.csv", "--json", "--report", desk.root / "r.html")
    assert len(result["methods"]) == 8 and {row["ndcg10"] for row in result["methods"]} == {0.5}
    page = (desk.root / "r.html").read_text("utf-8")
    assert page.count("<circle") == 8 and "&lt;script&gt;drain" in page and "<script" not in page


def test_eval_indexes_a_beir_folder_apart_from_the_users_own(desk):
    def lines(*rows):
        return "\n".join(map(json.dumps, rows))

    dataset = {
        "corpus.jsonl": lines(
            *({"_id": f"../{name}", "title": "", "text": text} for name, text in FILES.items())
        ),
        "queries.jsonl": lines({"_id": "1", "text": "E04"}, {"_id": "2", "text": "unlabelled"}),
        "hypotheticals.jsonl": lines({"_id": "1", "texts": ["The filter is blocked."]}),
        "qrels/test.tsv": "query-id\tcorpus-id\tscore\n1\t../pump.md\t1\n1\t../filler1.md\t0\n",
    }
    shown = desk.write(dataset, desk.root / "set").run("eval", desk.root / "set").stdout
    assert "HyDE + rerank" in shown and shown.count("1.000") == 30
    assert desk.json("status", "--json")["folders"] == []


def test_tuning_offers_settings_only_for_a_real_gain(desk):
    words = (
        "cat 猫 dog 犬 rain 雨 snow 雪 river 川 mountain 山 book 本 car 車 fish 魚 flower 花 moon 月 bird 鳥"
    )
    pairs = list(zip(words.split()[::2], words.split()[1::2], strict=True))
    core = desk.indexed({f"{number}.md": japanese for number, (_, japanese) in enumerate(pairs)})
    questions = [
        Question(form.format(english), {str(desk.docs / f"{number}.md"): 1})
        for number, (english, _) in enumerate(pairs)
        for form in ("{}", "the {}")
    ]
    desk.config.write_text("[search]\nalpha = 0")
    tuning = tune(desk.open()._core, questions, print)
    assert tuning.config.startswith("[search]\nalpha = ") and tuning.gain > tuning.noise
    assert tune(core._core, questions, print).config == ""


def test_compare_shows_what_one_method_alone_found(desk):
    desk.indexed({"pump.md": FILES["pump.md"], "garden.md": FILES["notes/garden.md"]})
    result = desk.json("compare", "E04", "--json", "--hypothetical", "A blocked filter.")
    assert [len(column["results"]) for column in result["columns"]] == [1, 2, 2, 2, 2, 2]
    assert result["overlaps"][0] == {"methods": ["keyword", "semantic"], "shared": 1}
    shown = desk.run("compare", "watering vegetables E04", "--limit", "1").stdout
    assert "Hits in common" in shown and "pump.md, line 1" in shown
