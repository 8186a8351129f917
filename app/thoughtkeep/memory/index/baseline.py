"""What an embedding model says of text in general.

A model's vectors all lean one way, which crowds their cosines into a narrow band. Measuring from the mean
of a few ordinary sentences removes that, for any model, and needs nothing from the user's own thoughts.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from thoughtkeep.core.inference.embedder import Embedding
from thoughtkeep.core.inference.encoder import Floats
from thoughtkeep.core.llm.embedding import TenantEmbedder
from thoughtkeep.memory.index.sketches import word_vectors

# Stored sketches depend on these: see vectors.RECIPE.
SENTENCES = (
    "The train to the coast leaves from the second platform every hour.",
    "I finally finished painting the hallway, and it looks much brighter now.",
    "Could you send me the figures before the meeting starts?",
    "A mixture of flour, water and salt is left to rest overnight.",
    "We argued about the plan for a while, then agreed to try it.",
    "The function returns an error when the file cannot be opened.",
    "My sister called to say that her children had caught a cold.",
    "Prices rose by three percent over the last quarter, the bank reported.",
    "Thanks, that sounds great! I would love to hear more about it.",
    "The old bridge was built of stone and crosses a narrow river.",
    "Remember to water the plants and take the bins out.",
    "He scored twice in the second half, but the team still lost.",
    "Restart the service after changing its configuration.",
    "I have been feeling tired lately and should probably sleep more.",
    "The novel follows a young teacher who moves to a distant town.",
    "Birds migrate south when the days grow short and cold.",
    "She signed the contract and paid the first month in advance.",
    "What is the best way to learn a musical instrument as an adult?",
    "Our customers keep asking for a simpler way to export reports.",
    "They walked through the market and bought fruit, cheese and flowers.",
    "The committee will publish its decision in the spring.",
    "A larger sample would make the result of the experiment more reliable.",
    "It rained all day, so we stayed inside and watched a film.",
    "The battery lasts about ten hours and charges through the same cable.",
)


@dataclass(frozen=True, slots=True)
class Centre:
    """The mean vector of a text, and of a word. A remote model gives none for words."""

    text: Floats
    word: Floats | None


@dataclass(frozen=True, slots=True)
class Baseline:
    passages: Centre
    queries: Centre


_measured: dict[str, Baseline] = {}


async def baseline_of(embedder: TenantEmbedder) -> Baseline:
    """Measure a model's baseline, once in each process."""
    if embedder.name not in _measured:
        passages = await embedder.passages(SENTENCES, tokens=True)
        queries = passages  # Only a local model words its queries differently.
        if passages[0].tokens:
            queries = [await embedder.query(sentence, tokens=True) for sentence in SENTENCES]
        _measured[embedder.name] = Baseline(_centre(passages), _centre(queries))
    return _measured[embedder.name]


def _centre(embeddings: Sequence[Embedding]) -> Centre:
    words = [
        word_vectors(sentence, embedding.tokens, "en")[1]
        for sentence, embedding in zip(SENTENCES, embeddings, strict=True)
        if embedding.tokens
    ]
    text = np.mean([embedding.vector for embedding in embeddings], axis=0)
    return Centre(text, np.concatenate(words).mean(axis=0) if words else None)
