"""Reads the invented lives in `lives/`. `README.md` has their format."""

import zlib
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

FOLDER = Path(__file__).with_name("lives")
YEAR = 2026
AS_OF = datetime(YEAR, 12, 29, 12)  # noqa: DTZ001
# One life in this many is kept from the gist model, so that what is fitted on its output sees its mistakes.
KEPT_BACK = 7


@dataclass
class Note:
    """Other notes are named by their places in the life."""

    text: str
    written_at: datetime
    kind: str
    topics: list[str] = field(default_factory=list)
    whose: str | None = None
    holds_task: bool = False
    outdates: list[int] = field(default_factory=list)
    restates: list[int] = field(default_factory=list)
    finishes: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Question:
    kind: str
    gold: list[int]
    text: str


@dataclass(frozen=True)
class Life:
    name: str
    language: str
    notes: list[Note]
    questions: list[Question]

    @property
    def kept_back(self) -> bool:
        return zlib.crc32(self.name.encode()) % KEPT_BACK == 0

    def same_value(self, place: int) -> set[int]:
        """The note, and those that restate it or that it restates."""
        first = place
        while self.notes[first].restates:
            first = self.notes[first].restates[0]
        found = {first}
        for later, note in enumerate(self.notes):
            if found.intersection(note.restates):
                found.add(later)
        return found | {place}

    def outdated_by(self, place: int) -> set[int]:
        """Every earlier note that this one leaves untrue, through any chain of updates."""
        direct = {
            old for same in self.same_value(place) if same <= place for old in self.notes[same].outdates
        }
        found = {same for old in direct for same in self.same_value(old) if same < place}
        return found.union(*map(self.outdated_by, found))

    def history(self, place: int) -> set[int]:
        """Every note on the same fact, earlier or later."""
        later = {new for new in range(place, len(self.notes)) if place in self.outdated_by(new)}
        return self.same_value(place).union(later, *map(self.outdated_by, later | {place}))


def read_lives(folder: Path = FOLDER) -> list[Life]:
    return [_life(path) for path in sorted(folder.glob("*.txt"))]


def _life(path: Path) -> Life:
    lines = path.read_text("utf-8").splitlines()
    language = next(line.split()[1] for line in lines if line.startswith("language:"))
    rows = [line.split("|", 3) for line in lines if line.count("|") >= 3 and not line.startswith("about:")]
    places = {row[0]: place for place, row in enumerate(row for row in rows if row[0] != "?")}
    notes = [_note(row, places) for row in rows if row[0] != "?"]
    questions = [
        Question(kind, [places[each.strip()] for each in gold.split(",") if each.strip()], text)
        for mark, kind, gold, text in rows
        if mark == "?"
    ]
    return Life(path.stem, language, notes, questions)


def _note(row: list[str], places: dict[str, int]) -> Note:
    number, day, labels, text = row
    kind, *rest = labels.split()
    morning = datetime.fromisoformat(f"{YEAR}-{day}T08:00")
    note = Note(text, morning + timedelta(minutes=places[number]), kind, holds_task=kind == "T")
    for label in rest:
        if label == "+T":
            note.holds_task = True
        elif label.startswith("@"):
            note.whose = label[1:]
        elif label.startswith(">"):
            note.outdates.append(places[label[1:]])
        elif label.startswith("="):
            note.restates.append(places[label[1:]])
        elif label.startswith("done:"):
            note.finishes.append(places[label[5:]])
        else:
            note.topics += label.split(",")
    return note
