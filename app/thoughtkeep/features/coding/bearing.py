"""How much a memory bears on a prompt. Pure.

Recall's score says whether a memory answers a question. A prompt is seldom one: "Add a discount" needs
"Prices are Decimal", which only their subject joins.
"""

import math
from collections import Counter
from collections.abc import Sequence

from thoughtkeep.language.software import subjects_of
from thoughtkeep.language.words import analyse

# Fitted on the pairs of `evals.lessons --tuning`, as was the bar.
GIST, SUBJECTS, WORDS = 9.0, 8.0, 2.0
LEAST_BEARING = 7.8
# Up to so many memories, that bar lets about one unrelated prompt in twenty through.
FEW = 30
MOST_WORDS = 3
# A word's rarity is judged as if there were so many more memories, or a first one would make all words rare.
UNSEEN = 20


def bar_among(candidates: int) -> float:
    """What a memory must reach. The best of many by chance grows with the logarithm of their number."""
    return LEAST_BEARING + math.log(max(candidates, FEW) / FEW)


def bearings(prompt: str, memories: Sequence[tuple[str, float]], language: str) -> list[float]:
    """For each memory, given with the cosine of its gist and the prompt's."""
    subjects, words = subjects_of(prompt), set(analyse(prompt, language))
    shared = [words.intersection(analyse(text, language)) for text, _ in memories]
    counts, total = Counter(word for each in shared for word in each), len(memories) + UNSEEN
    rarity = {word: math.log(total / (count + 1), total / 2) for word, count in counts.items()}
    return [
        GIST * cosine
        + SUBJECTS * sum(chance * subjects.get(name, 0) for name, chance in subjects_of(text).items())
        + WORDS * min(sum(rarity[word] for word in common), MOST_WORDS)
        for (text, cosine), common in zip(memories, shared, strict=True)
    ]
