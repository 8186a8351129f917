"""Dates in running text, resolved to ranges against a moment, a time zone and a language."""

from thoughtkeep.language.dates.phrases import (
    DatePhrase,
    find_dates,
    has_time_phrase,
    is_diary_entry,
    without_dates,
)
from thoughtkeep.language.dates.questions import asked_periods, question_dates
from thoughtkeep.language.dates.ranges import Precision
from thoughtkeep.language.dates.repeats import Repeat

__all__ = [
    "DatePhrase",
    "Precision",
    "Repeat",
    "asked_periods",
    "find_dates",
    "has_time_phrase",
    "is_diary_entry",
    "question_dates",
    "without_dates",
]
