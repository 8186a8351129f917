"""Runs a prepared transformer: text to tokens, and tokens to a vector each.

A run uses only the thread that calls it, and the cores are filled by running several batches at
once. So a query shares no thread pool with a backlog, and background work can have lower priority.
"""

import hashlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from thoughtkeep.core.heap import return_freed_memory
from thoughtkeep.core.inference import prepared
from thoughtkeep.core.turns import FairThreads

Floats = NDArray[np.float32]

# Larger batches are no faster on a CPU, and attention's memory grows with them.
BATCH_TOKENS = 256
# A run costs about as much as this many more tokens would, so more padding than that is better run apart.
MOST_PADDING = 6
BACKGROUND_NICENESS = 10
THREADS = min(os.cpu_count() or 1, 8)

# The least mean cosine between a token's vector and the unquantised model's.
LEAST_AGREEMENT = 0.97
PROBES = (
    "Priya Raman is flying to Lisbon on Tuesday to meet the team from Acme about the new contract.",
    "Run the migrations before starting the worker, or it fails with error 42P01.",
    "What did I decide about the kitchen?",
)

_SURROGATE = re.compile("[\ud800-\udfff]")

# The tokenizer's own thread pool would make a query wait behind a batch.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


def _give_way() -> None:
    # Only on Linux does niceness belong to the thread, and not to the whole process.
    if sys.platform == "linux":
        server = os.getpriority(os.PRIO_PROCESS, os.getpid())
        os.nice(max(0, server + BACKGROUND_NICENESS - os.nice(0)))


_foreground = FairThreads(THREADS, "model", each=THREADS)
_background = FairThreads(THREADS, "model-background", each=THREADS, initializer=_give_way)


_tokenizers: dict[bytes, Tokenizer] = {}


def _tokenizer(path: Path) -> Tokenizer:
    """Models with the same tokenizer share it: the multilingual one takes 50 MB."""
    digest = hashlib.sha256(path.read_bytes()).digest()
    if digest not in _tokenizers:
        tokenizer = Tokenizer.from_file(str(path))
        tokenizer.encode_special_tokens = True  # "[SEP]" in a thought is five characters.
        _tokenizers[digest] = tokenizer
        return_freed_memory()
    return _tokenizers[digest]


@dataclass(frozen=True, slots=True)
class Row:
    """One input, with its markers. A pair's second text begins at token `second`."""

    ids: list[int]
    second: int | None = None


class Encoder:
    """A prepared model's tokenizer and transformer. Safe to use from several threads."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime  # On the loader's thread, so that neither a start nor a command waits for it.

        onnxruntime.disable_telemetry_events()
        self.folder = folder
        self.batch_tokens = BATCH_TOKENS
        self.manifest = prepared.Manifest.model_validate_json((folder / prepared.MANIFEST).read_bytes())
        self._tokenizer = _tokenizer(folder / prepared.TOKENIZER)
        self._opening, self._closing = self._tokenizer.encode("").ids
        # Mapped, so that only the words in use take memory.
        self._words = np.load(folder / prepared.WORDS, mmap_mode="r")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # An arena keeps its peak for ever.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            str(folder / prepared.GRAPH),
            options,
            providers=["CPUExecutionProvider"],
            # The fused operator takes three times as long as the two that it replaces.
            disabled_optimizers=["SkipLayerNormFusion"],
        )
        self._inputs = [each.name for each in self._session.get_inputs()]

    def tokenize(self, texts: Sequence[str]) -> list[Encoding]:
        """Each text's tokens, whole and without markers."""
        whole = [_SURROGATE.sub("\ufffd", text) for text in texts]
        return list(self._tokenizer.encode_batch(whole, add_special_tokens=False))

    def vocabulary(self) -> frozenset[str]:
        """The words that the tokenizer keeps whole."""
        return frozenset(word for word in self._tokenizer.get_vocab() if word.isalpha())

    def row(self, ids: list[int]) -> Row:
        """One text as an input, cut to what the model takes."""
        return Row([self._opening, *ids[: self.manifest.max_tokens - 2], self._closing])

    def pair(self, first: list[int], second: list[int]) -> Row:
        """Two texts as one input; the second is cut to fit."""
        head = [self._opening, *first[: self.manifest.max_tokens // 2], self._closing]
        return Row([*head, *second[: self.manifest.max_tokens - len(head) - 1], self._closing], len(head))

    def run(
        self, rows: Sequence[Row], *, background: bool = False, timeout: float | None = None
    ) -> Iterator[tuple[int, Floats]]:
        """Yield each row's index and its tokens' vectors, shortest row first.

        Raises TimeoutError after `timeout` seconds, and drops the batches that have not begun.
        """
        batches = list(_batches(rows, self.batch_tokens))
        inputs = [[rows[index] for index in batch] for batch in batches]
        outputs: Iterator[Floats]
        if len(batches) == 1 and not background and timeout is None:
            outputs = map(self._run_batch, inputs)
        else:
            pool = _background if background else _foreground
            outputs = pool.map(self._run_batch, inputs, timeout=timeout)
        for batch, output in zip(batches, outputs, strict=True):
            for index, vectors in zip(batch, output, strict=True):
                yield index, vectors[: len(rows[index].ids)]

    def probe(self) -> Floats:
        """The unit vector of every token of the probe sentences."""
        rows = [self.row(encoding.ids) for encoding in self.tokenize(PROBES)]
        return unit(np.concatenate([vectors for _, vectors in self.run(rows)]))

    def agreement(self) -> float:
        """How closely this processor's results match the unquantised model's, as a mean cosine."""
        return float((self.probe() * np.load(self.folder / prepared.REFERENCE)).sum(axis=1).mean())

    def _run_batch(self, rows: Sequence[Row]) -> Floats:
        lengths = np.array([len(row.ids) for row in rows], np.int32)
        ids = np.zeros((len(rows), lengths.max()), np.int32)
        types = np.zeros_like(ids)
        for index, row in enumerate(rows):
            ids[index, : len(row.ids)] = row.ids
            if row.second is not None:
                types[index, row.second :] = 1
        feed = {"words": self._words[ids].astype(np.float32), "types": types, "lengths": lengths}
        vectors: Floats = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return vectors


def _batches(rows: Sequence[Row], most_tokens: int) -> Iterator[list[int]]:
    """Group rows of like length, so that little is spent on padding."""
    batch: list[int] = []
    tokens = 0
    for index in sorted(range(len(rows)), key=lambda index: len(rows[index].ids)):
        length = len(rows[index].ids)
        padded = len(batch) * length
        if batch and (padded + length > most_tokens or padded - tokens > MOST_PADDING):
            yield batch
            batch, tokens = [], 0
        batch.append(index)
        tokens += length
    if batch:
        yield batch


def unit(vectors: Floats) -> Floats:
    """Scale each vector to length one."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = (vectors / np.maximum(lengths, 1e-12)).astype(np.float32)
    return scaled
