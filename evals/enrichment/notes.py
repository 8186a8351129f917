r"""The model-labelled notes.

    @ language, the moment of capture and the time zone of the lines that follow
    T or - (a task or not) | the text, with «entities» marked | the events

An entity is a proper name or a technical identifier; peoples, languages and kinship words are not. A task
is something that the writer has yet to do; an appointment alone is not. An event is given by its start, as
a day or a day and a time. With `~`, the phrase is vague, and the event must contain that day.
`\n` is a line break.
"""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

PARTS = ("tuning", "held_out")

_ENTITY = re.compile("«(.+?)»")


@dataclass(frozen=True)
class Note:
    text: str
    language: str
    captured_at: datetime
    zone: ZoneInfo
    task: bool
    entities: list[str]
    events: list[str]


def read_notes(part: str) -> list[Note]:
    """Read the notes of one part."""
    notes = []
    for line in Path(__file__).with_name(f"{part}.txt").read_text("utf-8").splitlines():
        if line.startswith("@"):
            _, language, moment, zone_name = line.split()
        elif line and not line.startswith("#"):
            task, marked, *events = line.replace("\\n", "\n").split(" | ")
            zone = ZoneInfo(zone_name)
            captured_at = datetime.fromisoformat(moment).replace(tzinfo=zone)
            text, entities = _ENTITY.sub(r"\1", marked), _ENTITY.findall(marked)
            notes.append(Note(text, language, captured_at, zone, task == "T", entities, events))
    return notes
