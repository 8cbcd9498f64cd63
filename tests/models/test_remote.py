"""The two clients of OpenAI-compatible endpoints, against a small server on loopback."""

import itertools
import json
import shutil
import socket
import threading

import numpy as np
import pytest
from endpoints import refused, running, said

from findwell.errors import FindwellError
from findwell.models.cache import endpoint_folder
from findwell.models.load import load_embedder, prepared_fingerprint
from findwell.models.protocols import Refused
from findwell.models.remote.client import is_local
from findwell.models.remote.llm import PassageWriter
from findwell.models.settings import HydeSettings, ModelSettings


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr("findwell.models.cache.models_folder", lambda: tmp_path)
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0)
    with running() as server:
        yield server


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
    return vectors([float(text.count(letter)) for letter in letters] for text in body["input"])


def vectors(rows):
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
    server.answer = lambda _: refused(503, "down")
    assert load_embedder(settings).card == embedder.card


def test_text_too_long_for_the_endpoint_is_embedded_in_parts(settings):
    vectors = load_embedder(settings).embed_passages(["c", "a" * 1500 + "b" * 1500])
    assert np.allclose(vectors, [[0, 0, 1, 0, 0, 0], [0.5**0.5, 0.5**0.5, 0, 0, 0, 0]])


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda body: count_letters(body, "ab"), "another model"),
        (lambda _: (200, {"data": []}), "no usable reply"),
        (lambda body: vectors([float("nan")] * 6 for _ in body["input"]), "no usable reply"),
        (lambda _: refused(400, "no such model"), "400"),
        (lambda _: refused(401, "no key"), "refused the key"),
        (lambda _: refused(403, "no key"), "refused the key"),
        (lambda _: (200, "<html>a web page</html>"), "no usable reply"),
        (lambda _: refused(404, "no such model"), "404"),
    ],
)
def test_an_endpoint_that_goes_wrong(server, settings, answer, cause):
    embedder = load_embedder(settings)
    server.answer = answer
    with pytest.raises(FindwellError, match=cause) as caught:
        embedder.embed_passages(["abc"])
    assert not isinstance(caught.value, Refused)


def other_model(body):
    return count_letters(body, "stuvw.")


def test_a_changed_model_is_never_mixed_in_and_gets_its_own_fingerprint(server, settings):
    old = load_embedder(settings)
    fingerprint, server.answer = old.fingerprint, other_model
    for call in (lambda: old.embed_query("abc"), lambda: old.embed_passages(["abc"])):
        with pytest.raises(FindwellError, match=r"another model.*restart"):
            call()
    new = load_embedder(settings)
    assert old.fingerprint == fingerprint != new.fingerprint == prepared_fingerprint(settings)
    assert new.embed_query("t") == pytest.approx([0, 1, 0, 0, 0, 0])
    server.answer = count_letters
    assert load_embedder(settings).fingerprint == fingerprint == prepared_fingerprint(settings)
    assert old.embed_query("a") == pytest.approx([1, 0, 0, 0, 0, 0])


def test_a_change_for_one_request_of_many_is_noticed(server, settings):
    embedder, turns = load_embedder(settings), itertools.count()
    server.answer = lambda body: (other_model if next(turns) == 3 else count_letters)(body)
    with pytest.raises(FindwellError, match="another model"):
        embedder.embed_passages(["abc"] * 200)


@pytest.mark.parametrize(("answer", "same"), [(count_letters, True), (other_model, False)])
def test_the_fingerprint_tells_models_apart_after_the_cache_is_deleted(server, settings, answer, same):
    fingerprint, server.answer = load_embedder(settings).fingerprint, answer
    shutil.rmtree(endpoint_folder(server.url, "letters"))
    assert (load_embedder(settings).fingerprint == fingerprint) == same


def test_a_server_whose_vectors_waver_is_one_model(server, settings):
    dice = np.random.default_rng(0)

    def wavering(body):
        exact = np.array([np.random.default_rng(len(text)).normal(size=384) for text in body["input"]])
        return vectors((exact + dice.normal(scale=0.1, size=exact.shape)).tolist())  # a cosine of 0.99

    server.answer = wavering
    assert len({load_embedder(settings).fingerprint for _ in range(3)}) == 1
    assert len(load_embedder(settings).embed_passages(["abc"] * 300)) == 300


@pytest.mark.parametrize("down_at_start", [False, True])
def test_a_card_with_no_probe_keeps_its_fingerprint_for_its_own_model(server, settings, down_at_start):
    card = {"fingerprint": "endpoint-old", "dimensions": 6, "floor": load_embedder(settings).floor}
    shutil.rmtree(folder := endpoint_folder(server.url, "letters"))
    folder.mkdir()
    (folder / "card.json").write_text(json.dumps(card))
    server.answer = other_model
    assert load_embedder(settings).fingerprint != "endpoint-old"
    (folder / "card.json").write_text(json.dumps(card))
    server.answer = (lambda _: refused(503, "down")) if down_at_start else count_letters
    embedder, server.answer = load_embedder(settings), count_letters
    assert embedder.embed_query("a") == pytest.approx([1, 0, 0, 0, 0, 0])
    assert embedder.fingerprint == prepared_fingerprint(settings) == "endpoint-old"
    server.answer = other_model
    with pytest.raises(FindwellError, match="another model"):
        embedder.embed_query("a")


