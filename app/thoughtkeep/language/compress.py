"""Dropping filler from a text before it is embedded. Negations, numbers, names and code survive."""

import re
from functools import cache
from typing import Literal

from thoughtkeep.language import english, german

Level = Literal["off", "lite", "full", "ultra"]

_LEVELS: tuple[Level, ...] = ("lite", "full", "ultra")

# What each level drops beyond the one before: hesitation, then hedges and articles, then auxiliaries.
_FILLER = {"en": english.FILLER, "de": german.FILLER}
_VERBATIM = r"```.*?```|`[^`\n]+`|\"[^\"\n]{1,200}\""
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n]\s{0,2})$")
_FOLLOWED_BY_NAME = re.compile(r"[A-Z]")


def compress(text: str, level: Level, language: str) -> str:
    """Return the text without its filler. A language with no list of filler is left as it is."""
    if level == "off" or language not in _FILLER:
        return text
    shorter = _filler(level, language).sub(_drop, text).strip()
    return shorter if any(character.isalnum() for character in shorter) else text


@cache
def _filler(level: Level, language: str) -> re.Pattern[str]:
    words = "|".join(_FILLER[language][: _LEVELS.index(level) + 1])
    return re.compile(rf"{_VERBATIM}|(?<!\S)(?P<filler>{words})(?:,|\.\.\.|…)? +", re.IGNORECASE | re.DOTALL)


def _drop(match: re.Match[str]) -> str:
    filler = match["filler"]
    if filler is None:
        return match[0]
    if filler.islower() or filler.startswith("I "):
        return ""
    # A capital marks a name ("plan A", "The Hague"), except as a sentence's plain first word.
    opens = _SENTENCE_START.search(match.string[max(0, match.start() - 3) : match.start()])
    paused = not match[0].rstrip().isalpha()
    named = len(filler) > 1 and filler.isupper()
    if opens and not named and (paused or not _FOLLOWED_BY_NAME.match(match.string, match.end())):
        return ""
    return match[0]
