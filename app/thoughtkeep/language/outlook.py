"""Whether a question looks ahead, and whether it asks for open tasks. English and German."""

import re
from functools import cache
from typing import NamedTuple

_WHAT = r"(?:wh?[au]t|waht)"
_WHAT_IS = rf"{_WHAT}(?:['’]?s| is| else is)"
_TODOS = r"(?:to[ -]?do(?:['’]?s|[ -]?liste?)?|tasks?(?: list)?|chores|errands|action items|(?<=open )loops)"
_PLANS = r"(?:plans?|schedule|agenda|calend[ae]r|diary|app?ointments?|appts?|events|deadlines?)"
_AUFGABEN = r"(?:aufgaben(?:liste)?|to[ -]?do(?:['’]?s|[ -]?liste)?|erledigungen)"
_NOCH = r"(?: (?:noch|alles|denn|eigentlich|so))*"
_ENDS = r"\W*$| (?:now|next|today|tonight|tomorrow|this)\b"
_PARTICIPLE = (
    r"(?-i:(?!gestern|übermorgen)(?:[a-zäöü]{0,8}ge|be|er|ver|ent|emp|unter|über)[a-zäöüß]{3,}[tn]"
    r"|[a-zäöü]+iert)"
)

# A verb whose other half ends the question is matched alone, since a date or a subject may lie between.
_TASKS = {
    "en": (
        rf"{_WHAT}(?: else)?(?: do)? (?:i|we)(?: still)? (?:nee?d (?:to|2)|have? to|gotta) (?:do|get done)",
        rf"{_WHAT}(?: else)? (?:must|should) (?:i|we)(?: still)? (?:do|work on)(?={_ENDS})",
        rf"{_WHAT}(?: else| still)? needs (?:doing|to be done|to get done)",
        rf"(?:{_WHAT_IS}(?: there)?|{_WHAT} do (?:i|we)(?: still)? have?)(?: still| left)* to do",
        rf"(?:{_WHAT_IS}|anything)(?: still)? (?:left(?: to do)?|open|outstanding|pending|overdue)(?=\W*$)",
        rf"(?:(?:my|our|any|open|outstanding|pending|remaining|unfinished|overdue) ){{1,2}}{_TODOS}",
        rf"^(?:(?:{_WHAT}|which|list|show) )?{_TODOS}(?= (?:for|do i|are|due)\b|{_ENDS})"
        r"(?: are(?: still)? (?:open|left))?",
    ),
    "de": (
        r"was (?:muss?|muß|müssen) (?:ich|wir)(?=.{0,60}\b(?:machen|tun|erledigen)\W*$)",
        r"was (?:ist|gibt['’]?s|gibt es|bleibt|habe? ich|haben wir)(?=.{0,60}\bzu (?:tun|erledigen)\W*$)",
        rf"was ist{_NOCH} (?:offen|unerledigt|überfällig)(?=\W*$)",
        r"was steht noch (?:an|aus)(?=\W*$)",
        rf"(?:(?:meine|unsere|offenen?|unerledigten?|welche) ){{1,2}}{_AUFGABEN}(?: sind{_NOCH} offen)?",
        r"^aufgaben(?=\W*$| (?:für|heute|morgen|diese|nächste)\b)",
    ),
}
_AGENDA = {
    "en": (
        rf"{_WHAT_IS} (?:on|up|happening|planned|scheduled|due)(?! from)",
        rf"{_WHAT} (?:do (?:i|we) have?|have (?:i|we) got|(?:am i|are we) doing)(?! from)",
        r"(?:do (?:i|we) have|have (?:i|we) got) any(?:thing)?|anything (?:on|planned|scheduled|due)",
        r"(?:am i|are we) (?:free|busy)|coming up|upcoming",
        rf"(?:^|(?:my|our|any|{_WHAT}|which) ){_PLANS}",
    ),
    "de": (
        r"(?:steht|stehen|liegt)(?=.{0,60}\b(?:an|kalender|programm|plan)\W*$)|ansteht|anstehende?n?",
        rf"was (?:habe? ich|haben wir)(?!.{{0,100}}\b{_PARTICIPLE}\b)|was (?:mache? ich|machen wir)",
        r"(?:was ist|habe? ich|haben wir)(?=.{0,60}\b(?:los|vor|geplant|fällig)\W*$)",
        r"(?:^|(?:meine?|unsere?|welche) )(?:termine|pläne|fristen|kalender)",
    ),
}
# With one of these it asks about the past, or about what was written.
_BACK = {
    "en": re.compile(
        r"\b(?:did|was|were|had|happened|(?<!get )(?<!be )done|finished|completed"
        r"|note[sd]|saved|stored|written|wrote|mind"
        r"|from(?! (?:now|today|tomorrow|next)\b|.{0,40}\b(?:to|till|until)\b))\b",
        re.I,
    ),
    "de": re.compile(
        r"\b(?:war|waren|hatten?|stand|gab|mussten?|erledigte?n?|gemacht|notizen|vom(?!.{0,40}\bbis\b))\b",
        re.I,
    ),
}
# The other halves of those verbs, and words that such a question may have without naming a subject.
_BESIDE = {
    "en": re.compile(r"\b(?:still|else|next|right|now|list|scheduled|app?ointments?)\b", re.I),
    "de": re.compile(r"\b(?:machen|tun|erledigen|eigentlich|jetzt|kalender|programm|plan)\b", re.I),
}


class Outlook(NamedTuple):
    """How a question asks for what lies ahead."""

    tasks: bool
    """It asks what there is to do, and not only what is on."""
    language: str
    rest: str
    """The question with the words that ask this blanked out, and the others in their places."""


def outlook_of(question: str) -> Outlook | None:
    """Read "what's on" and "what do I need to do". A question in the past tense has no outlook."""
    for tasks, language, pattern in _patterns():
        if pattern.search(question) and not _BACK[language].search(question):
            rest = _BESIDE[language].sub(_blank, pattern.sub(_blank, question))
            return Outlook(tasks, language, rest)
    return None


@cache
def _patterns() -> list[tuple[bool, str, re.Pattern[str]]]:
    return [
        (kind is _TASKS, language, re.compile(rf"\b(?:{'|'.join(wordings)})\b", re.I))
        for kind in (_TASKS, _AGENDA)
        for language, wordings in kind.items()
    ]


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])
