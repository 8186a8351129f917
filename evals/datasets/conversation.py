"""The one shape that every data set is read into."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Turn:
    """One thought to capture. `id` is unique within its conversation."""

    id: str
    text: str
    captured_at: datetime
    thread: str | None = None
    speaker: str | None = None

    def draft(self) -> dict[str, str]:
        """The body for `POST /api/thoughts`."""
        fields = {
            "text": self.text,
            "captured_at": self.captured_at.isoformat(),
            "client_id": self.id,
            "thread": self.thread,
            "speaker": self.speaker,
        }
        return {name: value for name, value in fields.items() if value is not None}


@dataclass(frozen=True)
class Question:
    """A query and the turns that answer it. With no `gold`, nothing in the store does."""

    text: str
    kind: str
    gold: frozenset[str]
    answer: str | None = None
    # For a fact that changed: the turns with its present value, and those with an earlier one.
    newer: frozenset[str] = frozenset()
    older: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Conversation:
    """What one user stores and then asks, at the moment `as_of`."""

    name: str
    turns: list[Turn]
    questions: list[Question]
    as_of: datetime
    language: str = "en"
    timezone: str = "UTC"
