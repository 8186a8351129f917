"""Lives: a year of one person's notes, with questions and with what is true at its end."""

import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from evals.datasets.conversation import Conversation, Question, Turn


@dataclass(frozen=True)
class Life(Conversation):
    """Turns are named by their ids."""

    outdated: frozenset[str] = frozenset()
    open_tasks: frozenset[str] = frozenset()
    done_tasks: frozenset[str] = frozenset()
    maybe_tasks: frozenset[str] = frozenset()
    profile: tuple[tuple[list[str], list[str]], ...] = ()
    """For each entry, the words of its present value and those of its earlier ones."""


def read_lives(folder: Path) -> list[Conversation]:
    """Read each JSON file of the folder as one user's store."""
    return [read_life(path) for path in sorted(folder.glob("*.json"))]


def read_life(path: Path) -> Life:
    """Read one JSON file."""
    life = json.loads(path.read_bytes())

    def local(moment: str) -> datetime:
        return datetime.fromisoformat(moment).replace(tzinfo=ZoneInfo(life["timezone"]))

    return Life(
        path.stem,
        [Turn(each["id"], each["text"], local(each["captured_at"])) for each in life["thoughts"]],
        [
            Question(each["q"], each["kind"], frozenset(each["gold"]), older=frozenset(each.get("stale", ())))
            for each in life["questions"]
        ],
        local(life["as_of"]),
        life["language"],
        life["timezone"],
        outdated=frozenset(old for old, _ in life["updates"]),
        open_tasks=frozenset(life["open_tasks"]),
        done_tasks=frozenset(task for task, _ in life["done_tasks"]),
        maybe_tasks=frozenset(life["maybe_tasks"]),
        profile=tuple((each["now"], each["was"]) for each in life["profile"]),
    )
