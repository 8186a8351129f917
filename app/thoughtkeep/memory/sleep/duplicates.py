"""Whether two texts say the same thing. It errs towards no: a wrong yes would eat a correction."""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

JACCARD_THRESHOLD = 0.85
# Templated texts share most words. Comparing each only with its latest look-alikes keeps the search linear.
LOOKALIKES_PER_WORD = 16

_WORD = re.compile(r"(?:--?|[+$.~/])?\w+(?:[-.'’/:@+]+\w+)*[+#%]*|[<>!=]=?")
_PLAIN = re.compile(r"[^\W\d_]+(?:[-'’][^\W\d_]+)*")
_NEGATION = re.compile(
    r"no|not|non|never|none|nor|neither|nothing|nobody|nowhere|without|cannot|unless|except|avoids?"
    r"|\w+n['’]t|(?:do|does|did|is|was|are|ca|wo|should)nt|(?:un|dis|non-?)\w{3,}"
    r"|nicht|nichts|nie|niemals|kein\w*|ohne|pas|jamais|sans|nunca|sin|niet|geen|não|не|нет|\w*[不没無无]\w*"
)
# Numbers in words, and opposites that embedding models and word counts both overlook.
_DECISIVE = re.compile(
    r"zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six)ty"
    r"|hundred|thousand|million|once|twice|half|first|second|third|last|eins|zwei|drei|vier|fünf|sechs|zehn"
    r"|seconds|minutes?|hours?|days?|weeks?|months?|years?"
    r"|true|false|before|after|above|below|more|less|min|max|on|off|vor|nach"
)
# Capitalised only because they open a sentence.
_OPENER = re.compile(
    r"the|a|an|this|that|these|those|it|its|we|you|i|our|in|for|to|if|when|all|always|also|please|note"
    r"|remember|there|and|but|so|der|die|das|ein|eine|wir|es"
)


@dataclass(frozen=True, slots=True)
class Wording:
    """A text's distinct words in order, and those of them that may not differ."""

    words: tuple[str, ...]
    vocabulary: frozenset[str]
    decisive: frozenset[str]
    figures: tuple[str, ...]


def read_wording(text: str) -> Wording:
    """Prepare a text for comparison."""
    written = _WORD.findall(text)
    words = [word.casefold() for word in written]
    figures = tuple(word for word in words if not _PLAIN.fullmatch(word) or _NEGATION.fullmatch(word))
    names = (word.casefold() for word in written if word != word.lower())
    decisive = {name for name in names if not _OPENER.fullmatch(name)}
    decisive.update(filter(_DECISIVE.fullmatch, words))
    return Wording(tuple(dict.fromkeys(words)), frozenset(words), frozenset(decisive), figures)


def jaccard(one: Wording, other: Wording) -> float:
    """The share of their words that two texts have in common."""
    return len(one.vocabulary & other.vocabulary) / (len(one.vocabulary | other.vocabulary) or 1)


def agree(one: Wording, other: Wording) -> bool:
    """Whether both have the same numbers, identifiers, names and negations, in the same order."""
    decisive = one.decisive | other.decisive
    return one.figures == other.figures and (
        [word for word in one.words if word in decisive] == [word for word in other.words if word in decisive]
    )


def similar_pairs(wordings: Sequence[Wording], threshold: float) -> Iterator[tuple[int, int]]:
    """The positions of texts with the same figures and a Jaccard above `threshold`.

    Two such texts must share one of their rarest few words, so only those are indexed.
    """
    frequency = Counter(word for wording in wordings for word in wording.words)
    index: dict[tuple[int, str], deque[int]] = defaultdict(lambda: deque(maxlen=LOOKALIKES_PER_WORD))
    for position, wording in enumerate(wordings):
        rarest = sorted(wording.words, key=lambda word: (frequency[word], word))
        figures = hash(wording.figures)
        lookalikes: set[int] = set()
        for word in rarest[: len(rarest) - math.ceil(threshold * len(rarest)) + 1]:
            lookalikes.update(index[figures, word])
            index[figures, word].append(position)
        for earlier in sorted(lookalikes):
            if jaccard(wordings[earlier], wording) > threshold:
                yield earlier, position
