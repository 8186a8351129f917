"""Which half of the day "at 7" lies in: what the words beside it say, or else a guess."""

import re
from typing import Literal

from thoughtkeep.language.dates.clock import HALF_DAY, Clock

Part = Literal["morning", "noon", "evening", "night"]

# "Morgen" alone is tomorrow. It is the morning only after a day, or after "am".
_PART = (
    r"(?:(?P<morning>morning|früh|frueh|morgens|vormittags?|(?:(?<=heute )|(?<=heut )|(?<=gestern )|(?<=tag )"
    r"|(?<=woch )|(?<=tag)|(?<=woch)|(?<=\bam )|(?<=jeden ))morgen)"
    r"|(?P<evening>afternoon|evening|eve|nachmittags?"
    r"|abends?)|(?P<noon>lunchtime|mittags?)|(?P<night>tonight|tonite|night|nachts?))\b"
)
_LINK = r",? ?(?:(?:in the|in der|at|this|am) )?(?:(?:early|late|frühen|späten|ganz) )?"
_AFTER = re.compile(rf"{_LINK}{_PART}", re.I)
# In "at 9 night shift handover", the word begins something else.
_COMPOUND = re.compile(r",? (?:morning|afternoon|evening|night) (?!(?:at|on|in|with|for|to|and)\b)\w", re.I)
_ENDING = re.compile(rf"(?:\b|(?<=tag)|(?<=woch))(?<!good )(?<!guten ){_PART}$", re.I)
_BEFORE = re.compile(
    rf"\b(?<!good )(?<!guten )(?<!for the )(?<!für den )(?<!last ){_PART},? (?:(?:at|um|von|from|so) )?$",
    re.I,
)

# What takes place tells the half only if it is the subject: "dinner at 7", not "at 7 buy fish for dinner".
_OCCASION = (
    r"(?:(?P<evening>dinner|supper|abendessen|abendbrot|\w{2,12}(?<!sonn)(?<!heilig)abend"
    r"|(?:date|movie|game) night)"
    r"|(?P<morning>breakfast|frühstück)"
    r"|(?P<late>drinks|party|concert|gig|cinema|movie|theat(?:re|er)|pub|kino|konzert|kneipe|oper|opera)"
    r"|(?P<early>flight|flug|abflug|alarm|wecker|wake up|get up|aufstehen))"
)
_OPENS = re.compile(
    r"(?:^|[:;,] )\W{0,4}(?:(?:the|a|our|my|have|having|had|meet|for|team|family|birthday|das|der|zum) ){0,3}"
    rf"{_OCCASION}(?: reservation| booked)?"
    r"(?:[ ,:]{0,3}$| (?:with|w|at|in|to|is|was|starts|on|mit|bei|im|nach|ist|am|um)\b)",
    re.I,
)
_FOLLOWS = re.compile(
    rf"[ ,:-]{{1,3}}(?:ins )?{_OCCASION}(?:\W{{0,3}}$|,| (?:with|at|to|mit|bei|im|nach)\b)", re.I
)
_ARRANGED = re.compile(
    rf"\b(?:{_OCCASION}|meet|meeting|call|lunch|dentist|doctor|appt|pick ?up|treffen"
    r"|\w{0,12}(?:termin|arzt))\b",
    re.I,
)
_NEARBY = 60

_HOUR = 60
_SMALL_HOURS = 6 * _HOUR
# With nothing else to go by, "at 5" is in the afternoon and "at 8" in the morning.
_FIRST_MORNING = 7 * _HOUR
# German writes "17 Uhr" for the afternoon, so "5 Uhr" is more likely meant as it stands.
_FIRST_MORNING_BY_UHR = 5 * _HOUR
_EARLIEST_START, _LATEST_DINNER = 4 * _HOUR, 10 * _HOUR


def part_after(sentence: str, position: int) -> tuple[Part | None, int]:
    """The part of the day that is named right at a position, and where its words end."""
    match = _AFTER.match(sentence, position)
    return _part(match), match.end() if match else position


def part_of_day(sentence: str, clock: Clock, day: tuple[int, int] | None) -> Part | None:
    """The part of the day that is named beside the time, or with its day: "Friday night", "abends um 8"."""
    after = None if _COMPOUND.match(sentence, clock.span[1]) else _AFTER.match(sentence, clock.span[1])
    beside = after or _BEFORE.search(sentence, max(0, clock.span[0] - _NEARBY), clock.span[0])
    return _part(beside or (day and (_ENDING.search(sentence, *day) or _AFTER.match(sentence, day[1]))))


def is_arranged(sentence: str) -> bool:
    """Whether a terse note names something that takes place, so that "at 3" is a time with no day too."""
    return len(sentence) <= _NEARBY and bool(_ARRANGED.search(sentence))


def likeliest(sentence: str, clock: Clock, span: tuple[int, int], part: Part | None) -> tuple[int, ...]:
    """The time's one reading, or both with the likelier first. A night's small hours count on past 24:00."""
    early, late = clock.starts[0], clock.starts[-1]
    if part == "night" and early == HALF_DAY:
        return (2 * HALF_DAY,)
    if part == "night" and early < _SMALL_HOURS:
        return (early + 2 * HALF_DAY,)
    if early == late:
        return (early,)
    if part:
        return (early if part == "morning" or (part == "noon" and early >= _LATEST_DINNER) else late,)
    occasion = _occasion(sentence, clock, span)
    if occasion == "morning" and early >= _EARLIEST_START:
        return (early,)
    if occasion == "evening" and early < _LATEST_DINNER:
        return (late,)
    first_morning = _FIRST_MORNING_BY_UHR if "uhr" in sentence[slice(*clock.span)].lower() else _FIRST_MORNING
    first_morning = {"early": _EARLIEST_START, "late": _LATEST_DINNER}.get(occasion or "", first_morning)
    return (early, late) if early >= first_morning else (late, early)


def _occasion(sentence: str, clock: Clock, span: tuple[int, int]) -> str | None:
    match = _FOLLOWS.match(sentence, span[1])
    # The occasion may stand before the whole phrase, or between its day and its time.
    for before in (sentence[: span[0]], sentence[span[0] : clock.span[0]].partition(" ")[2]):
        match = match or (_OPENS.search(before) if len(before) <= _NEARBY else None)
    return match and match.lastgroup


def _part(match: re.Match[str] | None) -> Part | None:
    parts: tuple[Part, ...] = ("morning", "noon", "evening", "night")
    return next((part for part in parts if match and match[part]), None)
