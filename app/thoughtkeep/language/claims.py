"""The values that a text gives, and the words by which it says that something has changed."""

import re
from typing import NamedTuple

from thoughtkeep.language.words import fold

_MONTH = (
    r"(?:jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|märz|apr(?:il)?|ma[yi]|jun[ei]?|jul[yi]?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?)"
)
_AMOUNT = r"\d++(?:[.,]\d++)*+"
_VALUE = re.compile(
    rf"(?<![\w.])(?:(?P<date>{_MONTH}\.? \d\d?(?:st|nd|rd|th)?(?:[-–]\d\d?)?\b"
    rf"|\d\d?(?:st|nd|rd|th|\.)? {_MONTH}\b"
    r"|\d{4}-\d\d-\d\d)(?:,? \d{4}\b)?"
    r"|(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch)s?\b"
    r"|(?P<clock>\d\d?(?::\d\d)? ?(?:[ap]m|uhr)\b|\d\d?:\d\d\b)"
    rf"|(?P<money>[$€£] ?{_AMOUNT}|{_AMOUNT} ?(?:€|(?:euros?|dollars?|pounds?)\b))"
    rf"|(?P<percent>{_AMOUNT} ?(?:%|percent\b|prozent\b))"
    r"|(?P<version>v?\d++\.\d++\.\d++)"
    rf"|(?P<number>{_AMOUNT}(?:[-–]{_AMOUNT})?))",
    re.IGNORECASE,
)
_CHANGE = re.compile(
    r"\b(?:now|no longer|any ?more|instead|from now on|these days|new|correction|reschedule|postpone|actually"
    r"|(?:chang|updat|mov|switch|reschedul|postpon|push|extend|shorten"
    r"|increas|decreas|reduc|rais|lower|improv|revis|adjust|upgrad|downgrad|replac|renam|migrat"
    r"|bump|dropp|cancell?|reach)ed|(?:gone|went) (?:up|down)|grown"
    r"|jetzt|nun|nicht mehr|stattdessen|inzwischen|neue?[mnrs]?|geändert|verschoben|gewechselt|erhöht|gesenkt"
    r"|umgezogen|verlängert|ersetzt)\b",
    re.IGNORECASE,
)
_LOOKING_BACK = re.compile(
    r"\b(?:originally|initially|at first|previous(?:ly)?|former(?:ly)?|used to|before|earlier|old"
    r"|ursprünglich|früher|vorher|zuerst)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"\b(?!(?:I|My|Our|We|The)\b)[A-ZÀ-Þ][\w'’-]*(?: [A-ZÀ-Þ][\w'’-]*)*")
# What a person has only one of at a time, as a rule.
_OWN_STATE = re.compile(r"# is (?:my|our) |^(?:my|our) [\w ]+ is (?:called )?#|^(?:i|we) (?:live|work|use) ")
# A favourite, or a code of letters and digits.
_SETTING = re.compile(r"(.*\bfavou?rite [\w ]+? is |.+(?: is|:) (?=\S*[a-z]\d\S*$))(.+)")
LONGEST_STATE = 120


class Value(NamedTuple):
    """A date, a time, an amount or another number, and where it starts."""

    kind: str
    text: str
    start: int


def find_values(text: str) -> list[Value]:
    return [
        Value(match.lastgroup or "", fold(match[match.lastgroup or 0]).replace(" ", ""), match.start())
        for match in _VALUE.finditer(text)
    ]


def find_changes(text: str) -> list[int]:
    """Where a text says that something is now otherwise."""
    return [match.start() for match in _CHANGE.finditer(text)]


def swaps_a_name(older: str, newer: str) -> bool:
    """Whether two English texts state one's own situation in the same words, but for one name."""
    if max(len(older), len(newer)) > LONGEST_STATE:
        return False
    frame, other = (_NAME.sub("#", text).lower().rstrip(".! ") for text in (older, newer))
    if frame != other or not _OWN_STATE.search(frame):
        return False
    return len(set(_NAME.findall(newer)) - set(_NAME.findall(older))) == 1


def swaps_a_setting(older: str, newer: str) -> bool:
    """Whether two English texts give another favourite or another code in the same words."""
    if max(len(older), len(newer)) > LONGEST_STATE:
        return False
    was, now = (_SETTING.fullmatch(text.lower().rstrip(".! ")) for text in (older, newer))
    return bool(was and now and was[1] == now[1] and was[2] != now[2])


def looks_back(question: str) -> bool:
    """Whether a question asks how things were, not how they are."""
    return bool(_LOOKING_BACK.search(question.lower().replace("how old", "")))
