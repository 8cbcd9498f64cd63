"""Storing a model's tokenizer in the form that loads fastest, among those that give the same ids."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np
from sentencepiece import sentencepiece_model_pb2

from ..cache import Role
from ..probes import AWKWARD, PAIRS
from ..runtime.tokenizer import IDS, SPEC, VOCABULARY, Tokenizer

Json = dict[str, Any]


def save_tokenizer(role: Role, backend: Any, source: Path, folder: Path) -> Tokenizer:
    """`backend` is the `tokenizers.Tokenizer` that the original model uses."""
    backend.no_padding()
    backend.no_truncation()
    frame = _frame(role, backend)
    described = _without_special_tokens(json.loads(backend.to_str()))

    def save(library: str, write: Callable[[Json, Path, Path], Json | None]) -> Tokenizer | None:
        (folder / IDS).unlink(missing_ok=True)
        if (spec := write(described, source, folder)) is None:
            return None
        (folder / SPEC).write_text(json.dumps({"library": library} | spec | frame))
        return Tokenizer(folder)

    reference = save("tokenizers", _as_tokenizers)
    assert reference
    texts = [*AWKWARD, *(text for pair in PAIRS for text in pair)]
    expected = [reference.encode(text) for text in texts]
    for library, write in (("tiktoken", _as_tiktoken), ("sentencepiece", _as_sentencepiece)):
        if quick := save(library, write):
            if [quick.encode(text) for text in texts] == expected:
                return quick
            save("tokenizers", _as_tokenizers)
    return reference


def _frame(role: Role, backend: Any) -> Json:
    """The special tokens round one text or two, read off an example."""
    example = backend.encode("a") if role == "embedder" else backend.encode("a", "b")
    ids, owners = example.ids, example.sequence_ids
    texts = [index for index, owner in enumerate(owners) if owner is not None]
    second = owners.index(1) if 1 in owners else texts[-1]
    return {
        "before": ids[: texts[0]],
        "between": [ids[index] for index in range(texts[0], second) if owners[index] is None],
        "after": ids[texts[-1] + 1 :],
        # How many of the tokens between the texts already have the second text's type.
        "typed_tail": second - example.type_ids.index(1) if 1 in example.type_ids else None,
    }


def _without_special_tokens(described: Json) -> Json:
    """So that a document which spells `</s>` cannot end its own input."""
    added, model = described["added_tokens"], described["model"]
    special = {token["content"] for token in added if token["special"]}
    if model["type"] == "Unigram":  # here they are also ordinary pieces, so respell them with a noncharacter
        for entry in model["vocab"]:
            entry[0] = f"\ufdd0{entry[0]}" if entry[0] in special else entry[0]
        described["added_tokens"] = [token for token in added if not token["special"]]
    return described


def _as_tokenizers(described: Json, _source: Path, folder: Path) -> Json:
    (folder / VOCABULARY).write_text(json.dumps(described), encoding="utf-8")
    return {}


def _as_tiktoken(described: Json, _source: Path, folder: Path) -> Json | None:
    match described:
        case {
            "normalizer": None,
            "pre_tokenizer": {"pretokenizers": [{"pattern": {"Regex": pattern}}, {"type": "ByteLevel"}]},
            "model": {"type": "BPE", "ignore_merges": True, "vocab": vocabulary},
        }:
            pass
        case _:
            return None
    # A byte-level vocabulary spells the unprintable bytes with the characters from U+0100 on.
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    to_byte = dict(enumerate(sorted(set(range(256)) - set(printable)), start=256))
    spellings = sorted(vocabulary, key=vocabulary.get)
    pieces = [spelling.translate(to_byte).encode("latin-1", "replace") for spelling in spellings]
    if len(set(pieces)) != len(pieces):
        return None
    (folder / VOCABULARY).write_bytes(b"".join(pieces))
    np.save(folder / IDS, np.cumsum([0, *map(len, pieces)], dtype=np.int32))
    return {"pattern": pattern}


def _as_sentencepiece(described: Json, source: Path, folder: Path) -> Json | None:
    model, file = described["model"], next(source.glob("*.model"), None)
    if model["type"] != "Unigram" or not file:
        return None
    proto = cast(Any, sentencepiece_model_pb2).ModelProto.FromString(file.read_bytes())
    # In the order of the trie that is built from them at each start, they load in half the time.
    ordinary = proto.SentencePiece.NORMAL
    ordered = sorted(proto.pieces, key=lambda entry: (entry.type == ordinary, entry.piece.encode()))
    pieces = [entry.piece for entry in ordered]
    proto.ClearField("pieces")
    proto.pieces.extend(ordered)
    (folder / VOCABULARY).write_bytes(proto.SerializeToString())
    model_ids = {piece: index for index, (piece, _) in enumerate(model["vocab"])}
    np.save(folder / IDS, np.array([model_ids.get(piece, model["unk_id"]) for piece in pieces], np.int32))
    return {}
