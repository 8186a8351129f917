"""Whether two texts say the same thing, and which texts only look alike."""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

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
_TOKEN = re.compile(rf"{_WORD.pattern}|\S")
_FULL_STOP = re.compile(r"(?<=[^\s.])[.!]\Z")  # Not that of `git add .` or `cd ..`.
_CODE_MARKS = re.compile(r"`([^`]+)`")
# English only: in German an article can be all that tells who calls whom.
_FILLER = frozenset({"the", "a", "an", "please", "really", "actually", "basically", "simply", "also"})
_OPENING = re.compile(r"\A(?:note|remember|important|fyi|hinweis)(?::|,| that\b)", re.IGNORECASE)
_SAME_AS = {
    "whenever": "when",
    "cannot": "can not",
    "can't": "can not",
    "won't": "will not",
    **{f"{verb}n't": f"{verb} not" for verb in ("is", "are", "was", "were", "do", "does", "did", "should")},
}


@dataclass(frozen=True, slots=True)
class Wording:
    """A text's distinct words in order, and its numbers, identifiers and negations."""

    words: tuple[str, ...]
    vocabulary: frozenset[str]
    figures: tuple[str, ...]


def read_wording(text: str) -> Wording:
    """Prepare a text for comparison."""
    words = [word.casefold() for word in _WORD.findall(text)]
    figures = tuple(word for word in words if not _PLAIN.fullmatch(word) or _NEGATION.fullmatch(word))
    return Wording(tuple(dict.fromkeys(words)), frozenset(words), figures)


def gist(text: str) -> tuple[str, ...]:
    """A text without what is known to carry no meaning. Two texts say the same if their gists are equal.

    Any other word, and any other order, may turn a text into its opposite while its vocabulary and its vector
    hardly move. So likeness decides nothing here: a wrong yes would eat a correction.
    """
    body = _FULL_STOP.sub("", _OPENING.sub("", text.strip()))
    tokens = _TOKEN.findall(_CODE_MARKS.sub(r" \1 ", body))
    spellings = Counter(token.casefold() for token in set(tokens[1:]))
    kept: list[str] = []
    for position, (token, following) in enumerate(zip_longest(tokens, tokens[1:], fillvalue="")):
        # A flag, a path, a symbol or `userId` keeps its case, and so does a word that is spelt in two ways.
        usual = position == 0 or spellings[token.casefold()] == 1 or token.casefold() in _FILLER
        usual &= token.isupper() or token[1:] == token[1:].lower()
        word = token.casefold().replace("’", "'") if usual and _PLAIN.fullmatch(token) else token
        previous = kept[-1] if kept else ""
        negated = bool(_NEGATION.fullmatch(previous))  # "Not really" is less than "not".
        is_name = word == "a" and ((token == "A" and position > 0) or not _PLAIN.fullmatch(following))
        if word in _FILLER and not (negated or is_name or following in ("few", "little")):
            continue
        if previous in ("is", "are") and word.endswith("ing"):
            kept[-1] = word.removesuffix("ing") + "s" * (previous == "is")
        else:
            kept += _SAME_AS.get(word, word).split()
    return tuple(kept)


def jaccard(one: Wording, other: Wording) -> float:
    """The share of their words that two texts have in common."""
    return len(one.vocabulary & other.vocabulary) / (len(one.vocabulary | other.vocabulary) or 1)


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
