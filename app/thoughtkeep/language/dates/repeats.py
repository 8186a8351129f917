"""What recurs: "every Monday", "jeden zweiten Dienstag", "on the 1st of each month", and birthdays."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

from thoughtkeep.language import english, german
from thoughtkeep.language.dates import words
from thoughtkeep.language.dates.words import any_of

Unit = Literal["day", "week", "month", "year"]

LAST = -1
_WORKING_DAYS, _WEEKEND = (0, 1, 2, 3, 4), (5, 6)
_LONGEST_MONTH = 31


@dataclass(frozen=True)
class Repeat:
    """How something recurs, counted from its first time."""

    unit: Unit
    every: int = 1
    weekdays: tuple[int, ...] = ()
    """From 0 for Monday."""
    nth: int | None = None
    """Which of the month's days, or of its such weekdays. -1 is the last, as is a day that a month lacks."""
    until: date | None = None
    """The last day on which it can fall."""

    def on_or_after(self, day: date) -> date:
        """The first day that fits, for a series that begins on `day`."""
        return next(each for each in (day + timedelta(n) for n in range(70)) if self._fits(each))

    def _fits(self, day: date) -> bool:
        if self.weekdays and day.weekday() not in self.weekdays:
            return False
        length = (day + relativedelta(day=_LONGEST_MONTH)).day
        if self.nth is None:
            return True
        if self.weekdays:
            return day.day > length - 7 if self.nth == LAST else (day.day + 6) // 7 == self.nth
        return day.day == (length if self.nth == LAST else min(self.nth, length))


class Routine(NamedTuple):
    """The words that say how something recurs. They may leave its days to another phrase."""

    span: tuple[int, int]
    repeat: Repeat


_TEMPLATES = {"en": english.ROUTINES, "de": german.ROUTINES}
_LENGTHS: list[tuple[str, Unit, int]] = [
    ("fortnight|bi-?week|zweiwöch|14", "week", 2),
    ("week|woch|wöch", "week", 1),
    ("quart|viertel", "month", 3),
    ("month|monat", "month", 1),
    ("year|annual|jahr|jähr", "year", 1),
    ("", "day", 1),
]
_THROUGH = r" ?[-–] ?| (?:to|through|thru|bis) "
_ENDED = re.compile(
    r"\b(?:used to|no (?:longer|more)|any ?more|stopped|quit|cancell?ed|not (?=every|each)|nicht mehr"
    r"|kein\w* \w+ mehr|nicht (?=jede)|früher|aufgehört|abgesagt|gekündigt)",
    re.I,
)

_YEARLY = re.compile(
    r"(?<!\d(?:st|nd|rd|th) )(?<!\d\. )(?<!happy )\b(?:birthday|b-?day|anniversary|name day"
    r"|(?:geburts|hochzeits|jahres|namens)tag|(?P<born>born|geboren))\b"
    r"(?! (?:party|bash|present|gift|cake|card|dinner|lunch|drinks|celebration|trip|feier|nachfeier))",
    re.I,
)
_FOR = re.compile(r"\b(?:for|für|zum|celebrat\w+|feier\w+) (?:\S+ ){0,3}$", re.I)
_YEARLY_GAP = re.compile(r"\W{0,3}(?:(?!(?:and|but|so|by|und|aber|bis) )[\w'’]+[ :,]{1,2}){0,4}\W{0,2}", re.I)
LONGEST_LIFE = 105


def find_routines(sentence: str, grammar: str) -> list[Routine]:
    """Return the routines in a sentence, in order."""
    found: list[Routine] = []
    for pattern in _patterns(grammar):
        for match in pattern.finditer(sentence):
            free = all(match.end() <= each.span[0] or each.span[1] <= match.start() for each in found)
            if free:
                found += _read(match, grammar)
    return sorted(found, key=lambda each: each.span)


def has_ended(sentence: str) -> bool:
    """Whether the sentence tells of a routine that is no more."""
    return bool(_ENDED.search(sentence))


