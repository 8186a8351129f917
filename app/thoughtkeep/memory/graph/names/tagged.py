"""Names that the tagger finds in English. It goes by capitals, so those of a careless note are restored."""

import re
from collections.abc import Iterator, Sequence, Set

from thoughtkeep.core.inference.tagger import Name, Tagger
from thoughtkeep.language.dates.words import WEEKDAYS
from thoughtkeep.language.sentences import split_sentences
from thoughtkeep.language.tasks import VERBS
from thoughtkeep.language.wordlists import word_set
from thoughtkeep.language.words import fold, stop_words
from thoughtkeep.memory.graph.names import lists
from thoughtkeep.memory.graph.names.cues import (
    DETERMINERS,
    announces_person,
    is_calendar_word,
    opens_sentence,
)
from thoughtkeep.memory.graph.names.found import FoundName

# The tagger is most of enrichment's cost. Past this, a text gets the patterns, lists and known names only.
TAGGED_LENGTH = 8_000

_TYPES = {"PER": "person", "ORG": "organization", "LOC": "place", "MISC": "concept"}
# A low score mostly means doubt about the type, so a capital that the writer chose needs little.
_LEAST_SCORE = 0.3
# The capital only opens a sentence, or we added it to a word that a list of names holds.
_LEAST_SCORE_OF_A_GUESS = 0.6
_LEAST_SCORE_OF_A_STRANGER = 0.9  # We added the capital, to a word that no list holds.
_WORD = re.compile(r"(?<![\w'’./-])[^\W\d_]{2,}(?![\w/]|['’]t\b|[.-]\w)")
_ENDINGS = word_set("s es ies d ed ing ly er ers y ist al ness ful able up")
_PREFIXES = ("re", "un", "de", "pre", "mis", "non")
_LETTERS = re.compile(r"[^\W\d_]{2,}")
_REST_OF_A_COMPOUND = re.compile(r"-[A-Z][a-z]\b")  # "Wi-Fi" and "Mei-Li", but not "Lisbon-Porto".
_EDGES = " .,;:!?-&'’\"“”"
_NEW_PLACES = word_set("york zealand orleans jersey delhi mexico england hampshire")
_PACKAGE = re.compile(r"\b([a-z][a-z0-9-]{1,30}) (?:package|library|crate|gem|plugin)\b")
_PLAINLY_A_PERSON = re.compile(r"(?<=\()[A-Z][a-z]+(?=, \+?\d)|\b[A-Z][a-z]+(?= (?:said|says|told|asked)\b)")
_NATIONALITY = re.compile(r"[A-Z][a-z]+(?:ians?|[ce]ans?|ish|ese|ic)")
_NOT_NAMES = word_set(
    "mum mom dad mama papa grandma grandpa granny god ok okay hey hi wow yeah lol omg btw todo asap tmrw tv "
    "wifi internet christmas easter halloween dont cant wont didnt im ive thats gotta thanks "
    "api ci cli cpu gpu ram ssd ui ux db pr qa id url pdf vpn dns ssh ceo cto cfo hr gp fyi eta pc ai wi-fi "
    "vet dentist doctor physio plumber electrician mechanic builder landlord landlady boss therapist"
)
_BEFORE_NAME = word_set("to at in about near think by of visit visited saw watched told")
_AFTER_NAME = re.compile(r"['’]s\b| (?:and|said|says|was|has|will|can|wants|thinks|from|[a-z]+ed)\b")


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


def tagged_names(tagger: Tagger, proses: Sequence[str]) -> list[list[FoundName]]:
    """Return the names in each text. This blocks."""
    cased = [
        _promising(_recased(prose[:TAGGED_LENGTH], tagger.vocabulary), tagger.vocabulary) for prose in proses
    ]
    worth = [index for index, text in enumerate(cased) if text.strip()]
    tags = dict(zip(worth, tagger.tag([cased[index] for index in worth]), strict=True))
    return [
        [
            *_packages(prose, tagger.vocabulary),
            *_believable(tags.get(index, []), prose, cased[index], tagger.vocabulary),
            *_first_names(prose[:TAGGED_LENGTH]),
        ]
        for index, prose in enumerate(proses)
    ]


