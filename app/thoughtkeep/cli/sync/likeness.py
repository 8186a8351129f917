"""Which new file is a missing note that was moved and edited at once. In doubt, none is."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

# Under another name, more than this share of a note's words must be left,
WORDS_KEPT = 0.5
# and make up this share of the file: a long text holds a short one's words by chance.
WORDS_OLD = 0.2
# Under the same name in another folder, this share is enough.
WORDS_KEPT_BY_NAMESAKE = 0.2
# Past this, only namesakes are compared.
MOST_PAIRS = 250_000

# Scripts with no spaces are compared by their characters.
_WORD = re.compile(r"[\u3040-\u9fff\u0e00-\u0e7f]|[^\W\u3040-\u9fff\u0e00-\u0e7f]+")
_DAY = re.compile(r"\d{4}-?\d\d-?\d\d")


class Gist(NamedTuple):
    name: str
    words: frozenset[str] | None
    """None for an attachment, which only its name can tell."""


def gist_of(path: str, text: str | None) -> Gist:
    words = None if text is None else frozenset(_WORD.findall(text.casefold()))
    return Gist(PurePosixPath(path).name.casefold(), words)


def pair_up(missing: Mapping[str, Gist], new: Mapping[str, Gist]) -> dict[str, str]:
    """For each missing one that has a match, the new one. The most alike are paired first."""
    namesakes = defaultdict[str, list[str]](list)
    for path, each in new.items():
        namesakes[each.name].append(path)
    few = len(missing) * len(new) <= MOST_PAIRS
    scored = [
        (score, key, path)
        for key, old in missing.items()
        for path in (new if few else namesakes[old.name])
        if (score := _likeness(old, new[path]))
    ]
    pairs, taken = dict[str, str](), set[str]()
    for _, key, path in sorted(scored, reverse=True):
        if key not in pairs and path not in taken:
            pairs[key] = path
            taken.add(path)
    return pairs


def _likeness(old: Gist, new: Gist) -> float:
    same_name = old.name == new.name
    if old.words is None or new.words is None:
        return float(same_name and old.words is new.words)
    shared = len(old.words & new.words)
    if same_name:
        alike = shared >= WORDS_KEPT_BY_NAMESAKE * len(old.words)
    else:
        # The notes of two days share their template, and are two notes.
        days = [found[0].replace("-", "") for each in (old, new) if (found := _DAY.search(each.name))]
        alike = (
            len(set(days)) < 2
            and shared > WORDS_KEPT * len(old.words)
            and shared >= WORDS_OLD * len(new.words)
        )
    return shared / max(1, len(old.words | new.words)) + same_name / 2 if alike else 0