def yearly_occasion(sentence: str, span: tuple[int, int], *, names_month: bool) -> str | None:
    """Whether the day at `span` is that of an "anniversary" or a "birth", and not of an errand for one."""
    for match in _YEARLY.finditer(sentence):
        after = match.end() <= span[0]
        gap = sentence[match.end() : span[0]] if after else sentence[span[1] : match.start()]
        doubtful = match["born"] or _FOR.search(sentence[max(0, match.start() - 40) : match.start()])
        if _YEARLY_GAP.fullmatch(gap) and (not doubtful or (names_month and (after or match["born"]))):
            return "birth" if match["born"] else "anniversary"
    return None


@cache
def _patterns(grammar: str) -> list[re.Pattern[str]]:
    day = rf"(?:{any_of(words.WEEKDAYS[grammar])})(?:s|(?:vor|nach)?mittag|abend|morgen)?\b"
    ordinals = any_of(words.ORDINALS[grammar])
    slots = {
        "en": {
            "each": "(?:every|each)",
            "weekly": "(?P<adverb>(?:bi-?)?weekly|fortnightly)",
            "other": "(?P<other>other|second|2nd|third|3rd)",
            "nth": rf"(?P<nth>[0-3]?\d(?:st|nd|rd|th)|{ordinals}|last)",
        },
        "de": {
            "each": "(?:jede[nrs]?|alle)",
            "other": r"(?P<other>zweite[ns]?|2\.|dritte[ns]?|3\.)",
            "nth": rf"(?P<nth>[0-3]?\d\.|(?:{ordinals}|letzte)n?)",
        },
    }[grammar]
    slots["month"] = rf"(?:{any_of(words.month_names(grammar))})\b"
    slots["count"] = rf"(?P<count>[1-9]\d?|{any_of(words.NUMBERS[grammar])})"
    slots["days"] = rf"(?P<days>{day}(?:(?:,? (?:and|und|&|\+) |, ?| ?/ ?|{_THROUGH}| ){day}){{0,6}})"
    return [
        re.compile(rf"(?<![\w'’/-])(?:{each.format(**slots)})(?![\w/])", re.I) for each in _TEMPLATES[grammar]
    ]


def _read(match: re.Match[str], grammar: str) -> Iterator[Routine]:
    slots = {name: value.lower() for name, value in match.groupdict().items() if value is not None}
    try:
        weekdays = _weekdays(slots, grammar)
        nth = LAST if "end" in slots else _number(slots["nth"], grammar) if "nth" in slots else None
        every = _number(slots.get("count") or slots.get("other") or slots.get("other2", "1"), grammar)
    except (KeyError, ValueError):  # A letter that only case-folds to one of ours.
        return
    implied = next((each for each in ("yearly", "monthly") if each in slots), "weekly")
    named = slots.get("unit") or slots.get("adverb", implied)
    unit, length = next((unit, length) for start, unit, length in _LENGTHS if re.match(start, named))
    if nth is None or (nth != 0 and nth <= (4 if weekdays else _LONGEST_MONTH)):
        yield Routine(match.span(), Repeat(unit, every * length, weekdays, nth))


def _weekdays(slots: dict[str, str], grammar: str) -> tuple[int, ...]:
    if "days" not in slots:
        return _WORKING_DAYS if "working" in slots else _WEEKEND if "weekend" in slots else ()
    names, days = words.WEEKDAYS[grammar], list[int]()
    for through, name in re.findall(rf"({_THROUGH})?\b({any_of(names)})", slots["days"]):
        while through and days and (days[-1] + 1) % 7 != names[name]:
            days.append((days[-1] + 1) % 7)
        days.append(names[name])
    if not days:
        raise ValueError(slots["days"])
    return tuple(sorted(set(days)))


def _number(word: str, grammar: str) -> int:
    known = words.NUMBERS[grammar] | words.ORDINALS[grammar] | {"other": 2, "alternate": 2}
    known |= {"last": LAST, "letzte": LAST}
    return known.get(word) or known.get(word[:-1]) or int(word.rstrip(".stndrh"))
