"""The prepared default models, against sentence-transformers as the oracle."""

import json
import signal
import subprocess
import sys
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from conftest import complaints

from findwell.errors import FindwellError
from findwell.models import priority
from findwell.models.cache import prepared_folder
from findwell.models.load import load_embedder, load_reranker, prepared_fingerprint, reranker_prepared
from findwell.models.priority import foreground
from findwell.models.runtime.tokenizer import Tokenizer
from findwell.models.settings import PROFILES, HydeSettings, ModelSettings

# None of these is among the probes that the models are calibrated on.
PAIRS = {
    "en": [
        ("when is the library open", "The reading room opens at nine and closes at six, except on Sundays."),
        ("how do bees find flowers", "A forager dances on the comb to show her sisters where the nectar is."),
        ("undo the last commit", "Run `git reset --soft HEAD~1` to take back a commit and keep its changes."),
    ],
    "ja": [
        ("富士山の高さは？", "富士山は標高三七七六メートルで、日本で最も高い山である。"),
        ("ごみの出し方", "燃えるごみは火曜日と金曜日の朝八時までに、指定の袋に入れて出してください。"),
    ],
    "vi": [
        ("Tết diễn ra khi nào?", "Tết Nguyên Đán bắt đầu vào ngày mùng một tháng Giêng âm lịch."),
        ("cách pha cà phê phin", "Cho cà phê vào phin, rót nước sôi rồi chờ khoảng năm phút cho nhỏ giọt."),
    ],
}
PASSAGES = [passage for pairs in PAIRS.values() for _, passage in pairs]


@cache
def embedder_of(profile):
    return load_embedder(ModelSettings(profile, device="cpu"))


@cache
def reranker_of(profile):
    return load_reranker(ModelSettings(profile, device="cpu"))


@cache
def oracle(role, profile):
    import sentence_transformers as st
    import torch

    if role == "embedder":
        kind, card = st.SentenceTransformer, embedder_of(profile).card
    else:
        kind, card = st.CrossEncoder, reranker_of(profile).card
    return kind(card.source, device="cpu", model_kwargs={"dtype": torch.float32})


def cosines(profile, texts):
    expected = oracle("embedder", profile).encode_document(texts, normalize_embeddings=True)
    return (embedder_of(profile).embed_passages(texts) * expected).sum(axis=1)


def tokenizer_of(role, profile):
    oracle(role, profile)
    return Tokenizer(prepared_folder(role, PROFILES[profile][role == "reranker"]))


def corpus(shared, name, count):
    with (shared / "retrieval" / name / "corpus.jsonl").open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line, _ in zip(lines, range(count), strict=False)]
    return [unicodedata.normalize("NFC", text) for text in texts]


@pytest.fixture(params=PROFILES)
def profile(request):
    return request.param


@pytest.mark.parametrize("language", PAIRS)
def test_vectors_agree_with_the_original(profile, language):
    questions, passages = map(list, zip(*PAIRS[language], strict=True))
    assert cosines(profile, passages).mean() >= 0.99
    expected = oracle("embedder", profile).encode_query(questions, normalize_embeddings=True)
    found = np.stack([embedder_of(profile).embed_query(question) for question in questions])
    assert (found * expected).sum(axis=1).mean() >= 0.99


@pytest.mark.parametrize(("name", "length"), [("scifact", 800), ("jsquad", 240), ("xquad-vi", 500)])
def test_vectors_of_real_passages_agree_with_the_original(profile, shared, name, length):
    assert cosines(profile, [text[:length] for text in corpus(shared, name, 12)]).mean() >= 0.99


def test_vectors_agree_on_both_sides_of_the_attention_window():
    words = " ".join(passage for _, passage in PAIRS["en"] * 20).split()
    assert cosines("multilingual", [" ".join(words[:count]) for count in (45, 55, 95, 110, 500)]).min() > 0.99


def test_the_defaults_get_the_fast_form(profile):
    assert embedder_of(profile).card.form in ("fused int8", "fused int7")
    assert reranker_of(profile).card.form in ("fused int8", "fused int7")


def test_logits_agree_with_the_original(profile):
    passages = [*PASSAGES, " ".join(PASSAGES * 12)]  # the last is cut to fit
    for question, _ in (pairs[0] for pairs in PAIRS.values()):
        expected = oracle("reranker", profile).predict([(question, passage) for passage in passages])
        assert reranker_of(profile).score(question, passages) == pytest.approx(expected, abs=0.75)


