"""Dates as exports and people write them. A date that could be two days is refused, never guessed."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from thoughtkeep.features.transfer.readers.records import DateOrder, Reading, Unreadable

T = TypeVar("T")

MAX_SPELLING = 64
# How far a table is read ahead for a date that shows its order, in characters.
LOOKAHEAD = 8_000_000
# As seconds these are 1973 and 5138, so the size of a count tells seconds from milli- and microseconds.
MIN_EPOCH = 1e8
MAX_EPOCH = 1e11
# A spreadsheet saves a date whose format was lost as days since then. These are 1982 and 2064.
SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 - its times are local.
SPREADSHEET_DAYS = range(30_000, 60_000)

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_NUMERIC_DATE = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-]) ?(\d\d?)\2 ?\d\d")
_IDENTIFIER = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d{0,40}[a-f])[0-9a-f]{12,}")
_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)(?!\d)")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAILY_PAGE = re.compile(rf"(?i)({'|'.join(_MONTHS)})[a-z]* (\d\d?)(?:st|nd|rd|th)?, (\d{{4}})")


def moment(value: object, reading: Reading) -> datetime | None:
    """Read an epoch count or a written date. One with no offset is in the user's time zone."""
    spelling = "" if value is None else " ".join(str(value).split())
    if not spelling or value == 0:
        return None
    found = _parse(spelling, reading) if len(spelling) <= MAX_SPELLING else None
    if found is None or not 1000 < found.year < 9000:
        raise Unreadable(f"{spelling[:MAX_SPELLING]!r} is not a whole date. Write it as 2024-03-31.")
    return found if found.tzinfo else found.replace(tzinfo=reading.timezone)


def date_in_name(name: str, reading: Reading) -> datetime | None:
    """The day that a file or a page is named for. Digits within an id are none."""
    name = _IDENTIFIER.sub(" ", name[:500])
    with suppress(ValueError):
        if found := _DAILY_PAGE.fullmatch(name):
            month = _MONTHS.index(found[1].lower()) + 1
            return datetime(int(found[3]), month, int(found[2]), tzinfo=reading.timezone)
        if found := _DATE_IN_NAME.search(name):
            return datetime(int(found[1]), int(found[3]), int(found[4]), tzinfo=reading.timezone)
    return None


def is_ambiguous(spelling: str) -> bool:
    """Whether the date order decides which day it is."""
    date = _NUMERIC_DATE.search(spelling[:MAX_SPELLING])
    return date is not None and int(date[1]) != int(date[3]) and not _orders(spelling)


def in_evident_order(
    rows: Iterable[T], date_of: Callable[[T], str], reading: Reading
) -> Iterator[tuple[T, Reading]]:
    """Each row with the order that its table proves, as 31/03/2024 does. A row in doubt waits for proof."""
    proven: set[DateOrder] = set()
    waiting: list[T] = []
    size = 0

    def released() -> Iterator[tuple[T, Reading]]:
        settled = replace(reading, date_order=next(iter(proven))) if len(proven) == 1 else reading
        yield from ((row, settled) for row in waiting)
        waiting.clear()

    try:
        for row in rows:
            spelling = "" if reading.date_order else date_of(row)
            proven |= _orders(spelling)
            if not waiting and not is_ambiguous(spelling):
                yield row, reading
                continue
            waiting.append(row)
            if (size := size + len(repr(row))) > LOOKAHEAD:
                yield from released()
                size = 0
    except Unreadable:
        yield from released()
        raise
    yield from released()


def _orders(spelling: str) -> set[DateOrder]:
    """The order that a date proves, if any."""
    date = _NUMERIC_DATE.search(spelling[:MAX_SPELLING])
    if not date or (int(date[1]) > 12) == (int(date[3]) > 12):
        return set()
    return {"day-first" if int(date[1]) > 12 else "month-first"}


def _parse(spelling: str, reading: Reading) -> datetime | None:
    is_compact_date = spelling.isdigit() and len(spelling) in (8, 14)
    if _NUMBER.fullmatch(spelling) and not is_compact_date:
        count = float(spelling)
        if int(count) in SPREADSHEET_DAYS:
            return SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86_400))
        while count > MAX_EPOCH:
            count /= 1000
        return datetime.fromtimestamp(count, UTC) if count >= MIN_EPOCH else None
    with suppress(ValueError):
        return datetime.fromisoformat(spelling)

    import dateparser  # Slow to import, and no machine-written export needs it.

    found: datetime | None = dateparser.parse(
        spelling,
        languages=list(dict.fromkeys([reading.language, "en"])),
        settings={
            "DATE_ORDER": _order(spelling, reading),
            "STRICT_PARSING": True,
            "PARSERS": ["absolute-time", "no-spaces-time"],
        },
    )
    return found


def _order(spelling: str, reading: Reading) -> str:
    date = _NUMERIC_DATE.search(spelling)
    if spelling[:4].isdigit():
        return "YMD"
    if not date:
        return "DMY" if spelling[0].isdigit() else "MDY"
    order = next(iter(_orders(spelling)), reading.date_order)
    if order is None and date[2] != "." and int(date[1]) != int(date[3]):
        raise Unreadable(
            f"{spelling!r} could have its day or its month first. "
            "Import again with the date order day-first or month-first."
        )
    return "MDY" if order == "month-first" else "DMY"
