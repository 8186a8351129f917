"""Our own catalogue: personal notes and coding memories with no threads, model-written and model-labelled."""

from datetime import UTC, datetime
from pathlib import Path

import yaml

from evals.datasets.conversation import Conversation, Question, Turn

FOLDER = Path(__file__).parent.parent / "catalogue"


def read_catalogue(path: Path = FOLDER) -> list[Conversation]:
    """Read each YAML file of the folder as one user's store."""
    return [_conversation(file) for file in sorted(path.glob("*.yaml"))]


def _conversation(file: Path) -> Conversation:
    # BaseLoader keeps every scalar a string, so that an answer such as 0412 stays as written.
    store = yaml.load(file.read_bytes(), yaml.BaseLoader)
    turns = [_turn(name, line) for name, line in store["thoughts"].items()]
    turns.sort(key=lambda turn: turn.captured_at)
    questions = [_question(kind, *item) for kind, items in store["questions"].items() for item in items]
    return Conversation(file.stem, turns, questions, turns[-1].captured_at)


def _turn(name: str, line: str) -> Turn:
    moment, text = line.split(" ", 1)
    return Turn(name, text, datetime.fromisoformat(moment).replace(tzinfo=UTC))


def _question(kind: str, text: str, names: str = "", answer: str | None = None) -> Question:
    if kind == "update":
        newest, *earlier = names.split()
        return Question(text, kind, frozenset([newest]), answer, frozenset([newest]), frozenset(earlier))
    return Question(text, kind, frozenset(names.split()), answer)
