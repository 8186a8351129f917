"""Calendar arithmetic: ranges of days, and the choice among those that a phrase could mean."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

Precision = Literal["exact", "day", "week", "month", "fuzzy"]
Lean = Literal["past", "future", "either"]

# How much farther a date seems when it lies in the past, and in the future. Notes mostly look ahead.
_STRETCH: dict[Lean, tuple[int, int]] = {"past": (1, 12), "future": (12, 1), "either": (3, 1)}
_SATURDAY = 5


@dataclass(frozen=True)
class Days:
    """A run of days; `stop` is the first day after it."""

    start: date
    stop: date
    precision: Precision


def day(on: date, precision: Precision = "day") -> Days:
    """Return one day as a range."""
    return Days(on, on + timedelta(1), precision)


def months(year: int, month: int, count: int = 1) -> Days:
    """Return whole months."""
    start = date(year, month, 1)
    return Days(start, start + relativedelta(months=count), "month" if count == 1 else "fuzzy")


def period(unit: str, today: date, offset: int = 0) -> Days:
    """Return the calendar week, weekend, month, quarter or year that lies `offset` from today's."""
    if unit in ("week", "weekend"):
        monday = today + timedelta(7 * offset - today.weekday())
        if unit == "weekend":
            return Days(monday + timedelta(_SATURDAY), monday + timedelta(7), "day")
        return Days(monday, monday + timedelta(7), "week")
    length = {"month": 1, "quarter": 3, "year": 12}[unit]
    start = date(today.year, today.month - (today.month - 1) % length, 1)
    start += relativedelta(months=length * offset)
    return months(start.year, start.month, length)


def part_of(days: Days, third: int | None) -> Days:
    """Return the start (0), middle (1) or end (2) of a range."""
    if third is None:
        return days
    length = (days.stop - days.start).days
    if length == 7:  # The end of a week begins on Friday.
        first, last = ((0, 2), (2, 4), (4, 7))[third]
    else:
        first, last = length * third // 3, length * (third + 1) // 3
    return Days(days.start + timedelta(first), days.start + timedelta(max(last, first + 1)), "fuzzy")


def choose(candidates: Iterable[Days], today: date, lean: Lean, step: int | None = None) -> Days | None:
    """Pick one occurrence: the last (-1) or next (1) if the phrase says so, else the likeliest."""
    if step == -1:
        return max((days for days in candidates if days.stop <= today), key=_start, default=None)
    if step == 1:
        return min((days for days in candidates if days.start > today), key=_start, default=None)
    behind, ahead = _STRETCH[lean]

    def distance(days: Days) -> int:
        return max(((today - days.stop).days + 1) * behind, (days.start - today).days * ahead, 0)

    return min(candidates, key=distance, default=None)


def _start(days: Days) -> date:
    return days.start
