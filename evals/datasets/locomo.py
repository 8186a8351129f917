"""LoCoMo (Maharana et al., ACL 2024): long conversations between two people, one thought a turn."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from evals.datasets.conversation import Conversation, Question, Turn

# Category 5 (adversarial) has no evidence to retrieve.
KINDS = {1: "multi_hop", 2: "temporal", 3: "open_domain", 4: "single_hop"}
TURN_GAP = timedelta(seconds=30)


def read_locomo(path: Path) -> list[Conversation]:
    """Read a file in the form of `locomo10.json`."""
    conversations = []
    for sample in json.loads(path.read_bytes()):
        turns = list(_turns(sample["conversation"]))
        questions = list(_questions(sample["qa"], {turn.id for turn in turns}))
        conversations.append(Conversation(sample["sample_id"], turns, questions, turns[-1].captured_at))
    return conversations


def _turns(conversation: dict[str, Any]) -> Iterator[Turn]:
    sessions = [key for key in conversation if re.fullmatch(r"session_\d+", key)]
    for session in sorted(sessions, key=lambda key: int(key.removeprefix("session_"))):
        date = conversation[f"{session}_date_time"]
        start = datetime.strptime(date, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for position, turn in enumerate(conversation[session]):
            text = f"{turn['speaker']}: {turn['text']}"
            if caption := turn.get("blip_caption"):
                text += f" [photo: {caption}]"
            yield Turn(turn["dia_id"], text, start + position * TURN_GAP, session, turn["speaker"])


def _questions(items: list[dict[str, Any]], turn_ids: set[str]) -> Iterator[Question]:
    for item in items:
        gold = frozenset(re.findall(r"D\d+:\d+", " ".join(item["evidence"]))) & turn_ids
        if gold and (kind := KINDS.get(int(item["category"]))):
            yield Question(item["question"], kind, gold, str(item["answer"]))
