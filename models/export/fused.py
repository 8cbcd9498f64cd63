"""BERT, RoBERTa and ModernBERT, written straight from their weights as short graphs.

The input is one unpadded text, so there is no padding mask. Where only the first token is used,
the last layers are worked out only for the tokens that can still reach it.
"""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from ..cache import Role
from .graph import Array, Graph, Linear, Value, smoothing

Ranges = dict[Any, tuple[Array, Array]]

_OUTLIER = 20  # times the median


@contextmanager
def observed(model: Any) -> Generator[Ranges]:
    """Collect the range of every linear layer's inputs while the model runs."""
    ranges: Ranges = {}

    def note(layer: Any, inputs: Any) -> None:
        rows = inputs[0].reshape(-1, layer.in_features).numpy()
        low, high = ranges.get(layer, (rows[0], rows[0]))
        ranges[layer] = np.minimum(low, rows.min(axis=0)), np.maximum(high, rows.max(axis=0))

    layers = [layer for layer in model.modules() if isinstance(layer, torch.nn.Linear)]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    try:
        yield ranges
    finally:
        for hook in hooks:
            hook.remove()


def can_fuse(role: Role, model: Any) -> bool:
    stages = [type(stage).__name__ for stage in model]
    if stages[0] != "Transformer":
        return False
    config = model[0].model.config
    if config.model_type in ("bert", "roberta", "xlm-roberta"):
        known = config.hidden_act == "gelu" and not config.is_decoder
    else:
        known = config.model_type == "modernbert" and config.hidden_activation in ("gelu", "silu")
        known = known and role == "embedder"
    if role == "reranker":
        return known and len(stages) == 1
    return (
        known
        and stages[1:] in (["Pooling"], ["Pooling", "Normalize"])
        and model[1].pooling_mode in ("cls", "mean")
    )


def write_fused(
    role: Role, model: Any, ranges: Ranges, max_tokens: int, levels: int | None, path: Path
) -> None:
    graph = Graph(levels)
    whole = model[0].model
    first_only = role == "reranker" or model[1].pooling_mode == "cls"
    writer = _Writer(graph, whole.base_model, ranges, max_tokens, first_only)
    x = (
        writer.modernbert()
        if whole.config.model_type == "modernbert"
        else writer.bert(pairs=role == "reranker")
    )
    if role == "reranker":
        x = writer.classifier(x, whole)
    elif not first_only:
        x = graph.op("ReduceMean", x, np.array([1]))
    graph.save(x, path)


