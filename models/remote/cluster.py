"""Embedding on a Ray cluster whose nodes have findwell installed."""

import importlib
import logging
import os
import socket
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from ...background import use_cores
from ...errors import FindwellError
from ..cache import Card, local_folder
from ..load import load_embedder
from ..pooling import Described
from ..priority import in_foreground
from ..protocols import Embedder, Vectors
from ..settings import ModelSettings

# A task should take long enough to hide its dispatch, and be short enough to lose without regret.
_MOST_TEXTS = {"CPU": 32, "GPU": 512}
_RETRIES = 5
_STALL = 900.0  # seconds with no task done; a node's first task also downloads and prepares the model


def ray_embedder(settings: ModelSettings, address: str) -> Embedder:
    """Passages are embedded on the cluster at `address`, and queries on this machine."""
    if settings.base_url:
        raise FindwellError("An embeddings endpoint does its own computing: leave out --ray, or base_url.")
    ray = _join(address)
    if folder := local_folder(settings.embedder):  # workers have another working directory
        settings = replace(settings, embedder=str(folder))
    # The GPUs may be on the workers alone.
    return _RayEmbedder(ray, settings, load_embedder(replace(settings, device="cpu")))


def _join(address: str) -> Any:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        ray: Any = importlib.import_module("ray")
    except ImportError:
        raise FindwellError("Ray is not installed: run `pip install 'findwell[ray]'`.") from None
    try:
        if address != "auto":  # Ray would retry a dead address for many minutes
            url = urlsplit(address if "://" in address else f"//{address}")
            if not url.hostname or not url.port:
                raise ValueError(address)
            socket.create_connection((url.hostname, url.port), timeout=5).close()
        # Even with `log_to_driver` off, Ray would report a lost node on stdout, which is for results.
        ray._private.worker._worker_logs_enabled = False
        ray.init(address, ignore_reinit_error=True, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError, ImportError) as error:
        raise FindwellError(
            f"Cannot join a Ray cluster at {address}: give the HOST:PORT that `ray start --head` printed, "
            "and use the cluster's token and its versions of Python and Ray."
        ) from error
    return ray


class _RayEmbedder(Described):
    def __init__(self, ray: Any, settings: ModelSettings, local: Embedder) -> None:
        super().__init__(Card(local.fingerprint, local.dimensions, local.floor))
        self._ray = ray
        self._local = local
        has_gpu = settings.device != "cpu" and ray.cluster_resources().get("GPU")
        if settings.device == "gpu" and not has_gpu:
            raise FindwellError('The Ray cluster has no GPU: add one, or set device = "auto".')
        self._resource = "GPU" if has_gpu else "CPU"
        self._settings = replace(settings, device="gpu" if has_gpu else "cpu")
        # Tasks rather than actors: Ray runs a lost task again elsewhere, and uses nodes that join later.
        # `max_calls=0` keeps a worker, and so its loaded model, also after a task on a GPU.
        remote = ray.remote(num_cpus=1, num_gpus=int(bool(has_gpu)), max_retries=_RETRIES, max_calls=0)
        self._task = remote(_embed)

    def embed_query(self, text: str) -> Vectors:
        return self._local.embed_query(text)

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        if in_foreground() or not texts:
            return self._local.embed_passages(texts)
        slots = max(1, int(self._ray.cluster_resources().get(self._resource, 1)))
        size = min(-(-len(texts) // (2 * slots)), _MOST_TEXTS[self._resource])
        tasks = [
            self._task.remote(self._settings, self.fingerprint, list(texts[start : start + size]))
            for start in range(0, len(texts), size)
        ]
        try:
            pending = tasks
            while pending:
                done, pending = self._ray.wait(pending, timeout=_STALL)
                if not done:
                    raise FindwellError("The Ray cluster has stopped taking work: look at `ray status`.")
                self._ray.get(done)  # so that a failure is seen at once
            return np.concatenate(self._ray.get(tasks))
        except self._ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or error
            if isinstance(cause, FindwellError):
                raise FindwellError(f"On a Ray worker: {cause}") from error
            raise FindwellError(
                f"A Ray worker failed ({type(cause).__name__}): check that each node is up, "
                "with this version of findwell installed."
            ) from error


def _embed(settings: ModelSettings, fingerprint: str, texts: list[str]) -> Vectors:
    embedder = _on_worker(settings)
    if embedder.fingerprint != fingerprint:
        raise FindwellError(
            f"This node has other weights for {settings.embedder_name}: give all nodes the same."
        )
    return embedder.embed_passages(texts)


@cache
def _on_worker(settings: ModelSettings) -> Embedder:
    use_cores(1)  # what the task reserved; Ray starts a worker for each of the others
    return load_embedder(settings)
