"""Fetching a model's files from Hugging Face, unless they are here already."""

from pathlib import Path, PurePosixPath
from typing import Any, cast

import huggingface_hub
from huggingface_hub.errors import HfHubHTTPError, RepositoryNotFoundError

from ...errors import FindwellError
from ..cache import Role
from ..settings import COMMITS

_hub = cast(Any, huggingface_hub)  # it exports lazily, which hides its types
_TIMEOUT = 8.0
_NOT_SERVED = (400, 403, 404)


def fetch(role: Role, name: str) -> Path:
    if "/" not in name:  # as sentence-transformers reads a bare name
        name = f"{'sentence-transformers' if role == 'embedder' else 'cross-encoder'}/{name}"
    commit = COMMITS.get(name)
    try:
        cached = _cached(name, commit)
        # Another program may have fetched the weights without the file that says how to pool them.
        if cached and (
            role == "reranker" or _hub.try_to_load_from_cache(name, "modules.json", revision=commit)
        ):
            return cached
        try:
            return _download(name, commit)
        except Exception:
            # With no network, the main branch that another program has fetched is better than no model.
            if cached := cached or _cached(name, None):
                return cached
            raise
    except (RepositoryNotFoundError, _hub.errors.HFValidationError) as error:
        raise FindwellError(
            f"Hugging Face has no model {name} that you may read: correct `{role}` under [models], "
            "and start a folder's path with /, ./ or ~."
        ) from error
    except Exception as error:
        response = getattr(error, "response", None)
        cause = f"HTTP {response.status_code}" if response is not None else getattr(error, "strerror", None)
        raise FindwellError(
            f"Cannot download the model {name} ({cause or 'no connection'}): check the name and the "
            f"connection to Hugging Face, or set `{role}` under [models] to a folder that holds it."
        ) from error


def _cached(name: str, commit: str | None) -> Path | None:
    for weights in ("model.safetensors", "pytorch_model.bin"):
        if isinstance(path := _hub.try_to_load_from_cache(name, weights, revision=commit), str):
            return Path(path).parent
    return None


def _download(name: str, commit: str | None) -> Path:
    try:
        return _download_revision(name, commit)
    except Exception as error:
        cause = error if isinstance(error, HfHubHTTPError) else error.__cause__
        if not (commit and isinstance(cause, HfHubHTTPError) and cause.response.status_code in _NOT_SERVED):
            raise
    return _download_revision(name, None)  # some mirrors serve only the main branch


def _download_revision(name: str, commit: str | None) -> Path:
    # This one request is not retried, so a machine with no network hears so within seconds.
    info = _hub.model_info(name, revision=commit, timeout=_TIMEOUT)
    files = [PurePosixPath(file.rfilename) for file in info.siblings]
    files = [file for file in files if file.parts[0] not in ("onnx", "openvino", "coreml")]
    safe = [file for file in files if file.match("model*.safetensors")]
    covered = {file.parent for file in safe}
    weights = safe + [
        file for file in files if file.match("pytorch_model*.bin") and file.parent not in covered
    ]
    small = [file for file in files if file.suffix in (".json", ".txt", ".model", ".jinja")]
    # The main weights come last, so that their presence shows that the rest is here too.
    first = small + [file for file in weights if len(file.parts) > 1]
    _hub.snapshot_download(name, revision=commit, allow_patterns=[str(file) for file in first])
    return Path(
        _hub.snapshot_download(name, revision=commit, allow_patterns=[str(file) for file in small + weights])
    )
