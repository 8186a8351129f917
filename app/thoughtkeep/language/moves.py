"""Times that a sentence names only to take them back: "Friday is cancelled", "moved from 5 to 9 March"."""

import re
from collections.abc import Iterable

Span = tuple[int, int]

_MOVED = re.compile(
    r"\b(?:moved|pushed|postponed|rescheduled|changed|shifted|brought forward|verschoben|(?:vor)?verlegt)\b",
    re.I,
)
_TO = re.compile(r"\b(?:to|until|auf)(?: the| den)? $", re.I)
_INSTEAD = re.compile(r"\b(?:instead of|rather than|(?:an)?statt)(?: on| at| am| um)?(?: the| dem)? $", re.I)
_CALLED_OFF = re.compile(
    r"(?<! be )\b(?:cancell?ed|called off|not happening|abgesagt|storniert|entfällt|fällt\b.{0,60} aus\W*$)",
    re.I,
)
_CLAUSE = re.compile(r"[,;] | [-–—] | (?:and|but|so|if|unless|und|aber|also|wenn|falls) ", re.I)
_LEAD = 24


def is_moved_from(sentence: str, span: Span, others: Iterable[Span]) -> bool:
    """Whether another of the sentence's times takes the place of this one."""

    def lead(start: int) -> str:
        return sentence[max(0, start - _LEAD) : start]

    if _INSTEAD.search(lead(span[0])):
        return True
    return bool(_MOVED.search(sentence)) and any(
        start > span[0] and _TO.search(lead(start)) for start, _ in others
    )


def is_called_off(sentence: str, span: Span) -> bool:
    """Whether the clause of this time says that it does not take place."""
    before, after = _CLAUSE.split(sentence[: span[0]])[-1], _CLAUSE.split(sentence[span[1] :])[0]
    return bool(_CALLED_OFF.search(before + sentence[slice(*span)] + after))
