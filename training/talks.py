"""Reads the invented conversations in `talks/`. `README.md` has their format."""

import zlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from training.lives import Question

FOLDER = Path(__file__).with_name("talks")
# One talk in this many is kept from the reranker's adapter, so that its weight is fitted on its mistakes.
KEPT_BACK = 4
MESSAGE_GAP = timedelta(seconds=30)


@dataclass(frozen=True)
class Message:
    speaker: str
    text: str
    thread: str
    written_at: datetime


@dataclass(frozen=True)
class Talk:
    """Questions name messages by their places."""

    name: str
    messages: list[Message]
    questions: list[Question]

    @property
    def kept_back(self) -> bool:
        return zlib.crc32(self.name.encode()) % KEPT_BACK == 0

    @property
    def is_dialogue(self) -> bool:
        return len({each.speaker for each in self.messages}) > 1

    def texts(self) -> list[str]:
        """Each message as it would be captured."""
        spoken = self.is_dialogue
        return [f"{each.speaker}: {each.text}" if spoken else each.text for each in self.messages]


def read_talks(folder: Path = FOLDER) -> list[Talk]:
    return [_talk(path) for path in sorted(folder.glob("*.txt"))]


def _talk(path: Path) -> Talk:
    messages: list[Message] = []
    questions, places, thread = [], {}, ""
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("="):
            thread = line[1:].strip()
        elif line.startswith("?|"):
            _, kind, gold, text = line.split("|", 3)
            questions.append(Question(kind, [places[each.strip()] for each in gold.split(",")], text))
        elif line[:1].isdigit():
            number, speaker, text = line.split("|", 2)
            earlier = sum(each.thread == thread for each in messages)
            places[number] = len(messages)
            messages.append(
                Message(speaker, text, thread, datetime.fromisoformat(thread) + earlier * MESSAGE_GAP)
            )
    return Talk(path.stem, messages, questions)
