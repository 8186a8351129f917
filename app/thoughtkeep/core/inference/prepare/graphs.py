"""Builds an ONNX graph straight from a BERT or ModernBERT checkpoint, with no torch.

The table of word vectors stays outside the graph, so that it can be mapped from disk.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from thoughtkeep.core.inference.encoder import Floats
from thoughtkeep.core.inference.prepared import ModelError

FUSED = "com.microsoft"
MASKED = -1e4
MAX_TOKENS = 512


@dataclass(frozen=True)
class Transformer:
    """A float graph, its word vectors, and the nodes that int8 would spoil."""

    model: onnx.ModelProto
    words: Floats
    keep_float: list[str]


class _Graph:
    """Collects nodes and constants; each method gives the name of the value that it made."""

    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def constant(self, value: ArrayLike, dtype: type[np.generic] = np.float32) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name])

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], name=name, **attributes))
        return name

    def split(self, value: str, parts: int) -> list[str]:
        outputs = [f"node{len(self.nodes)}.{part}" for part in range(parts)]
        self.nodes.append(helper.make_node("Split", [value], outputs, name=outputs[0], axis=2))
        return outputs

    def linear(self, value: str, name: str) -> str:
        return self.node("MatMul", value, self.constant(self.weights[f"{name}.weight"].T))

    def finish(self, output: str, width: int, *, typed: bool) -> onnx.ModelProto:
        declare = helper.make_tensor_value_info
        inputs = [
            declare("words", TensorProto.FLOAT, ["batch", "tokens", width]),
            declare("lengths", TensorProto.INT32, ["batch"]),
        ]
        if typed:
            inputs.append(declare("types", TensorProto.INT32, ["batch", "tokens"]))
        outputs = [declare(output, TensorProto.FLOAT, ["batch", "read", width])]
        graph = helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def build(config: dict[str, Any], weights: dict[str, Floats]) -> Transformer:
    """The transformer that a checkpoint's `config.json` describes."""
    if config.get("model_type") == "bert" and config["hidden_act"] == "gelu":
        return _bert(config, _Graph(weights))
    if config.get("model_type") == "modernbert":
        return _modernbert(config, _Graph(weights))
    raise ModelError(f"its architecture is {config.get('model_type')}; choose a bert or modernbert model")


def _bert(config: dict[str, Any], graph: _Graph) -> Transformer:
    weights, epsilon = graph.weights, config["layer_norm_eps"]
    is_cross_encoder = "pooler.dense.weight" in weights and len(weights.get("classifier.bias", ())) == 1

    def norm_weights(name: str) -> tuple[str, str]:
        return graph.weight(f"{name}.LayerNorm.weight"), graph.weight(f"{name}.LayerNorm.bias")

    def project_and_add(value: str, residual: str, name: str) -> str:
        projected = graph.node(
            "Add", graph.linear(value, f"{name}.dense"), graph.weight(f"{name}.dense.bias")
        )
        summed = graph.node("Add", projected, residual)
        return graph.node("LayerNormalization", summed, *norm_weights(name), epsilon=epsilon)

    length = graph.node("Shape", "words", start=1, end=2)
    positions = graph.weight("embeddings.position_embeddings.weight")
    state = graph.node("Add", "words", graph.node("Slice", positions, graph.integers(0), length))
    types = graph.node("Gather", graph.weight("embeddings.token_type_embeddings.weight"), "types")
    state = graph.node("Add", state, types)
    state = graph.node("LayerNormalization", state, *norm_weights("embeddings"), epsilon=epsilon)
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = graph.node(
            "Attention",
            state,
            graph.constant(np.concatenate([weights[f"{part}.weight"] for part in parts]).T),
            graph.constant(np.concatenate([weights[f"{part}.bias"] for part in parts])),
            "lengths",
            num_heads=config["num_attention_heads"],
            domain=FUSED,
        )
        if is_cross_encoder and number == config["num_hidden_layers"] - 1:
            # Its score is read from the first token, so the rest of the last layer is spared the others.
            first = graph.integers(0), graph.integers(1), graph.integers(1)
            attended, state = (graph.node("Slice", each, *first) for each in (attended, state))
        state = project_and_add(attended, state, f"{layer}.attention.output")
        wide = graph.linear(state, f"{layer}.intermediate.dense")
        wide = graph.node("BiasGelu", wide, graph.weight(f"{layer}.intermediate.dense.bias"), domain=FUSED)
        state = project_and_add(wide, state, f"{layer}.output")
    model = graph.finish(state, config["hidden_size"], typed=True)
    return Transformer(model, weights["embeddings.word_embeddings.weight"], keep_float=[])


