"""The words of German, as data. The modules that read each table say what it is for."""

import re

from thoughtkeep.language.wordlists import numbered, word_set

MONTHS = numbered(
    "januar/jänner/jan februar/feb märz/maerz/mär/mrz april/apr mai juni/jun juli/jul august/aug "
    "september/sep/sept oktober/okt november/nov dezember/dez",
    1,
)
WEEKDAYS = numbered(
    "montag/mo dienstag/di mittwoch/mi/mitwoch donnerstag/do/donerstag freitag/fr "
    "samstag/sonnabend/sa sonntag/so"
)
HOURS = numbered("eins zwei drei vier fünf/fuenf sechs sieben acht neun zehn elf zwölf/zwoelf", 1)
ORDINALS = numbered("erste zweite dritte vierte fünfte sechste siebte achte neunte zehnte elfte zwölfte", 1)
MINUTES = {"fünf": 5, "zehn": 10, "viertel": 15, "fünfzehn": 15, "zwanzig": 20, "dreißig": 30}
NUMBERS = (
    HOURS
    | numbered("ein/einem/einer/einen", 1)
    | {"vierzehn": 14, "fünfzehn": 15, "zwanzig": 20, "dreißig": 30, "sechzig": 60, "neunzig": 90}
)
VAGUE_NUMBERS = {"ein paar": 3, "paar": 3, "einigen": 4, "wenigen": 3}
UNITS = {
    "minute": "minuten?|min",
    "hour": "stunden?|std",
    "day": "tag(?:en?)?",
    "weekend": "wochenende",
    "week": "wochen?",
    "month": "monat(?:s|en?)?",
    "quarter": "quartals?",
    "year": "jahr(?:e[ns]?)?",
}
NEAR_DAYS = numbered("vorgestern gestern heute/heut morgen/morgn übermorgen/uebermorgen", -2) | {
    "letzte nacht": -1
}
STEPS = {
    -2: "vorletzte[mnrs]?",
    -1: "(?:letzte|vergangene|vorige)[mnrs]?",
    0: "diese[mnrs]?",
    1: "(?:nächste|naechste|kommende)[mnrs]?",
    2: "übernächste[mnrs]?",
}
THIRDS = {0: "anfang", 1: "mitte", 2: "ende"}
SEASONS = {"frühling": 3, "frühjahr": 3, "sommer": 6, "herbst": 9, "winter": 12}
HOLIDAYS = {"heiligabend": (12, 24), "weihnachten": (12, 24), "silvester": (12, 31), "neujahr": (1, 1)}
TENSES = re.compile(
    r"\b(?:(?P<future>wird|werden?|muss|müssen|soll|sollen?|will|wollen|fällig|frist|geplant|gebucht"
    r"|verschoben|reserviert|eingeladen|geschlossen|steht|nicht vergessen)"
    r"|(?P<past>war|waren|warst|hatten?|wurden?|ging|gab|kam|kamen|traf|fand|fuhr|sah|seit|besucht"
    r"|erledigt"
    r"|bezahlt|bestellt|besprochen|bestanden|verloren|verkauft|passiert|telefoniert"
    r"|(?-i:(?:an|ab|auf|aus|ein|um|mit|vor)?ge(?!h|ben\b|gen\b|samt|rade|stern)[a-zäöüß]{3,}(?:t"
    r"|en))))\b",
    re.IGNORECASE,
)
DATE_LEADS = "am|bis|zum|vom|ab|seit|den|an|zu|vor|nach|über|im|in"
FROM_NOW = (
    r"(?:(?P<ahead>in)|vor) (?:(?P<half>einer halben)|(?P<exact>\d,\d)|{count})"
    r" ?(?P<unit>minuten?|min|stunden?|std|(?<=\d)h)"
)
DATE_TELLTALES = re.compile(
    r"\b(?:(?:mon|diens|donners|frei|sams|sonn)tag(?:abend)?|mittwoch|heute|(?:über)?morgen"
    r"|(?:vor)?gestern"
    r"|uhr|tagen?|wochen?|wochenende|monat|stunden|januar|februar|märz|mai|juni|juli|oktober|dezember)\b",
    re.I,
)
ROUTINES = [
    r"(?:{each}|immer am) {nth} {days} (?:im|des) (?P<unit>monats?)",
    r"(?:am )?{nth} {days} (?:eines )?jede[ns] (?P<unit>monats?)",
    r"(?:{each}|immer (?:am|zum)) {nth} (?:tag )?(?:im|des) (?P<unit>monats?)",
    r"(?:am|zum) {nth} (?:tag )?(?:eines )?jede[ns] (?P<unit>monats?)",
    r"(?:{each} (?P<unit>monat)|(?P<adverb>monatlich)),? (?:am|zum) {nth}(?: {days})?",
    r"(?:{each}|immer (?:am|zum)) (?P<unit>monats)(?:(?P<end>ende|letzten)|{nth})",
    r"(?:{each} (?:{other} |{count} )?(?P<unit>wochen?)|(?P<adverb>(?:zwei)?wöchentlich|14-?tägig)),?"
    r" (?:am )?{days}",
    r"{days},? {each} (?:{other} |{count} )?(?P<unit>wochen?)",
    r"(?:{each} (?:{other} )?|immer (?:am )?){days}",
    r"(?:{each} (?:werk|wochen|arbeits)tag|(?:immer )?(?:werk|wochen)tags)(?P<working>)",
    r"(?:{each} wochenende)(?P<weekend>)",
    r"(?=[a-z]+(?:tags|wochs)\b){days}",
    r"(?=mo(?:ntag)? ?(?:-|–|bis) ?fr){days}(?=,? (?:um )?\d\d?(?::| ?uhr)(?!.*\bwoche\b))",
    r"{each}(?= \d\d?\. ?{month})(?P<yearly>)",
    r"{each} (?:{other} |{count} )?(?P<unit>tage?|wochen?|monate?|quartal|jahre?|morgen|abend|nacht)",
    r"(?P<adverb>täglich|(?:zwei)?wöchentlich|14-?tägig|monatlich|(?:viertel)?jährlich)",
]
ASKING = """etwas alles los passiert gemacht getan notiert notizen geschrieben gedacht gearbeitet geplant
        steht fällig fristen zeig zeige seit aufgeschrieben gespeichert festgehalten erfasst gedanken
        einträge neu neues zusammenfassung fasse zusammen überblick bitte termine gab gibt hab innerhalb"""
