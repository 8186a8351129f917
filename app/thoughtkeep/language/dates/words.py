"""The words of dates, by language; other languages get their month names from CLDR."""

import re
from collections.abc import Iterable
from functools import cache

from babel import Locale, localedata

from thoughtkeep.language import english, german


def any_of(words: Iterable[str]) -> str:
    """Return a pattern for any of the words, the longest first."""
    return "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True))


_MONTHS = {"en": english.MONTHS, "de": german.MONTHS}
WEEKDAYS = {"en": english.WEEKDAYS, "de": german.WEEKDAYS}
HOURS = {"en": english.HOURS, "de": german.HOURS}
ORDINALS = {"en": english.ORDINALS, "de": german.ORDINALS}
MINUTES = {"en": english.MINUTES, "de": german.MINUTES}
NUMBERS = {"en": english.NUMBERS, "de": german.NUMBERS}
# A number that goes on to one of these is an amount.
UNIT_AFTER = (
    r" ?(?:[%€$£°]|(?:[kmg]i?b|ms|px|k[gm]?|c?m|cups?|inch(?:es)?|eur(?:os?)?|usd|chf|dollars?|pounds?|bucks"
    r"|times|bytes|bits|steps|words|lines|rows|tokens|chunks|char(?:acter)?s|people|guests|percent|degrees"
    r"|points?|miles|mph|min(?:ute)?s?|hours?|days?|weeks?|months?|years?|requests|users|items|records|of|each"
    r"|stunden?|minuten?|tage?n?|wochen?|monate?n?|jahre?n?|liter|meter|prozent|punkte?|grad|mal|mio|stück"
    r"|leuten?|personen|kinder|gäste|plätze)\b)"
)
VAGUE_NUMBERS = {"en": english.VAGUE_NUMBERS, "de": german.VAGUE_NUMBERS}
UNITS = {"en": english.UNITS, "de": german.UNITS}
NEAR_DAYS = {"en": english.NEAR_DAYS, "de": german.NEAR_DAYS}
STEPS = {"en": english.STEPS, "de": german.STEPS}
THIRDS = {"en": english.THIRDS, "de": german.THIRDS}
# The first month of each season, north of the equator.
SEASONS = {"en": english.SEASONS, "de": german.SEASONS}
HOLIDAYS = {"en": english.HOLIDAYS, "de": german.HOLIDAYS}

# Verbs of planning look ahead, whatever their tense: "booked the dentist for Friday".
TENSES = {"en": english.TENSES, "de": german.TENSES}


@cache
def month_names(language: str) -> dict[str, int]:
    """Return the number of each month name that a language's notes may use."""
    if language in _MONTHS:
        return _MONTHS[language]
    names = dict(_MONTHS["en"])
    if localedata.exists(language):
        for context in Locale(language).months.values():
            names |= {name.lower(): number for number, name in context["wide"].items()}
    return names