@pytest.mark.parametrize("role", ["embedder", "reranker"])
def test_ids_are_the_original_tokenizers(profile, role, shared):
    ours, theirs = tokenizer_of(role, profile), oracle(role, profile).tokenizer
    for name in ("aws-docs", "jsquad", "xquad-vi"):
        texts = [text[:2000] for text in corpus(shared, name, 100)]
        assert [ours.encode(text) for text in texts] == theirs(texts, add_special_tokens=False)["input_ids"]


@pytest.mark.parametrize("role", ["embedder", "reranker"])
def test_text_that_spells_a_special_token_stays_text(profile, role):
    theirs = oracle(role, profile).tokenizer
    ids = tokenizer_of(role, profile).encode(" ".join(theirs.all_special_tokens))
    assert ids
    assert not set(ids) & set(theirs.all_special_ids)


def test_any_text_is_legal(profile):
    odd = ["", " ", "\0\f\x1b", "half a pair \ud83d", "🙂", "\U000f0001", " " * 70_000 + "x"]
    for text in odd[:-1]:
        assert np.linalg.norm(embedder_of(profile).embed_query(text)) == pytest.approx(1, abs=1e-5)
    assert np.isfinite(embedder_of(profile).embed_passages(odd)).all()
    assert np.isfinite(reranker_of(profile).score("why " * 2000, odd[:4])).all()
    assert tokenizer_of("embedder", profile).encode(" " * 1_500_000 + "x")
    assert embedder_of(profile).embed_passages([]).shape == (0, embedder_of(profile).dimensions)
    assert reranker_of(profile).score("why", []) == []


def test_decomposed_accents_give_the_same_vector():
    text, embedder = PAIRS["vi"][0][1], embedder_of("multilingual")
    assert (embedder.embed_query(unicodedata.normalize("NFD", text)) == embedder.embed_query(text)).all()


def test_the_end_of_a_long_text_counts():
    embedder, (question, answer) = embedder_of("english-fast"), PAIRS["en"][1]
    filler = f"{PAIRS['en'][0][1]} " * 30
    without, with_answer = embedder.embed_passages([filler, filler + f"{answer} " * 15])
    assert (with_answer - without) @ embedder.embed_query(question) > 0.1


def test_results_do_not_depend_on_neighbours_or_threads(profile):
    embedder, reranker = embedder_of(profile), reranker_of(profile)
    texts = [*PASSAGES, PASSAGES[0]]
    together, scores = embedder.embed_passages(texts), reranker.score("bees", texts)
    with ThreadPoolExecutor(6) as pool:
        alone = pool.map(lambda text: embedder.embed_passages([text])[0], texts)
        scores_alone = pool.map(lambda text: reranker.score("bees", [text])[0], texts)
        assert np.allclose(list(alone), together, atol=1e-6)
        assert list(scores_alone) == pytest.approx(scores, abs=0.05)


def test_the_floor_is_where_unrelated_texts_lie(profile):
    embedder = embedder_of(profile)
    questions, passages = zip(*PAIRS["en"], strict=True)
    grid = np.stack([embedder.embed_query(each) for each in questions]) @ embedder.embed_passages(passages).T
    assert grid[~np.eye(3, dtype=bool)].mean() == pytest.approx(embedder.floor, abs=0.06)
    assert grid.diagonal().min() > embedder.floor + 0.08


def test_fingerprints_are_known_without_loading():
    fingerprints = {embedder_of(profile).fingerprint for profile in PROFILES}
    assert {prepared_fingerprint(ModelSettings(profile)) for profile in PROFILES} == fingerprints
    assert len(fingerprints) == 2
    assert reranker_of("multilingual") and reranker_prepared(ModelSettings())
    unknown = ModelSettings(embedder="nobody/nothing", reranker="nobody/nothing")
    assert prepared_fingerprint(unknown) is None
    assert not reranker_prepared(unknown)


def test_the_gpu_classes_agree_with_the_cpu_ones():
    """They run on the CPU here, which covers all but the device itself."""
    from findwell.models.runtime.pytorch import TorchEmbedder, TorchReranker, open_original

    embedder, reranker = embedder_of("english-fast"), reranker_of("english-fast")
    texts = [*PASSAGES, "", "[SEP] and [CLS]", " ".join(passage for _, passage in PAIRS["en"] * 15)]
    twin = TorchEmbedder(embedder.card, open_original("embedder", embedder.card.source, "cpu"))
    assert (twin.embed_passages(texts) * embedder.embed_passages(texts)).sum(axis=1).min() > 0.985
    assert twin.embed_query("bees") @ embedder.embed_query("bees") > 0.99
    assert twin.embed_passages([]).shape == (0, 384)
    twin = TorchReranker(reranker.card, open_original("reranker", reranker.card.source, "cpu"))
    assert twin.score("bees", PASSAGES) == pytest.approx(reranker.score("bees", PASSAGES), abs=0.5)
    assert twin.score("bees", []) == []