FILLER = (
    r"ä+h+m*|öh+m*|hm+|na ?ja|sozusagen|quasi|irgendwie|ehrlich gesagt",
    r"ich glaube|ich denke|halt|eben|eigentlich|einfach|wirklich|sehr|ziemlich|bitte|übrigens|mal"
    r"|der|die|das|den|dem|des",
    r"bin|ist|sind|war|waren|dass|es|auch|also|so|dann|und|von",
)
TELLTALES = word_set(
    "der das und ist sind zu zum zur für mit auf ich wir nicht ein eine einen einem dem den "
    "im vom von "
    "bei beim nach noch muss habe haben wird bis um morgen gestern heute uhr nächste nächsten"
)

# How people speak to an assistant, for `telling`.
LEAD_INS = r"hallo|ach|also|und|aber|übrigens|nein|ja|danke|bitte"
REMEMBER = r"(?:merke? dir|vergiss nicht|denk daran)(?:,? dass|:|,)"
OF_ONESELF = (
    r"(?:(?:seit|ab|letzte\w?|nächste\w?|inzwischen|mittlerweile)\b[^,]{0,30} )?"
    r"(?:ich|wir|mein(?:e[mnr]?)?|unser(?:e[mnr]?)?)\b"
)
STANDING_ORDER = r"ab (?:jetzt|sofort)|in zukunft|nenne? mich|\w+ (?:mir |mich |bitte )*(?:immer|nie|niemals)"
OF_THE_MOMENT = (
    r"^(?:ich|wir) (?:brauchen?|möchten?|will|wollen|suchen?|denke|glaube|meinte|verstehe"
    r"|versuche|weiß|hätte|habe? keine ahnung|bin (?:etwas |so |sehr )?(?:müde|hungrig|zurück)(?=\W*$))\b"
    r"|\b(?:eine frage|meine frage|heute|gerade|oben|unten|folgende\w?)\b|\b(?:das|es|dies)\W*$"
)
ASKS = r"was|welche\w?|wie|wo|wann|warum|kannst|könntest|hast|gibt|soll|gib|schlag|hilf"
BACK_REFERENCES = r"er|sie|seine?|ihre?"
