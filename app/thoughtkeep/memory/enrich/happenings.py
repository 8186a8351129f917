"""The events that a text tells of: its dates, each with a kind and the sentence that gives it."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from thoughtkeep.language.dates import DatePhrase
from thoughtkeep.language.moves import is_called_off, is_moved_from
from thoughtkeep.language.sentences import Sentence
from thoughtkeep.memory.enrich.one_liner import clipped
from thoughtkeep.memory.graph.events import EventKind

MOST_EVENTS = 30

_CONTEXT = 200
_DUE = re.compile(
    r"\b(?:by|before|within|bis|spätestens)(?: the| zum| zur)? $|\b(?:due|deadline|expires?|fällig|frist)\b",
    re.I,
)
_REMINDER = re.compile(r"\b(?:remind|don['’]?t forget|remember to|erinner|nicht vergessen)", re.I)
_MILESTONE = re.compile(
    r"\b(?:launch|release|ship|go-live|milestone|birthday|anniversary|wedding|graduat|promot|born|married"
    r"|meilenstein|geburtstag|hochzeit|jubiläum)",
    re.I,
)
_APPOINTMENT = re.compile(
    r"\b(?:appointment|appt|meeting|meet|interview|dentist|doctor|lunch|dinner|coffee|flight|call with"
    r"|concert"
    r"|haircut|treffen|besprechung|flug|friseur|konzert)\b|termin\b|arzt\b",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Happening:
    """An event before it is stored. `span` is that of its sentence."""

    kind: EventKind
    when: DatePhrase
    label: str
    span: tuple[int, int]


def happenings(
    text: str,
    sentences: list[Sentence],
    dates: list[DatePhrase],
    written_at: datetime,
    is_errand: Callable[[str], bool] | None,
) -> list[Happening]:
    """Return an event for each time that the text names. Only a task has `is_errand`, for its sentences."""
    events: dict[object, Happening] = {}
    starts = [sentence.start for sentence in sentences]
    for when in dates:
        sentence = sentences[max(0, bisect_right(starts, when.span[0]) - 1)]
        start, stop = (
            max(sentence.start, when.span[0] - _CONTEXT),
            min(sentence.stop, when.span[1] + _CONTEXT),
        )
        own = (when.span[0] - start, when.span[1] - start)
        beside = [
            (each.span[0] - start, each.span[1] - start) for each in dates if start <= each.span[0] < stop
        ]
        if is_moved_from(text[start:stop], own, beside) or (
            when.start > written_at and is_called_off(text[start:stop], own)
        ):
            continue
        # In "The play is on Monday at 6. Buy tickets", the hour is the play's and not the errand's.
        errand = is_errand is not None and (
            when.precision != "exact" or len(sentences) == 1 or is_errand(text[start:stop])
        )
        kind = _kind(text[start : when.span[0]], text[start:stop], when, errand)
        if when.loose and kind not in ("reminder", "deadline"):
            continue
        events.setdefault(
            (when.start, when.end, when.repeat),
            Happening(kind, when, clipped(text[start:stop]), (start, stop)),
        )
    return list(events.values())[:MOST_EVENTS]


def _kind(before: str, sentence: str, when: DatePhrase, task: bool) -> EventKind:
    if when.repeat and when.repeat.unit == "year" and when.precision == "day" and _MILESTONE.search(sentence):
        return "milestone"
    if _DUE.search(before) or when.text.lower().startswith("by "):
        return "deadline"
    if _REMINDER.search(sentence) or (task and when.precision not in ("exact", "day")):
        return "reminder"
    if when.precision == "day" and when.end - when.start > timedelta(days=1):
        return "period"
    if _APPOINTMENT.search(sentence) or (when.precision == "exact" and not task):
        return "appointment"
    if task:
        return "reminder"
    if _MILESTONE.search(sentence):
        return "milestone"
    return "inferred_event"
