"""Times the embedder and the reranker on this CPU, and compares them with the originals.

python benchmarks/inference.py [--profile english-fast] [--forms | --agreement BEIR_FOLDER ...]
"""

import argparse
import json
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from findwell.background import cores
from findwell.models.cache import Card, Role, prepared_folder
from findwell.models.load import load_embedder, load_reranker
from findwell.models.priority import foreground
from findwell.models.probes import ENGLISH
from findwell.models.protocols import Embedder, Reranker
from findwell.models.runtime.tokenizer import Tokenizer
from findwell.models.settings import PROFILES, ModelSettings

PASSAGE, QUERY, PAIR = 250, 20, 130  # tokens

START = """
import sys, time
began = time.perf_counter()
from concurrent.futures import ThreadPoolExecutor
from findwell.models.load import load_embedder, load_reranker
from findwell.models.settings import ModelSettings
settings = ModelSettings(sys.argv[1], device="cpu")
with ThreadPoolExecutor() as pool:
    reranker, embedder = pool.map(lambda load: load(settings), (load_reranker, load_embedder))
embedder.embed_query("a question"), reranker.score("a question", ["one answer", "another"])
took = time.perf_counter() - began
import psutil
print(took, psutil.Process().memory_info().rss / 2**20)
"""


def texts(role: Role, name: str, tokens: int, count: int) -> list[str]:
    """Distinct texts of about this many of the model's tokens."""
    tokenizer = Tokenizer(prepared_folder(role, name))
    words = " ".join(passage for _, passage in ENGLISH).split() * 2
    found: list[str] = []
    for start in range(count):
        end = start + tokens // 4
        while len(tokenizer.encode(" ".join(words[start:end]))) < tokens - 2:
            end += 1
        found.append(" ".join(words[start:end]))
    return found


def milliseconds(call: Callable[[str], object], queries: Iterable[str], pause: float = 0.002) -> list[float]:
    times: list[float] = []
    for query in queries:
        time.sleep(pause)
        began = time.perf_counter()
        call(query)
        times.append(1000 * (time.perf_counter() - began))
    return times


def passages_a_second(embedder: Embedder, passages: list[str]) -> float:
    began = time.perf_counter()
    embedder.embed_passages(passages)
    return len(passages) / (time.perf_counter() - began)


def reranking_time(reranker: Reranker, queries: list[str], windows: list[str]) -> float:
    return statistics.median(milliseconds(partial(reranker.score, passages=windows), queries[:20]))


def matmul_limit() -> float:
    """Operations a second that the runtime's 8-bit product reaches alone, in cache, on every core."""
    from onnx import TensorProto, helper, numpy_helper

    from findwell.models.runtime.session import runtime

    random = np.random.default_rng(0)
    rows = random.integers(0, 255, (256, 384), np.uint8)
    weights = random.integers(-127, 127, (384, 384), np.int8)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
        "limit",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, rows.shape)],
        [helper.make_empty_tensor_value_info("y")],
        [numpy_helper.from_array(weights, "w")],
    )
    model: Any = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 23)], ir_version=11)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(model.SerializeToString(), options)
    typical = statistics.median(milliseconds(lambda _: session.run(None, {"x": rows}), [""] * 3000, pause=0))
    return cores() * 2 * len(rows) * weights.size / (typical / 1000)


def operations(card: Card) -> float:
    """In the linear layers of the original model, for one passage."""
    config = json.loads(Path(card.source, "config.json").read_bytes())
    width, inner = config["hidden_size"], config["intermediate_size"]
    gated = config["model_type"] == "modernbert"
    return 2 * PASSAGE * config["num_hidden_layers"] * width * (4 * width + (3 if gated else 2) * inner)


def report_speed(settings: ModelSettings, embedder: Embedder, reranker: Reranker) -> None:
    command = [sys.executable, "-c", START, settings.profile]
    starts = np.array([subprocess.check_output(command).split() for _ in range(3)], dtype=np.float64)
    print("Import, load and first use of both: {:.2f} s, {:.0f} MB".format(*np.median(starts, axis=0)))

    passages = texts("embedder", settings.embedder_name, PASSAGE, 200)
    queries = texts("embedder", settings.embedder_name, QUERY, 100)
    windows = texts("reranker", settings.reranker_name, PAIR - QUERY, 8)
    limit = matmul_limit()
    rate = passages_a_second(embedder, passages)
    limit = (limit + matmul_limit()) / 2
    share = rate * operations(card_of("embedder", settings.embedder_name)) / limit
    print(f"Passages of {PASSAGE} tokens: {rate:.0f} a second, {share:.0%} of {limit / 1e9:.0f} Gop/s")
    print(f"Query of {QUERY} tokens: {statistics.median(milliseconds(embedder.embed_query, queries)):.1f} ms")
    for count in (1, 2, 3, 4, 8):
        print(f"Pairs of {PAIR} tokens, {count}: {reranking_time(reranker, queries, windows[:count]):.1f} ms")

    def search(query: str) -> None:
        with foreground():
            embedder.embed_query(query)
            reranker.score(query, windows[:2])

    for label, call in (("A query", embedder.embed_query), ("A query and 2 pairs", search)):
        idle = statistics.mean(milliseconds(call, queries[:30], pause=0.05))
        busy = statistics.mean(
            during_bulk(embedder, passages, partial(milliseconds, call, queries[:30], 0.05))
        )
        print(f"{label}, during bulk embedding: {busy / idle:.2f} times the idle time")