def test_asking_for_a_gpu_that_is_not_there():
    from findwell.models.runtime.pytorch import find_gpu

    if find_gpu(apple=True):
        pytest.skip("this machine has a GPU")
    with pytest.raises(FindwellError, match="finds no GPU"):
        load_embedder(ModelSettings("english-fast", device="gpu"))


def test_bulk_work_waits_for_a_search_but_the_searchs_own_passages_do_not(monkeypatch):
    monkeypatch.setattr(priority, "PATIENCE", 600)
    embedder = embedder_of("english-fast")
    with ThreadPoolExecutor() as pool:
        with foreground(), foreground():
            bulk = pool.submit(embedder.embed_passages, PASSAGES[:1])
            own = [embedder.embed_passages(PASSAGES) for _ in range(10)]
            assert not bulk.done()
        assert np.allclose(bulk.result(), own[0][:1], atol=0.01)


def test_bulk_work_outlasts_a_search_that_never_ends():
    with ThreadPoolExecutor() as pool, foreground():
        assert len(pool.submit(embedder_of("english-fast").embed_passages, PASSAGES[:2]).result()) == 2


def test_a_search_interrupts_bulk_work_under_way(monkeypatch):
    monkeypatch.setattr(priority, "PATIENCE", 600)
    interrupted = threading.Event()
    with priority.background(priority.time.monotonic(), interrupted.set), foreground():
        assert interrupted.is_set()


def test_interrupted_passages_come_out_the_same():
    embedder, texts = embedder_of("english-fast"), [f"{number} {' '.join(PASSAGES)}" for number in range(6)]
    with ThreadPoolExecutor() as pool:
        bulk = pool.submit(embedder.embed_passages, texts)
        while not bulk.done():
            embedder.embed_query("bees")
            threading.Event().wait(0.004)
    assert (bulk.result() == embedder.embed_passages(texts)).all()


def test_serving_needs_no_network_and_no_heavy_library(profile):
    embedder_of(profile), reranker_of(profile)
    script = f"""
import platform, sys
platform.uname()  # ONNX Runtime asks for it, and on Windows, Python then runs `ver`
attempts = []
sys.addaudithook(lambda event, _: event.startswith(("socket.", "subprocess.")) and attempts.append(event))
from findwell.models.load import load_embedder, load_reranker
from findwell.models.settings import ModelSettings
assert "onnxruntime" not in sys.modules
settings = ModelSettings({profile!r}, device="cpu")
load_embedder(settings).embed_passages(["text"]), load_reranker(settings).score("query", ["text"])
print(attempts, sorted({{"torch", "transformers", "huggingface_hub", "onnx", "openai"}} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True)
    assert (done.stdout, complaints(done.stderr)) == ("[] []\n", [])


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_during_bulk_work_ends_the_process_cleanly():
    embedder_of("english-fast")
    script = """
import signal, sys, threading
from findwell.models.load import load_embedder
from findwell.models.settings import ModelSettings
signal.signal(signal.SIGINT, signal.default_int_handler)
embedder = load_embedder(ModelSettings("english-fast", device="cpu"))
texts = [f"passage {number}" for number in range(20_000)]
def embed():
    while True:
        embedder.embed_passages(texts)
threading.Thread(target=embed, daemon=True).start()
try:
    threading.Timer(0.5, print, ["busy"], {"flush": True}).start()
    embed()
except KeyboardInterrupt:
    sys.exit(130)
"""
    command = [sys.executable, "-P", "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)


@pytest.mark.parametrize(
    ("kind", "values", "named"),
    [
        (ModelSettings, {"profile": "fast"}, "profile"),
        (ModelSettings, {"device": "cuda"}, "device"),
        (ModelSettings, {"base_url": "localhost:11434", "embedder": "m"}, "base_url"),
        (ModelSettings, {"base_url": "http://localhost:port", "embedder": "m"}, "base_url"),
        (ModelSettings, {"base_url": "http://localhost/v1"}, "embedder"),
        (HydeSettings, {"base_url": "http://localhost/v1"}, "model"),
        (HydeSettings, {"api_key_env": "sk-secret"}, "api_key_env"),
        (HydeSettings, {"passages": 0}, "passages"),
        (HydeSettings, {"temperature": float("nan")}, "temperature"),
        (HydeSettings, {"max_tokens": 0}, "max_tokens"),
        (HydeSettings, {"timeout": 0}, "timeout"),
    ],
)
def test_a_wrong_setting_is_named(kind, values, named):
    with pytest.raises(ValueError, match=named) as caught:
        kind(**values)
    assert "secret" not in str(caught.value)
