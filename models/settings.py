"""Which models to use, and where they run. Importing this loads nothing else."""

from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

PROFILES = {
    "multilingual": (
        "ibm-granite/granite-embedding-97m-multilingual-r2",
        "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    ),
    "english-fast": ("sentence-transformers/all-MiniLM-L6-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"),
}
# So that a later push to one of these repositories changes nobody's results.
COMMITS = {
    "ibm-granite/granite-embedding-97m-multilingual-r2": "d0638e6c9b1f30388df3fd3187951b547c422883",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}


@dataclass(frozen=True, slots=True)
class ModelSettings:
    profile: Literal["multilingual", "english-fast"] = "multilingual"
    embedder: str = ""  # a name on Hugging Face, or a folder; empty means the profile's
    reranker: str = ""
    device: Literal["auto", "cpu", "gpu"] = "auto"
    base_url: str = ""  # makes `embedder` the name of a model at this OpenAI-compatible endpoint
    api_key_env: str = ""

    def __post_init__(self) -> None:
        if self.profile not in PROFILES:
            raise ValueError('Set profile to "multilingual" or "english-fast".')
        if self.device not in ("auto", "cpu", "gpu"):
            raise ValueError('Set device to "auto", "cpu" or "gpu".')
        _check_endpoint(self.base_url, self.api_key_env)
        if self.base_url and not self.embedder:
            raise ValueError("Set embedder to the name of the model that base_url serves.")

    @property
    def embedder_name(self) -> str:
        return self.embedder or PROFILES[self.profile][0]

    @property
    def reranker_name(self) -> str:
        return self.reranker or PROFILES[self.profile][1]


@dataclass(frozen=True, slots=True)
class HydeSettings:
    base_url: str = ""
    model: str = ""
    api_key_env: str = ""
    passages: int = 5
    temperature: float = 0.75
    max_tokens: int = 400
    timeout: float = 20.0  # seconds, for all of a query's passages together

    def __post_init__(self) -> None:
        _check_endpoint(self.base_url, self.api_key_env)
        if bool(self.base_url) != bool(self.model):
            raise ValueError("Set both base_url and model, or neither.")
        if not 1 <= self.passages <= 16:
            raise ValueError("Set passages to a number from 1 to 16.")
        if not 0 <= self.temperature <= 2:
            raise ValueError("Set temperature to a number from 0 to 2.")
        if self.max_tokens < 1:
            raise ValueError("Set max_tokens to 1 or more.")
        if not 0 < self.timeout <= 3600:
            raise ValueError("Set timeout to a number of seconds above 0 and up to 3600.")


def _check_endpoint(base_url: str, api_key_env: str) -> None:
    # Neither value is repeated in a message: a key pasted into the wrong place would end up in a log.
    if base_url and not _is_web_address(base_url):
        raise ValueError("Set base_url to an address such as http://localhost:11434/v1.")
    if api_key_env and not api_key_env.isidentifier():
        raise ValueError("Set api_key_env to the name of the variable that holds the key, not to the key.")


def _is_web_address(text: str) -> bool:
    try:
        url = urlsplit(text)
        return url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        return False