def during_bulk(embedder: Embedder, passages: list[str], work: Callable[[], list[float]]) -> list[float]:
    finished = threading.Event()

    def bulk() -> None:
        while not finished.is_set():
            embedder.embed_passages(passages[:50])

    with ThreadPoolExecutor() as pool:
        pool.submit(bulk)
        try:
            return work()
        finally:
            finished.set()


def report_forms(settings: ModelSettings) -> None:
    """The fused graph beside the traced one. Both are made afresh, apart from the prepared models."""
    from findwell.models.export.convert import export
    from findwell.models.runtime.cpu import CpuEmbedder, CpuReranker

    passages = texts("embedder", settings.embedder_name, PASSAGE, 200)
    queries = texts("embedder", settings.embedder_name, QUERY, 100)
    windows = texts("reranker", settings.reranker_name, PAIR - QUERY, 8)

    def embedding(card: Card, folder: Path) -> str:
        embedder = CpuEmbedder(card, Tokenizer(folder), folder)
        embedder.embed_passages(passages[:8])  # warms it up
        query = statistics.median(milliseconds(embedder.embed_query, queries))
        return f"{passages_a_second(embedder, passages):.0f} passages a second, a query in {query:.1f} ms"

    def reranking(card: Card, folder: Path) -> str:
        reranker = CpuReranker(card, Tokenizer(folder), folder)
        return ", ".join(
            f"{count} pairs in {reranking_time(reranker, queries, windows[:count]):.1f} ms"
            for count in (2, 8)
        )

    models: dict[Role, str] = {"embedder": settings.embedder_name, "reranker": settings.reranker_name}
    for role, name in models.items():
        for method in ("fused", "traced"):
            with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                with redirect_stdout(sys.stderr):  # torch reports its progress there
                    card = export(role, name, Path(card_of(role, name).source), Path(folder), only=method)
                if card.form:
                    speed = (embedding if role == "embedder" else reranking)(card, Path(folder))
                    print(f"{role}, {card.form}: agreement {card.agreement:.4f}, {speed}", flush=True)
                else:
                    print(f"{role}, {method}: no graph agrees with the original", flush=True)


def report_agreement(
    settings: ModelSettings, embedder: Embedder, reranker: Reranker, sets: list[Path]
) -> None:
    from findwell.models.runtime.pytorch import TorchEmbedder, TorchReranker, open_original

    card = card_of("embedder", settings.embedder_name)
    true_embedder = TorchEmbedder(card, open_original("embedder", card.source, "cpu"))
    card = card_of("reranker", settings.reranker_name)
    true_reranker = TorchReranker(card, open_original("reranker", card.source, "cpu"))
    for folder in sets:
        queries, passages = (sample(folder / name) for name in ("queries.jsonl", "corpus.jsonl"))
        cosines = (embedder.embed_passages(passages) * true_embedder.embed_passages(passages)).sum(axis=1)
        errors = [
            abs(reranker.score(query, [passage])[0] - true_reranker.score(query, [passage])[0])
            for query, passage in zip(queries, passages, strict=True)
        ]
        print(f"{folder.name}: mean cosine {cosines.mean():.4f}, mean logit error {np.mean(errors):.2f}")


def sample(file: Path, count: int = 40) -> list[str]:
    lines = file.read_bytes().splitlines()
    return [json.loads(line)["text"][:1000] for line in lines[:: len(lines) // count][:count]]


def card_of(role: Role, name: str) -> Card:
    card = Card.read(prepared_folder(role, name))
    assert card
    return card


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", choices=PROFILES, default="multilingual")
    parser.add_argument("--agreement", nargs="+", type=Path, metavar="BEIR_FOLDER")
    parser.add_argument("--forms", action="store_true", help="compare the fused and the traced graph")
    arguments = parser.parse_args()
    settings = ModelSettings(arguments.profile, device="cpu")
    embedder, reranker = load_embedder(settings), load_reranker(settings)
    if arguments.agreement:
        report_agreement(settings, embedder, reranker, arguments.agreement)
    elif arguments.forms:
        report_forms(settings)
    else:
        report_speed(settings, embedder, reranker)


if __name__ == "__main__":
    main()
