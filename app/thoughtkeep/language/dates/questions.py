"""The periods that a question asks about, open ones too: "since Monday", "before June", "recently"."""

import re
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from thoughtkeep.language import english, german
from thoughtkeep.language.dates.phrases import DatePhrase, find_dates
from thoughtkeep.language.outlook import Outlook, outlook_of
from thoughtkeep.language.sentences import language_of
from thoughtkeep.language.words import analyse

Period = tuple[datetime, datetime]

MOST_PERIODS = 3
RECENT = timedelta(days=14)
UPCOMING = timedelta(days=60)

# In June, "my diary on 3 May" means the one just gone.
_FURTHEST_AHEAD = timedelta(days=300)
_VAGUENESS = timedelta(days=3)
_LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)
_PREPOSITION = re.compile(
    r"\b(?:(?P<since>since|seit)|(?P<after>after|nach)|(?P<before>before|vor)|(?P<by>by|until|till|bis))"
    r"(?: the| dem| zum)? $",
    re.I,
)
_VAGUE = re.compile(
    r"\b(?:(?P<recent>recently|lately|kürzlich|in letzter zeit)|coming up|upcoming|soon|demnächst|bald)\b",
    re.I,
)
# These ask what there was or is, and name no subject.
_ASKING = {"en": english.ASKING, "de": german.ASKING}


class Asked(NamedTuple):
    periods: list[Period]
    share: float
    """How much of the question its dates make up: 1 if it asks about nothing but a time."""
    ahead: bool = False
    """It asks what is still to come in its periods."""
    tasks: bool = False
    """It asks what there is to do. That counts as a time, so `share` is 1 if it names no subject."""


def asked_periods(text: str, moment: datetime, zone: ZoneInfo, language: str) -> Asked:
    """Read a question asked at `moment`.

    Beside a subject, as in "the trip before 3 May" or "the book I recently read", a vague or open time
    mostly tells which thing is meant. So but for "since", it counts only where the question has no subject.
    """
    outlook = outlook_of(text)
    periods, share = _periods(text, outlook, moment, zone, language)
    if periods and all(end <= moment for _, end in periods):
        return Asked(periods, share)
    ahead = bool(periods) and (outlook is not None or all(start >= moment for start, _ in periods))
    return Asked(periods, share, ahead, bool(outlook and outlook.tasks))


def question_dates(text: str, moment: datetime, zone: ZoneInfo, language: str) -> list[DatePhrase]:
    """Return the dates in a question asked at `moment`. It looks back, and "two weeks ago" has some slack."""
    phrases = find_dates(text, moment, zone, language, "future") if outlook_of(text) else None
    if phrases is None or any(each.start > moment + _FURTHEST_AHEAD for each in phrases):
        phrases = find_dates(text, moment, zone, language, "past")
    return [
        replace(phrase, start=phrase.start - _VAGUENESS, end=phrase.end + _VAGUENESS)
        if phrase.precision == "fuzzy" and phrase.end - phrase.start < 2 * timedelta(1)
        else phrase
        for phrase in phrases
    ]


def _periods(
    text: str, outlook: Outlook | None, moment: datetime, zone: ZoneInfo, language: str
) -> tuple[list[Period], float]:
    phrases = question_dates(text, moment, zone, language)[:MOST_PERIODS]
    vague = None if phrases else _VAGUE.search(text)
    if not (phrases or vague or outlook):
        return [], 0
    spans = [vague.span()] if vague else [phrase.span for phrase in phrases]
    # A question need not be in the account's language, whose stop words are the only ones that are dropped.
    rest, spoken = (outlook.rest, outlook.language) if outlook else (text, language_of(text, language))
    alone = not _subject(rest, spans, spoken, language)
    if not phrases:
        if vague and alone:
            return [(moment - RECENT, moment) if vague["recent"] else (moment, moment + UPCOMING)], 1
        return [], float(alone and outlook is not None and outlook.tasks)
    if len(phrases) == 1:
        periods = [_opened(phrases[0], text, moment.astimezone(zone), alone=alone)]
    else:
        periods = [(phrase.start, phrase.end) for phrase in phrases]
    dated = sum(len(analyse(phrase.text, language)) for phrase in phrases)
    return periods, 1 if alone else dated / max(len(analyse(text, language)), dated + 1)


def _opened(phrase: DatePhrase, text: str, now: datetime, *, alone: bool) -> Period:
    """The phrase's own period, or the one that its preposition makes of it."""
    preposition = _PREPOSITION.search(text[: phrase.span[0]][-20:])
    kind = preposition and preposition.lastgroup
    if kind == "since":
        return phrase.start, max(phrase.end, now)
    if not alone or kind is None:
        return phrase.start, phrase.end
    if kind == "after":
        return phrase.end, now if phrase.end < now else phrase.end + UPCOMING
    end = phrase.start if kind == "before" else phrase.end
    return datetime.combine(now.date(), time(), now.tzinfo) if end > now else _LONG_AGO, end


def _subject(text: str, spans: list[tuple[int, int]], spoken: str, language: str) -> frozenset[str]:
    for start, end in reversed(spans):
        text = f"{text[:start]} {text[end:]}"
    words = [word for word in text.split() if not _asking_terms(spoken).issuperset(analyse(word, spoken))]
    return frozenset(analyse(" ".join(words), language)) - _asking_terms(language)


@cache
def _asking_terms(language: str) -> frozenset[str]:
    return frozenset(analyse(_ASKING.get(language, ""), language))
