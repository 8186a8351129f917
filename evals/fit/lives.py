"""The training lives that the gist model never saw, as conversations to fit on."""

import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC

from evals.datasets.conversation import Conversation, Question, Turn
from training.lives import AS_OF, Life, read_lives

UNTIDY: list[Callable[[str], str]] = [str.upper, lambda word: word[:5], lambda word: word[:3] + word[4:]]


def kept_back_lives() -> list[Conversation]:
    return [_conversation(life) for life in read_lives() if life.kept_back]


def _conversation(life: Life) -> Conversation:
    def named(places: set[int]) -> frozenset[str]:
        return frozenset(map(str, places))

    turns = [
        Turn(str(at), note.text, note.written_at.replace(tzinfo=UTC)) for at, note in enumerate(life.notes)
    ]
    questions = []
    for each in life.questions:
        gold = set(each.gold).union(*map(life.same_value, each.gold))
        history = set().union(*map(life.history, each.gold))
        questions.append(Question(each.text, each.kind, named(gold), older=named(history - gold)))
    return Conversation(
        life.name, turns, questions + _by_one_word(life), AS_OF.replace(tzinfo=UTC), life.language
    )


def _by_one_word(life: Life) -> list[Question]:
    """People also search for a single word, cut short or misspelt, and then expect the note that has it."""
    words = [set(re.findall(r"[^\W\d_]{6,}", note.text.lower())) for note in life.notes]
    uses = Counter(word for each in words for word in each)
    alone = [
        Question(word, "word", frozenset([str(place)]))
        for place, each in enumerate(words)
        for word in sorted(each)
        if uses[word] == 1 and life.history(place) == {place}
    ]
    whole, *untidy = random.Random(life.name).sample(alone, 1 + len(UNTIDY))
    return [
        whole,
        *(replace(each, text=mangle(each.text)) for mangle, each in zip(UNTIDY, untidy, strict=True)),
    ]
