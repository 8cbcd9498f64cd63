"""The two clients of OpenAI-compatible endpoints, against a small server on loopback."""

import itertools
import socket
import threading

import numpy as np
import pytest
from endpoints import Server, refused, said

from findwell.errors import FindwellError
from findwell.models.load import load_embedder, prepared_fingerprint
from findwell.models.remote.llm import PassageWriter
from findwell.models.settings import HydeSettings, ModelSettings


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr("findwell.models.cache._root", lambda: tmp_path)
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()


def writer(server, **settings):
    return PassageWriter(HydeSettings(server.url, "small", **settings))


def test_passages_are_asked_for_at_once_and_remembered(server):
    together, answer = threading.Barrier(5), server.answer
    server.answer = lambda body: (together.wait(15), answer(body))[1]
    hyde = writer(server)
    passages = hyde.write("梅雨とは")
    assert sorted(passages) == [f"passage {number}" for number in range(5)]
    assert hyde.write("梅雨とは") == passages
    assert len(server.requests) == 5
    body = server.requests[0][1]
    assert "梅雨とは" in body.pop("messages")[0]["content"]
    assert body == {"model": "small", "temperature": 0.75, "max_tokens": 400}


def test_passages_that_came_in_time_are_kept(server):
    turns = itertools.count()
    server.answer = lambda _: said("early") if next(turns) < 2 else (server.closing.wait(), said("late"))[1]
    assert writer(server, timeout=3).write("why") == ["early"]


def test_a_server_that_never_answers(server):
    server.answer = lambda _: (server.closing.wait(), said("late"))[1]
    with pytest.raises(FindwellError, match="in time"):
        writer(server, timeout=0.2).write("why")


def test_refused_options_are_dropped_and_stay_dropped(server):
    def strict(body):
        if "max_tokens" in body:
            return refused(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        return (
            refused(400, "'temperature' must be 1") if "temperature" in body else said("<think>hm</think> ok")
        )

    server.answer, hyde = strict, writer(server, passages=1)
    assert hyde.write("why") == hyde.write("how") == ["ok"]
    assert len(server.requests) == 4
    assert server.requests[-1][1]["max_completion_tokens"] == 400


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (refused(401, "bad key sk-private"), "refused the key"),
        (refused(429, "slow down"), "429"),
        (refused(400, "cannot answer: private question"), "400"),
        (refused(400, "temperature max_tokens max_completion_tokens"), "400"),
        (refused(500, "oops"), "500"),
        (refused(307, "moved"), "307"),
        (said(" "), "no usable reply"),
        (said(None), "no usable reply"),
        ((200, {"choices": []}), "no usable reply"),
        ((200, "<html>a web page</html>"), "no usable reply"),
    ],
)
def test_a_failure_gives_its_cause_and_is_not_remembered(server, monkeypatch, reply, cause):
    monkeypatch.setenv("MY_KEY", "sk-private")
    server.answer, hyde = lambda _: reply, writer(server, api_key_env="MY_KEY", passages=2)
    with pytest.raises(FindwellError, match=cause) as caught:
        hyde.write("private question")
    assert "private" not in str(caught.value)
    server.answer = lambda _: said("better")
    assert hyde.write("private question") == ["better"]


def test_no_server_and_no_key(server, monkeypatch):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        with pytest.raises(FindwellError, match="cannot be reached"):
            PassageWriter(HydeSettings(f"http://127.0.0.1:{port.getsockname()[1]}", "small")).write("why")
    monkeypatch.delenv("MY_KEY", raising=False)
    with pytest.raises(FindwellError, match="holds no key"):
        writer(server, api_key_env="MY_KEY").write("why")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    with pytest.raises(FindwellError, match="No LLM configured"):
        PassageWriter(HydeSettings()).write("why")
    assert not server.requests


@pytest.mark.parametrize(("variable", "sent"), [("", None), ("MY_KEY", "Bearer named")])
def test_only_the_named_variable_is_sent(server, monkeypatch, variable, sent):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    custom = "X-Token: ambient\nAuthorization: ambient\nUser-Agent: ambient\nAccept: ambient"
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", custom)
    monkeypatch.setenv("MY_KEY", "named")
    writer(server, api_key_env=variable).write("why")
    server.answer = count_letters
    load_embedder(ModelSettings(embedder="letters", base_url=server.url, api_key_env=variable))
    assert "ambient" not in str(server.requests)
    assert {headers.get("Authorization") for headers, _ in server.requests} == {sent}


def count_letters(body, letters="abcde."):
    """Out of order and not of unit length, as the protocol allows, with a limit on the input."""
    if max(map(len, body["input"])) > 1000:
        return refused(400, "the input length exceeds the context length")
    if not all(body["input"]):
        return refused(400, "an input is empty")
    rows = [[float(text.count(letter)) for letter in letters] for text in body["input"]]
    return 200, {"data": [{"index": index, "embedding": row} for index, row in enumerate(rows)][::-1]}


@pytest.fixture
def settings(server):
    server.answer = count_letters
    return ModelSettings(embedder="letters", base_url=server.url)


def test_an_endpoint_as_the_embedder(server, settings):
    assert prepared_fingerprint(settings) is None
    embedder = load_embedder(settings)
    assert (embedder.dimensions, embedder.fingerprint) == (6, prepared_fingerprint(settings))
    assert 0.5 < embedder.floor < 1
    assert np.allclose(
        embedder.embed_passages(["aa", "bbb", "c", "d", "e", ""] * 20), np.tile(np.eye(6), (20, 1))
    )
    assert embedder.embed_query("aaabbbb") == pytest.approx([0.6, 0.8, 0, 0, 0, 0])
    assert embedder.embed_passages([]).shape == (0, 6)
    server.requests.clear()
    assert load_embedder(settings).floor == embedder.floor
    assert not server.requests


def test_text_too_long_for_the_endpoint_is_embedded_in_parts(settings):
    vectors = load_embedder(settings).embed_passages(["c", "a" * 1500 + "b" * 1500])
    assert np.allclose(vectors, [[0, 0, 1, 0, 0, 0], [0.5**0.5, 0.5**0.5, 0, 0, 0, 0]])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda body: count_letters(body, "ab"), "another model"),
        (lambda _: (200, {"data": []}), "no usable reply"),
        (lambda _: (200, {"data": [{"index": 0, "embedding": [float("nan")] * 6}]}), "no usable reply"),
        (lambda _: (200, "<html>a web page</html>"), "no usable reply"),
        (lambda _: refused(404, "no such model"), "404"),
    ],
)
def test_an_endpoint_that_goes_wrong(server, settings, answer, cause):
    embedder = load_embedder(settings)
    server.answer = answer
    with pytest.raises(FindwellError, match=cause):
        embedder.embed_passages(["abc"])
