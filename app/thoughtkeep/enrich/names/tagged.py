"""Names that the tagger finds in English. It goes by capitals, so those of a careless note are restored."""

import re
from collections.abc import Iterator, Sequence, Set

from thoughtkeep.enrich.names import lists
from thoughtkeep.enrich.names.cues import DETERMINERS, announces_person, is_calendar_word, opens_sentence
from thoughtkeep.enrich.names.found import Found
from thoughtkeep.enrich.tasks import VERBS
from thoughtkeep.inference.tagger import Name, Tagger
from thoughtkeep.language.words import fold, stop_words

# The tagger is most of enrichment's cost. Past this, a text gets the patterns, lists and known names only.
TAGGED_LENGTH = 8_000

_TYPES = {"PER": "person", "ORG": "organization", "LOC": "place", "MISC": "concept"}
_LEAST_SCORE = 0.5
_LEAST_SCORE_OF_A_GUESS = 0.8  # Where the capital is ours, or only opens a sentence.
_WORD = re.compile(r"(?<![\w'’./-])[^\W\d_]{2,}(?![\w/]|['’]t\b|[.-]\w)")
_ENDINGS = (
    "s",
    "es",
    "ies",
    "d",
    "ed",
    "ing",
    "ly",
    "er",
    "ers",
    "y",
    "ist",
    "al",
    "ness",
    "ful",
    "able",
    "up",
)
_PREFIXES = ("re", "un", "de", "pre", "mis", "non")
_NATIONALITY = re.compile(r"[A-Z][a-z]+(?:ians?|[ce]ans?|ish|ese|ic)")
_NOT_NAMES = frozenset(
    "mum mom dad mama papa grandma grandpa granny god ok okay hey hi wow yeah lol omg btw todo asap tmrw tv "
    "wifi internet christmas easter halloween dont cant wont didnt im ive thats gotta thanks".split()
)
_BEFORE_NAME = frozenset("to at in about near think by of visit visited saw watched told".split())
_AFTER_NAME = re.compile(r"['’]s\b| (?:and|said|says|is|was|has|wants|thinks|from|[a-z]+ed)\b")


def is_ordinary(word: str, vocabulary: Set[str]) -> bool:
    """Tell whether a word in lower case is ordinary English: known, or built of known parts."""
    if word in vocabulary or word in _NOT_NAMES or word in VERBS or word in stop_words("en"):
        return True
    if word.title() in vocabulary or word in lists.first_names():
        return False
    stems = [word.removesuffix(ending) for ending in _ENDINGS] + [word.removeprefix(p) for p in _PREFIXES]
    if any(len(stem) > 3 and {stem, stem + "e", stem + "y", stem[:-1]} & vocabulary for stem in stems):
        return True
    return any(word[:cut] in vocabulary and word[cut:] in vocabulary for cut in range(4, len(word) - 2))


def tagged_names(tagger: Tagger, proses: Sequence[str]) -> list[list[Found]]:
    """Return the names in each text. This blocks."""
    cased = [_recased(prose[:TAGGED_LENGTH], tagger.vocabulary) for prose in proses]
    worth = [index for index, text in enumerate(cased) if _may_hold_name(text, tagger.vocabulary)]
    tags = dict(zip(worth, tagger.tag([cased[index] for index in worth]), strict=True))
    return [
        list(_believable(tags.get(index, []), prose, cased[index], tagger.vocabulary))
        for index, prose in enumerate(proses)
    ]


def _recased(text: str, vocabulary: Set[str]) -> str:
    """Give capitals to the words that may be names, and take it from a verb that would pass for one."""
    words = list(_WORD.finditer(text))
    careless = all(word[0].islower() or opens_sentence(text, word.start()) for word in words)
    letters, before = list(text), ""
    for match in words:
        word, start = match[0], match.start()
        if word.islower() and _wants_capital(word, before, text[match.end() :][:12], careless, vocabulary):
            letters[start] = word[0].upper()[0]
            if before in ("new", "san", "los") and f"{before} {word}" in _PAIRED_PLACES:
                letters[start - 4] = before[0].upper()
        elif (
            word.lower() in VERBS and word.lower() not in lists.first_names() and opens_sentence(text, start)
        ):
            letters[start] = word[0].lower()[0]
        before = word.lower()
    return "".join(letters)


_PAIRED_PLACES = ("new york", "new zealand", "new orleans", "new jersey", "new delhi", "new mexico")


def _wants_capital(word: str, before: str, after: str, careless: bool, vocabulary: Set[str]) -> bool:
    if word in vocabulary:  # "spoke to mark", but not "the mark".
        cued = announces_person(before) or bool(before == "to" and after.startswith((" about", " re")))
        return careless and cued and word in lists.first_names() and word not in ("will", "may", "hope")
    if is_ordinary(word, vocabulary):
        return False
    if word.title() in vocabulary:
        return True
    cued = announces_person(before) or before in _BEFORE_NAME or bool(_AFTER_NAME.match(after))
    return careless and before not in DETERMINERS and (cued or word in lists.first_names())


def _may_hold_name(text: str, vocabulary: Set[str]) -> bool:
    return any(
        not word[0].islower() and not (opens_sentence(text, word.start()) and _is_plain(word[0], vocabulary))
        for word in re.finditer(r"[^\W\d_]{2,}", text)
    )


def _is_plain(word: str, vocabulary: Set[str]) -> bool:
    return word.lower() in stop_words("en") or (word.lower() in vocabulary and word not in vocabulary)


def _believable(names: list[Name], prose: str, cased: str, vocabulary: Set[str]) -> Iterator[Found]:
    for name in names:
        label = re.sub(r"['’]s?$", "", cased[name.start : name.end]).strip(" .,-&'’")
        folded = fold(label)
        if len(label) < 2 or label.islower() or "\n" in label or folded in _NOT_NAMES:
            continue
        if is_calendar_word(folded, "en") and name.label != "PER":
            continue
        if name.label == "MISC" and (label in lists.languages() or _NATIONALITY.fullmatch(label)):
            continue
        opening = opens_sentence(cased, name.start) and " " not in label
        if opening and name.label != "PER" and label not in vocabulary and is_ordinary(folded, vocabulary):
            continue
        guessed = opening or prose[name.start].islower()
        if name.score >= (_LEAST_SCORE_OF_A_GUESS if guessed else _LEAST_SCORE):
            yield Found(label, _TYPES.get(name.label, "concept"), name.start, name.start + len(label))
