"""A prepared model on disk: where it lies, and what its folder holds."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

# Raise it when the folder's contents change meaning: models are then prepared again.
FORMAT = 1

MANIFEST = "manifest.json"
GRAPH = "encoder.onnx"
WORDS = "words.npy"
HEAD = "head.npz"
TOKENIZER = "tokenizer.json"
REFERENCE = "reference.npy"
WEIGHTS = "model.safetensors"


class ModelError(Exception):
    """A model cannot be used. The message names the cause and the remedy."""


class Manifest(BaseModel):
    """What running a model takes, beside its weights."""

    name: str
    precision: Literal["int8", "int7", "float32"] = "float32"
    dimensions: int
    max_tokens: int
    pooling: Literal["mean", "first"]
    query_prefix: str
    passage_prefix: str
    labels: list[str]


def local_folder(source: str) -> Path | None:
    """The folder that `source` names, or None if it is a name on the model hub."""
    return Path(source).expanduser().resolve() if source.startswith(("/", ".", "~")) else None


@cache
def model_name(source: str) -> str:
    """The name that vectors are kept under: the hub's, or for a folder one that follows its weights."""
    folder = local_folder(source)
    if folder is None:
        return source
    if not (folder / WEIGHTS).is_file():
        raise ModelError(f"the folder has no {WEIGHTS}; put the model's files there")
    with (folder / WEIGHTS).open("rb") as file:
        return f"{folder.name}@{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"


@cache
def adapter_name(adapter: Path) -> str:
    """A name that follows the adapter's weights."""
    return f"{adapter.stem}@{hashlib.sha256(adapter.read_bytes()).hexdigest()[:12]}"


def prepared_folder(cache_dir: Path, source: str, adapter: Path | None = None) -> Path:
    """Where `source` lies once prepared, with any adapter merged into it."""
    name = model_name(source) + (f"+{adapter_name(adapter)}" if adapter else "")
    digest = hashlib.sha256(f"{FORMAT}:{name}".encode()).hexdigest()[:12]
    readable = re.sub(r"[^\w-]", "-", Path(source).name)
    return cache_dir / "models" / f"{readable}-{digest}"
