"""Choosing a text's category from the user's ontology."""

import re
from collections.abc import Mapping

from thoughtkeep.language.sentences import Sentence
from thoughtkeep.language.tasks import is_order
from thoughtkeep.language.words import analyse
from thoughtkeep.memory.enrich.tasks import TaskReader
from thoughtkeep.memory.ontology.kinds import BUILT_IN, Kind

FALLBACK = "observation"

_SENTENCES_READ = 12
_LENGTH_READ = 1_500
_TERMS_OF_A_DESCRIPTION = 2

_LABEL = re.compile(r"^\W{0,3}(\w[\w -]{1,40}):\s|(?<!\S)#(\w[\w-]+)")
_GERMAN_LABELS = {"idee": "idea", "frage": "question", "ziel": "goal", "entscheidung": "decision"}
_STEPS = re.compile(
    r"^\s{0,8}1[.)] .+\n\s{0,8}2[.)] |^(?:how to|steps? (?:to|for)|to \w+ [^.:,\n]{3,60}[:,] "
    r"|um [^.\n]{3,60} zu \w+[:,])"
    r"|\b(?:first|zuerst)\b[^\n]{3,200}\b(?:then|dann)\b",
    re.I | re.M,
)
# The first that matches wins.
_CUES = {
    "decision": r"\b(?:decided|(?:we|i) chose|going with|settled on|opted|agreed(?: (?:to|on|that)|(?=:))"
    r"|entschieden|beschlossen)\b",
    "heuristic": r"^(?:always|never|prefer|avoid|don['’]t|do not|use|keep|immer|nie|niemals|man sollte)\b"
    r"|\b(?:rule of thumb|faustregel|(?:should|must) (?:always|never))\b",
    "idea": r"\b(?:what if|idea|(?:we|i) could|maybe (?:we|i)|how about|would be (?:cool|nice|great)"
    r"|an app that"
    r"|idee|man könnte|wie wäre)\b",
    "question": r"\?\s*$|^(?:i wonder|wondering|ich frage mich)\b",
    "goal": r"\b(?:my goal|our goal|i (?:want|aim|hope|plan) to|resolution|mein ziel|ich (?:will|möchte))\b",
    "reflection": r"\b(?:i(?:['’]ve)? (?:keep |have )?(?:notic|realis|realiz|tend)\w*|looking back"
    r"|in hindsight"
    r"|ich merke|mir (?:fällt auf|ist klar))",
    "feeling": r"\b(?:i (?:feel|felt)|^feeling|ich fühle|(?:i['’]?m|i am|ich bin) (?:\w+ )?(?:happy|sad"
    r"|tired|anxious"
    r"|angry|excited|stressed|worried|grateful|proud|lonely|nervous|frustrated|exhausted|overwhelmed|scared"
    r"|müde|traurig|glücklich|wütend|gestresst|dankbar|froh|stolz))\b",
    "insight": r"\b(?:turns out|root cause|caused by|the reason|learn(?:ed|t) that|(?-i:TIL)|that['’]s why"
    r"|liegt daran|ursache|gelernt)\b",
    "reference": r"https?://|\b(?:password|passcode|code|number|address|pin|iban|isbn|login|passwort|nummer"
    r"|adresse)(?: [\w']+){0,4}(?: is| ist| lautet|:) ",
    "memory": r"\b(?:i remember|years ago|when i was|(?:we|i) (?:went|visited|met|had|spent|saw)|yesterday"
    r"|last (?:night|weekend|summer)|damals|gestern|waren wir)\b|^(?:went|visited|met|had|spent|saw"
    r"|watched)\b",
}
_PATTERNS = {category: re.compile(pattern, re.I) for category, pattern in _CUES.items()}


def classify(
    text: str,
    sentences: list[Sentence],
    language: str,
    categories: Mapping[str, Kind],
    tasks: TaskReader,
    *,
    in_repository: bool,
) -> str | None:
    """Return the category that fits best, or None if the ontology has none that could."""
    text, read = (
        text[:_LENGTH_READ].strip(),
        [each.text[:_LENGTH_READ] for each in sentences[:_SENTENCES_READ]],
    )
    candidates = [*_labelled(text)]
    if _STEPS.search(text):
        candidates.append("procedure")
    if "task" in categories and tasks.holds_task(text, read):
        candidates.append("task")
    candidates += _described(text, language, categories)
    candidates += (category for category, pattern in _PATTERNS.items() if pattern.search(text))
    if in_repository and language == "en" and is_order(text):
        candidates.append("heuristic")
    return next((category for category in (*candidates, FALLBACK) if category in categories), None)


def _labelled(text: str) -> list[str]:
    """What the text calls itself: "Idea: …", "#recipe"."""
    labels = ((prefix or tag).casefold() for prefix, tag in _LABEL.findall(text))
    return [_GERMAN_LABELS.get(label, label) for label in labels]


def _described(text: str, language: str, categories: Mapping[str, Kind]) -> list[str]:
    """The user's own categories that share words with the text, the closest first."""
    own = [kind for name, kind in categories.items() if name not in BUILT_IN["category"]]
    terms = set(analyse(text, language)) if own else set()
    shared = {
        kind.name: len(terms.intersection(analyse(kind.description, language)))
        + _TERMS_OF_A_DESCRIPTION * len(terms.intersection(analyse(kind.name, language)))
        for kind in own
    }
    return sorted(
        (name for name in shared if shared[name] >= _TERMS_OF_A_DESCRIPTION), key=lambda n: -shared[n]
    )
