"""The topics of the profile, and how much an assistant needs each."""

from typing import Literal, NamedTuple

Section = Literal["self", "people", "preferences"]


class Topic(NamedTuple):
    worth: float
    """Of its best line, when that is about the user."""
    next_line: float
    """What each further line is worth beside the one before. It is small where one value holds at a time."""


_ONE, _FEW, _MANY = 0.4, 0.6, 0.8

# Codes, numbers and where things are kept are left out: they are asked for, not told to every assistant.
PROFILE_TOPICS = {
    "identity": Topic(0.9, _FEW),
    "home": Topic(1, _ONE),
    "job": Topic(1, _ONE),
    "boss": Topic(0.9, _ONE),
    "workplace": Topic(0.7, _ONE),
    "study": Topic(0.8, _FEW),
    "partner": Topic(1, _FEW),
    "family": Topic(0.9, _MANY),
    "pet": Topic(0.9, _FEW),
    "allergy": Topic(1, _MANY),
    "diet": Topic(1, _FEW),
    "condition": Topic(0.9, _FEW),
    "medication": Topic(1, _FEW),
    "doctor": Topic(0.9, _FEW),
    "dentist": Topic(0.7, _ONE),
    "vehicle": Topic(0.9, _ONE),
    "commute": Topic(0.6, _ONE),
    "hours": Topic(0.55, _FEW),
    "routine": Topic(0.55, _FEW),
    "hobby": Topic(0.55, _FEW),
    "goal": Topic(0.5, _FEW),
    "project": Topic(0.45, _FEW),
    "birthday": Topic(0.5, _FEW),
    "body": Topic(0.4, _FEW),
    "rent": Topic(0.55, _ONE),
    "pay": Topic(0.4, _ONE),
    "phone": Topic(0.5, _ONE),
    "email": Topic(0.4, _ONE),
    "device": Topic(0.5, _FEW),
    "software": Topic(0.45, _FEW),
    "provider": Topic(0.45, _FEW),
    "bank": Topic(0.45, _ONE),
    "insurance": Topic(0.35, _FEW),
    "utility": Topic(0.35, _FEW),
    "subscription": Topic(0.35, _FEW),
    "drink": Topic(0.6, _FEW),
    "taste": Topic(0.5, _FEW),
    "travel": Topic(0.55, _FEW),
    "style": Topic(0.6, _FEW),
    "other": Topic(0.25, _FEW),
}
ONLY_ASKED_FOR = ("code", "number", "location")
_OF_THEIR_PEOPLE = ("partner", "family", "pet")
_OTHERS_SHARE = 0.5


def is_vital(topic: str) -> bool:
    return PROFILE_TOPICS[topic].worth >= 0.9


def has_one_value(topic: str) -> bool:
    return topic in PROFILE_TOPICS and PROFILE_TOPICS[topic].next_line == _ONE


def section_of(topic: str, *, of_another: bool, is_preference: bool) -> Section:
    if of_another or topic in _OF_THEIR_PEOPLE:
        return "people"
    return "preferences" if is_preference else "self"


def worth_of(topic: str, section: Section) -> float:
    """A sister's car matters less than one's own."""
    anothers = section == "people" and topic not in _OF_THEIR_PEOPLE
    return PROFILE_TOPICS[topic].worth * (_OTHERS_SHARE if anothers else 1)
