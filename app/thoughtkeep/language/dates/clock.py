"""Times of day: "3pm", "14:30-16:00", "um halb drei"."""

import re
from dataclasses import dataclass
from datetime import time

from thoughtkeep.language.dates.words import NUMBERS, any_of

_HALF = r"[ap]\.?m\b\.?"
_FROM = r"(?P<hour>[0-2]?\d)(?:[:.](?P<minute>[0-5]\d))?(?::[0-5]\d)?"
_UNTIL = r"(?P<hour2>[0-2]?\d)(?:[:.](?P<minute2>[0-5]\d))?"
_TO = r"(?: ?[-–] ?| (?:to|until|till|bis) )"
_COLON = rf"(?=\d\d?:\d\d){_FROM}(?:{_TO}(?=\d\d?:){_UNTIL})?"
_NO_NOUN = (
    r"(?= ?(?:[^\w %:.]|\.(?!\d)|$)| (?:o'clock|on|in|with|for|at|to|and|tomorrow|today|tonight|sharp)\b)"
)
_GERMAN_HOURS = any_of(["eins", *(word for word, number in NUMBERS["de"].items() if number > 1)])

# Each pattern, and whether it is a time even with no day beside it.
_TEMPLATES = {
    "en": [
        (rf"between {_FROM} ?(?P<half>{_HALF})? and {_UNTIL} ?(?P<half2>{_HALF})", True),
        (rf"{_FROM} ?(?P<half>{_HALF})?{_TO}{_UNTIL} ?(?P<half2>{_HALF})", True),
        (rf"{_FROM} ?(?P<half>{_HALF})", True),
        (rf"(?:at|by|from|until) {_COLON}", True),
        (r"(?:at|by|before) (?P<word>noon|midday)", True),
        (r"(?P<word>noon|midday)", False),
        (rf"(?:between|from) {_FROM}(?:{_TO}| and ){_UNTIL}{_NO_NOUN}", False),
        (_COLON, False),
        (rf"(?:at|@) ?(?:{_FROM}|(?P<word>{any_of(set(NUMBERS['en']) - {'a', 'an'})})){_NO_NOUN}", False),
    ],
    "de": [
        (rf"zwischen {_FROM}(?: uhr)? und {_UNTIL} ?uhr", True),
        (rf"{_FROM}(?:(?: uhr)?{_TO}{_UNTIL})? ?uhr", True),
        (rf"(?:um|ab|gegen) {_COLON}", True),
        (
            rf"(?:um|gegen) (?P<before>halb )?(?:{_FROM}|(?P<word>{_GERMAN_HOURS}))"
            r"(?! ?[%€]| (?-i:[A-Z]))",
            False,
        ),
        (_COLON, False),
    ],
}
_PATTERNS = {
    grammar: [
        (re.compile(rf"(?:(?<![\w:./])|(?<=\dt))(?:{template})(?![\d:]|[^\W\dz])", re.I), alone)
        for template, alone in templates
    ]
    for grammar, templates in _TEMPLATES.items()
}
_LATE = re.compile(r"tonight|evening|afternoon|night\b|dinner|abend|nachmittag", re.I)
_EARLY = re.compile(r"morning|früh|morgens|heute morgen|vormittag", re.I)
# With nothing else to go by, "at 5" is in the afternoon and "at 8" in the morning.
_FIRST_MORNING_HOUR = 7
_WORDS = NUMBERS["en"] | NUMBERS["de"] | {"noon": 12, "midday": 12}


@dataclass(frozen=True)
class Clock:
    """A time of day, or two, and where the sentence gives it."""

    span: tuple[int, int]
    start: time
    end: time | None
    stands_alone: bool


def find_clocks(sentence: str, grammar: str) -> list[Clock]:
    """Return the times of day in a sentence, in order."""
    clocks: list[Clock] = []
    for pattern, alone in _PATTERNS[grammar]:
        for match in pattern.finditer(sentence):
            free = all(match.end() <= clock.span[0] or clock.span[1] <= match.start() for clock in clocks)
            if free and (clock := _read(match, grammar, alone)):
                clocks.append(clock)
    return sorted(clocks, key=lambda clock: clock.span)


def _read(match: re.Match[str], grammar: str, alone: bool) -> Clock | None:
    slots = {name: value.casefold() for name, value in match.groupdict().items() if value}
    hour = _WORDS.get(slots.get("word", "")) or int(slots.get("hour", 24))
    minute, last = int(slots.get("minute", 0)), int(slots.get("hour2", 0))
    if hour > 23 or last > 23:
        return None
    if "before" in slots:  # "Halb drei" is half past two.
        hour, minute = (hour - 1) % 24, 30
    half = slots.get("half") or slots.get("half2")
    if half is None and not slots.get("hour", "").startswith("0"):
        bare = grammar == "en" or not alone
        early = _EARLY.search(match.string)
        if not early and (_LATE.search(match.string) or (bare and hour < _FIRST_MORNING_HOUR)):
            half = "pm"
    start = time(_in_half(hour, half), minute)
    if "hour2" not in slots:
        return Clock(match.span(), start, None, alone)
    end = time(_in_half(last, slots.get("half2", half)), int(slots.get("minute2", 0)))
    if start > end and "half" not in slots and "half2" in slots:  # "11-1pm" begins in the morning.
        start = start.replace(hour=start.hour % 12)
    if start > end and grammar == "en" and half is None and hour <= 12 and hour < last + 12:  # "From 9 to 5".
        end = end.replace(hour=last + 12)
    return Clock(match.span(), start, end, alone)


def _in_half(hour: int, half: str | None) -> int:
    if half is None or hour > 12:
        return hour
    return hour % 12 + (12 if half.startswith("p") else 0)
