"""Finding the date phrases of a text, and joining days, ranges and times of day into spans of time."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from thoughtkeep.language.dates import rules, words
from thoughtkeep.language.dates.clock import Clock, find_clocks
from thoughtkeep.language.dates.ranges import Days, Lean, Precision, day
from thoughtkeep.language.dates.rules import Context
from thoughtkeep.language.sentences import language_of, split_sentences

_USUAL_LENGTH = timedelta(hours=1)
_VAGUENESS = timedelta(days=3)
_LONGEST_SENTENCE = 600  # Longer ones are read in pieces, so that the work stays linear.
_CLOCK_REACH = 40  # Characters between a time of day and its day.
_MOST_PHRASES = 100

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
    r"\b(?:every|each|any|other|black|good|cyber|usa|version|jede[nrms]?|guten|version)\s$"
    r"|\b(?:immer|every \w+ (?:and|or|to|through)|jeden \w+ und)(?: am)?\s$",
    re.I,
)
# Words that are dates only in some company: "these 5 may fail", "am Morgen", "in the sun", "at last".
_LOOKALIKE = re.compile(
    r"(?<!on )(?<!by )(?<!of )(?<![-–])\b\d\d? (?-i:may|march)$|\b(?:am|den|der|einen|nächsten"
    r"|frühen) morgen$"
    r"|\b(?:in|at|from|over|for|im|an|zu|vor|nach|den) (?-i:sun|sat|wed|so|do)$|\b(?:this|past) (?-i:may"
    r"|march)$"
    r"|(?-i:\b(?:[Aa]m|bis|ab|seit|dies\w+) (?:so|do)$)|\bthe (?:last|next) (?:day|\w+day)$",
    re.I,
)
_HABIT = re.compile(
    r"\b(?:every|each|daily|nightly|weekly|always|usually|typically|by default|never|runs|opens|closes"
    r"|\w+days|weekends"
    r"|jede[nrms]?|täglich|immer|meistens|läuft|\w+tags|mittwochs)\b",
    re.I,
)
_AHEAD_AFTER = re.compile(r"\b(?:for|until|till|to|by|due|before|für|bis|zum|auf|ab)(?: the| den)? $", re.I)
_ASKS_AHEAD = re.compile(
    r"\bwhat(?:['’]s (?:on|happening)| do (?:i|we) have| have (?:i|we) got)\b(?! from)", re.I
)
_BEHIND_AFTER = re.compile(r"\b(?:since|seit(?: dem)?) $", re.I)
_RANGE = re.compile(r" ?[-–] ?| (?:to|until|till|through|thru|bis(?: zum)?) ", re.I)
_MOVED = re.compile(r"\b(?:mov|push|postpon|reschedul|chang|shift)\w+", re.I)
_BETWEEN = re.compile(r"\b(?:between|zwischen(?: dem)?) $", re.I)
_APPOSITION = re.compile(r",? ?\(?(?:on |the |den |dem |am )?", re.I)
_FROM_NOW = {
    "en": r"(?:(?P<ahead>in) |(?=[\w ]{{3,20}} ago)){count} (?P<unit>minutes?|mins?|hours?|hrs?)(?: ago)?",
    "de": r"(?:(?P<ahead>in)|vor) {count} (?P<unit>minuten?|min|stunden?|std)",
}
_TAKES = re.compile(r"\b(?:runs?|finish|complete|builds?|expires?|out|ready|done|läuft|fertig)\w* $", re.I)


@dataclass(frozen=True)
class DatePhrase:
    """A phrase, where it lies in its text, and the time that it names. `end` is exclusive."""

    text: str
    span: tuple[int, int]
    start: datetime
    end: datetime
    precision: Precision


@dataclass(frozen=True)
class _Hit:
    start: int
    stop: int
    days: Days
    match: re.Match[str]
    rule: rules.Rule


def find_dates(text: str, moment: datetime, zone: ZoneInfo, language: str) -> list[DatePhrase]:
    """Return the dates in a note written at `moment`. Where the tense does not say, "Friday" lies ahead."""
    return _find(text, moment, zone, language, "either")


def question_dates(text: str, moment: datetime, zone: ZoneInfo, language: str) -> list[DatePhrase]:
    """Return the dates in a question asked at `moment`. It looks back, and "two weeks ago" has some slack."""
    return [
        replace(phrase, start=phrase.start - _VAGUENESS, end=phrase.end + _VAGUENESS)
        if phrase.precision == "fuzzy" and phrase.end - phrase.start < 2 * timedelta(1)
        else phrase
        for phrase in _find(text, moment, zone, language, "future" if _ASKS_AHEAD.search(text) else "past")
    ]


def has_time_phrase(text: str, language: str) -> bool:
    """Tell whether a text says when something is, or was."""
    language = language_of(text, language)
    return bool(_trigger(language).search(text)) and any(
        pattern.search(text) for _, pattern in rules.compiled(language)
    )


def _find(text: str, moment: datetime, zone: ZoneInfo, language: str, lean: Lean) -> list[DatePhrase]:
    language = language_of(text, language)
    if not _trigger(language).search(text):
        return []
    now = moment.astimezone(zone)
    day_first = language != "en" or not zone.key.startswith(_MONTH_FIRST_ZONES)
    at = Context(now.date(), lean, language, day_first, zone.key.startswith(_SOUTHERN_ZONES))
    phrases: list[DatePhrase] = []
    for sentence in split_sentences(_CODE.sub(lambda code: "_" * len(code[0]), text)):
        for offset in range(sentence.start, sentence.stop, _LONGEST_SENTENCE):
            piece = sentence.text[offset - sentence.start :][:_LONGEST_SENTENCE]
            if len(phrases) < _MOST_PHRASES and _trigger(language).search(piece):
                with suppress(OverflowError):  # A date at the very edge of the calendar.
                    phrases += [
                        replace(phrase, span=(phrase.span[0] + offset, phrase.span[1] + offset))
                        for phrase in _in_sentence(piece, now, at)
                    ]
    return sorted(phrases, key=lambda phrase: phrase.span)[:_MOST_PHRASES]


@cache
def _trigger(language: str) -> re.Pattern[str]:
    """Most sentences hold no word of a date, and one search shows it."""
    grammar = "de" if language == "de" else "en"
    tables = (words.WEEKDAYS, words.NEAR_DAYS, words.SEASONS, words.HOLIDAYS)
    names = words.any_of(
        [*words.month_names(language), *(word for table in tables for word in table[grammar])]
    )
    units = "|".join(words.UNITS[grammar].values())
    return re.compile(rf"\d|\b(?:{names}|{units}|noon|midday)(?:\b|abend|morgen|ende|anfang|\w*mittag)", re.I)


def _in_sentence(sentence: str, now: datetime, at: Context) -> Iterator[DatePhrase]:
    hits = _joined(_day_hits(sentence, at), sentence, at)
    clocks = [
        clock
        for clock in find_clocks(sentence, at.grammar)
        if all(clock.span[1] <= hit.start or hit.stop <= clock.span[0] for hit in hits)
    ]
    for hit in hits:
        clock = min(clocks, key=lambda clock: _gap(hit, clock), default=None)
        single = hit.days.stop - hit.days.start == timedelta(1)
        if (
            clock
            and single
            and _gap(hit, clock) <= min(_CLOCK_REACH, *(_gap(other, clock) for other in hits))
        ):
            clocks.remove(clock)
            yield _timed(sentence, (hit.start, hit.stop), hit.days, clock, now)
        else:
            start, end = (datetime.combine(on, time(), now.tzinfo) for on in (hit.days.start, hit.days.stop))
            yield DatePhrase(
                sentence[hit.start : hit.stop], (hit.start, hit.stop), start, end, hit.days.precision
            )
    if not hits and not _HABIT.search(sentence):
        yield from _within_hours(sentence, clocks, now, at)


def _within_hours(sentence: str, clocks: list[Clock], now: datetime, at: Context) -> Iterator[DatePhrase]:
    """Times that come with no day: "at 3pm", "in two hours"."""
    for clock in clocks:
        if clock.stands_alone:
            past = _lean(sentence, clock.span[0], at) == "past"
            shift = -(clock.start > now.time()) if past else int(clock.start < now.time())
            yield _timed(sentence, clock.span, day(at.today + timedelta(shift)), clock, now)
    for match in _from_now(at.grammar).finditer(sentence):
        before = sentence[: match.start()]
        if match["ahead"] and (_TAKES.search(before) or _lean(sentence, match.start(), at) == "past"):
            continue
        with suppress(ValueError):
            count, unit = rules.amount(_slots(match), at)
            distance = timedelta(minutes=count * (60 if unit == "hour" else 1))
            start = (now.astimezone(UTC) + (distance if match["ahead"] else -distance)).astimezone(now.tzinfo)
            yield DatePhrase(match[0], match.span(), start, start + _USUAL_LENGTH, "exact")


@cache
def _from_now(grammar: str) -> re.Pattern[str]:
    return rules.pattern(_FROM_NOW[grammar], grammar)


def _timed(sentence: str, span: tuple[int, int], days: Days, clock: Clock, now: datetime) -> DatePhrase:
    start = datetime.combine(days.start, clock.start, now.tzinfo)
    end = datetime.combine(days.start, clock.end, now.tzinfo) if clock.end else start + _USUAL_LENGTH
    if end <= start:
        end += timedelta(1)
    first, last = min(span[0], clock.span[0]), max(span[1], clock.span[1])
    return DatePhrase(sentence[first:last], (first, last), start, end, "exact")


def _gap(hit: _Hit, clock: Clock) -> int:
    return max(clock.span[0] - hit.stop, hit.start - clock.span[1])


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
        if _NOT_A_DATE_AFTER.search(sentence[max(0, start - 30) : start]):
            continue
        if _LOOKALIKE.search(sentence[max(0, start - 12) : match.end()]):
            continue
        if "count" in _slots(match) and _HABIT.search(sentence) and "ago" not in match[0]:
            continue  # "Tokens expire in 30 days by default."
        taken.append((start, match.end()))  # Even if there is no such day, no part of it is a date.
        if days := _resolve(rule, match, replace(at, lean=_lean(sentence, start, at))):
            hits.append(_Hit(start, match.end(), days, match, rule))
    return sorted(hits, key=lambda hit: hit.start)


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
    verbs = list(words.TENSES[at.grammar].finditer(sentence))
    earlier = [verb for verb in verbs if verb.start() < position]
    if not verbs:
        return at.lean
    return "past" if (earlier[-1] if earlier else verbs[0])["past"] else "future"
