"""Downloading and preparing: other models, other processes, crashes and no network."""

import hashlib
import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

import numpy as np
import psutil
import pytest
from conftest import eventually, has_ended
from endpoints import running

from findwell.errors import FindwellError
from findwell.models import load
from findwell.models.cache import prepared_folder
from findwell.models.load import load_embedder, load_reranker, prepared_fingerprint
from findwell.models.runtime.token_table import TOKEN_TABLE, TokenTable
from findwell.models.settings import COMMITS, PROFILES, ModelSettings

TEXTS = ["The reading room opens at nine.", "A forager dances on the comb to show where the nectar is. " * 9]
FAST = ModelSettings("english-fast", device="cpu")


@pytest.fixture(scope="module")
def minilm():
    return load_embedder(FAST)


@pytest.fixture
def cache(minilm, tmp_path, monkeypatch):
    """An empty cache of prepared models, with the hub's own left as it is."""
    from huggingface_hub.constants import HF_HUB_CACHE

    monkeypatch.setenv("HF_HUB_CACHE", HF_HUB_CACHE)
    monkeypatch.setattr(
        "findwell.models.cache.models_folder", lambda: tmp_path / "cache" / "findwell" / "models"
    )
    return tmp_path / "cache" / "findwell" / "models"


@pytest.fixture
def no_hub(monkeypatch):
    """The hub's address, at which a connection is refused."""
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{port.getsockname()[1]}")
        yield port


def small_model(minilm):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(minilm.card.source, device="cpu", config_kwargs={"num_hidden_layers": 2})


def assert_agrees(embedder, original):
    expected = original.encode_document(TEXTS, normalize_embeddings=True)
    assert (embedder.embed_passages(TEXTS) * expected).sum(axis=1).min() > 0.99
    assert embedder.embed_query("bees") @ original.encode_query("bees", normalize_embeddings=True) > 0.99


def test_preparing_from_the_hubs_cache_is_silent_offline_and_done_once(
    minilm, cache, no_hub, capfd, monkeypatch
):
    no_hub.listen()
    no_hub.setblocking(False)
    runs, run = [], load._run_preparation
    monkeypatch.setattr(load, "_run_preparation", lambda *args, **kw: runs.append(run(*args, **kw)))
    assert prepared_fingerprint(FAST) is None
    with ThreadPoolExecutor() as pool:
        embedders = list(pool.map(load_embedder, [FAST] * 3))
    assert len(runs) == 1
    assert {each.fingerprint for each in embedders} == {minilm.fingerprint} == {prepared_fingerprint(FAST)}
    assert capfd.readouterr() == ("", "")
    with pytest.raises(BlockingIOError):
        no_hub.accept()

    del embedders  # Windows deletes no file that is mapped
    for lost in ("weights", "token-table"):
        (prepared_folder("embedder", FAST.embedder_name) / lost).unlink()
        assert np.allclose(load_embedder(FAST).embed_passages(TEXTS), minilm.embed_passages(TEXTS), atol=0.01)


def test_the_token_table_gives_the_same_rows_after_it_has_let_go_of_them(tmp_path):
    table = np.random.default_rng(0).integers(-127, 128, (3000, 16), np.int8)
    (tmp_path / TOKEN_TABLE).write_bytes(table.tobytes())
    mapped = TokenTable(tmp_path, 16)
    for ids in ([2999, 0, 0], [*range(0, 3000, 2)], [7]):
        assert (mapped.rows(ids) == table[ids]).all()


def test_a_folder_with_prompts_and_a_dense_layer_and_then_an_edit(minilm, cache, tmp_path):
    from sentence_transformers.base.modules import Dense

    original = small_model(minilm)
    original.insert(2, Dense(384, 96))
    original.prompts = {"query": "a question about rivers: ", "document": "from a cookery book: "}
    original.save(str(tmp_path / "mine"))
    settings = ModelSettings(embedder=str(tmp_path / "mine"), device="cpu")
    before = load_embedder(settings)
    assert before.card.form.startswith("traced int")
    assert before.dimensions == 96
    assert_agrees(before, original)

    fingerprint = before.fingerprint
    del original[2], before  # Windows deletes no file that is mapped
    original.save(str(tmp_path / "mine"))
    assert prepared_fingerprint(settings) is None
    after = load_embedder(settings)
    assert after.fingerprint != fingerprint
    assert_agrees(after, original)
    assert len([entry for entry in cache.iterdir() if entry.is_dir()]) == 1


