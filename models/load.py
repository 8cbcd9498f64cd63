"""Getting a model that is ready to use. Importing this loads no model and no heavy library."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from ..errors import FindwellError
from ..sharing import despite_sharing
from .cache import CARD, Card, Role, endpoint_folder, local_folder, prepared_folder
from .protocols import Embedder, Reranker
from .runtime.shutdown import native
from .settings import ModelSettings

# The exit status of a preparation whose last line of output is a sentence for the person.
EXPLAINED = 3


def load_embedder(settings: ModelSettings) -> Embedder:
    """Blocks, for a minute or so on first use, while the model is downloaded and prepared."""
    if settings.base_url:
        from .remote.endpoint import endpoint_embedder

        return endpoint_embedder(settings)
    return _load("embedder", settings.embedder_name, settings.device)


def load_reranker(settings: ModelSettings) -> Reranker:
    return _load("reranker", settings.reranker_name, settings.device)


def prepared_fingerprint(settings: ModelSettings) -> str | None:
    """The embedder's fingerprint, without loading it. None until it has been prepared.

    An endpoint may have changed its model since, which only loading the embedder finds out.
    """
    name = settings.embedder_name
    folder = (
        endpoint_folder(settings.base_url, name) if settings.base_url else prepared_folder("embedder", name)
    )
    card = Card.read(folder)
    return card.fingerprint if card else None


def reranker_prepared(settings: ModelSettings) -> bool:
    return _reranker_card(settings) is not None


def reranker_is_light(settings: ModelSettings) -> bool:
    """Whether it is prepared, and loads without torch."""
    card = _reranker_card(settings)
    return bool(card and not _needs_torch(card, settings.device))


def _reranker_card(settings: ModelSettings) -> Card | None:
    return Card.read(prepared_folder("reranker", settings.reranker_name))


def _needs_torch(card: Card, device: str) -> bool:
    return device == "gpu" or (device == "auto" and card.cuda) or not card.form


def _load(role: Role, name: str, device: str) -> Any:
    source = local_folder(name)
    if source and not source.is_dir():
        raise FindwellError(f"There is no model folder at {source}: correct `{role}` under [models].")
    folder = prepared_folder(role, name)
    if card := Card.read(folder):
        try:
            return _open(role, card, folder, device)
        except FindwellError:
            raise
        except Exception:
            # Cleaners delete single files from caches, and a newer runtime may refuse an older graph.
            (folder / CARD).unlink(missing_ok=True)
    card = _prepare(role, name, folder)
    try:
        return _open(role, card, folder, device)
    except FindwellError:
        raise
    except Exception as error:
        cause = type(error).__name__
        raise FindwellError(
            f'The model {name} does not load ({cause}): free some memory, or set device = "cpu".'
        ) from error


@native()
def _open(role: Role, card: Card, folder: Path, device: str) -> Embedder | Reranker:
    if _needs_torch(card, device):
        from .runtime import pytorch as original

        # Apple's GPU is used only on request: importing torch takes longer than most searches would gain.
        gpu = None if device == "cpu" else original.find_gpu(apple=device == "gpu")
        if device == "gpu" and not gpu:
            raise FindwellError('PyTorch finds no GPU: install its GPU build, or set device = "auto".')
        if gpu or not card.form:
            model = original.open_original(role, card.source, gpu or "cpu")
            return (original.TorchEmbedder if role == "embedder" else original.TorchReranker)(card, model)

    from .runtime import cpu
    from .runtime import tokenizer as tokens

    return (cpu.CpuEmbedder if role == "embedder" else cpu.CpuReranker)(
        card, tokens.Tokenizer(folder), folder
    )


def _prepare(role: Role, name: str, folder: Path) -> Card:
    """Once among all processes. The folder appears by one rename, so a crash leaves no half of it."""
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not Card.read(folder):
                # What a crash left, and what was made from a model folder's earlier files.
                for leftover in folder.parent.glob(f"{folder.stem}.*"):
                    shutil.rmtree(leftover, ignore_errors=True)
                scratch = folder.with_suffix(f".{os.getpid()}-partial")
                scratch.mkdir()
                try:
                    _run_preparation(role, name, scratch, log=folder.with_suffix(".log"))
                    despite_sharing(lambda: scratch.rename(folder))
                finally:
                    shutil.rmtree(scratch, ignore_errors=True)
            if card := Card.read(folder):
                return card
            raise FileNotFoundError(0, "the prepared model has gone")
    except OSError as error:
        raise FindwellError(
            f"Cannot write to the model cache ({error.strerror}): "
            f"make {folder.parent} writable, with 1 GB free."
        ) from error


def _run_preparation(role: Role, name: str, folder: Path, log: Path) -> None:
    """In a process of its own, which takes torch's memory and its chatter with it when it ends."""
    command = [sys.executable, "-P", "-m", f"{__package__}.export.prepare", role, name, str(folder)]
    quiet = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1", "PYTHONUTF8": "1"}
    with (
        log.open("wb") as output,
        # The child ends when its stdin closes, which happens however this process ends.
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            env=os.environ | quiet,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as child,
    ):
        status = child.wait()
    if status == EXPLAINED:
        raise FindwellError(log.read_text("utf-8", "replace").splitlines()[-1])
    if status:
        raise FindwellError(f"Preparing the model {name} failed: see {log}, or choose another `{role}`.")
    log.unlink()
