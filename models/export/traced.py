"""Any other architecture, as PyTorch's exporter records it."""

from pathlib import Path
from typing import Any, cast

import onnx
import torch

from ..cache import Role
from ..runtime.tokenizer import Tokens


class _OneText(torch.nn.Module):
    """The model with its pooling and dense layers, for one unpadded input."""

    def __init__(self, role: Role, model: Any) -> None:
        super().__init__()
        self.model = model
        self._output = "sentence_embedding" if role == "embedder" else "scores"

    def forward(self, ids: torch.Tensor, types: torch.Tensor | None = None) -> torch.Tensor:
        features = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        if types is not None:
            features["token_type_ids"] = types
        return self.model(features)[self._output]


def write_traced(role: Role, model: Any, example: Tokens, levels: int | None, path: Path) -> None:
    ids = torch.tensor([example.ids])
    inputs = {"ids": ids}
    if example.second < len(example.ids) and "token_type_ids" in model.tokenizer.model_input_names:
        inputs["types"] = (torch.arange(len(example.ids))[None] >= example.second).long()
    floats = path.with_name("floats.onnx") if levels else path
    cast(Any, torch.onnx).export(
        _OneText(role, model).eval(),
        tuple(inputs.values()),
        str(floats),
        input_names=list(inputs),
        dynamic_axes={name: {1: "n"} for name in inputs},
        opset_version=20,
        dynamo=False,  # the newer exporter needs another package, and is several times slower
    )
    if levels:
        from onnxruntime import quantization

        cast(Any, quantization).quantize_dynamic(
            floats,
            path,
            op_types_to_quantize=["MatMul"],
            nodes_to_exclude=_narrowing(floats),
            per_channel=True,
            reduce_range=levels < 127,
            use_external_data_format=True,
        )


def _narrowing(path: Path) -> list[str]:
    """The second product of each feed-forward layer, whose inputs have outliers that rounding cannot bear."""
    graph: onnx.GraphProto = cast(Any, onnx).load(path, load_external_data=False).graph
    narrowing = {
        each.name for each in graph.initializer if len(each.dims) == 2 and each.dims[0] > each.dims[1]
    }
    return [node.name for node in graph.node if node.op_type == "MatMul" and node.input[1] in narrowing]
