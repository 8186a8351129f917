"""Finding the date phrases of a text, and joining days, ranges and times of day into spans of time."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

from thoughtkeep.language import english, german
from thoughtkeep.language.dates import halves, repeats, rules, words
from thoughtkeep.language.dates.clock import Clock, find_clocks
from thoughtkeep.language.dates.ranges import Days, Lean, Precision, day
from thoughtkeep.language.dates.repeats import Repeat, Routine
from thoughtkeep.language.dates.rules import Context
from thoughtkeep.language.sentences import language_of, split_sentences

_USUAL_LENGTH = timedelta(hours=1)
_LONGEST_SENTENCE = 600  # Longer ones are read in pieces, so that the work stays linear.
_DAY_MINUTES = 24 * 60
_CLOCK_REACH = 80  # Characters between a time of day and its day.
_MOST_PHRASES = 100
_JOINED = len(", starting on the ")

_MONTH_FIRST_ZONES = ("America/", "US/", "Canada/", "Pacific/Honolulu", "UTC", "Etc/")
_SOUTHERN_ZONES = (
    "Australia/",
    "Pacific/Auckland",
    "Africa/Johannesburg",
    "America/Argentina/",
    "America/Sao",
)

_CODE = re.compile(r"`[^`\n]*`|\b\w{2,10}://\S+")
_NOT_A_DATE_AFTER = re.compile(
    r"\b(?:every|each|any|other|black|good|cyber|usa|jede[nrms]?|guten)\s$"
    r"|\b(?:immer|every \w+ (?:and|or|to|through)|jeden \w+ und)(?: am)?\s$",
    re.I,
)
_VERSION = re.compile(r"\bversion\s$", re.I)
# Words that are dates only in some company: "these 5 may fail", "am Morgen", "in the sun", "at last".
_LOOKALIKE = re.compile(
    r"\b(?:am|den|der|einen|nächsten|frühen) morgen$"
    r"|\b(?:in|at|from|over|for|im|an|zu|vor|nach|den) (?-i:sun|sat|wed|so|do)$|\b(?:this|past) (?-i:may"
    r"|march)$"
    r"|(?-i:\b(?:[Aa]m|bis|ab|seit|dies\w+) (?:so|do)$)|\bthe (?:last|next) (?:day|\w+day)$",
    re.I,
)
# "22 may" is a date, unless the words around it make "may" or "march" a verb.
_NUMBER_AND_VERB = re.compile(r"\d\d? (?:may|march)")
_DATE_BEFORE = re.compile(r"\b(?:on|by|of|from|until|till|due|is|was|\w{3,6}day) $", re.I)
_VERB_BEFORE = re.compile(
    r"\b(?:these|those|all|other|another|only|about|least|top|first|last|step|option|item|number|page|line"
    r"|chapter|level|phase|table|figure|rule|python|ios|windows|java|node|under|over|aged?) $",
    re.I,
)
_VERB_AFTER = re.compile(
    r" (?:be|have|not|or|also|still|well|never|even|just|now|already|\w{3,12}ly|fail|need|break"
    r"|cause|come|seem"
    r"|change|help|take|require|become|contain|include|apply|differ|vary|lead|mean|want|happen|do|go|get|look"
    r"|use|join|leave|arrive|stay|crash|exist|miss|fit|sound|past|into|through)\b"
)
_DIARY_WORDS = 8
# "Piano is Tuesday at 5" and "from Monday I start at 7" say how things stand.
_STANDS = re.compile(r"\b(?:is|are|ist|sind|starting|as of|ab|nights|mornings|evenings)\b|^from\b", re.I)
_HABIT = re.compile(
    r"\b(?:every|each|daily|nightly|weekly|always|usually|typically|by default|never|runs|opens|closes"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun|week)days|weekends"
    r"|jede[nrms]?|täglich|immer|meistens|läuft|(?:mon|diens|donners|frei|sams|sonn|werk)tags|mittwochs)\b",
    re.I,
)
_STILL = re.compile(
    r"\b(?:since|seit|started|signed up|joined|agreed|decided|now|angemeldet|jetzt|ab)\b", re.I
)
_BEGINS_ON = re.compile(
    r"\b(?:start(?:ing|s)?|begin(?:ning|s)?|from|since|ab|vom|seit)(?: on| in| the| dem)* $", re.I
)
_ENDS_ON = re.compile(r"\b(?:until|till|through|ending|bis)(?: the| on| zum)* $", re.I)
_FOR_WEEKS = re.compile(r"\b(?:for|für) (?:the next )?([1-9]\d?) (?:(weeks|wochen)|days|tage)\b", re.I)
_AHEAD_AFTER = re.compile(r"\b(?:for|until|till|to|by|due|before|für|bis|zum|auf|ab)(?: the| den)? $", re.I)
_BEHIND_AFTER = re.compile(r"\b(?:since|seit(?: dem)?) $", re.I)
_RANGE = re.compile(r" ?[-–] ?| (?:to|until|till|through|thru|bis(?: zum)?) ", re.I)
_MOVED = re.compile(r"\b(?:mov|push|postpon|reschedul|chang|shift)\w+", re.I)
_BETWEEN = re.compile(r"\b(?:between|zwischen(?: dem)?) $", re.I)
_APPOSITION = re.compile(r",? ?\(?(?:on |the |den |dem |am )?", re.I)
_FROM_NOW = {"en": english.FROM_NOW, "de": german.FROM_NOW}
_ZONES = {
    "UTC|GMT": "UTC",
    "CES?T|MES?Z": "Europe/Berlin",
    "BST": "Europe/London",
    "E[SD]T|(?-i:ET)": "America/New_York",
}
_ZONES |= {"C[SD]T": "America/Chicago", "P[SD]T|(?-i:PT)": "America/Los_Angeles"}
_ZONE_AFTER = [(re.compile(rf" ?\(?(?:{names})\b(?![+-]\d)", re.I), key) for names, key in _ZONES.items()]
_ODD_SPACES = str.maketrans("\t\xa0\u202f", "   ")
_TELLTALES = {"en": english.DATE_TELLTALES, "de": german.DATE_TELLTALES}
_CLAUSE = re.compile(r"[,;] | (?:and|und|then|dann) ", re.I)
_BESIDE = re.compile(r"[ ,:.-]{0,3}(?:on |am )?", re.I)
_LEADS_UP = re.compile(r"(?: ?\b(?:on|at|by|in|for|is|the|am|um|im|bis|zum|ist)){0,3} ?$", re.I)
_TAKES = re.compile(r"\b(?:runs?|finish|complete|builds?|expires?|out|ready|done|läuft|fertig)\w* $", re.I)


@dataclass(frozen=True)
class DatePhrase:
    """A phrase, where it lies in its text, and the time that it names. `end` is exclusive."""

    text: str
    span: tuple[int, int]
    start: datetime
    end: datetime
    precision: Precision
    other_start: datetime | None = None
    """If the half of the day is a guess, the start in the other half."""
    repeat: Repeat | None = None
    """How it recurs. `start` and `end` are then those of the first time."""
    loose: bool = False
    """It recurs, but names neither a day nor a time, like the "every day" of "I miss her every day"."""
    written_at: datetime | None = None
    """The edit that added it, if one did."""


@dataclass(frozen=True)
class _Hit:
    start: int
    stop: int
    days: Days
    match: re.Match[str]
    rule: rules.Rule


@dataclass(frozen=True)
class _When:
    """The days that a phrase names, before a time is put to them."""

    start: int
    stop: int
    days: Days
    repeat: Repeat | None = None
    loose: bool = False
    yearly: bool = False
    """It is a birthday or the like, which recurs unless it has a time, as a party has."""


def find_dates(
    text: str, moment: datetime, zone: ZoneInfo, language: str, lean: Lean = "either"
) -> list[DatePhrase]:
    """Return the dates in a text written at `moment`. With no tense or `lean`, "Friday" lies ahead."""
    language = _language(text, language)
    if not _trigger(language).search(text):
        return []
    now = moment.astimezone(zone)
    day_first = language != "en" or not zone.key.startswith(_MONTH_FIRST_ZONES)
    at = Context(now.date(), lean, language, day_first, zone.key.startswith(_SOUTHERN_ZONES))
    phrases: list[DatePhrase] = []
    for sentence in split_sentences(_CODE.sub(lambda code: "_" * len(code[0]), text.translate(_ODD_SPACES))):
        for offset in range(sentence.start, sentence.stop, _LONGEST_SENTENCE):
            piece = sentence.text[offset - sentence.start :][:_LONGEST_SENTENCE]
            if len(phrases) < _MOST_PHRASES and _trigger(language).search(piece):
                with suppress(OverflowError):  # A date at the very edge of the calendar.
                    phrases += [
                        replace(phrase, span=(phrase.span[0] + offset, phrase.span[1] + offset))
                        for phrase in _in_sentence(piece, now, at)
                    ]
    return sorted(phrases, key=lambda phrase: phrase.span)[:_MOST_PHRASES]


def has_time_phrase(text: str, language: str) -> bool:
    """Tell whether a text says when something is, or was."""
    language = language_of(text, language)
    return bool(_trigger(language).search(text)) and any(
        pattern.search(text) for _, pattern in rules.compiled(language)
    )


def is_diary_entry(text: str, moment: datetime, zone: ZoneInfo, language: str) -> bool:
    """Tell whether a text is a few words with a day and a time that lie ahead, like "vet thursday 4pm"."""
    if len(text.split()) > _DIARY_WORDS or _HABIT.search(text) or _STANDS.search(text):
        return False
    phrases = find_dates(text, moment, zone, language)
    return bool(phrases) and all(
        each.precision == "exact"
        and each.start > moment
        and not each.repeat
        and has_time_phrase(each.text, _language(text, language))
        for each in phrases
    )


def without_dates(text: str, phrases: Iterable[DatePhrase]) -> str:
    """Return what is left of a text without these phrases of it, and the words that lead up to them."""
    for start, stop in sorted((phrase.span for phrase in phrases), reverse=True):
        text = _LEADS_UP.sub("", text[:start]) + text[stop:]
    return " ".join(text.split()).strip(" ,.:;-")


def _language(text: str, language: str) -> str:
    """A terse note has too few words to tell English from German by, but its date may tell."""
    other = {"en": "de", "de": "en"}.get(language)
    if other is None or language_of(text, other) != other:
        return language_of(text, language)
    if _TELLTALES[other].search(text) and not _TELLTALES[language].search(text):
        return other
    return language_of(text, language)


@cache
def _trigger(language: str) -> re.Pattern[str]:
    """Most sentences hold no word of a date, and one search shows it."""
    grammar = "de" if language == "de" else "en"
    tables = (words.WEEKDAYS, words.NEAR_DAYS, words.SEASONS, words.HOLIDAYS)
    names = words.any_of(
        [*words.month_names(language), *(word for table in tables for word in table[grammar])]
    )
    units = "|".join(words.UNITS[grammar].values())
    return re.compile(
        rf"\d|\b(?:every|each|jede|weekdays|werktags|wochentags)|(?:dai|week|month|quarter|year|night)ly"
        rf"|annually|(?:täg|wöchent|monat|jähr)lich|\b(?:{names}|{units}|noon|midday|midnight|fortnight|uhr|halb|viertel)(?:s?\b|abend|nacht|morgen|ende|anfang|(?:vor|nach)?mittag)",
        re.I,
    )


def _in_sentence(sentence: str, now: datetime, at: Context) -> Iterator[DatePhrase]:
    hits = _whens(sentence, at)
    clocks = [
        clock
        for clock in find_clocks(sentence, at.grammar)
        if all(clock.span[1] <= hit.start or hit.stop <= clock.span[0] for hit in hits)
    ]
    for hit in hits:
        single = hit.days.stop - hit.days.start == timedelta(1)
        own = [clock for clock in clocks if single and _day_of(clock, hits, sentence) is hit]
        if own:
            # In "Friday at 9 dentist, at 3pm vet" the day has two times.
            own.sort(key=lambda clock: _gap(hit, clock))
            yield _timed(sentence, own[0], now, at, hit)
            for clock in own[1:]:
                later = _timed(sentence, clock, now, at, hit)
                yield replace(later, text=sentence[slice(*clock.span)], span=clock.span)
        else:
            start, end = (datetime.combine(on, time(), now.tzinfo) for on in (hit.days.start, hit.days.stop))
            repeat = hit.repeat or (Repeat("year", nth=start.day) if hit.yearly else None)
            text, span = sentence[hit.start : hit.stop], (hit.start, hit.stop)
            yield DatePhrase(text, span, start, end, hit.days.precision, repeat=repeat, loose=hit.loose)
    if not hits and not _HABIT.search(sentence):
        yield from _within_hours(sentence, clocks, now, at)


def _whens(sentence: str, at: Context) -> list[_When]:
    """The days and the routines of a sentence. A routine takes in the days on which it begins and ends."""
    routines = repeats.find_routines(sentence, at.grammar)
    hits = [
        hit
        for hit in _joined(_day_hits(sentence, at), sentence, at)
        if all(hit.stop <= each.span[0] or each.span[1] <= hit.start for each in routines)
    ]
    if at.lean != "either" or (routines and repeats.has_ended(sentence)):  # A question sets up no routine.
        routines = []
    whens, taken = [], list[_Hit]()
    for routine in routines:
        if _lean(sentence, routine.span[0], at) != "past" or _STILL.search(sentence):
            when, own = _series(routine, hits, sentence, at)
            whens.append(when)
            taken += own
    whens += [
        _When(hit.start, hit.stop, hit.days, yearly=_is_yearly(hit, sentence, at))
        for hit in hits
        if hit not in taken
    ]
    return sorted(whens, key=lambda when: when.start)


def _series(routine: Routine, hits: list[_Hit], sentence: str, at: Context) -> tuple[_When, list[_Hit]]:
    """A routine at its first day, and the phrases that said when it begins and ends."""
    (start, stop), repeat = routine
    placed = bool(repeat.weekdays or repeat.nth)
    opening = closing = None
    for hit in hits:
        before = sentence[max(0, hit.start - 20) : hit.start]
        between = sentence[min(hit.stop, stop) : max(hit.start, start)]
        if _ENDS_ON.search(before):
            closing = closing or hit
        elif _BEGINS_ON.search(before) or (
            not placed and hit.days.precision == "day" and not _CLAUSE.search(between.strip(" ,"))
        ):
            opening = opening or hit
    first = repeat.on_or_after(opening.days.start if opening else at.today)
    if not placed and repeat.unit in ("month", "year"):
        repeat = replace(repeat, nth=first.day)
    if opening and opening.days.precision == "day" and (opening.days.stop - opening.days.start).days > 7:
        closing = closing or opening  # "Every Monday from 5 June to 31 July".
    if closing:
        ahead = _resolve(closing.rule, closing.match, replace(at, today=first, lean="future"))
        last = closing.days if closing.days.stop > first else ahead or closing.days
        repeat = replace(repeat, until=last.stop - timedelta(1))
    elif length := _FOR_WEEKS.search(sentence, stop):
        repeat = replace(repeat, until=first + timedelta(int(length[1]) * (7 if length[2] else 1) - 1))
    if opening and not placed and _gap_between((start, stop), (opening.start, opening.stop)) <= _JOINED:
        start, stop = min(start, opening.start), max(stop, opening.stop)
    loose = not (placed or opening or closing) and repeat.every == 1
    return _When(start, stop, day(first), repeat, loose), [hit for hit in (opening, closing) if hit]


def _is_yearly(hit: _Hit, sentence: str, at: Context) -> bool:
    if at.lean != "either" or hit.days.precision != "day" or hit.days.stop - hit.days.start != timedelta(1):
        return False
    dated = bool(_slots(hit.match).keys() & {"month", "a"})
    occasion = repeats.yearly_occasion(sentence, (hit.start, hit.stop), names_month=dated)
    return occasion is not None and at.today.year - hit.days.start.year <= repeats.LONGEST_LIFE


def _within_hours(sentence: str, clocks: list[Clock], now: datetime, at: Context) -> Iterator[DatePhrase]:
    """Times that come with no day: "at 3pm", "in two hours"."""
    for clock in clocks:
        likely = halves.is_arranged(sentence) or halves.part_after(sentence, clock.span[1])[0]
        if clock.needs == "nothing" or (clock.needs == "a day" and likely):
            yield _timed(sentence, clock, now, at, None)
    for match in _from_now(at.grammar).finditer(sentence):
        before = sentence[: match.start()]
        if match["ahead"] and (_TAKES.search(before) or _lean(sentence, match.start(), at) == "past"):
            continue
        with suppress(ValueError):
            count = 0.5 if match["half"] else float((match["exact"] or "0").replace(",", "."))
            count = count or rules.amount(_slots(match), at)[0]
            distance = timedelta(minutes=count * (1 if match["unit"][0] in "mM" else 60))
            start = (now.astimezone(UTC) + (distance if match["ahead"] else -distance)).astimezone(now.tzinfo)
            yield DatePhrase(match[0], match.span(), start, start + _USUAL_LENGTH, "exact")


@cache
def _from_now(grammar: str) -> re.Pattern[str]:
    return rules.pattern(_FROM_NOW[grammar], grammar)


def _timed(sentence: str, clock: Clock, now: datetime, at: Context, hit: _When | None) -> DatePhrase:
    """A time on its day. With none, it is the next such time, or in the past tense the latest."""
    first, last = clock.span
    if hit:
        first, last = min(hit.start, first), max(hit.stop, last)
    part = halves.part_of_day(sentence, clock, (hit.start, hit.stop) if hit else None)
    past = _lean(sentence, first, at) == "past"

    named = (ZoneInfo(key) for name, key in _ZONE_AFTER if name.match(sentence, clock.span[1]))
    zone = next(named, now.tzinfo)

    def on(when: date, minutes: int) -> datetime:
        return (datetime.combine(when, time(), zone) + timedelta(minutes=minutes)).astimezone(now.tzinfo)

    def placed(minutes: int) -> datetime:
        start = on(hit.days.start if hit else at.today, minutes)
        # Said at 01:00, or in the past tense, "tonight at 2" is the night that began yesterday.
        if hit and (hit.days.start != at.today or minutes < _DAY_MINUTES):
            return start
        today = on(at.today, minutes % _DAY_MINUTES)
        return today - timedelta(today > now) if past else today + timedelta(today < now)

    readings = halves.likeliest(sentence, clock, (first, last), part)
    starts = [placed(minutes) for minutes in readings]
    # At 14:00, "today at 8" is still to come.
    repeat = hit.repeat if hit else None
    if len(starts) > 1 and not past and not repeat and starts[0] + _USUAL_LENGTH < now < starts[1]:
        starts, readings = starts[::-1], readings[::-1]
    start = starts[0]
    lengths = [(end - readings[0] - 1) % _DAY_MINUTES + 1 for end in clock.ends]
    end = start + (timedelta(minutes=min(lengths)) if lengths else _USUAL_LENGTH)
    if repeat and hit and (moved := (start.date() - hit.days.start).days):  # "Every Friday night at 1".
        repeat = replace(repeat, weekdays=tuple((each + moved) % 7 for each in repeat.weekdays))
    other = starts[1] if len(starts) > 1 else None
    return DatePhrase(sentence[first:last], (first, last), start, end, "exact", other, repeat)


def _day_of(clock: Clock, hits: list[_When], sentence: str) -> _When | None:
    """The nearest day, if it is near enough. One in the same clause comes first."""

    def between(hit: _When) -> str:
        if clock.span[0] < hit.start:
            return sentence[clock.span[1] : hit.start]
        return sentence[min(halves.part_after(sentence, hit.stop)[1], clock.span[0]) : clock.span[0]]

    near = [hit for hit in hits if _gap(hit, clock) <= _CLOCK_REACH]
    if clock.needs == "a day before it":
        near = [hit for hit in near if hit.start < clock.span[0]]
    if clock.needs in ("a day before it", "a day beside it"):
        near = [hit for hit in near if _BESIDE.fullmatch(between(hit))]
    return min(near, key=lambda hit: (bool(_CLAUSE.search(between(hit))), _gap(hit, clock)), default=None)


def _gap(hit: _When, clock: Clock) -> int:
    return _gap_between((hit.start, hit.stop), clock.span)


def _gap_between(one: tuple[int, int], other: tuple[int, int]) -> int:
    return max(other[0] - one[1], one[0] - other[1])


def _day_hits(sentence: str, at: Context) -> list[_Hit]:
    """Return the phrases that name days, in order. Of two that overlap, the longer stays."""
    found = [
        (match.end("lead") if match.groupdict().get("lead") else match.start(), match, rule)
        for rule, pattern in rules.compiled(at.language)
        for match in pattern.finditer(sentence)
    ]
    hits: list[_Hit] = []
    taken: list[tuple[int, int]] = []
    for start, match, rule in sorted(found, key=lambda entry: entry[0] - entry[1].end()):
        if any(start < last and first < match.end() for first, last in taken):
            continue
        if "day" not in _slots(match) and _NOT_A_DATE_AFTER.search(sentence[max(0, start - 30) : start]):
            continue
        if _VERSION.search(sentence[max(0, start - 10) : start]):
            continue
        if _LOOKALIKE.search(sentence[max(0, start - 12) : match.end()]) or _is_verb(match):
            continue
        if "count" in _slots(match) and _HABIT.search(sentence) and "ago" not in match[0]:
            continue  # "Tokens expire in 30 days by default."
        taken.append((start, match.end()))  # Even if there is no such day, no part of it is a date.
        if days := _resolve(rule, match, replace(at, lean=_lean(sentence, start, at))):
            hits.append(_Hit(start, match.end(), days, match, rule))
    return sorted(hits, key=lambda hit: hit.start)


def _is_verb(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 12) : match.start()]
    if not _NUMBER_AND_VERB.fullmatch(match[0]) or _DATE_BEFORE.search(before):
        return False
    return bool(_VERB_BEFORE.search(before) or _VERB_AFTER.match(match.string, match.end()))


def _slots(match: re.Match[str]) -> rules.Slots:
    return {name: value.lower() for name, value in match.groupdict().items() if value}


def _resolve(rule: rules.Rule, match: re.Match[str], at: Context, **given: str) -> Days | None:
    try:
        return rule(given | _slots(match), at)
    except (ValueError, KeyError):  # No such day, or a letter that only case-folds to one of ours.
        return None


def _joined(hits: list[_Hit], sentence: str, at: Context) -> list[_Hit]:
    """Join "Friday, 3 May" into its date, and "Monday to Friday" into one range."""
    joined: list[_Hit] = []
    for found in hits:
        if not joined:
            joined.append(found)
            continue
        last = joined[-1]
        hit = _counted_on(found, last, sentence, at)
        between = sentence[last.stop : hit.start]
        paired = between in (" and ", " und ", " und dem ") and _BETWEEN.search(sentence[: last.start])
        if (paired or _RANGE.fullmatch(between)) and (days := _range(last, hit, sentence, at)):
            joined[-1] = replace(last, stop=hit.stop, days=days)
        elif _APPOSITION.fullmatch(between) and "weekday" in _slots(last.match).keys() - _slots(hit.match):
            joined[-1] = replace(hit, start=last.start)
        elif not (_APPOSITION.fullmatch(between) and last.days == hit.days):
            joined.append(hit)
    return joined


def _counted_on(hit: _Hit, last: _Hit, sentence: str, at: Context) -> _Hit:
    """In "out on 24 May, back on the 31st", the second day counts from the first."""
    if _slots(hit.match).keys() - {"lead", "weekday"} != {"day"} or "month" not in _slots(last.match):
        return hit
    moved = _MOVED.search(sentence[: hit.start])  # Then it may as well be earlier in that month.
    today = last.days.start.replace(day=1) if moved else last.days.start
    days = _resolve(hit.rule, hit.match, replace(at, today=today, lean="future"))
    return replace(hit, days=days or hit.days)


def _range(first: _Hit, second: _Hit, sentence: str, at: Context) -> Days | None:
    if _MOVED.search(sentence[: first.start]):  # "Moved from Monday to Friday" names two days.
        return None
    opening: Days | None = first.days
    closing: Days | None = second.days
    if year := _slots(second.match).get("year"):
        opening = _resolve(first.rule, first.match, at, year=year)
    elif _slots(second.match).keys() <= {"weekday", "month", "day", "lead"}:
        closing = _resolve(second.rule, second.match, replace(at, today=first.days.start, lean="future"))
    if opening and closing and opening.start < closing.start:
        return Days(opening.start, closing.stop, opening.precision)
    return None


def _lean(sentence: str, position: int, at: Context) -> Lean:
    """Tell from the preposition, or else the nearest verb, whether a phrase looks back or ahead."""
    before = sentence[max(0, position - 16) : position]
    if _BEHIND_AFTER.search(before):
        return "past"
    if at.lean != "past" and _AHEAD_AFTER.search(before):
        return "future"
    if not (verbs := _verbs(sentence, at.grammar)):
        return at.lean
    earlier = bisect_left(verbs, position, key=re.Match.start)
    return "past" if verbs[max(earlier - 1, 0)]["past"] else "future"


@lru_cache(maxsize=8)
def _verbs(sentence: str, grammar: str) -> list[re.Match[str]]:
    """Kept, since each of a sentence's dates asks for them."""
    return list(words.TENSES[grammar].finditer(sentence))
