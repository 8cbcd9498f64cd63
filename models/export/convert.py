"""Making the fastest form of a model that still agrees with the original on this CPU."""

import hashlib
import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ...errors import FindwellError
from ..cache import GRAPH, Card, Role, digest, local_folder, model_files, slug
from ..probes import LANGUAGES, PAIRS, measure_floor
from ..runtime.cpu import CpuEmbedder, CpuReranker
from ..runtime.pytorch import TorchEmbedder, TorchReranker, find_gpu, open_original
from ..runtime.session import WEIGHTS, save_optimised
from ..runtime.token_table import TOKEN_TABLE
from .fused import Ranges, can_fuse, observed, write_fused
from .graph import Array
from .traced import write_traced
from .vocabulary import save_tokenizer

# Attention's cost grows with the square of the length, so longer texts are embedded in parts.
_MAX_TOKENS = 1024
# Without VNNI, x86 adds pairs of 8-bit products in 16 bits, and they overflow unless weights keep to 7.
_LEVELS = {"int8": 127, "int7": 63, "float": None}
# Each precision with the agreement that it needs. Overflow can pass the lower bar, so a higher is first.
_ATTEMPTS = (("int8", 0.996), ("int7", 0.995), ("int8", 0.99), ("int7", 0.99), ("float", 0.99))

_log = logging.getLogger(__name__)


def export(role: Role, name: str, source: Path, folder: Path, only: str = "") -> Card:
    """`only` names the one method to try, "fused" or "traced", for comparing the two."""
    model = _open(role, name, source)
    card = _describe(role, name, source, model)
    original: Any = (TorchEmbedder if role == "embedder" else TorchReranker)(card, model)
    with observed(model) as ranges:
        expected = _answers(role, original)
    if role == "embedder":
        card = replace(card, dimensions=expected[0].shape[1], floor=measure_floor(original))
    return _best_graph(role, model, card, ranges, expected, folder, only) or card


def _open(role: Role, name: str, source: Path) -> Any:
    try:
        model = open_original(role, str(source), "cpu")
    except Exception as error:
        cause = (
            "needs code of its own, which findwell never runs"
            if "trust_remote_code" in str(error)
            else ("is incomplete, or is not one that sentence-transformers can load")
        )
        raise FindwellError(f"The model {name} {cause}: choose another `{role}` under [models].") from error
    if role == "reranker":
        # Given an embedder, sentence-transformers would add a classifier with random weights.
        saved_as = " ".join(model[0].model.config.architectures or ())
        if model.num_labels != 1 or not ("SequenceClassification" in saved_as or "CausalLM" in saved_as):
            raise FindwellError(
                f"The model {name} is not a cross-encoder with one score: "
                "choose another `reranker` under [models]."
            )
    return model


def _describe(role: Role, name: str, source: Path, model: Any) -> Card:
    def prompt(*names: str) -> str:
        found = (model.prompts[key] for key in (*names, model.default_prompt_name) if key in model.prompts)
        return next(found, "") or ""

    query = prompt("query") if role == "embedder" else prompt()
    passage = prompt("document", "passage", "corpus")
    # Sorted and without their names, which change between versions of the libraries.
    weights = sorted(
        hashlib.sha256(tensor.detach().contiguous().numpy()).hexdigest() for tensor in model.parameters()
    )
    label = slug(name)
    if local_folder(name):
        # Here a person may change the pooling or the tokenizer and keep the weights.
        settings = [file for file in model_files(source) if file.suffix in (".json", ".txt", ".model")]
        weights += sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in settings)
        label = "folder"
    return Card(
        fingerprint=f"{label}-{digest(weights, query, passage)}",
        query_prompt=query,
        passage_prompt=passage,
        max_tokens=int(min(model.max_seq_length or _MAX_TOKENS, _MAX_TOKENS)),
        source=str(source),
        cuda=find_gpu(apple=False) is not None,
    )


def _best_graph(
    role: Role, model: Any, card: Card, ranges: Ranges, expected: list[Array], folder: Path, only: str
) -> Card | None:
    """None where only sentence-transformers can run the model."""
    backend = getattr(model.tokenizer, "backend_tokenizer", None)
    prompted = card.query_prompt or card.passage_prompt
    if backend is None or (prompted and not all(getattr(stage, "include_prompt", True) for stage in model)):
        return None
    tokenizer = save_tokenizer(role, backend, Path(card.source), folder)
    question, passage = PAIRS[0]
    if role == "embedder":
        example = tokenizer.parts("", passage, card.max_tokens)[0]
    else:
        example = tokenizer.pair(tokenizer.encode(question), tokenizer.encode(passage), card.max_tokens)
    writers: dict[str, Callable[[int | None, Path], None]] = {}
    if can_fuse(role, model):
        writers["fused"] = partial(write_fused, role, model, ranges, card.max_tokens)
    writers["traced"] = partial(write_traced, role, model, example)
    for method, write in writers.items():
        if only not in ("", method):
            continue
        measured: dict[str, float] = {}
        for precision, needed in _ATTEMPTS:
            if measured.get(precision, 1) < needed:
                continue
            try:
                _replace_graph(partial(write, _LEVELS[precision]), folder)
                prepared = (CpuEmbedder if role == "embedder" else CpuReranker)(card, tokenizer, folder)
                agreement = measured[precision] = _agreement(role, expected, _answers(role, prepared))
                del prepared  # it maps the file that the next form replaces
            except OSError:
                raise
            except Exception:
                _log.exception("No %s graph", method)
                break
            if agreement >= needed:
                return replace(card, form=f"{method} {precision}", agreement=round(agreement, 4))
    _remove_graph(folder)
    return None


def _replace_graph(write: Callable[[Path], None], folder: Path) -> None:
    _remove_graph(folder)
    with TemporaryDirectory(dir=folder) as scratch:
        write(Path(scratch, GRAPH))
        save_optimised(Path(scratch, GRAPH), folder)
        if (table := Path(scratch, TOKEN_TABLE)).exists():  # only some forms have one
            table.rename(folder / TOKEN_TABLE)


def _remove_graph(folder: Path) -> None:
    for file in (GRAPH, WEIGHTS, TOKEN_TABLE):
        (folder / file).unlink(missing_ok=True)


def _answers(role: Role, model: Any) -> list[Array]:
    """What the model makes of the probes, by language. One at a time, so that no padding is observed."""
    answers: list[Array] = []
    for pairs in LANGUAGES:
        questions, passages = zip(*pairs, strict=True)
        # A long text too, since a traced graph can hold for its example's length alone.
        texts = [*passages, " ".join(passages[:3])]
        if role == "embedder":
            rows = [*map(model.embed_query, questions), *(model.embed_passages([text])[0] for text in texts)]
        else:
            asked = [*pairs, *zip([*questions[1:], questions[0], questions[0]], texts, strict=True)]
            rows = [model.score(question, [text])[0] for question, text in asked]
        answers.append(np.array(rows))
    return answers


def _agreement(role: Role, expected: list[Array], found: list[Array]) -> float:
    """For vectors, the mean cosine in the worst language. For logits, the share of their variance kept."""
    if role == "embedder":
        return float(np.min([(a * b).sum(axis=1).mean() for a, b in zip(expected, found, strict=True)]))
    logits = np.concatenate(expected)
    return float(1 - np.square(logits - np.concatenate(found)).mean() / logits.var())
