"""What kind of thing a text says, and what kind a question asks for."""

import re
from enum import IntFlag, auto

from thoughtkeep.language.dates import has_time_phrase


class Cue(IntFlag):
    """Stored with each passage, so add new ones at the end."""

    TIME = auto()
    NUMBER = auto()
    NAME = auto()
    FIRST_PERSON = auto()
    ENDS_IN_QUESTION = auto()
    HOLDS_QUESTION = auto()


# English and German. Other languages get the cues that digits, capitals and punctuation give.
_SAID = {
    Cue.TIME: re.compile(r"\b(?:ago|recently|lately|the other day|neulich|kürzlich)\b", re.I),
    Cue.NUMBER: re.compile(
        r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|twice|dozen|hundred|thousand"
        r"|zwei|drei|vier|fünf|sechs|sieben|acht|neun|zehn|zwölf|hundert|tausend)\b",
        re.I,
    ),
    Cue.NAME: re.compile(r"[a-z] [\"“']?[A-Z][a-z]"),
    Cue.FIRST_PERSON: re.compile(r"\b(?:i|my|me|we|our|ich|mein\w{0,2}|mir|mich|wir|unser\w{0,2})\b", re.I),
    Cue.ENDS_IN_QUESTION: re.compile(r"[?？]\s{0,4}(?:\[[^\[\]]{0,300}\]\s{0,4})?$"),
    Cue.HOLDS_QUESTION: re.compile(r"[?？](?:\s|$)"),
}
_ASKED = {
    Cue.TIME: re.compile(
        r"\b(?:when|(?:what|which) (?:date|day|week|month|year|time)|how long|wann|wie lange)\b", re.I
    ),
    Cue.NUMBER: re.compile(
        r"\b(?:how (?:many|much|long|old|often|far)|wie (?:viele?|lange|alt|oft))\b", re.I
    ),
    Cue.NAME: re.compile(r"\b(?:who|whom|where|which|names?|called|wer|wo|welche\w?)\b", re.I),
}


def cues_in(text: str, language: str) -> Cue:
    """What a text holds."""
    found = Cue(sum(cue for cue, pattern in _SAID.items() if pattern.search(text)))
    return found | Cue.TIME if has_time_phrase(text, language) else found


def cues_asked(question: str) -> Cue:
    """What an answer to the question should hold: a time, a number or a name."""
    return Cue(sum(cue for cue, pattern in _ASKED.items() if pattern.search(question)))
