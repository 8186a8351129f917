"""The tagger: finds the names of people, places and organisations in English text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tokenizers import Encoding

from thoughtkeep.core.inference import prepared
from thoughtkeep.core.inference.encoder import Encoder, Floats
from thoughtkeep.core.inference.passages import token_windows

# The model learnt from sentences and short paragraphs, and attention costs the square of the length.
WINDOW_TOKENS = 128


@dataclass(frozen=True, slots=True)
class Name:
    """`text[start:end]` is a name. `label` is PER, ORG, LOC or MISC; `score` is a probability."""

    start: int
    end: int
    label: str
    score: float


class Tagger:
    """A local token classifier with B- and I- labels. `tag` blocks, so call it from a thread."""

    def __init__(self, encoder: Encoder) -> None:
        # The texts of a batch share one int8 scale, which is enough to split a name in two.
        encoder.batch_tokens = 0
        self._encoder = encoder
        self.vocabulary = encoder.vocabulary()
        self._labels = encoder.manifest.labels
        self._head = dict(np.load(encoder.folder / prepared.HEAD))
        if "O" not in self._labels or "classifier.weight" not in self._head:
            raise prepared.ModelError("it is not a named-entity model; choose one that is")

    def tag(self, texts: Sequence[str]) -> list[list[Name]]:
        """The names in each text, of any length, found on every core at low priority."""
        encodings = self._encoder.tokenize(texts)
        rows, places = [], []
        for number, (text, encoding) in enumerate(zip(texts, encodings, strict=True)):
            ids = encoding.ids
            for first, end in token_windows(text, encoding.offsets, WINDOW_TOKENS):
                rows.append(self._encoder.row(ids[first:end]))
                places.append((number, slice(first, end)))
        chances = [np.empty((len(encoding), len(self._labels)), np.float32) for encoding in encodings]
        for index, vectors in self._encoder.run(rows, background=True):
            number, window = places[index]
            chances[number][window] = self._classify(vectors[1:-1])
        return [self._names(*each) for each in zip(encodings, chances, strict=True)]

    def _classify(self, vectors: Floats) -> Floats:
        logits = np.einsum("ti,li->tl", vectors, self._head["classifier.weight"])
        logits += self._head["classifier.bias"]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances: Floats = odds / odds.sum(axis=1, keepdims=True)
        return chances

    def _names(self, encoding: Encoding, chances: Floats) -> list[Name]:
        names: list[Name] = []
        previous = ""
        for token, start, end in _words(encoding):
            position, _, label = self._labels[int(chances[token].argmax())].partition("-")
            score = float(chances[token].max())
            if label and position == "I" and label == previous:
                names[-1] = replace(names[-1], end=end, score=min(names[-1].score, score))
            elif label:
                names.append(Name(start, end, label, score))
            previous = label
        return names


def _words(encoding: Encoding) -> Iterator[tuple[int, int, int]]:
    """Each word's first token, which carries its label, and its start and end in the text."""
    words, offsets, first = encoding.word_ids, encoding.offsets, 0
    for index in range(1, len(words) + 1):
        if index == len(words) or words[index] != words[first]:
            yield first, offsets[first][0], offsets[index - 1][1]
            first = index
