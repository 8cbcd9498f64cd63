"""Keeps secrets out of the index: whole files by name or content, and tokens and keys by masking."""

from .content import secret_content, secret_file
from .masking import MASK, masked, masked_document
from .names import SECRET_NAMES, secret_name

__all__ = [
    "MASK",
    "SECRET_NAMES",
    "masked",
    "masked_document",
    "secret_content",
    "secret_file",
    "secret_name",
]
