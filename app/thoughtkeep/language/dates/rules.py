"""The phrases that name days. Each rule is a pattern for each language, and what it means."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from typing import TypeVar

from dateutil.relativedelta import relativedelta

from thoughtkeep.language import english, german
from thoughtkeep.language.dates import words
from thoughtkeep.language.dates.ranges import Days, Lean, choose, day, months, part_of, period
from thoughtkeep.language.dates.words import any_of

T = TypeVar("T")

_SHORT_YEARS_AHEAD = 30  # "3/3/45" is still to come, and "3/3/85" is not.
_MODERN = 1600  # In "rent is due 1 May 1200", a smaller number is no year.
_SEVERAL = 4  # "In recent days", "in den letzten Wochen".


@dataclass(frozen=True)
class Context:
    """What a phrase is read against."""

    today: date
    lean: Lean
    language: str
    day_first: bool
    southern: bool

    @property
    def grammar(self) -> str:
        """The language whose phrases are read."""
        return "de" if self.language == "de" else "en"


Slots = dict[str, str]
Rule = Callable[[Slots, Context], Days | None]


def _meaning(table: Mapping[T, str], word: str | None) -> T | None:
    return next((key for key, pattern in table.items() if word and re.fullmatch(pattern, word)), None)


def _step(slots: Slots, at: Context) -> int | None:
    return _meaning(words.STEPS[at.grammar], slots.get("step"))


def _years(slots: Slots, at: Context) -> list[int]:
    year = slots.get("year", "").lstrip("'’")
    if len(year) == 2:
        latest = at.today.year + (0 if at.lean == "past" else _SHORT_YEARS_AHEAD)
        return [latest - (latest - int(year)) % 100]
    if year and (int(year) >= _MODERN or at.lean != "future"):
        return [int(year)]
    if slots.get("unit") or _step(slots, at) == 0:
        return [at.today.year + (_step(slots, at) or 0)]
    return [at.today.year - 1, at.today.year, at.today.year + 1]


def _existing(candidates: list[tuple[int, int, int]]) -> Iterator[Days]:
    for candidate in candidates:
        with suppress(ValueError):  # Such as 29 February in most years.
            yield day(date(*candidate))


def _calendar_date(slots: Slots, at: Context) -> Days | None:
    if "era" in slots:
        return None
    month = (
        int(slots["month"]) if slots["month"].isdigit() else words.month_names(at.language)[slots["month"]]
    )
    years = _years(slots, at)
    if (month, int(slots["day"])) == (2, 29) and len(years) > 1:
        years = list(range(at.today.year - 4, at.today.year + 5))
    first = choose(_existing([(year, month, int(slots["day"])) for year in years]), at.today, at.lean)
    if first and int(slots.get("last", 0)) > first.start.day:
        return Days(first.start, first.start.replace(day=int(slots["last"])) + timedelta(1), "day")
    return first


def _spelt_date(slots: Slots, at: Context) -> Days | None:
    return _calendar_date(slots | {"day": str(words.ORDINALS[at.grammar][slots["ordinal"]])}, at)


def _slashed_date(slots: Slots, at: Context) -> Days | None:
    day_first = int(slots["a"]) > 12 or (at.day_first and int(slots["b"]) <= 12)
    month, number = (slots["b"], slots["a"]) if day_first else (slots["a"], slots["b"])
    return _calendar_date(slots | {"month": month, "day": number}, at)


def _day_of_month(slots: Slots, at: Context) -> Days | None:
    offsets = [_step(slots, at) or 0] if "step" in slots else [-1, 0, 1]
    near = [at.today + relativedelta(months=offset) for offset in offsets]
    candidates = _existing([(month.year, month.month, int(slots["day"])) for month in near])
    return choose(candidates, at.today, "past" if at.lean == "past" else "future")


def _month(slots: Slots, at: Context) -> Days | None:
    number = words.month_names(at.language)[slots["month"]]
    step = None if "unit" in slots else _step(slots, at)
    whole = choose([months(year, number) for year in _years(slots, at)], at.today, at.lean, step)
    return whole and part_of(whole, _meaning(words.THIRDS[at.grammar], slots.get("third")))


def _season(slots: Slots, at: Context) -> Days | None:
    first = (words.SEASONS[at.grammar][slots["season"]] + 6 * at.southern - 1) % 12 + 1
    years = _years({"year": slots.get("year", "")}, at)
    return choose([months(year, first, 3) for year in years], at.today, at.lean, _step(slots, at))


def _quarter(slots: Slots, at: Context) -> Days | None:
    first = 3 * int(slots["quarter"]) - 2
    return choose([months(year, first, 3) for year in _years(slots, at)], at.today, at.lean)


def _year(slots: Slots, at: Context) -> Days:
    return part_of(months(int(slots["year"]), 1, 12), _meaning(words.THIRDS[at.grammar], slots.get("third")))


def _numbered_week(slots: Slots, at: Context) -> Days | None:
    mondays = [date.fromisocalendar(year, 1, 1) for year in _years(slots, at)]
    return choose([period("week", monday, int(slots["week"]) - 1) for monday in mondays], at.today, at.lean)


def _holiday(slots: Slots, at: Context) -> Days | None:
    month, number = words.HOLIDAYS[at.grammar][slots["holiday"]]
    candidates = _existing([(year, month, number) for year in _years(slots, at)])
    return choose(candidates, at.today, "past" if at.lean == "past" else "future", _step(slots, at))


def _near_day(slots: Slots, at: Context) -> Days:
    return day(at.today + timedelta(words.NEAR_DAYS[at.grammar][slots["near"]]))


def _weekday(slots: Slots, at: Context) -> Days:
    weekday, step = words.WEEKDAYS[at.grammar][slots["weekday"]], _step(slots, at)
    if step is not None and "unit" in slots:
        return day(period("week", at.today, step).start + timedelta(weekday))
    ahead = (weekday - at.today.weekday()) % 7
    if step is not None and step > 0:  # Nobody says "next Friday" of today or tomorrow.
        return day(at.today + timedelta(ahead + 7 * (ahead < 2) + 7 * (step - 1)))
    if step == 0 and ahead == 0:
        return day(at.today)
    if step or at.lean == "past":
        return day(at.today + timedelta(ahead + 7 * (step or -1)))
    return day(at.today + timedelta(ahead or 7))


def _weekdays(slots: Slots, at: Context) -> Days:
    first, names = _weekday(slots, at).start, words.WEEKDAYS[at.grammar]
    return Days(first, first + timedelta((names[slots["until"]] - first.weekday()) % 7 + 1), "day")


def _period(slots: Slots, at: Context) -> Days | None:
    unit, step = _meaning(words.UNITS[at.grammar], slots["unit"]), _step(slots, at) or 0
    if unit is None or unit in ("minute", "hour", "day"):
        return None
    if unit == "weekend" and step == 0 and at.lean == "past" and at.today.weekday() < 5:
        step = -1
    return part_of(period(unit, at.today, step), _meaning(words.THIRDS[at.grammar], slots.get("third")))


def _before_last(slots: Slots, at: Context) -> Days:
    return period(slots["unit"], at.today, -2)


def amount(slots: Slots, at: Context) -> tuple[int, str]:
    """Return the count and unit of a phrase such as "three weeks"."""
    count = slots.get("count", "1")
    named = words.NUMBERS[at.grammar] | words.VAGUE_NUMBERS[at.grammar]
    return named.get(count) or int(count), _meaning(words.UNITS[at.grammar], slots["unit"]) or "day"


def _shifted(slots: Slots, at: Context, direction: int) -> Days | None:
    count, unit = amount(slots, at)
    if unit in ("minute", "hour"):
        return None
    if unit not in ("day", "week"):
        return period(unit, at.today, direction * count)
    on = at.today + timedelta(direction * count * (7 if unit == "week" else 1))
    vague = slots.get("count") in words.VAGUE_NUMBERS[at.grammar] or (unit == "week" and direction < 0)
    return day(on, "fuzzy" if vague else "day")


def _ago(slots: Slots, at: Context) -> Days | None:
    return _shifted(slots, at, -1)


def _weeks_on(slots: Slots, at: Context) -> Days:
    """Such as "a week on Friday", "Freitag in zwei Wochen", "a week tomorrow"."""
    start = (_near_day if "near" in slots else _weekday)(slots, at).start
    return day(start + timedelta(weeks=amount(slots, at)[0]))


def _fortnight(slots: Slots, at: Context) -> Days | None:
    return _shifted({"count": "2", "unit": "weeks"}, at, -1 if "ago" in slots else 1)


def _anniversary(slots: Slots, at: Context) -> Days | None:
    count, unit = amount(slots, at)
    step = {"week": relativedelta(weeks=1), "month": relativedelta(months=1), "year": relativedelta(years=1)}
    return day(at.today - step[unit] * count) if unit in step else _ago(slots, at)


def _ahead(slots: Slots, at: Context) -> Days | None:
    # "Built it in three days" tells how long it took.
    return None if at.lean == "past" else _shifted(slots, at, 1)


def _stretch(slots: Slots, at: Context) -> Days | None:
    count, unit = amount(slots, at)
    unit = {"h": "hour", "w": "week", "fortnight": "fortnight"}.get(slots["unit"], unit)
    if "count" not in slots and re.search("(?:[^t]s|en|tage|ate|ahre)$", slots["unit"]):
        count = _SEVERAL
    lengths = {
        "hour": 1 / 24,
        "day": 1,
        "week": 7,
        "fortnight": 14,
        "month": 30.5,
        "quarter": 91,
        "year": 365,
    }
    if unit not in lengths or not (step := _step(slots, at) if "step" in slots else -1):
        return None
    other = at.today + timedelta(round(count * lengths[unit]) * (1 if step > 0 else -1))
    return Days(min(other, at.today), max(other, at.today) + timedelta(1), "fuzzy")


# `{lead}` is a preposition that makes a doubtful phrase a date. It is matched, but is no part of the phrase.
_SHARED: list[tuple[Rule, str]] = [
    (_calendar_date, r"(?P<year>[12]\d\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:(?=t\d\d:)|\b)"),
    (_calendar_date, r"{day}[.-](?P<month>\d\d?)[.-]{year}"),
    (_slashed_date, r"(?P<a>\d\d?)/(?P<b>\d\d?)/(?P<year>(?:[12]\d)?\d\d)"),
    (_month, r"(?:{third}[ -])?{month}\.?(?:,| of| de)? {year}{no_unit}"),
    (_month, r"(?:{third}[ -]|{step} ){month}"),
    (_month, r"{month} (?:of )?{step} (?P<unit>year|jahr(?:es)?)"),
    (_season, r"{step} {season}"),
    (_season, r"{season} (?:of )?{year}"),
    (_quarter, r"(?:{lead})q(?P<quarter>[1-4])"),
    (_quarter, r"q(?P<quarter>[1-4])[ /]{year}"),
    (_holiday, r"(?:{lead}|{step} ){holiday}(?: {year})?"),
    (_near_day, r"{near}"),
    (_weekday, r"(?:{step} |{lead}){weekday}"),
    (_period, r"(?:(?!end [^o]){third} )?{step} {unit}"),
]
_PATTERNS: dict[str, list[tuple[Rule, str]]] = {
    "en": [
        (_calendar_date, r"{month}\.? ?(?:the )?{day}{th}?(?:{to}{last}{th}?)?{no_unit}{of_year}?"),
        (
            _calendar_date,
            r"{day}(?:{th}|\.|er)?(?:{to}{last}{th}?)?(?: of| de)?[ -]?{month}{of_year}?",
        ),
        (_calendar_date, r"between {month} {day}{th}? and {last}{th}?(?:,? {year})?{ends}"),
        (_calendar_date, r"between (?:the )?{day}{th}? and (?:the )?{last}{th}?(?: of)? {month}(?: {year})?"),
        (_slashed_date, r"(?:{lead}|{weekday},? )(?P<a>\d\d?)/(?P<b>\d\d?){no_unit}(?! of\b)"),
        (_slashed_date, r"(?P<lead>(?:birthday|b-?day|anniversary)(?: is|:)? )(?P<a>\d\d?)/(?P<b>\d\d?)"),
        (_slashed_date, r"(?P<a>\d\d?)/(?P<b>\d\d?)(?=,? (?:at |@ ?)?\d\d?(?::\d\d| ?[ap]m))"),
        (
            _day_of_month,
            r"(?P<lead>(?:leaves?|leaving|arrives?|arriving|back|starts|ends) )the {day}{th}{ends}",
        ),
        (
            _day_of_month,
            r"(?P<lead>(?:moved|pushed|postponed|rescheduled|changed|shifted|forward)(?: \S+){{0,6}} to )"
            r"the {day}{th}{ends}",
        ),
        (_day_of_month, r"(?:{lead}|{weekday},? )the {day}{th}(?: of {step} month|{ends})"),
        (_month, r"(?P<lead>(?:in|since|until|till|by|during|before|through) ){month}(?!['’]s)"),
        (_month, r"(?P<lead>(?:for|to|from|after|of) )(?=jan\w|feb|mar\w|jul|sep|oct|nov|dec\w){month}"),
        (_season, r"(?P<lead>(?:in|over|during|by|until) )the {season}{ends}"),
        (_year, r"(?:(?P<lead>(?:in|since|until|by|during) )|{third} )(?=19|20){year}{no_unit}"),
        (_year, r"(?P<lead>in )(?=1|21){year}{ends}"),
        (_period, r"(?P<unit>month|year)[ -](?P<third>end)"),
        (_weekday, r"^{weekday}(?=:)"),
        (_weekday, r"(?<!['’])(?=(?:mon|tues?|weds|thu(?:rs?)?|fri)\b){weekday}(?! (?:ami|dieu|cher)\b)"),
        (_weeks_on, r"{count} (?P<unit>weeks?) (?:(?:on|from) {weekday}|(?:from )?{near})"),
        (_spelt_date, r"{ordinal} of {month}{of_year}?"),
        (_spelt_date, r"{month} (?:the )?{ordinal}{ends}"),
        (_weekday, r"(?:eod|end of day) {weekday}"),
        (_near_day, r"(?:eod|end of day) {near}"),
        (_fortnight, r"in a fortnight|a fortnight (?P<ago>ago)"),
        (_weekday, r"{long_weekday}(?:['’]s)?"),
        (
            _weekday,
            r"{weekday}(?=,? (?:at |@ ?)?\d\d?(?:[:.]\d\d| ?[ap]m)| (?:at |@ ?)\d\d?{ends}"
            r"| (?:morning|afternoon|evening|night))",
        ),
        (_weekday, r"{weekday}(?=,? (?:between|from) \d)"),
        (_weekday, r"{weekday},? (?:of )?{step} (?P<unit>week)"),
        (_weekdays, r"{weekday}{to}{until},? (?:of )?{step} (?P<unit>week)"),
        (_weekdays, r"{step} (?P<unit>week),? (?:from )?{weekday}{to}{until}"),
        (_weekday, r"{step} (?P<unit>week),? (?:on )?{weekday}"),
        (_period, r"(?!end [^o]){third} (?:the )?{unit}"),
        (_period, r"(?P<lead>(?:on|at|over|for|during) )the (?P<unit>weekend)"),
        (_before_last, r"the (?P<unit>week|weekend|month|year) before last{ends}"),
        (_stretch, r"the {step} (?:{count} )?{unit}(?! of\b)"),
        (_stretch, r"{step} {count}[ -]?{unit}(?! of\b)"),
        (
            _stretch,
            r"(?:the )?{step} (?:{count} ?(?=[hdw]\b))?(?P<unit>(?<=\d)[hdw]|(?<=\d )[hdw]|fortnight)",
        ),
        (_stretch, r"(?:th(?:is|e|ese) )?(?:past|recent) (?!weekend){unit}(?! of\b)"),
        (_stretch, r"(?:the )?(?:previous|prior) {count} {unit}(?! of\b)"),
        (_stretch, r"{step} (?P<unit>hour|days|weeks|months)(?! of\b)"),
        (_ago, r"{count} {unit} (?:ago|back)"),
        (_anniversary, r"{count} {unit} ago today"),
        (_ahead, r"(?:with)?in (?:about |around )?{count} {unit}"),
        (_ahead, r"{count} {unit} from (?:now|today)"),
    ],
    "de": [
        (_calendar_date, r"{day}\.?(?:{to}{last}\.?)? ?{month}\.?{of_year}?"),
        (_calendar_date, r"{day}\.(?P<month>\d\d)\.(?P<year>\d\d)"),
        (
            _calendar_date,
            r"(?:{lead}|{weekday}\.?,? (?:den )?)?{day}\.(?:{to}{last}\.)?(?P<month>\d\d?)\.(?!\d)",
        ),
        (_calendar_date, r"{lead}{day}\.(?P<month>\d\d?)(?:\.(?P<year>(?:[12]\d)?\d\d))?{no_unit}"),
        (_day_of_month, r"(?P<lead>(?:am|bis|zum|ab|auf den) ){day}\.(?! ?\d| (?-i:[A-ZÄÖÜ]))"),
        (_month, r"(?P<lead>(?:im|seit|bis|ab|für|auf) ){month}"),
        (_season, r"(?P<lead>(?:im|bis|zum) ){season}"),
        (_year, r"(?:(?P<lead>(?:seit|in|bis) )|{third} )(?=19|20){year}{no_unit}"),
        (_year, r"(?P<lead>im jahre? ){year}"),
        (_weeks_on, r"(?:{weekday}|{near}) in {count} (?P<unit>wochen?)"),
        (_spelt_date, r"{ordinal}[nr]? {month}{of_year}?"),
        (_numbered_week, r"(?:kw|kalenderwoche) ?(?P<week>[0-4]?\d|5[0-3])"),
        (_near_day, r"(?P<near>heute?|gestern) ?(?:morgen|(?<! )(?:abend|nacht))"),
        (_weekday, r"(?:{step} )?{long_weekday}(?: ?morgen|(?:vor|nach)?mittag|abend|nacht)?"),
        (_weekday, r"{weekday}\.?(?=,? (?:um )?\d\d?(?:[:.]\d\d| ?uhr|h\b))"),
        (_weekday, r"(?!so){weekday}\.?(?= (?:um (?:\d|halb)|halb \w|früh\b|abend\b|(?:vor|nach)mittag\b))"),
        (_weekday, r"{weekday},? {step} (?P<unit>woche)"),
        (_weekdays, r"{weekday}{to}{until},? {step} (?P<unit>woche)"),
        (_weekdays, r"{step} (?P<unit>woche),? (?:von )?{weekday}{to}{until}"),
        (_weekday, r"{step} (?P<unit>woche),? (?:am )?{weekday}"),
        (_period, r"{third} (?:de[rs] )?{unit}"),
        (_period, r"(?P<unit>monats|jahres|quartals){third}"),
        (_period, r"(?P<lead>(?:am|übers|fürs|zum) )(?P<unit>wochenende)"),
        (_stretch, r"(?:{step}) {count} {unit}"),
        (_stretch, r"{step} {count} ?(?P<unit>h)"),
        (_stretch, r"(?:den |die )?{step} (?P<unit>stunden?|tagen?|wochen|monaten?|jahren?)"),
        (_ago, r"vor {count} {unit}"),
        (_anniversary, r"heute vor {count} {unit}"),
        (_ahead, r"in (?:etwa |ca\. )?{count} {unit}"),
    ],
}
_LEADS = {"en": english.DATE_LEADS, "de": german.DATE_LEADS}
_NO_UNIT = rf"(?!{words.UNIT_AFTER}| ?(?:[ap]m|uhr)\b|:\d)"
# What may follow a day and a month. A year before the calendar's start is matched so that it makes no date.
_OF_YEAR = (
    r"(?:,? \d{{1,4}} ?(?P<era>bce?|ad|ce|[vn]\. ?chr)"
    r"|(?:\.|,| de| of| in)?[ -](?P<year>[1-9]\d\d\d|['’]\d\d){no_unit}"
    r"|,? (?:of )?{step} (?P<unit>year|jahr(?:es)?))"
)
# An ordinal that goes on to a noun is no date: "on the 3rd floor".
_ENDS = r"(?= ?(?:[^\w ]|$)| (?:at|and|or|to|for|in|with|from|so|but|i|we|is|if|because|after|before)\b)"


@cache
def compiled(language: str) -> list[tuple[Rule, re.Pattern[str]]]:
    """Return the rules of a language, ready to run."""
    grammar = "de" if language == "de" else "en"
    return [(rule, pattern(template, language)) for rule, template in _PATTERNS[grammar] + _SHARED]


def pattern(template: str, language: str) -> re.Pattern[str]:
    """Fill a template with a language's words. It matches whole words, and no part of a path or version."""
    grammar = "de" if language == "de" else "en"
    slots = {
        "day": r"[0-3]?\d",
        "last": r"[0-3]?\d",
        "year": r"[12]\d\d\d",
        "ordinal": any_of(words.ORDINALS[grammar]),
        "month": any_of(words.month_names(language)),
        "weekday": any_of(words.WEEKDAYS[grammar]),
        "until": any_of(words.WEEKDAYS[grammar]),
        "count": r"\d{1,3}|" + any_of(words.NUMBERS[grammar] | words.VAGUE_NUMBERS[grammar]),
        "unit": "|".join(words.UNITS[grammar].values()),
        "step": "|".join(words.STEPS[grammar].values()),
        "third": "|".join(words.THIRDS[grammar].values()),
        "near": any_of(words.NEAR_DAYS[grammar]),
        "season": any_of(words.SEASONS[grammar]),
        "holiday": any_of(words.HOLIDAYS[grammar]),
        "lead": f"(?:{_LEADS[grammar]}) ",
    }
    filled = template.replace("{of_year}", _OF_YEAR).format(
        **{name: f"(?P<{name}>{choices})" for name, choices in slots.items()},
        long_weekday=f"(?P<weekday>{any_of(name for name in words.WEEKDAYS[grammar] if len(name) > 5)})",
        th="(?:st|nd|rd|th)",
        to="(?: ?[-–] ?| (?:to|until|through|bis(?: zum)?) )",
        no_unit=_NO_UNIT,
        ends=_ENDS,
    )
    return re.compile(
        rf"(?<![\w/.#@=$€])(?<![^\W\d]-)(?:{filled})(?:(?!\w|[./]\w|-[^\W\d])|(?=t\d\d:))", re.I
    )