def _recased(text: str, vocabulary: Set[str]) -> str:
    """Give capitals to the words that may be names, and take it from a verb that would pass for one."""
    words = list(_WORD.finditer(text))
    careless = all(word[0].islower() or opens_sentence(text, word.start()) for word in words)
    letters, before = list(text), ""
    for match in words:
        word, start = match[0], match.start()
        after = text[match.end() :][:12]
        # Whoever opens with a capital would mostly give a name one too: "We chose cork for the floor".
        doubted = text[0].isupper() and not (_is_cued(before, after) or word in lists.first_names())
        if word.islower() and not doubted and _wants_capital(word, before, after, careless, vocabulary):
            letters[start] = word[0].upper()[0]
            if text.endswith("new ", 0, start) and word in _NEW_PLACES:
                letters[start - len("new ")] = "N"
        elif (
            word.lower() in VERBS and word.lower() not in lists.first_names() and opens_sentence(text, start)
        ):
            letters[start] = word[0].lower()[0]
        before = word.lower()
    return "".join(letters)


def _wants_capital(word: str, before: str, after: str, careless: bool, vocabulary: Set[str]) -> bool:
    if word in vocabulary:  # "spoke to mark", but not "the mark".
        cued = announces_person(before) or bool(before == "to" and after.startswith((" about", " re")))
        return careless and cued and word in lists.first_names() and word not in ("will", "may", "hope")
    if is_ordinary(word, vocabulary):
        return False
    if word.title() in vocabulary:
        return True
    cued = _is_cued(before, after)
    likely = word in lists.first_names() or (cued and not word.endswith("s"))  # With -s, mostly a plural.
    return careless and likely and before not in DETERMINERS


def _is_cued(before: str, after: str) -> bool:
    return announces_person(before) or before in _BEFORE_NAME or bool(_AFTER_NAME.match(after))


def _promising(text: str, vocabulary: Set[str]) -> str:
    """Blank out the sentences that can hold no name, which spares the tagger their tokens."""
    kept = ""
    for sentence in split_sentences(text):
        if any(_may_be_name(word, vocabulary) for word in _LETTERS.finditer(sentence.text)):
            kept += "\n" * (sentence.start - len(kept)) + sentence.text
    return kept


def _may_be_name(match: re.Match[str], vocabulary: Set[str]) -> bool:
    word, lower = match[0], match[0].lower()
    if word.islower() or lower in _NOT_NAMES or lower in WEEKDAYS["en"]:
        return False
    plain = lower in stop_words("en") or (lower in vocabulary and word not in vocabulary)
    return not (plain and opens_sentence(match.string, match.start()))


def _believable(names: list[Name], prose: str, cased: str, vocabulary: Set[str]) -> Iterator[FoundName]:
    for name in names:
        rest = _REST_OF_A_COMPOUND.match(cased, name.end)
        label = re.sub(r"['’]s?$", "", cased[name.start : rest.end() if rest else name.end]).strip(_EDGES)
        folded = fold(label)
        if len(label) < 2 or label == label.lower() or "\n" in label or folded in _NOT_NAMES:
            continue
        if is_calendar_word(folded, "en") and name.label != "PER":
            continue
        if name.label == "MISC" and (label in lists.languages() or _NATIONALITY.fullmatch(label)):
            continue
        opening = opens_sentence(cased, name.start) and " " not in label
        if opening and name.label != "PER" and label not in vocabulary and is_ordinary(folded, vocabulary):
            continue
        least = _LEAST_SCORE_OF_A_GUESS if opening else _LEAST_SCORE
        if prose[name.start].islower():
            listed = label.split()[-1] in vocabulary or folded.split()[0] in lists.first_names()
            least = _LEAST_SCORE_OF_A_GUESS if listed else _LEAST_SCORE_OF_A_STRANGER
        if name.score >= least:
            yield FoundName(label, _TYPES.get(name.label, "concept"), name.start, name.start + len(label))


def _first_names(prose: str) -> Iterator[FoundName]:
    """The tagger misses a name with no sentence around it, and one that is also a word: "Will said"."""
    for match in _PLAINLY_A_PERSON.finditer(prose):
        if fold(match[0]) in lists.first_names() or match[0] == "Will":
            yield FoundName(match[0], "person", *match.span())


def _packages(prose: str, vocabulary: Set[str]) -> Iterator[FoundName]:
    """Such as "the zod package", but not "the public library"."""
    for match in _PACKAGE.finditer(prose):
        if not is_ordinary(match[1], vocabulary):
            yield FoundName(match[1], "technology", *match.span(1))
