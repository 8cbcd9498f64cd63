"""The tools at 10,000 and 1,000,000 chunks, and a start on 100,000 unchanged files.

The files are real and are indexed as any others, but the vectors are not the model's: each chunk joins
sentences of two scifact passages, and its vector is a perturbed mixture of those passages' real ones.
"""

import os
import random
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from statistics import fmean, median

import numpy as np
from harness import (
    Server,
    emptied,
    environment,
    header,
    lay_out,
    median_ms,
    parser_for,
    row,
    run,
    seconds,
    serving,
    wait_for,
)

from findwell import Findwell
from findwell.models.protocols import Embedder, Vectors
from findwell.store.files.state import Derived
from findwell.tools.readiness import Model
from findwell.tools.settings import Settings

CHUNKS_A_FILE = 100


class Mixer:
    """Stands in for the embedder, given the two passages' numbers at the end of each chunk."""

    def __init__(self, real: Embedder, vectors: Vectors) -> None:
        self.fingerprint, self.dimensions = real.fingerprint, real.dimensions
        self.embed_query = real.embed_query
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
            (path := folder / f"part{number % 20}/{number}.md").parent.mkdir(exist_ok=True)
            path.write_text("".join(section() for _ in range(CHUNKS_A_FILE)), "utf-8")
            os.utime(path, (moment := dice.uniform(1.6e9, 1.7e9), moment))  # from 2020 to 2023
    core = Findwell(folder, home=folder.with_name("home"), config=Settings())
    core._core.readiness.embedder = Model(lambda: mixer, lambda: True)
    core.index()
    return core


def recall(core: Findwell, queries: Sequence[str]) -> float:
    """Of the ten nearest, against comparing with every vector."""
    matrix, embedder = core._core.index.read(lambda view: view.vectors), core._core.readiness.embedder.get()
    selection, every = core._core.index.read(lambda view: view.select()), np.arange(len(matrix.keys))

    def share(vector: Vectors) -> float:
        found = selection.nearest(matrix, vector, Settings().search.candidates)[:10]
        return len({*found} & {*matrix.nearest_among(vector, every, 10)}) / 10

    return fmean(share(embedder.embed_query(query)) for query in queries)


def search_at_sizes(work: Path, sizes: Sequence[int]) -> None:
    folder, questions = lay_out("scifact", work)
    queries = [question.text for question in questions[:100]]
    real = Findwell(folder, home=work / "scifact/home", config=Settings())
    real.index()
    view = real._core.index.read(lambda view: view)
    found = [each for source in view.found().sources() for each in view.catalog.of_file(source.file)]
    found.sort(key=lambda passage: passage.key)
    vectors = view.vectors.vectors(view.vectors.rows(np.array([passage.key for passage in found])))
    mixer, texts = (
        Mixer(real._core.readiness.embedder.get(), vectors),
        [passage.chunk.text for passage in found],
    )
    columns = []
    for size in sizes:
        core = build(work, size, texts, mixer)
        with serving(environment(core._core.home.path)) as server:
            column = time_tools(server, work / f"scale-{size}", queries)
        columns.append(column | {"Recall@10 of the vectors, %": 100 * recall(core, queries)})
    header("Median ms", *(f"{size:,} passages" for size in sizes), "Ratio")
    for name, first in columns[0].items():
        row(name, *(f"{column[name]:,.1f}" for column in columns), f"{columns[-1][name] / first:.1f}")


def time_tools(server: Server, root: Path, queries: Sequence[str]) -> dict[str, float]:
    """No search reranks, as that takes the same time at any size. No filter is one of the last few."""
    turns = count()

    def search(query: str, **filters: object) -> None:
        assert server.call("hybrid_search", query=query, rerank=False, **filters)["results"]

    def after_edit(query: str) -> float:
        home, path = root / "home", root / f"files/part0/new{next(turns) % 2}.md"
        before = Derived.read(home).commits
        path.write_text(f"A new note, number {random.random()}.")
        wait_for(lambda: Derived.read(home).commits > before, 0.002)
        spent = seconds(search, query)
        wait_for(server.is_complete, 0.5)
        return 1000 * spent

    calls = {
        "`hybrid_search`": search,
        "`search`, keyword": lambda query: server.call("search", query=query, mode="keyword"),
        "`search`, semantic": lambda query: server.call("search", query=query),
        "Filtered: a folder with a twentieth": lambda query: search(query, path=f"part{next(turns) % 20}"),
        "… a glob for a tenth": lambda query: search(query, path=f"*{next(turns) % 10}.md"),
        "… a date for about half": lambda query: search(query, after=f"2022-03-{next(turns) % 28 + 1:02}"),
        "`list_files`": lambda _: server.call("list_files"),
        "… by name and date": lambda _: server.call(
            "list_files", name="1", after=f"2021-01-{next(turns) % 28 + 1:02}"
        ),
        "`status`": lambda _: server.call("status"),
    }
    wait_for(server.is_complete)
    for query in queries[50:]:
        search(query)
    times = {name: median_ms(call, queries[:30]) for name, call in calls.items()}
    times["A query just after an edit"] = median(map(after_edit, queries[:9]))
    times["The server's peak, MB"] = server.megabytes()
    times["`grep`, a common word"] = 1000 * seconds(server.call, "grep", pattern="the")
    return times | {"… and the peak after it, MB": server.megabytes()}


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
