"""Retrieval quality, by the protocol in docs/evals.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from evals.datasets.conversation import Conversation, Question
from evals.measure import Timings
from evals.systems import Mode, System

DEPTHS = (1, 3, 5, 10)


@dataclass(frozen=True)
class Asked:
    """A question, and the turns that came back for it."""

    conversation: Conversation
    question: Question
    found: list[str]

    def recall_at(self, depth: int) -> float:
        """The share of the gold turns among the first `depth`."""
        return len(self.question.gold.intersection(self.found[:depth])) / len(self.question.gold)

    def newer_first(self) -> bool:
        """Whether a turn with the present value came back, and before any with an earlier one."""
        either = self.question.newer | self.question.older
        return next((turn in self.question.newer for turn in self.found if turn in either), False)


def fill(system: System, conversations: Sequence[Conversation]) -> None:
    """Store each conversation for an owner of its own, and let the system finish with it."""
    for conversation in conversations:
        system.store_all(conversation.name, conversation.turns)
        system.settle(conversation.name)


def ask(
    system: System, conversations: Sequence[Conversation], mode: Mode, every: int = 1
) -> tuple[list[Asked], Timings]:
    """Ask each answerable question as it is written, or every nth of them."""
    questions = [(each, question) for each in conversations for question in each.questions if question.gold]
    asked, timings = [], Timings()
    for conversation, question in questions[::every]:
        with timings.timing():
            found = system.search(conversation.name, question.text, conversation.as_of, mode)
        asked.append(Asked(conversation, question, found))
    return asked, timings


def score(asked: Sequence[Asked]) -> dict[str, float]:
    """Recall at each depth, recall@10 for each kind of question, and how updated facts fared."""
    scores = {"questions": float(len(asked))}
    scores |= {f"recall@{depth}": fmean(each.recall_at(depth) for each in asked) for depth in DEPTHS}
    for kind in sorted({each.question.kind for each in asked}):
        scores[f"recall@10 {kind}"] = fmean(
            each.recall_at(10) for each in asked if each.question.kind == kind
        )
    if updates := [each for each in asked if each.question.newer]:
        scores["newer_first"] = fmean(each.newer_first() for each in updates)
    return scores
