"""BEAM (`mohammadtavakoli78/BEAM`): long chats with an assistant, of which the user's messages are kept."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from evals.datasets.conversation import Conversation, Question, Turn

# These ask about a whole chat, so ten results cannot hold their evidence.
LEFT_OUT = {"summarization", "event_ordering"}
ANSWER_FIELDS = ("answer", "ideal_answer", "expected_compliance")
MESSAGE_GAP = timedelta(minutes=1)


def read_beam(path: Path) -> list[Conversation]:
    """Read a folder of numbered chats, each with `chat.json` and `probing_questions.json`."""
    conversations = []
    for chat in sorted(path.glob("*/chat.json"), key=lambda file: int(file.parent.name)):
        turns = list(_turns(json.loads(chat.read_bytes())))
        # The published tree keeps the questions in a folder of their own.
        beside = chat.with_name("probing_questions.json")
        probes = json.loads(next(chat.parent.rglob(beside.name), beside).read_bytes())
        questions = list(_questions(probes, {turn.id for turn in turns}))
        conversations.append(
            Conversation(f"beam-{chat.parent.name}", turns, questions, turns[-1].captured_at)
        )
    return conversations


def _turns(batches: list[dict[str, Any]]) -> Iterator[Turn]:
    clock = datetime.fromtimestamp(0, UTC)
    for batch in batches:
        for message in (message for exchange in batch["turns"] for message in exchange):
            if message["role"] != "user":
                continue
            if anchor := message.get("time_anchor"):
                clock = max(clock, datetime.strptime(anchor, "%B-%d-%Y").replace(hour=9, tzinfo=UTC))
            text = message["content"].split("->->")[0].strip()
            yield Turn(str(message["id"]), text, clock, f"batch_{batch['batch_number']}")
            clock += MESSAGE_GAP


def _questions(probes: dict[str, list[dict[str, Any]]], turn_ids: set[str]) -> Iterator[Question]:
    for kind, items in probes.items():
        for item in items:
            sources = item.get("source_chat_ids", [])
            gold = _ids(sources)
            if kind in LEFT_OUT or not gold or not gold <= turn_ids:
                continue
            answer = next((str(item[field]) for field in ANSWER_FIELDS if field in item), None)
            update = sources if isinstance(sources, dict) else {}
            newer, older = _ids(update.get("updated_info", [])), _ids(update.get("original_info", []))
            yield Question(item["question"], kind, gold, answer, newer, older)


def _ids(sources: Any) -> frozenset[str]:
    """Flatten `source_chat_ids`, which nests lists and named groups."""
    if isinstance(sources, dict):
        return _ids(list(sources.values()))
    if isinstance(sources, list):
        return frozenset().union(*map(_ids, sources))
    return frozenset([str(sources)])
