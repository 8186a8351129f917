"""Times of day as a sentence writes them: "3pm", "14:30-16:00", "quarter to five", "um halb drei"."""

import re
from dataclasses import dataclass
from typing import Literal

from thoughtkeep.language.dates.words import HOURS, MINUTES, UNIT_AFTER, any_of

Needs = Literal["nothing", "a day", "a day beside it", "a day before it"]
"""What else the sentence must hold for a number to be a time."""

_HALF = r"(?: ?[ap]\.?m\b\.?|[ap]\b)"
_FROM = r"(?P<hour>[0-2]?\d)(?:[:.](?P<minute>[0-5]\d))?(?P<second>:[0-5]\d)?"
_UNTIL = r"(?P<hour2>[0-2]?\d)(?:[:.](?P<minute2>[0-5]\d))?"
_TO = r"(?: ?[-–] ?| (?:to|until|till|til|bis) )"
_COLON = rf"(?=\d\d?:\d\d){_FROM}(?:{_TO}{_UNTIL}(?!{UNIT_AFTER}))?"
_DOTTED = rf"(?=\d\d?\.(?:[0-4]0|[14]5)){_FROM}(?:{_TO}{_UNTIL})?(?!{UNIT_AFTER})"
_NO_NOUN = (
    r"(?= ?(?:[^\w %€$£:.]|\.(?!\d)|$)| (?:on|in|with|for|at|to|and|or|then|but|so|if|about|i|we|this|next"
    r"|every|each|daily|weekdays|starting|until|tomorrow|today|tonight|yesterday|sharp|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b)"
)
_NO_ADDRESS = r"(?! \w{1,20} (?:st|street|road|rd|ave|avenue|lane|square|place|drive)\b)"
_AT = r"(?:at (?:about |around )?|@ ?|around )"
_EN = rf"(?:{_FROM}|(?P<word>{any_of(HOURS['en'])})(?:[ -](?P<and>{any_of(MINUTES['en'])}))?)"
_DE = rf"(?:{_FROM}|(?P<word>{any_of(HOURS['de'])}|ein(?= uhr)))"
_SOME_EN, _SOME_DE = (rf"(?P<offset>[12]?[05]|{any_of(MINUTES[each])})" for each in ("en", "de"))
_ABOUT = r"(?<!geht es )(?<!ging es )(?<!geht's )(?<!gehts )(?<!es geht )(?<!sich )"
_UM = rf"{_ABOUT}(?:um|gegen|ab(?= \d\d?:| halb)) (?:ca\.? )?"

_TEMPLATES: dict[str, list[tuple[str, Needs]]] = {
    "en": [
        (rf"between {_FROM}(?P<half>{_HALF})? and {_UNTIL}(?P<half2>{_HALF})", "nothing"),
        (rf"{_AT}{_SOME_EN} (?:past|(?P<before>to(?= [a-z]))) {_EN}(?P<half>{_HALF})?", "a day"),
        (
            rf"(?P<offset>half|quarter) (?:past|after|(?P<before>to|till)) {_EN}(?P<half>{_HALF})?",
            "a day",
        ),
        (rf"{_FROM}(?P<half>{_HALF})?{_TO}{_UNTIL}(?P<half2>{_HALF})", "nothing"),
        (rf"{_EN}(?P<half> ?[ap]\.?m\b\.?)", "nothing"),
        (rf"{_FROM}(?P<half>p\b)", "a day before it"),
        (rf"{_AT}(?P<hour>[01]\d|2[0-3])(?P<minute>[0-5][05]){_NO_NOUN}", "a day beside it"),
        (rf"(?:at|by|from|until) {_COLON}", "nothing"),
        (r"(?:at|by|before) (?:12 )?(?P<word>noon|midday|midnight)", "nothing"),
        (r"(?:12 )?(?P<word>noon|midday|midnight)", "a day"),
        (rf"(?:between|from) {_FROM}(?:{_TO}| and ){_UNTIL}{_NO_NOUN}", "a day"),
        (rf"(?<!\bin ){_COLON}", "a day"),
        (rf"{_AT}?{_EN}(?: o['’]? ?clock|[ -]?ish)", "a day"),
        (rf"{_AT}?{_EN}(?= in the (?:morning|afternoon|evening)| at night| tonight)", "a day"),
        (rf"{_AT}(?:(?P<offset>half) )?{_EN}{_NO_NOUN}", "a day"),
        (
            rf"(?:{_AT}|by |before )(?:(?P<offset>half) )?{_EN}(?!{UNIT_AFTER}|[.,]\d){_NO_ADDRESS}",
            "a day beside it",
        ),
        (rf"(?![1-7]-[01]\b){_FROM} ?[-–] ?{_UNTIL}{_NO_NOUN}", "a day before it"),
        (_DOTTED, "a day before it"),
    ],
    "de": [
        (rf"zwischen {_FROM}(?: uhr)? und {_UNTIL} ?uhr", "nothing"),
        (rf"(?:{_UM})?{_SOME_DE} (?:nach|(?P<before>vor)) (?P<towards>halb )?{_DE}(?: uhr)?", "a day"),
        (
            rf"(?:{_UM})?(?P<towards>halb|(?:drei ?)?viertel) ?{_DE}(?: uhr)?(?!{UNIT_AFTER})",
            "a day",
        ),
        (rf"{_FROM}(?: uhr)?{_TO}{_UNTIL} ?(?:uhr|h)", "nothing"),
        (
            rf"{_DE} ?uhr(?: (?P<and>15|30|45|fünfzehn|dreißig|[0-5]\d(?=,|$))(?!{UNIT_AFTER}|\. ?\w))?",
            "nothing",
        ),
        (rf"{_UM}{_COLON}", "nothing"),
        (r"(?P<word>mitternacht)", "a day"),
        (rf"(?:von|zwischen) {_FROM}(?:{_TO}| und ){_UNTIL}(?!{UNIT_AFTER}|\.)", "a day beside it"),
        (r"(?=1[3-9]|2[0-3]|0\d|\d\d?h\d|(?<=um ))(?P<hour>\d\d?) ?h(?P<minute>[0-5]\d)?", "a day"),
        (rf"{_UM}{_DE}(?!{UNIT_AFTER}|[.,]\d)", "a day"),
        (rf"(?<!\bin ){_COLON}", "a day"),
        (_DOTTED, "a day before it"),
    ],
}
_PATTERNS = {
    grammar: [
        (re.compile(rf"(?:(?<![\w:./$€£])|(?<=\dt))(?:{template})(?![:.]?\d|[^\W\dz])", re.I), needs)
        for template, needs in templates
    ]
    for grammar, templates in _TEMPLATES.items()
}
_HOURS = HOURS["en"] | HOURS["de"] | {"ein": 1, "noon": 12, "midday": 12, "midnight": 24, "mitternacht": 24}
_MINUTES = MINUTES["en"] | MINUTES["de"] | {"half": 30}
# "Halb drei" is half way to three.
_TOWARDS = {"viertel": 45, "halb": 30, "dreiviertel": 15}