def test_a_model_with_no_graph_runs_on_sentence_transformers(minilm, cache, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    donor = small_model(minilm)
    table = donor[0].model.embeddings.word_embeddings.weight.detach()
    original = SentenceTransformer(modules=[StaticEmbedding(donor.tokenizer, table)], device="cpu")
    original.save(str(tmp_path / "static"))
    assert_agrees(load_embedder(ModelSettings(embedder=str(tmp_path / "static"))), original)


def test_a_reranker_of_another_architecture(minilm, cache, tmp_path):
    from sentence_transformers import CrossEncoder
    from transformers import AutoTokenizer, ElectraConfig, ElectraForSequenceClassification, set_seed

    set_seed(0)
    sizes = {"hidden_size": 64, "embedding_size": 64, "num_hidden_layers": 1, "intermediate_size": 128}
    model = ElectraForSequenceClassification(ElectraConfig(num_labels=1, initializer_range=0.2, **sizes))
    model.save_pretrained(tmp_path / "electra")
    AutoTokenizer.from_pretrained(minilm.card.source).save_pretrained(tmp_path / "electra")
    reranker = load_reranker(ModelSettings(reranker=str(tmp_path / "electra"), device="cpu"))
    assert reranker.card.form.startswith("traced")
    original = CrossEncoder(str(tmp_path / "electra"), device="cpu")
    expected = original.predict([("bees", text) for text in TEXTS], activation_fn=lambda logits: logits)
    assert reranker.score("bees", TEXTS) == pytest.approx(expected, abs=0.1)


def test_an_embedder_is_refused_as_a_reranker(minilm, cache):
    with pytest.raises(FindwellError, match="is not a cross-encoder"):
        load_reranker(ModelSettings(reranker=minilm.card.source))


def test_a_models_own_code_is_never_run(cache, tmp_path):
    folder = tmp_path / "custom"
    folder.mkdir()
    classes = {"AutoConfig": "mine.Config", "AutoModel": "mine.Model"}
    (folder / "config.json").write_text(json.dumps({"model_type": "mine", "auto_map": classes}))
    (folder / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(FindwellError, match="needs code of its own"):
        load_embedder(ModelSettings(embedder=str(folder)))
    assert not (tmp_path / "ran").exists()


def test_a_model_that_cannot_be_downloaded_gets_one_sentence(cache, no_hub, tmp_path, monkeypatch):
    # A folder of that name in the working directory, which may be a stranger's, does not stand in.
    (tmp_path / "somebody" / "model").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FindwellError, match=r"^Cannot download the model somebody/model .*\.$"):
        load_embedder(ModelSettings(embedder="somebody/model"))
    assert not [entry for entry in cache.iterdir() if entry.is_dir()]


def test_a_missing_folder_and_a_cache_that_cannot_be_written(cache, tmp_path):
    with pytest.raises(FindwellError, match="no model folder"):
        load_embedder(ModelSettings(embedder=str(tmp_path / "absent")))
    (tmp_path / "cache").write_text("a file in the way")
    with pytest.raises(FindwellError, match="Cannot write to the model cache"):
        load_embedder(FAST)


def test_preparation_dies_with_its_parent_and_leaves_no_model(cache, no_hub):
    no_hub.listen()  # the download connects, and then waits for an answer
    script = f"""
import pathlib
from findwell.models import cache, load, settings
cache.models_folder = lambda: pathlib.Path({str(cache)!r})
load.load_embedder(settings.ModelSettings(embedder="somebody/model"))
"""
    with subprocess.Popen([sys.executable, "-P", "-c", script]) as parent, no_hub.accept()[0] as request:
        children = psutil.Process(parent.pid).children()
        parent.kill()
        with suppress(ConnectionResetError):  # as Windows ends a dead process's connections
            while request.recv(4096):
                pass
    eventually(lambda: all(map(has_ended, children)))
    # Had it lived on, it would have logged that the download timed out.
    assert [log.read_text() for log in cache.glob("*.log")] == [""]
    assert prepared_fingerprint(ModelSettings(embedder="somebody/model")) is None


class Hub(BaseHTTPRequestHandler):
    """Serves one model at the revisions in `server.commits`. Its weights are the name of their commit."""

    def do_GET(self):
        path = self.path.partition("?")[0]
        asked = next((part for part in path.split("/") if len(part) == 40), "main")
        commit = self.server.commits.get(asked, "")
        name, digest = "model.safetensors", hashlib.sha1(commit.encode()).hexdigest()
        if "/tree/" in path:
            body = json.dumps([{"type": "file", "path": name, "size": 40, "oid": digest}])
        elif path.startswith("/api/"):
            body = json.dumps({"id": "a/b", "sha": commit, "siblings": [{"rfilename": name}]})
        else:
            body = commit
        self.send_response(200 if commit else 404)
        for header in {"X-Repo-Commit": commit, "ETag": digest, "Content-Length": len(body)}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode() * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def test_default_models_come_from_their_commit_wherever_it_can_be_had(tmp_path, monkeypatch):
    assert set(COMMITS) == {name for names in PROFILES.values() for name in names}
    pinned, later = COMMITS[FAST.reranker_name], "f" * 40
    script = f"from findwell.models.export.hub import fetch; print(fetch('reranker', {FAST.reranker_name!r}))"

    def fetched(commits):
        hub.commits = commits
        folder = subprocess.check_output([sys.executable, "-P", "-c", script], text=True).strip()
        return (tmp_path / folder / "model.safetensors").read_text()

    with running() as hub:
        hub.RequestHandlerClass = Hub
        monkeypatch.setenv("HF_ENDPOINT", hub.url.removesuffix("/v1"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        if sys.platform == "win32":  # Wine claims to make links, and makes none
            monkeypatch.setenv("HF_HUB_DISABLE_SYMLINKS", "1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        assert fetched({"main": later, later: later}) == later  # a mirror of the main branch alone
        assert fetched({}) == later  # no hub, and the main branch in the cache
        assert fetched({"main": later, later: later, pinned: pinned}) == pinned
        assert fetched({}) == pinned
