"""Downloads a Whisper checkpoint, and converts it for CTranslate2 with no torch."""

import json
import shutil
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from thoughtkeep.core.inference.prepared import TOKENIZER, WEIGHTS, ModelError, prepared_folder
from thoughtkeep.features.files.readers.findings import NotReady, Progress

SIGN_OF_LIFE_SECONDS = 10

Weights = dict[str, Any]


def prepared(source: str, cache_dir: Path) -> Generator[Progress, None, Path]:
    """The model's folder. While it is being made, this keeps saying that the reader is alive."""
    try:
        folder = prepared_folder(cache_dir, source)
        if not folder.exists():
            with ThreadPoolExecutor(1) as pool:
                making = pool.submit(_prepare, source, folder)
                while wait([making], SIGN_OF_LIFE_SECONDS).not_done:
                    yield Progress(share=0)
                making.result()
    except Exception as error:  # Whatever went wrong, it is not the recording's fault.
        cause = error if isinstance(error, ModelError) else f"preparing it failed with {error!r}"
        raise NotReady(f"Recordings wait for the speech model {source}: {cause}.") from None
    return folder


def _prepare(source: str, folder: Path) -> None:
    # The hub's client takes half a second to import, and is needed once.
    from thoughtkeep.core.inference.prepare.folder import prepare

    prepare(source, folder, _convert, report=lambda _: None)


def _convert(checkpoint: Path, into: Path) -> None:
    config = json.loads((checkpoint / "config.json").read_bytes())
    generation = json.loads((checkpoint / "generation_config.json").read_bytes())
    if "lang_to_id" not in generation:
        raise ModelError("it is no multilingual Whisper; name one, such as openai/whisper-base")
    weights = {name.removeprefix("model."): each for name, each in load_file(checkpoint / WEIGHTS).items()}
    spec = WhisperSpec(
        *(
            config[f"{side}_{size}"]
            for side in ("encoder", "decoder")
            for size in ("layers", "attention_heads")
        )
    )
    _stack(spec.encoder, weights, "encoder")
    _stack(spec.decoder, weights, "decoder")
    _linear(spec.encoder.conv1, weights, "encoder.conv1")
    _linear(spec.encoder.conv2, weights, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    vocabulary = Tokenizer.from_file(str(checkpoint / TOKENIZER)).get_vocab()
    timestamps = [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(vocabulary))]
    spec.register_vocabulary(sorted(vocabulary, key=vocabulary.__getitem__) + timestamps)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(into))
    shutil.copy(checkpoint / TOKENIZER, into)


def _stack(spec: Any, weights: Weights, side: str) -> None:
    spec.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    _norm(spec.layer_norm, weights, f"{side}.layer_norm")
    for number, layer in enumerate(spec.layer):
        name = f"{side}.layers.{number}"
        _attention(layer.self_attention, weights, f"{name}.self_attn", ["q k v", "out"])
        if side == "decoder":
            _attention(layer.attention, weights, f"{name}.encoder_attn", ["q", "k v", "out"])
        _linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _linear(layer.ffn.linear_1, weights, f"{name}.fc2")
        _norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")


def _attention(spec: Any, weights: Weights, name: str, fused: list[str]) -> None:
    for linear, parts in zip(spec.linear, fused, strict=True):
        _linear(linear, weights, *(f"{name}.{part}_proj" for part in parts.split()))
    _norm(spec.layer_norm, weights, f"{name}_layer_norm")


def _linear(spec: Any, weights: Weights, *names: str) -> None:
    matrices = {name: weights.pop(f"{name}.weight") for name in names}
    spec.weight = np.concatenate(list(matrices.values()))
    spec.bias = np.concatenate(
        [weights.get(f"{name}.bias", np.zeros(len(each), each.dtype)) for name, each in matrices.items()]
    )


def _norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
