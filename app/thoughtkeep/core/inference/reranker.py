"""The cross-encoder: reads a question together with a passage, and says how well it is answered."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from thoughtkeep.core.inference import prepared
from thoughtkeep.core.inference.encoder import Encoder, Floats
from thoughtkeep.core.inference.gist import ADAPTERS
from thoughtkeep.core.inference.revisions import MS_MARCO

QUERY_TOKENS = 64


def adapter_for(source: str) -> Path | None:
    """What turns the default model from web search to notes and talk. A folder of its name is a copy."""
    return ADAPTERS / "reranker.npz" if Path(source).name == Path(MS_MARCO).name else None


class Reranker:
    """A local cross-encoder. `score` blocks, so call it from a thread."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._head = dict(np.load(encoder.folder / prepared.HEAD))
        if "pooler.dense.weight" not in self._head or len(self._head.get("classifier.bias", ())) != 1:
            raise prepared.ModelError("it is not a cross-encoder with one score; choose one that is")

    def score(
        self, query: str, passages: Sequence[str], *, max_tokens: int = 128, timeout: float | None = None
    ) -> Floats:
        """A logit for the first `max_tokens` of each passage; raises TimeoutError after `timeout` seconds."""
        question, *answers = self._encoder.tokenize([query, *passages])
        rows = [self._encoder.pair(question.ids[:QUERY_TOKENS], each.ids[:max_tokens]) for each in answers]
        head = self._head
        logits = np.empty(len(rows), np.float32)
        for index, vectors in self._encoder.run(rows, timeout=timeout):
            # einsum stays on this thread; a matrix product would wake the BLAS library's own.
            pooled = np.einsum("oi,i", head["pooler.dense.weight"], vectors[0]) + head["pooler.dense.bias"]
            logits[index] = head["classifier.weight"][0] @ np.tanh(pooled) + head["classifier.bias"][0]
        return logits
