"""Keyword search in many scripts, all in one folder and with no language set."""

import json
import unicodedata

import pytest
from conftest import by_keyword, names
from documents import prose
from hypothesis import given, settings
from hypothesis import strategies as st

from findwell.store.keywords import index as keywords
from findwell.store.keywords.analyser import analyse, tokens

# language: (text, queries that must find it first)
LANGUAGES = {
    "english": ("The valves were replaced after corroding.", ["valve replacing", "CORRODED"]),
    "german": ("Die Häuser stehen im Mietvertrag, samt Wartung der Heizung.",
               ["Haus", "Vertrag", "Miete Verträge", "Heizungswartung"]),
    "dutch": ("De zorgverzekeringen worden jaarlijks duurder.", ["verzekering", "zorgverzekering"]),
    "swedish": ("Järnvägsstationen stängs över helgerna.", ["station", "helg"]),
    "finnish": ("Kirjastossamme on uusia lehtiä.", ["kirjasto", "kirjastosta"]),
    "french": ("L'entreprise a livré les chevaux hier.", ["entreprises", "cheval", "livrer"]),
    "spanish": ("Las facturas fueron pagadas con canciones.", ["pagar", "canción"]),
    "italian": ("I contratti sono stati firmati ieri.", ["contratto", "firmare"]),
    "polish": ("Rozmawialiśmy o umowach w Krakowie.", ["umowa", "Kraków"]),
    "czech": ("Jeli jsme s traktorem po silnicích.", ["silnice", "traktory"]),
    "turkish": ("İstanbul'daki kitaplarımızdan bahsettik.", ["kitaplar", "istanbul"]),
    "hungarian": ("A könyvekben találtuk meg.", ["könyv"]),
    "russian": ("Договоры аренды подписаны вчера, ещё до обеда.", ["договор", "арендой", "еще"]),
    "ukrainian": ("Ми говорили про університети Львова.", ["університет"]),
    "greek": ("Οι λογαριασμοί πληρώθηκαν χθες.", ["λογαριασμός", "ΛΟΓΑΡΙΑΣΜΟΙ"]),
    "arabic": ("ذَهَبَ الطالب إلى المكتبات في عام ٢٠١٩", ["مكتبة", "ذهب", "2019"]),
    "hebrew": ("החוזה נחתם אתמול בירושלים", ["חוזה", "ירושלים"]),
    "hindi": ("लड़कियों ने किताबें खरीदीं।", ["किताब", "लड़की"]),
    "bengali": ("আমরা বিদ্যালয়ে গিয়েছিলাম।", ["বিদ্যালয়"]),
    "tamil": ("நாங்கள் புத்தகங்களை வாங்கினோம்.", ["புத்தகம்"]),
    "thai": ("สัญญาเช่าจะหมดอายุในเดือนมีนาคม", ["สัญญาเช่า", "มีนาคม"]),
    "chinese": ("仓库租赁合同将在三月底到期，请用iPhone15确认。", ["租赁", "仓", "iphone15"]),
    "japanese": ("排水ﾌｨﾙﾀｰを掃除してください。", ["フィルター", "掃除する"]),
    "korean": ("우리는 어제 학교를 방문했습니다.", ["학교", "학교에서 방문"]),
    "vietnamese": (unicodedata.normalize("NFD", "Lịch bảo dưỡng thang máy"), ["bảo dưỡng", "bao duong"]),
    "mixed": ("Please check the Rechnungen for 東京 before Friday 🦊", ["Rechnung", "東京", "🦊"]),
    "codes": ("Fit XR\\-300 with a 12 mm seal, ZQ900 for 1,250 euros.",
              ["xr300", "12mm", "ZQ 900", "zq-900", "1250"]),
}  # fmt: skip


def test_each_language_is_found_by_its_inflections_and_parts(desk):
    core = desk.scanned({f"{number}.txt": text for number, (text, _) in enumerate(LANGUAGES.values())})
    missed = [
        (language, query)
        for number, (language, (_, queries)) in enumerate(LANGUAGES.items())
        for query in queries
        if by_keyword(core, query)[:1] != [f"{number}.txt"]
    ]
    assert missed == []


def test_only_chunks_that_match_a_term_are_returned(desk):
    core = desk.scanned({"a.md": "The warden feeds the fish.", "b.md": "marker17 here"})
    assert by_keyword(core, "garden") == by_keyword(core, "zebrafish") == by_keyword(core, "marker18") == []


@pytest.mark.parametrize("quotes", ['""', "“”", "「」"])
def test_quotes_favour_the_exact_phrase(desk, quotes):
    core = desk.scanned(
        {
            "scattered.md": "State of play: the art, the state art, art of the state.",
            "exact.md": "Many long reviews were written last year, and one calls it state of the art work.",
            **{f"{number}.md": "Nothing much." for number in range(5)},
        }
    )
    assert by_keyword(core, "state of the art")[0] == "scattered.md"
    assert by_keyword(core, f"{quotes[0]}state of the art{quotes[1]}") == ["exact.md", "scattered.md"]


def test_the_shared_query_cases(desk, shared):
    wrong = []
    for number, line in enumerate((shared / "query-cases.jsonl").read_text("utf-8").splitlines()):
        case, folder = json.loads(line), desk.root / f"case{number}"
        core = desk.write(case["files"], folder).open(folder, home=desk.root / f"home{number}")
        core.index()
        firsts = by_keyword(core, case["query"])[0], names(core.hybrid_search(case["query"]))[0]
        wrong += [case["name"]] * (firsts != (case["first"],) * 2)
    assert wrong == []


def test_any_text_is_a_legal_query(desk):
    core = desk.indexed({"a.md": "Pumps AND valves: C++ (seal)."})

    @settings(max_examples=150, derandomize=True, deadline=None)
    @given(st.text(st.characters() | st.sampled_from('"a1 :-+*\\()[]東\ud83d'), min_size=1, max_size=30))
    def search(text):
        assert by_keyword(core, f"{text} pumps") == ["a.md"]

    search()
    assert names(core.hybrid_search("?!")) == ["a.md"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=40))
def test_documents_and_queries_get_the_same_stems_in_any_unicode_form(text):
    stems = [token.stem for run in text.split() for token in tokens(run)]
    assert analyse(text)[0].split() == stems == analyse(unicodedata.normalize("NFD", text))[0].split()


def test_the_short_cuts_of_a_large_index_give_the_same_hits(desk, monkeypatch):
    core = desk.scanned({f"{number}.md": f"{prose(number, 3)} Batch b{number % 7}." for number in range(300)})
    queries = ["the pump of batch b3", '"oil pressure" b1 b2', "the valve", "b5 nowhere"]

    def answers():
        return [core.search(query, mode="keyword", limit=10).results for query in queries]

    plain = answers()
    monkeypatch.setattr(keywords, "_LARGE", 0)
    assert answers() == plain and all(plain)
