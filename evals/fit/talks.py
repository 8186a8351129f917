"""The training talks, as conversations to fit on."""

from datetime import UTC

from evals.datasets.conversation import Conversation, Question, Turn
from training.talks import Talk, read_talks


def talks(*, dialogue: bool) -> list[Conversation]:
    """The chats between two people, or else what one person told an assistant."""
    return [_conversation(talk) for talk in read_talks() if talk.is_dialogue == dialogue]


def taught_to_the_reranker() -> set[str]:
    return {talk.name for talk in read_talks() if not talk.kept_back}


def _conversation(talk: Talk) -> Conversation:
    turns = [
        Turn(
            str(place),
            text,
            message.written_at.replace(tzinfo=UTC),
            message.thread,
            message.speaker if talk.is_dialogue else None,
        )
        for place, (message, text) in enumerate(zip(talk.messages, talk.texts(), strict=True))
    ]
    questions = []
    for each in talk.questions:
        gold = frozenset(map(str, each.gold))
        newer = frozenset([str(max(each.gold))] if each.kind == "update" else ())
        questions.append(Question(each.text, each.kind, gold, None, newer, gold - newer if newer else newer))
    return Conversation(talk.name, turns, questions, turns[-1].captured_at)
