"""What the words around a name say of who it is: "my partner Sam", "Sam Okoro from finance"."""

import re
from typing import NamedTuple

from thoughtkeep.language.words import fold
from thoughtkeep.memory.graph.names.found import FoundName

# Those whom one calls by a first name alone. Stored ties depend on the keys of these two tables.
_CLOSE = {
    "partner": "partner wife husband spouse girlfriend boyfriend fiance fiancee partnerin frau mann ehefrau "
    "ehemann verlobte verlobter verlobten",
    "child": "son daughter kid baby stepson stepdaughter sohn tochter kind",
    "sibling": "brother sister bruder schwester",
    "parent": "mother father mum mom dad mutter vater mama papa",
    "grandchild": "grandson granddaughter enkel enkelin",
    "relative": "cousin niece nephew cousine nichte neffe neffen schwager schwagerin",
    "pet": "dog puppy cat kitten hund hundin katze kater",
}
_DISTANT = {
    "colleague": "colleague coworker teammate boss manager intern hire kollege kollegen kollegin chef chefin",
    "client": "client customer patient student pupil tenant kunde kunden kundin mieter mieterin",
    "neighbour": "neighbour neighbor landlord landlady nachbar nachbarn nachbarin vermieter vermieterin",
    "provider": "doctor dentist physio teacher coach plumber electrician accountant lawyer hairdresser "
    "arzt arztin lehrer lehrerin trainer trainerin friseur friseurin",
}
ROLES = (*_CLOSE, *_DISTANT)
_ROLE_OF = {word: role for role, words in (_CLOSE | _DISTANT).items() for word in words.split()}

_OWN = r"(?:my|our|users?['’]s?|mein\w{0,2}|unser\w{0,2})"
# A business partner is no partner, and "my sister's" is somebody else.
_ROLE = rf"(?:(?P<own>{_OWN}) )?(?:(?P<sort>[^\W\d]+) )??(?P<role>{'|'.join(_ROLE_OF)})\b(?!['’-])"
_BEFORE = re.compile(rf"\b{_ROLE}(?:,| is(?: called)?| ist| heisst)? $")
_AFTER = re.compile(rf"(?:, | \(| is | ist ){_ROLE}(?! (?:and|und)\b)")
_FROM = re.compile(r" (?:from|aus|von|vom) (?:the |der |dem )?(\w+)")
_WORKING = ("business", "work", "project", "lab", "study", "climbing", "tennis", "running")
_REACH = 48


class Tie(NamedTuple):
    key: int
    """Its blinded words."""
    role: str | None
    """One of `ROLES`, or None if it only tells where somebody is from."""

    @property
    def close(self) -> bool:
        return self.role in _CLOSE

    def excludes(self, other: "Tie") -> bool:
        """One person can be a colleague and a neighbour, but is hardly a partner and a plumber."""
        return bool(self.role and other.role and self != other and (self.close or other.close))


def tie_words(prose: str, name: FoundName) -> str | None:
    """Return a role, or "from" and a word."""
    before = fold(prose[max(0, name.start - _REACH) : name.start])
    after = fold(prose[name.stop : name.stop + _REACH])
    for found in filter(None, (_BEFORE.search(before), _AFTER.match(after))):
        role = _ROLE_OF[found["role"]]
        if role not in _CLOSE or (found["own"] and found["sort"] not in _WORKING):
            return role
    return f"from {origin[1]}" if (origin := _FROM.match(after)) else None
