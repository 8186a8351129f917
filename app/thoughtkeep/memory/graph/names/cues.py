"""Names that a list holds, or that the word before them announces. They need no model."""

import re
from collections.abc import Iterator, Set

from thoughtkeep.language.dates.words import WEEKDAYS, month_names
from thoughtkeep.language.wordlists import word_set
from thoughtkeep.language.words import stop_words
from thoughtkeep.memory.graph.names import lists
from thoughtkeep.memory.graph.names.found import FoundName, Word, name_key

_NAME = r"[A-ZÄÖÜÉ][^\W\d_]+(?:-[A-ZÄÖÜ][^\W\d_]+)?"
TITLE = r"(?:(?:Mrs?|Ms|Dr|Prof|Hr|Fr)\.?|Miss|Professor|Aunt|Uncle|Herrn?|Frau|Tante|Onkel) "
_TITLED = re.compile(rf"\b(?<!eine )(?<!einer )(?:{TITLE})+(?P<name>{_NAME})")
_COMPANY = re.compile(rf"\b(?!D(?:ie|er) ){_NAME} (?:GmbH|AG|KG|Inc|Ltd|LLC)\b")
_PROJECT = re.compile(rf"\b[Pp]roje[ck]t {_NAME}")
_TOKEN = re.compile(r"(?<![\w.])[A-Za-z][\w+#]*(?:[.-][A-Za-z]+)?")
_SURNAME = re.compile(rf" {_NAME}")
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:\n*-]\s{0,2})$")

DETERMINERS = word_set(
    "the a an my our your his her their some any no this that these those new more der die das den dem des "
    "ein eine einen einem einer eines mein meine meinen meinem meiner im am zum zur beim vom ins kein keine"
)
_BEFORE_PERSON = word_set(
    "with from for and ask asked call called tell told met meet email text ping mit von fur und bei an"
)
_BEFORE_PLACE = word_set("in to from near nach aus bei")
_BEFORE_COMPANY = word_set("bei von zu an mit fur")
_LONGEST_PLACE = 3


def opens_sentence(text: str, position: int) -> bool:
    """Tell whether a capital here might only be that of a sentence's first word."""
    return bool(_OPENS_SENTENCE.search(text[max(0, position - 3) : position]))


def announces_person(word: str) -> bool:
    """Tell whether a folded word often stands before a person's name."""
    return word in _BEFORE_PERSON


def is_calendar_word(word: str, language: str) -> bool:
    """Tell whether a folded word names a month or a weekday."""
    return len(word) > 2 and (word in month_names(language) or word in WEEKDAYS.get(language, ()))


def listed_names(prose: str, language: str) -> Iterator[FoundName]:
    """Yield technologies, people with a title, companies with a legal form, and named projects."""
    for match in _TOKEN.finditer(prose):
        whole = match[0] if match[0].lower() in lists.TECHNOLOGIES else re.split("[.-]", match[0])[0]
        label = lists.TECHNOLOGIES.get(whole.lower())
        if whole in lists.ORDINARY_TECHNOLOGIES and not opens_sentence(prose, match.start()):
            label = whole
        if label:
            yield FoundName(label, "technology", match.start(), match.start() + len(whole))
    for match in _TITLED.finditer(prose):
        full = _SURNAME.match(prose, match.end()) if name_key(match["name"]) in lists.first_names() else None
        if full and language == "en":
            yield FoundName(match["name"] + full[0], "person", match.start(), full.end())
        else:
            yield FoundName(match[0].replace("Herrn ", "Herr "), "person", *match.span())
    for type_, pattern in (("organization", _COMPANY), ("project", _PROJECT)):
        for match in pattern.finditer(prose):
            yield FoundName(match[0][0].upper() + match[0][1:], type_, *match.span())


def guessed_names(prose: str, words: list[Word], language: str, vocabulary: Set[str]) -> Iterator[FoundName]:
    """Yield people, places and companies where the tagger cannot read. A capital proves nothing in German."""
    careless = prose[1:].islower()
    for index, word in enumerate(words):
        written = prose[word.start : word.stop]
        before = words[index - 1].folded if index else ""
        if not (careless or written[0].isupper()) or before in DETERMINERS:
            continue
        if word.folded in stop_words(language) or is_calendar_word(word.folded, language):
            continue
        # A word that the English model knows only with a capital is a name in any language.
        famous = written in vocabulary and word.folded not in vocabulary
        placed = before in _BEFORE_PLACE or (famous and word.folded not in lists.first_names())
        if placed and (place := _place(words[index : index + _LONGEST_PLACE], language)):
            yield place
        elif word.folded in lists.first_names() and (not careless or not before or before in _BEFORE_PERSON):
            yield _person(prose, word, language)
        elif famous and before in ("in", "nach", "aus"):
            yield FoundName(written, "place", word.start, word.stop)
        elif before in _BEFORE_COMPANY and (famous or (written.isupper() and len(written) > 2)):
            yield FoundName(written, "organization", word.start, word.stop)


def _place(words: list[Word], language: str) -> FoundName | None:
    for count in range(len(words), 0, -1):
        if label := lists.places(language).get(" ".join(word.folded for word in words[:count])):
            return FoundName(label, "place", words[0].start, words[count - 1].stop)
    return None


def _person(prose: str, word: Word, language: str) -> FoundName:
    surname = _SURNAME.match(prose, word.stop)
    if surname and is_calendar_word(name_key(surname[0]), language):
        surname = None
    stop = surname.end() if surname else word.stop
    return FoundName(prose[word.start].upper() + prose[word.start + 1 : stop], "person", word.start, stop)