def test_an_index_of_zero_may_be_left_out(server, settings):
    def like_gemini(body):
        _, reply = count_letters(body)
        return 200, {"data": [{k: v for k, v in item.items() if v != 0} for item in reply["data"]]}

    server.answer = like_gemini
    assert np.allclose(load_embedder(settings).embed_passages(["a", "b", "c"]), np.eye(6)[:3])


@pytest.mark.parametrize("status", [400, 403, 413, 422, 500, 429, 502, 503])
def test_a_text_that_is_refused_is_told_from_an_outage(server, settings, status):
    embedder = load_embedder(settings)
    server.answer = lambda body: (
        refused(status, "private") if "private" in body["input"] else count_letters(body)
    )
    with pytest.raises(FindwellError, match=str(status)) as caught:
        embedder.embed_passages(["a", "private", "b"])
    assert isinstance(caught.value, Refused) == (status not in (429, 502, 503))
    assert "private" not in str(caught.value)


@pytest.mark.parametrize("failures", [4, 99])
def test_a_failing_server_blames_no_text(server, settings, failures):
    embedder, turns = load_embedder(settings), itertools.count()
    server.answer = lambda body: refused(500, "oops") if next(turns) < failures else count_letters(body)
    if failures == 4:  # all the tries of one request
        assert np.allclose(embedder.embed_passages(["a", "b"]), np.eye(6)[:2])
    else:
        with pytest.raises(FindwellError, match="answered HTTP 500"):
            embedder.embed_passages(["a", "b"])


def thought(content, finish="length", **more):
    return 200, {"choices": [{"finish_reason": finish, "message": {"content": content, **more}}]}


@pytest.mark.parametrize(
    "cut_off",
    [
        thought("", reasoning="Let me see"),
        thought("The", reasoning_content="Let me see"),
        thought("<think>Let me see", None),
        thought([{"type": "thinking"}]),
        thought(None),
    ],
)
@pytest.mark.parametrize(
    "is_enough",
    [
        lambda body: body.get("reasoning_effort") == "none",
        lambda body: body.get("chat_template_kwargs") == {"enable_thinking": False},
        lambda body: body["max_tokens"] > 2000,
    ],
)
def test_a_thinking_model_still_gives_passages(server, cut_off, is_enough):
    server.answer = lambda body: said("Hm.</think> ok") if is_enough(body) else cut_off
    hyde = writer(server, passages=1)
    assert hyde.write("why") == hyde.write("how") == ["ok"]
    assert len(server.requests) == 3


@pytest.mark.parametrize("names_it", [False, True])
def test_a_thinking_model_that_refuses_to_stop(server, names_it):
    def strict(body):
        for name in ("chat_template_kwargs", "reasoning_effort"):
            if name in body:
                return refused(400, name if names_it else "bad request")
        return said("ok") if body["max_tokens"] > 2000 else thought("")

    server.answer = strict
    assert writer(server).write("why") == ["ok"]


def test_endless_thinking_is_named_as_the_cause(server):
    server.answer = lambda _: thought("", reasoning="Let me see")
    with pytest.raises(FindwellError, match="`max_tokens` on reasoning"):
        writer(server).write("why")
    server.answer = lambda body: thought("") if body["max_tokens"] == 400 else server.closing.wait()
    with pytest.raises(FindwellError, match="`timeout` on reasoning"):
        writer(server, timeout=2, passages=1).write("why")


@pytest.fixture
def proxy(monkeypatch):
    with running() as proxy:
        for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, "" if name == "no_proxy" else proxy.url.removesuffix("/v1"))
        yield proxy


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_nothing_for_this_machine_goes_to_a_proxy(server, proxy, name):
    url = server.url.replace("127.0.0.1", name)
    assert PassageWriter(HydeSettings(url, "small")).write("why")
    server.answer = count_letters
    assert len(load_embedder(ModelSettings(embedder="letters", base_url=url)).embed_passages(["a"])) == 1
    assert not proxy.requests


def test_a_public_host_is_reached_through_the_proxy(server, proxy, monkeypatch):
    monkeypatch.setattr("findwell.models.remote.client.is_local", lambda _: False)
    assert writer(server, passages=1).write("why") == ["passage 0"]
    assert (len(proxy.requests), len(server.requests)) == (1, 0)


def test_which_hosts_are_local():
    local = (
        "localhost. a.localhost 127.1 127.8.0.1 0.0.0.0 ::1 ::ffff:127.0.0.1 10.1.2.3 172.16.0.9 192.168.1.4 "
        "100.64.0.1 fd00::1 fe80::1%eth0 nas nas.local nas.lan host.docker.internal"
    )
    public = "api.example.com localhost.example.com local.example.com 172.32.0.1 2600::1"
    assert [name for name in f"{local} {public}".split() if is_local(name)] == local.split()
