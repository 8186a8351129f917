"""LongMemEval (Wu et al., ICLR 2025): a history for each question, of which the user's turns are kept."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import ijson

from evals.datasets.conversation import Conversation, Question, Turn

TURN_GAP = timedelta(seconds=30)


def read_longmemeval(path: Path) -> list[Conversation]:
    """Read a file in the form of `longmemeval_s.json`, leaving out what only the assistant's turns answer."""
    with path.open("rb") as file:
        return [found for item in ijson.items(file, "item") if (found := _conversation(item))]


def _conversation(item: dict[str, Any]) -> Conversation | None:
    marked = sorted(_turns(item), key=lambda pair: pair[0].captured_at)
    evidence = [turn.id for turn, has_answer in marked if has_answer]
    kind, answer = item["question_type"], str(item["answer"])
    if item["question_id"].endswith("_abs"):
        question = Question(item["question"], "unanswerable", frozenset(), answer)
    elif not evidence:
        return None
    elif kind == "knowledge-update" and len(evidence) > 1:
        newer, older = frozenset(evidence[-1:]), frozenset(evidence[:-1])
        question = Question(item["question"], kind, newer | older, answer, newer, older)
    else:
        question = Question(item["question"], kind, frozenset(evidence), answer)
    turns = [turn for turn, _ in marked]
    return Conversation(item["question_id"], turns, [question], _moment(item["question_date"]))


def _turns(item: dict[str, Any]) -> Iterator[tuple[Turn, bool]]:
    # Sessions go by position: their ids can repeat, and say which ones hold the answer.
    sessions = zip(item["haystack_dates"], item["haystack_sessions"], strict=True)
    for number, (date, session) in enumerate(sessions):
        for position, message in enumerate(session):
            if message["role"] == "user" and message["content"].strip():
                moment = _moment(date) + position * TURN_GAP
                turn = Turn(f"{number}:{position}", message["content"], moment, f"session_{number}")
                yield turn, message.get("has_answer", False)


def _moment(text: str) -> datetime:
    return datetime.strptime(text, "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC)
