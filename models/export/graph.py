"""Writing an ONNX graph operator by operator, with 8-bit weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, cast

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from ..runtime.token_table import TOKEN_ROWS, TOKEN_TABLE

Array = NDArray[Any]
Value = str  # the name of a tensor in the graph

_CONTRIB = "com.microsoft"
_INTO_WEIGHTS = 0.6  # how much of an outlier is moved; 0.5 to 0.7 measured alike


@dataclass(frozen=True, slots=True)
class Linear:
    weight: Array  # inputs × outputs
    bias: Array
    # The least and the greatest value that each input took on the probes.
    low: Array
    high: Array

    def columns(self, chosen: Array) -> Self:
        return replace(self, weight=self.weight[:, chosen], bias=self.bias[chosen])

    def given(self, scale: Array, shift: Array | None = None) -> Self:
        """The same function, for a caller that passes `(x - shift) / scale` in place of `x`."""
        bias = self.bias if shift is None else self.bias + shift @ self.weight
        return replace(self, weight=self.weight * scale[:, None], bias=bias)

    def divided(self, scale: Array) -> Self:
        return replace(self, weight=self.weight / scale, bias=self.bias / scale)


def smoothing(layers: Sequence[Linear], shift: Array | None = None) -> Array:
    """What to divide each shared input by, so that its outliers move partly into the weights.

    All of a tensor's values share one 8-bit scale, and a few channels reach a hundred times the
    rest, which would leave those no precision. This is SmoothQuant (Xiao et al., 2023).
    """
    centre = 0 if shift is None else shift
    peak = np.maximum(layers[0].high - centre, centre - layers[0].low)
    # Each output has a scale of its own, so a weight is large only beside the others in its column.
    weights = np.abs(np.hstack([layer.weight for layer in layers]))
    reach = np.sqrt(np.square(weights / np.maximum(weights.max(axis=0), 1e-12)).mean(axis=1))
    # A channel that was quiet on the probes may not be on other text.
    peak = np.maximum(peak, max(np.median(peak) / 2, 1e-6))
    return (peak**_INTO_WEIGHTS / np.maximum(reach, 1e-3) ** (1 - _INTO_WEIGHTS)).astype(np.float32)


class Graph:
    def __init__(self, levels: int | None) -> None:
        """Weights are rounded to whole numbers within ±`levels`, or not at all."""
        self._levels = levels
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._token_table: Array | None = None

    def input(self, name: str, kind: int = onnx.TensorProto.INT64, *width: int) -> Value:
        """With a value or a row for each token."""
        self._inputs.append(helper.make_tensor_value_info(name, kind, [1, "n", *width]))
        return name

    def op(self, kind: str, *inputs: Value | Array, **attributes: Any) -> Value:
        return self._node(kind, inputs, 1, attributes)[0]

    def contrib(self, kind: str, *inputs: Value | Array, **attributes: Any) -> Value:
        """One of ONNX Runtime's own operators."""
        return self.op(kind, *inputs, domain=_CONTRIB, **attributes)

    def constant(self, array: Array) -> Value:
        name = f"c{len(self._constants)}"
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def lookup(self, table: Array, ids: Value) -> Value:
        """Of the tokens' embeddings. In 8 bits, the table is saved beside the graph, which is given rows."""
        if not self._levels:
            return self.op("Gather", table, ids)
        self._token_table, scales = _rounded(table, 127, axis=1)
        rows = self.input(TOKEN_ROWS, onnx.TensorProto.INT8, table.shape[1])
        found = self.op("Cast", rows, to=onnx.TensorProto.FLOAT)
        return self.op("Mul", found, self.op("Gather", scales, ids))

    def linear(self, x: Value, *layers: Linear, exact: bool = False) -> list[Value]:
        """Each layer applied to `x`, which is rounded once for all of them."""
        if exact or not self._levels:
            return [self.op("Add", self.op("MatMul", x, layer.weight), layer.bias) for layer in layers]
        rounded, scale, zero = self._node("DynamicQuantizeLinear", [x], 3, {})
        outputs: list[Value] = []
        for layer in layers:
            weight, scales = _rounded(layer.weight, self._levels, axis=0)
            bias = ["", layer.bias] if layer.bias.any() else []
            outputs.append(
                self.contrib("MatMulIntegerToFloat", rounded, weight, scale, scales[0], zero, *bias)
            )
        return outputs

    def leading(self, x: Value, count: int, axis: int = 1) -> Value:
        """The first `count` tokens, or all if there are fewer."""
        return self.op("Slice", x, np.array([0]), np.array([count]), np.array([axis]))

    def save(self, output: Value, path: Path) -> None:
        if self._token_table is not None:
            path.with_name(TOKEN_TABLE).write_bytes(self._token_table.tobytes())
        outputs = [helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)]
        needed, nodes = {output}, list[onnx.NodeProto]()
        for node in reversed(self._nodes):  # the runtime would work out even the values that nothing uses
            if needed.intersection(node.output):
                needed.update(node.input)
                nodes.insert(0, node)
        constants = [constant for constant in self._constants if constant.name in needed]
        graph = helper.make_graph(nodes, "findwell", self._inputs, outputs, constants)
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid(_CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=11)
        cast(Any, onnx).save(model, path, save_as_external_data=True)

    def _node(
        self, kind: str, inputs: Sequence[Value | Array], count: int, attributes: dict[str, Any]
    ) -> list[Value]:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        outputs = [f"v{len(self._nodes)}_{index}" for index in range(count)]
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs


def _rounded(weights: Array, levels: int, axis: int) -> tuple[Array, Array]:
    scales = np.maximum(np.abs(weights).max(axis=axis, keepdims=True), 1e-12) / levels
    return np.rint(weights / scales).astype(np.int8), scales
