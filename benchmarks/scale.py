"""Searches at 10,000 and 1,000,000 chunks, and a start on 100,000 unchanged files.

The files are real and are indexed as any others, but the vectors are not the model's: each chunk joins
sentences of two scifact passages, and its vector is a perturbed mixture of those passages' real ones.
"""

import os
import random
import re
import resource
from collections.abc import Sequence
from copy import copy
from pathlib import Path
from statistics import fmean, median

import numpy as np
from harness import emptied, environment, header, lay_out, median_ms, parser_for, row, run, seconds, serving

from findwell import Findwell
from findwell.models.protocols import Embedder, Vectors
from findwell.tools.readiness import Model
from findwell.tools.settings import Settings

CHUNKS_A_FILE = 100


class Mixer:
    """Stands in for the embedder, given the two passages' numbers at the end of each chunk."""

    def __init__(self, real: Embedder, vectors: Vectors) -> None:
        self.fingerprint, self.dimensions = real.fingerprint, real.dimensions
        self._vectors, self._dice = vectors, np.random.default_rng(0)

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        first, second = np.array([text.split()[-2:] for text in texts], int).T
        noise = self._dice.standard_normal((len(texts), self.dimensions), np.float32) * 0.005
        mixed = 0.7 * self._vectors[first] + 0.3 * self._vectors[second] + noise
        return mixed / np.linalg.norm(mixed, axis=1, keepdims=True)


def build(work: Path, chunks: int, texts: list[str], mixer: Mixer) -> Findwell:
    folder = work / f"scale-{chunks}/files"
    plain = [" ".join(re.findall(r"[A-Za-z0-9.,-]+", text)) for text in texts]  # no markup to split a chunk
    sentences, dice = [re.split(r"(?<=\.) ", text) for text in plain], random.Random(0)

    def section() -> str:
        first, second = dice.randrange(len(texts)), dice.randrange(len(texts))
        own = [*dice.choices(sentences[first], k=2), dice.choice(sentences[second])]
        return f"## Note\n\n{' '.join(own)[:700]} {first} {second}\n\n"

    if not folder.exists():
        folder.mkdir(parents=True)
        for number in range(chunks // CHUNKS_A_FILE):
            (folder / f"{number}.md").write_text("".join(section() for _ in range(CHUNKS_A_FILE)), "utf-8")
    core = Findwell(folder, home=folder.with_name("home"), config=Settings())
    core._core.readiness.embedder = Model(lambda: mixer, lambda: True)
    core.index()
    return core


def recall(core: Findwell, queries: Sequence[str]) -> float:
    """Of the ten nearest, against comparing with every vector."""
    matrix, embedder = core._core.index.read(lambda view: view.vectors), core._core.readiness.embedder.get()
    allowed = np.ones(len(matrix.keys), np.bool_)
    exact = copy(matrix)
    exact.approximate = lambda *_: matrix.keys[:0]

    def share(vector: Vectors) -> float:
        found = matrix.nearest(vector, allowed, Settings().search.candidates)[:10]
        return len({*found} & {*exact.nearest(vector, allowed, 10)}) / 10

    return fmean(share(embedder.embed_query(query)) for query in queries)


def search_at_sizes(work: Path, sizes: Sequence[int]) -> None:
    folder, questions = lay_out("scifact", work)
    queries = [question.text for question in questions[:100]]
    real = Findwell(folder, home=work / "scifact/home", config=Settings())
    real.index()
    found = real._core.index.read(
        lambda view: [*view.catalog.passages(view.keywords.one_of_each(view.select().keys.tolist())).values()]
    )
    found.sort(key=lambda passage: passage.key)
    matrix = real._core.index.read(lambda view: view.vectors)
    vectors = matrix.vectors(matrix.rows(np.array([passage.key for passage in found])))
    mixer, texts = (
        Mixer(real._core.readiness.embedder.get(), vectors),
        [passage.chunk.text for passage in found],
    )
    header(
        "Chunks", "Building, s", "Its peak MB", "Hybrid, ms", "Keyword", "Semantic", "Server MB", "Recall@10"
    )
    for size in sizes:
        spent = seconds(build, work, size, texts, mixer)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        core = build(work, size, texts, mixer)
        with serving(environment(core._core.home.path)) as server:
            for query in queries[50:]:
                server.call("hybrid_search", query=query)
            times = [
                median_ms(
                    lambda query: server.call("hybrid_search", query=query, rerank=False), queries[:50]
                ),
                median_ms(lambda query: server.call("search", query=query, mode="keyword"), queries[:50]),
                median_ms(lambda query: server.call("search", query=query), queries[:50]),
            ]
            memory = server.megabytes()
        row(
            f"{size:,}",
            f"{spent:.0f}",
            peak,
            *(f"{ms:.1f}" for ms in times),
            memory,
            f"{recall(core, queries):.3f}",
        )


def start_on_unchanged(work: Path, files: int) -> None:
    folder = emptied(work / "many")
    for number in range(files):
        (directory := folder / str(number // 100)).mkdir(exist_ok=True)
        (directory / f"{number}.md").write_text(f"A note on subject {number % 100}.")
    env = environment(emptied(work / "many-home"))
    first = seconds(run, env, "index", folder)
    core = Findwell(folder, home=work / "many-home", config=Settings())

    def bare_walk() -> None:
        for directory, _, names in os.walk(folder):
            for name in names:
                os.lstat(f"{directory}/{name}")

    header(f"{files:,} files", "Seconds")
    row("First indexing", f"{first:.1f}")
    jobs = {
        "A bare walk that stats them": bare_walk,
        "Finding them unchanged": core.index,
        "The whole of `findwell index`": lambda: run(env, "index", folder),
    }
    for name, job in jobs.items():
        row(name, f"{median(seconds(job) for _ in range(5)):.2f}")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--chunks", type=int, nargs="*", default=[10_000, 1_000_000])
    parser.add_argument("--files", type=int, default=100_000)
    options = parser.parse_args()
    if options.chunks:
        search_at_sizes(options.work, options.chunks)
    if options.files:
        start_on_unchanged(options.work, options.files)


if __name__ == "__main__":
    main()
