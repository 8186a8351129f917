"""The words of dates, in English and German; other languages get their month names from CLDR."""

import re
from collections.abc import Iterable
from functools import cache

from babel import Locale, localedata


def _numbered(groups: str, first: int = 0) -> dict[str, int]:
    return {word: n for n, group in enumerate(groups.split(), first) for word in group.split("/")}


def any_of(words: Iterable[str]) -> str:
    """Return a pattern for any of the words, the longest first."""
    return "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True))


_MONTHS = {
    "en": _numbered(
        "january/jan/janurary february/feb/febuary/feburary march/mar april/apr may june/jun july/jul "
        "august/aug september/sep/sept october/oct november/nov december/dec",
        1,
    ),
    "de": _numbered(
        "januar/jänner/jan februar/feb märz/maerz/mär/mrz april/apr mai juni/jun juli/jul august/aug "
        "september/sep/sept oktober/okt november/nov dezember/dez",
        1,
    ),
}
WEEKDAYS = {
    "en": _numbered(
        "monday/mon tuesday/tue/tues/tuseday/teusday "
        "wednesday/wed/weds/wensday/wendsday/wednsday/wedensday/wendesday "
        "thursday/thu/thur/thurs/thrusday/thurday/thusday friday/fri/firday/fridy "
        "saturday/sat/saterday/satuday sunday/sun"
    ),
    "de": _numbered(
        "montag/mo dienstag/di mittwoch/mi/mitwoch donnerstag/do/donerstag freitag/fr "
        "samstag/sonnabend/sa sonntag/so"
    ),
}
HOURS = {
    "en": _numbered("one two three four five six seven eight nine ten eleven twelve", 1),
    "de": _numbered("eins zwei drei vier fünf/fuenf sechs sieben acht neun zehn elf zwölf/zwoelf", 1),
}
ORDINALS = {
    "en": _numbered("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth", 1),
    "de": _numbered("erste zweite dritte vierte fünfte sechste siebte achte neunte zehnte elfte zwölfte", 1),
}
MINUTES = {
    "en": {"five": 5, "ten": 10, "quarter": 15, "fifteen": 15, "twenty": 20, "twenty-five": 25, "thirty": 30}
    | {"forty": 40, "forty-five": 45, "forty five": 45, "fifty": 50},
    "de": {"fünf": 5, "zehn": 10, "viertel": 15, "fünfzehn": 15, "zwanzig": 20, "dreißig": 30},
}
NUMBERS = {
    "en": HOURS["en"]
    | {"a": 1, "an": 1, "fourteen": 14, "fifteen": 15, "twenty": 20, "thirty": 30, "sixty": 60, "ninety": 90},
    "de": HOURS["de"]
    | _numbered("ein/einem/einer/einen", 1)
    | {"vierzehn": 14, "fünfzehn": 15, "zwanzig": 20, "dreißig": 30, "sechzig": 60, "neunzig": 90},
}
# A number that goes on to one of these is an amount.
UNIT_AFTER = (
    r" ?(?:[%€$£°]|(?:[kmg]i?b|ms|px|k[gm]?|c?m|cups?|inch(?:es)?|eur(?:os?)?|usd|chf|dollars?|pounds?|bucks"
    r"|times|bytes|bits|steps|words|lines|rows|tokens|chunks|char(?:acter)?s|people|guests|percent|degrees"
    r"|points?|miles|mph|min(?:ute)?s?|hours?|days?|weeks?|months?|years?|requests|users|items|records|of|each"
    r"|stunden?|minuten?|tage?n?|wochen?|monate?n?|jahre?n?|liter|meter|prozent|punkte?|grad|mal|mio|stück"
    r"|leuten?|personen|kinder|gäste|plätze)\b)"
)
VAGUE_NUMBERS = {
    "en": {"a couple of": 2, "a couple": 2, "couple of": 2, "a few": 3, "few": 3, "several": 4},
    "de": {"ein paar": 3, "paar": 3, "einigen": 4, "wenigen": 3},
}
UNITS = {
    "en": {
        "minute": "minutes?|mins?",
        "hour": "hours?|hrs?",
        "day": "days?",
        "weekend": "weekends?",
        "week": "weeks?|wks?",
        "month": "months?",
        "quarter": "quarters?",
        "year": "years?|yrs?",
    },
    "de": {
        "minute": "minuten?|min",
        "hour": "stunden?|std",
        "day": "tag(?:en?)?",
        "weekend": "wochenende",
        "week": "wochen?",
        "month": "monat(?:s|en?)?",
        "quarter": "quartals?",
        "year": "jahr(?:e[ns]?)?",
    },
}
NEAR_DAYS = {
    "en": _numbered("yesterday today/tonight/tonite/eod tomorrow/tmrw/tmr/tmw/tmrrw/tomo/2moro", -1)
    | _numbered("tomorow/tommorow/tommorrow/tomorrw/tomrrow/tomorrows", 1)
    | {"day before yesterday": -2, "day after tomorrow": 2, "last night": -1, "end of day": 0}
    | {f"this {part}": 0 for part in ("morning", "afternoon", "evening")},
    "de": _numbered("vorgestern gestern heute/heut morgen/morgn übermorgen/uebermorgen", -2)
    | {"letzte nacht": -1},
}
STEPS = {
    "en": {-1: "last|(?:this )?past", 0: "this", 1: "next|(?:this )?coming"},
    "de": {
        -2: "vorletzte[mnrs]?",
        -1: "(?:letzte|vergangene|vorige)[mnrs]?",
        0: "diese[mnrs]?",
        1: "(?:nächste|naechste|kommende)[mnrs]?",
        2: "übernächste[mnrs]?",
    },
}
THIRDS = {
    "en": {0: "early|earlier|(?:start|beginning) of", 1: "mid|middle of", 2: "late|end of|end"},
    "de": {0: "anfang", 1: "mitte", 2: "ende"},
}
# The first month of each season, north of the equator.
SEASONS = {
    "en": {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12},
    "de": {"frühling": 3, "frühjahr": 3, "sommer": 6, "herbst": 9, "winter": 12},
}
HOLIDAYS = {
    "en": {
        "christmas eve": (12, 24),
        "christmas": (12, 25),
        "xmas": (12, 25),
        "new years eve": (12, 31),
        "new year's eve": (12, 31),
        "new year's day": (1, 1),
        "halloween": (10, 31),
        "valentine's day": (2, 14),
    },
    "de": {"heiligabend": (12, 24), "weihnachten": (12, 24), "silvester": (12, 31), "neujahr": (1, 1)},
}

