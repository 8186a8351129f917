"""Dates as exports and people write them. A date that could be two days is refused, never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from thoughtkeep.features.transfer.readers.records import DateOrder, Reading, Unreadable

MAX_SPELLING = 64
# As seconds these are 1973 and 5138, so the size of a count tells seconds from milli- and microseconds.
MIN_EPOCH = 1e8
MAX_EPOCH = 1e11
# A spreadsheet saves a date whose format was lost as days since then. These are 1982 and 2064.
SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 - its times are local.
SPREADSHEET_DAYS = range(30_000, 60_000)

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?\d\d")


def moment(value: object, reading: Reading) -> datetime | None:
    """Read an epoch count or a written date. One with no offset is in the user's time zone."""
    spelling = "" if value is None else " ".join(str(value).split())
    if not spelling or value == 0:
        return None
    found = _parse(spelling, reading) if len(spelling) <= MAX_SPELLING else None
    if found is None or not 1000 < found.year < 9000:
        raise Unreadable(f"{spelling[:MAX_SPELLING]!r} is not a whole date. Write it as 2024-03-31.")
    return found if found.tzinfo else found.replace(tzinfo=reading.timezone)


def evident_order(spellings: Iterable[str]) -> DateOrder | None:
    """The order that a column's own dates prove, as 31/03/2024 does."""
    dates = [match for spelling in spellings if (match := _NUMERIC_DATE.match(spelling.strip()))]
    day_first = any(int(date[1]) > 12 for date in dates)
    month_first = any(int(date[3]) > 12 for date in dates)
    if day_first == month_first:
        return None
    return "day-first" if day_first else "month-first"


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
    order = evident_order([date[0]]) or reading.date_order
    if order is None and date[2] != "." and int(date[1]) != int(date[3]):
        raise Unreadable(
            f"{spelling!r} could have its day or its month first. "
            "Import again with the date order day-first or month-first."
        )
    return "MDY" if order == "month-first" else "DMY"