def _modernbert(config: dict[str, Any], graph: _Graph) -> Transformer:
    heads = config["num_attention_heads"]

    def norm(value: str, name: str) -> str:
        scale = graph.weight(f"{name}.weight")
        return graph.node("LayerNormalization", value, scale, epsilon=config["norm_eps"])

    biases = _attention_biases(graph, config["local_attention"] // 2)
    pairs = config["hidden_size"] // heads // 2
    rotations = {reach: _rotation(graph, config[f"{reach}_rope_theta"], pairs) for reach in biases}
    state, keep_float = norm("words", "embeddings.norm"), []
    for number in range(config["num_hidden_layers"]):
        layer = f"layers.{number}"
        reach = "local" if number % config["global_attn_every_n_layers"] else "global"
        normed = norm(state, f"{layer}.attn_norm") if number else state
        query, key, value = graph.split(graph.linear(normed, f"{layer}.attn.Wqkv"), 3)
        query, key = (
            graph.node("RotaryEmbedding", each, *rotations[reach], num_heads=heads, domain=FUSED)
            for each in (query, key)
        )
        attended = graph.node(
            "MultiHeadAttention", query, key, value, "", "", biases[reach], num_heads=heads, domain=FUSED
        )
        state = graph.node("Add", state, graph.linear(attended, f"{layer}.attn.Wo"))
        wide, gate = graph.split(graph.linear(norm(state, f"{layer}.mlp_norm"), f"{layer}.mlp.Wi"), 2)
        if config["hidden_activation"] == "gelu":
            wide = graph.node("Gelu", wide, domain=FUSED)
        else:
            wide = graph.node("Mul", wide, graph.node("Sigmoid", wide))
        # The gated values have outliers that eight bits cannot hold beside the rest.
        keep_float.append(graph.linear(graph.node("Mul", wide, gate), f"{layer}.mlp.Wo"))
        state = graph.node("Add", state, keep_float[-1])
    model = graph.finish(norm(state, "final_norm"), config["hidden_size"], typed=False)
    return Transformer(model, graph.weights["embeddings.tok_embeddings.weight"], keep_float)


def _attention_biases(graph: _Graph, reach: int) -> dict[str, str]:
    """What hides padding from every layer, and distant tokens from the local ones."""
    places = np.arange(MAX_TOKENS)
    length = graph.node("Shape", "words", start=1, end=2)
    used = graph.node("Slice", graph.constant(places, np.int32), graph.integers(0), length)
    real = graph.node("Less", used, graph.node("Unsqueeze", "lengths", graph.integers(1, 2, 3)))
    square = graph.node("Concat", length, length, axis=0)
    band = graph.constant(np.where(abs(places[:, None] - places) <= reach, 0, MASKED))
    local = graph.node("Slice", band, graph.integers(0, 0), square)
    everywhere = graph.node("ConstantOfShape", square)
    masked = graph.constant(MASKED)
    return {
        "local": graph.node("Where", real, local, masked),
        "global": graph.node("Where", real, everywhere, masked),
    }


def _rotation(graph: _Graph, theta: float, pairs: int) -> tuple[str, str, str]:
    """The first position, and the cosines and sines of rotary position embedding."""
    angles = np.arange(MAX_TOKENS)[:, None] * theta ** -(np.arange(pairs) / pairs)
    return graph.integers(0), graph.constant(np.cos(angles)), graph.constant(np.sin(angles))