# Verbs of planning look ahead, whatever their tense: "booked the dentist for Friday".
TENSES = {
    "en": re.compile(
        r"\b(?:(?P<future>will|shall|won't|(?<=['’])ll|gonna|going to|needs?|must|should|ha(?:ve|s) to|is|are"
        r"|(?<=i['’])m|wants?|due|deadline|remind|upcoming|coming|plan(?:s|ned|ning)?|booked|(?:re)?scheduled"
        r"|(?<=he['’])s(?= [a-z]+ing\b)|(?<=['’])re|(?<=i )am"
        r"|starts?|begins?|ends|opens|expires|arrives|leaves|^get"
        r"|(?:moved|pushed)(?= to \d)"
        r"|promised|invited|postponed|expected|supposed|confirmed|reserved|closed|(?<=ed )to(?= [a-z]+ ))"
        r"|(?P<past>was|were|wasn['’]?t|had|did|didn['’]?t|went|met|saw|came|got|took|made|gave|ran|ate|spoke"
        r"|told|said|bought|sold|sent|left|paid|found|lost|won|broke|wrote|flew|drove|spent|felt|began|slept"
        r"|fell|swam|rode|sang|taught|caught|brought|built|heard|forgot|woke|threw|became|born|been|since"
        r"|(?<!the )(?<!\ba )(?<!my )(?<!be )(?<!being )"
        r"(?<!getting )(?<!gets )(?<!is )(?<!are )(?!named )[a-z]{2,}[a-df-z]ed|died|used))\b",
        re.IGNORECASE,
    ),
    "de": re.compile(
        r"\b(?:(?P<future>wird|werden?|muss|müssen|soll|sollen?|will|wollen|fällig|frist|geplant|gebucht"
        r"|verschoben|reserviert|eingeladen|geschlossen|steht|nicht vergessen)"
        r"|(?P<past>war|waren|warst|hatten?|wurden?|ging|gab|kam|kamen|traf|fand|fuhr|sah|seit|besucht"
        r"|erledigt"
        r"|bezahlt|bestellt|besprochen|bestanden|verloren|verkauft|passiert|telefoniert"
        r"|(?-i:(?:an|ab|auf|aus|ein|um|mit|vor)?ge(?!h|ben\b|gen\b|samt|rade|stern)[a-zäöüß]{3,}(?:t"
        r"|en))))\b",
        re.IGNORECASE,
    ),
}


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