HALF_DAY = 12 * 60


@dataclass(frozen=True)
class Clock:
    """A time of day, or two, in minutes after midnight. Each has two readings unless its half is written."""

    span: tuple[int, int]
    starts: tuple[int, ...]
    ends: tuple[int, ...]
    needs: Needs


def find_clocks(sentence: str, grammar: str) -> list[Clock]:
    """Return the times of day in a sentence, in order."""
    clocks: list[Clock] = []
    for pattern, needs in _PATTERNS[grammar]:
        for match in pattern.finditer(sentence):
            free = all(match.end() <= clock.span[0] or clock.span[1] <= match.start() for clock in clocks)
            if free and (clock := _read(match, needs)):
                clocks.append(clock)
    return sorted(clocks, key=lambda clock: clock.span)


def _read(match: re.Match[str], needs: Needs) -> Clock | None:
    slots = {name: value.lower().strip() for name, value in match.groupdict().items() if value}
    try:
        hour = _HOURS[slots["word"]] if "word" in slots else int(slots["hour"])
        shift = _minutes(slots.get("offset", "0")) * (-1 if "before" in slots else 1)
        shift += _minutes(slots.get("and", slots.get("minute", "0")))
        shift -= _TOWARDS[slots["towards"].replace(" ", "")] if "towards" in slots else 0
    except (KeyError, ValueError):  # A letter that only case-folds to one of ours.
        return None
    last = int(slots.get("hour2", 0))
    if hour * 60 + shift > 2 * HALF_DAY or last > 24:
        return None
    by_24 = (
        slots.get("hour", "").startswith("0")
        or "second" in slots
        or last > 12
        or bool(re.search(r"\d{4}", match[0]))
    )
    starts = tuple(each + shift for each in _readings(hour, slots.get("half"), by_24=by_24))
    if (
        hour == 12 and "half" not in slots
    ):  # A bare twelve is noon, and "halb zwölf" is like half past eleven.
        starts = (HALF_DAY + shift,) if shift >= 0 else (HALF_DAY + shift, 2 * HALF_DAY + shift)
    if "hour2" not in slots:
        return Clock(match.span(), starts, (), needs)
    ends = _readings(last, slots.get("half2"), by_24=slots["hour2"].startswith("0"))
    ends = tuple(each + int(slots.get("minute2", 0)) for each in ends)
    if "half2" in slots:  # "11-1pm" begins in the morning, and "10-2am" at night.
        starts = (min(starts, key=lambda start: (ends[0] - start - 1) % (2 * HALF_DAY)),)
    return Clock(match.span(), starts, ends, needs)


def _minutes(written: str) -> int:
    return _MINUTES.get(written) or int(written)


def _readings(hour: int, half: str | None, *, by_24: bool) -> tuple[int, ...]:
    if hour > 12 or (by_24 and half is None):
        return (hour * 60,)
    early = hour % 12 * 60
    return (early, early + HALF_DAY) if half is None else (early + HALF_DAY * half.startswith("p"),)