class _Writer:
    def __init__(self, graph: Graph, encoder: Any, ranges: Ranges, max_tokens: int, first_only: bool) -> None:
        self._graph = graph
        self._encoder = encoder
        self._config = encoder.config
        self._ranges = ranges
        self._max_tokens = max_tokens
        self._first_only = first_only
        self._ids = graph.input("ids")
        length = graph.op("Gather", graph.op("Shape", self._ids), np.array(1))
        self._positions = graph.op("Range", np.array(0), length, np.array(1))

    def bert(self, pairs: bool) -> Value:
        graph, tables = self._graph, self._encoder.embeddings
        x = graph.lookup(_array(tables.word_embeddings.weight), self._ids)
        first = 0 if self._config.model_type == "bert" else self._config.pad_token_id + 1
        x = graph.op(
            "Add", x, graph.op("Gather", _array(tables.position_embeddings.weight)[first:], self._positions)
        )
        types = _array(tables.token_type_embeddings.weight)
        x = graph.op(
            "Add",
            x,
            graph.op("Gather", types, graph.input("types")) if pairs and len(types) > 1 else types[0],
        )
        norm = tables.LayerNorm
        for layer in self._encoder.encoder.layer:
            heads = layer.attention.self
            mix = self._linear(layer.attention.output.dense)
            query, key, value = map(self._linear, (heads.query, heads.key, heads.value))
            spread = smoothing([mix])
            (q, k, v), x, shift = self._after_norm(x, norm, query, key, value.divided(spread))
            if self._first_only and layer is self._encoder.encoder.layer[-1]:
                q, x = graph.leading(q, 1), graph.leading(x, 1)
            x = self._add(x, self._attend(q, k, v), replace(mix, bias=mix.bias + shift).given(spread))

            up, down = self._linear(layer.intermediate.dense), self._linear(layer.output.dense)
            x = self._feed_forward(x, layer.attention.output.LayerNorm, up, down)
            norm = layer.output.LayerNorm
        return self._norm(x, norm)

    def modernbert(self) -> Value:
        graph, encoder = self._graph, self._encoder
        width, inner = int(self._config.hidden_size), int(self._config.intermediate_size)
        x = graph.lookup(_array(encoder.embeddings.tok_embeddings.weight), self._ids)
        rotations = {kind: self._rotation(kind) for kind in dict.fromkeys(self._config.layer_types)}
        reach = self._config.sliding_window
        window = self._window(reach)
        for layer, kept in zip(encoder.layers, self._tokens_that_matter(reach), strict=True):
            packed, mix = self._linear(layer.attn.Wqkv), self._linear(layer.attn.Wo)
            query, key, value = (packed.columns(third) for third in np.split(np.arange(3 * width), 3))
            spread = smoothing([mix])
            # The first layer has no norm of its own: it reads the embeddings' norm, as the residual does.
            is_first = layer is encoder.layers[0]
            norm = encoder.embeddings.norm if is_first else layer.attn_norm
            (q, k, v), _, _ = self._after_norm(x, norm, query, key, value.divided(spread))
            x = self._norm(x, norm) if is_first else x
            q, k = map(rotations[layer.attention_type], (q, k))
            mask = [window] if layer.attention_type == "sliding_attention" else []
            if kept:
                q, x = graph.leading(q, kept), graph.leading(x, kept)
                mask = [graph.leading(graph.leading(rows, kept, axis=0), kept + reach) for rows in mask]
            x = self._add(x, self._attend(q, k, v, *mask), mix.given(spread))

            packed, down = self._linear(layer.mlp.Wi), self._linear(layer.mlp.Wo)
            spread = smoothing([down])
            halves = (
                packed.columns(np.arange(inner)),
                packed.columns(inner + np.arange(inner)).divided(spread),
            )
            (up, gate), _, _ = self._after_norm(x, layer.mlp_norm, *halves)
            silu = self._config.hidden_activation == "silu"
            up = graph.contrib("QuickGelu", up, alpha=1.0) if silu else graph.op("Gelu", up)
            x = self._add(x, graph.op("Mul", up, gate), down.given(spread))
        return self._norm(x, encoder.final_norm)

    def classifier(self, x: Value, whole: Any) -> Value:
        if self._config.model_type == "bert":
            hidden, last = self._encoder.pooler.dense, whole.classifier
        else:
            hidden, last = whole.classifier.dense, whole.classifier.out_proj
        (x,) = self._graph.linear(x, self._linear(hidden), exact=True)
        return self._graph.linear(self._graph.op("Tanh", x), self._linear(last), exact=True)[0]

    def _tokens_that_matter(self, reach: int) -> list[int | None]:
        """For each layer, how many leading tokens of its output affect the result; None for all."""
        kept: list[int | None] = [1 if self._first_only else None]
        for kind in reversed(self._config.layer_types[1:]):
            kept.insert(0, kept[0] + reach if kept[0] and kind == "sliding_attention" else None)
        return kept

    def _linear(self, layer: Any) -> Linear:
        return Linear(_array(layer.weight).T, _bias(layer), *self._ranges[layer])

    def _norm(self, x: Value, norm: Any, scale: Array | float = 1.0, shift: Array | float = 0.0) -> Value:
        gain, bias = _array(norm.weight) / scale, (_bias(norm) - shift) / scale
        return self._graph.op("LayerNormalization", x, gain, bias, epsilon=norm.eps)

    def _after_norm(self, x: Value, norm: Any, *layers: Linear) -> tuple[list[Value], Value, Array]:
        """The layers' outputs, then the norm's own output as a tensor and a constant to add to it.

        The norm centres and smooths its channels at no cost, through its gain and bias.
        """
        shift = (layers[0].low + layers[0].high) / 2
        scale = smoothing(layers, shift)
        x = self._norm(x, norm, scale, shift)
        outputs = self._graph.linear(x, *(layer.given(scale, shift) for layer in layers))
        return outputs, self._graph.op("Mul", x, scale), shift

    def _add(self, residual: Value, x: Value, layer: Linear) -> Value:
        return self._graph.op("Add", residual, *self._graph.linear(x, layer))

    def _feed_forward(self, x: Value, norm: Any, up: Linear, down: Linear) -> Value:
        """BERT's. A few of its neurons are both huge and heavily weighted, so those are not rounded."""
        graph = self._graph
        influence = down.high * np.abs(down.weight).max(axis=1)
        wild = influence > _OUTLIER * np.median(influence)
        tame_up = replace(up, weight=up.weight * ~wild, bias=up.bias * ~wild)
        (inner,), x, shift = self._after_norm(x, norm, tame_up)
        if wild.any():
            wild_up = replace(up, bias=up.bias + shift @ up.weight).columns(wild)
            exact = graph.op("Gelu", *graph.linear(x, wild_up, exact=True))
            x = graph.op("Add", x, graph.op("MatMul", exact, down.weight[wild]))
        tame_down = replace(down, weight=down.weight * ~wild[:, None], bias=down.bias + shift)
        return self._add(x, graph.op("Gelu", inner), tame_down)

    def _attend(self, *inputs: Value) -> Value:
        heads = self._config.num_attention_heads
        return self._graph.op("Attention", *inputs, q_num_heads=heads, kv_num_heads=heads)

    def _rotation(self, kind: str) -> Callable[[Value], Value]:
        graph, heads = self._graph, self._config.num_attention_heads
        tables = self._encoder.rotary_emb(torch.zeros(1), torch.arange(self._max_tokens)[None], kind)
        cos, sin = (graph.constant(np.split(_array(table)[0], 2, axis=1)[0]) for table in tables)
        start = graph.constant(np.array([0]))
        return lambda x: graph.contrib("RotaryEmbedding", x, start, cos, sin, num_heads=heads)

    def _window(self, reach: int) -> Value:
        """What to add to the attention scores so that a token sees only those within `reach`."""
        graph = self._graph
        positions = graph.op("Cast", self._positions, to=onnx.TensorProto.FLOAT)
        apart = graph.op("Abs", graph.op("Sub", positions, graph.op("Unsqueeze", positions, np.array([1]))))
        beyond = graph.op("Relu", graph.op("Sub", apart, np.array(float(reach))))
        return graph.op("Mul", beyond, np.array(-1e4))


def _array(tensor: Any) -> Array:
    return tensor.detach().numpy()


def _bias(layer: Any) -> Array:
    return np.zeros(len(layer.weight), np.float32) if layer.bias is None else _array(layer.bias)
