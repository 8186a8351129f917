"""Converts a checkpoint's folder into a prepared model, at the lowest precision that proves right."""

import json
import re
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (importing it teaches numpy bfloat16)
import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.numpy import load_file
from tokenizers import BertWordPieceTokenizer, Tokenizer

from thoughtkeep.core.inference import prepared
from thoughtkeep.core.inference.encoder import LEAST_AGREEMENT, Encoder
from thoughtkeep.core.inference.prepare import graphs
from thoughtkeep.core.inference.revisions import ADAPTED

# Preparing is stricter than loading. Otherwise a model that just passed could fail to load each time.
AGREEMENT_MARGIN = 0.005


def convert(source: str, checkpoint: Path, folder: Path, adapter: Path | None = None) -> None:
    """Fill `folder` from the files in `checkpoint`."""
    config = _read(checkpoint / "config.json")
    weights = {
        re.sub(r"^(bert|model)\.", "", name): tensor.astype(np.float32, copy=False)
        for name, tensor in load_file(checkpoint / prepared.WEIGHTS).items()
    }
    if adapter:
        _merge(weights, adapter)
    transformer = graphs.build(config, weights)
    np.save(folder / prepared.WORDS, transformer.words.astype(np.float16))
    head: dict[str, Any] = {
        name: weights[name] for name in weights if name.startswith(("pooler", "classifier"))
    }
    np.savez(folder / prepared.HEAD, **head)
    del weights
    (folder / prepared.TOKENIZER).write_text(_compact(_tokenizer(checkpoint)), encoding="utf-8")
    manifest = _manifest(source, checkpoint, config)
    (folder / prepared.MANIFEST).write_text(manifest.model_dump_json())

    onnx.save(transformer.model, folder / prepared.GRAPH)
    np.save(folder / prepared.REFERENCE, Encoder(folder).probe())
    unquantised = (folder / prepared.GRAPH).rename(folder / "float32.onnx")
    # Without VNNI, x86 sums int8 products in 16 bits, which can overflow; seven-bit weights cannot.
    for precision in ("int8", "int7"):
        quantize_dynamic(
            unquantised,
            folder / prepared.GRAPH,
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=precision == "int7",
            op_types_to_quantize=["MatMul", "Attention"],
            nodes_to_exclude=transformer.keep_float,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        if Encoder(folder).agreement() >= LEAST_AGREEMENT + AGREEMENT_MARGIN:
            manifest.precision = precision
            unquantised.unlink()
            break
    else:
        unquantised.replace(folder / prepared.GRAPH)
    (folder / prepared.MANIFEST).write_text(manifest.model_dump_json())


def _merge(weights: dict[str, Any], adapter: Path) -> None:
    """Add each of the adapter's low-rank products to the matrix that it was trained beside."""
    with np.load(adapter) as arrays:
        for layer in (name.removesuffix(".up") for name in arrays if name.endswith(".up")):
            change = arrays[f"{layer}.up"].astype(np.float32) @ arrays[f"{layer}.down"].astype(np.float32)
            if np.shape(weights.get(f"{layer}.weight", ())) != change.shape:
                raise prepared.ModelError(f"it must be a copy of {ADAPTED[adapter.stem]}")
            weights[f"{layer}.weight"] = weights[f"{layer}.weight"] + change


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _tokenizer(checkpoint: Path) -> Any:
    if (checkpoint / "tokenizer.json").exists():
        tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    else:
        lowercase = _read(checkpoint / "tokenizer_config.json").get("do_lower_case", True)
        tokenizer = BertWordPieceTokenizer(str(checkpoint / "vocab.txt"), lowercase=lowercase)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _compact(tokenizer: Any) -> str:
    """Its JSON, with each merge as one string if it can be: as pairs they take twice the memory to load."""
    saved = json.loads(tokenizer.to_str())
    merges = [" ".join(pair) for pair in saved["model"].get("merges", ())]
    if merges and all(merge.count(" ") == 1 for merge in merges):
        saved["model"]["merges"] = merges
    return json.dumps(saved, ensure_ascii=False, separators=(",", ":"))


def _manifest(source: str, checkpoint: Path, config: dict[str, Any]) -> prepared.Manifest:
    prompts = _read(checkpoint / "config_sentence_transformers.json").get("prompts", {})
    if not prompts and re.search(r"\be5\b", source.lower()):  # E5's files do not mention its prefixes.
        prompts = {"query": "query: ", "document": "passage: "}
    first = _read(checkpoint / "1_Pooling" / "config.json").get("pooling_mode_cls_token")
    trained_on = _read(checkpoint / "sentence_bert_config.json").get("max_seq_length", graphs.MAX_TOKENS)
    labels = config.get("id2label", {})
    return prepared.Manifest(
        name=prepared.model_name(source),
        dimensions=config["hidden_size"],
        max_tokens=min(trained_on, config["max_position_embeddings"], graphs.MAX_TOKENS),
        pooling="first" if first else "mean",
        query_prefix=prompts.get("query", ""),
        passage_prefix=prompts.get("document") or prompts.get("passage", ""),
        labels=[labels[number] for number in sorted(labels, key=int)],
    )
