"""The thoughts that are really enriched, and what is asked of them."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

from evals.datasets.conversation import Conversation
from thoughtkeep.memory.thoughts.schemas import Draft
from training.lives import AS_OF, read_lives

ORIGINALS = 500
TURNS = 150


class Material(NamedTuple):
    drafts: list[Draft]
    questions: list[str]
    later: list[str]
    """Notes of other lives, to be captured afterwards."""


def material(conversation: Conversation) -> Material:
    """The notes of a few invented lives and the opening of a conversation, in the year that ends now."""
    now, drafts, questions = datetime.now(UTC), [], []
    lives = iter([life for life in read_lives() if life.language == "en"])
    while len(drafts) < ORIGINALS - TURNS:
        life = next(lives)
        drafts += [Draft(text=each.text, captured_at=now - (AS_OF - each.written_at)) for each in life.notes]
        questions += [each.text for each in life.questions]
    turns = conversation.turns[:TURNS]
    shift = now - timedelta(days=30) - turns[-1].captured_at
    drafts[ORIGINALS - TURNS :] = [
        Draft(text=each.text, captured_at=each.captured_at + shift, thread=each.thread, speaker=each.speaker)
        for each in turns
    ]
    told = {each.id for each in turns}
    questions += [each.text for each in conversation.questions if each.gold <= told]
    later = [note.text for life in lives for note in life.notes]
    return Material(
        sorted(drafts, key=lambda each: each.captured_at or now), _mixed(questions), _mixed(later)
    )


def _mixed(texts: Sequence[str]) -> list[str]:
    return Random(1).sample(texts, len(texts))
