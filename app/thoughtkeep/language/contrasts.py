"""Where two notes that are worded alike differ: in what they speak of, or in what they say of it.

A sentence model barely tells "the front door" from "the back door". This knows English and German.
"""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from thoughtkeep.language.dates import has_time_phrase
from thoughtkeep.language.wordlists import word_set
from thoughtkeep.language.words import analyse, fold, stop_words

_LANGUAGES = ("en", "de")
_TOKEN = re.compile(r"\w+(?:[-'’.,:/@]\w+)*|[:=]")
_COPULAS = word_set("is are ist sind lautet heisst : =")
_SPEAKERS = word_set("i we i'm we're ich wir")
_DEFINITE = word_set("my our the mein meine unser unsere der die das")
# "My old number" and "my new number" are one subject.
_OF_TIME = word_set(
    "old new current latest next now alte alter altes neue neuer neues aktuelle aktueller aktuelles jetzt"
)
# Who has one of these seldom has two, unlike a friend or a colleague.
_SOLE_ROLES = word_set(
    """
    manager boss supervisor landlord landlady dentist gp accountant therapist hairdresser barber wife husband
    chef chefin vorgesetzter vorgesetzte vermieter vermieterin zahnarzt zahnarztin hausarzt hausarztin
    steuerberater steuerberaterin friseur friseurin frau mann
    """
)
_DOUBTS = word_set("maybe perhaps probably possibly hopefully soon if vielleicht hoffentlich bald")
_LONGEST_SUBJECT = 6
_LONGEST_VALUE = 2
_NUMBERED = re.compile(
    r"\b(invoice|order|ticket|issue|bug|pr|claim|case|rechnung|bestellung|auftrag)"
    r"(?: (?:no|nr|number))?\.? ?#?([a-z-]{0,5}\d{3}[\w-]*|(?<=#)\d+)",
    re.I,
)
# Further on, a code is as often the value: "My policy is POL-1234".
_LEADING_CODE = re.compile(r"^\W{0,2}([a-z]{2,10})-(\d+)\b")
_MOVED = re.compile(
    r"(?P<subject>(?:\S+ ){1,2}?)"
    r"(?:(?:is |was |has been |got )?(?:moved|pushed|postponed|rescheduled) (?:to|back)"
    r"|is now|ist jetzt|(?:ist |wurde )?(?:auf .{1,30} )?(?:verschoben|verlegt))\b",
    re.I,
)
_CLAUSE = re.compile(r"(?<=[.!?,;])\s+|\n| [-–—] | (?:but|and|aber|und) ")
_PENDING = re.compile(
    r"\?$|\b(?:still (?:need|ha(?:ve|s)n?|got|not|to)|ha(?:ve|s)n['’]?t|(?:have|has|did) not|didn['’]?t"
    r"|couldn['’]?t|forgot to|not yet|yet to|noch (?:immer )?(?:nicht|kein\w*)|muss (?:ich )?noch)\b",
    re.I,
)
_DROPPED = re.compile(r"\b(?:need(?:ed)?|have) to\W*$|\bafter all\b|\bin the end\b", re.I)


class _Swap(NamedTuple):
    """Words of one text that stand in the place of the other's, among words that the two share."""

    before: list[str]
    old: list[str]
    new: list[str]
    after: list[str]

    @property
    def names_another(self) -> bool:
        """A bare last word is as often a remark, or a synonym: "booked dentist online"."""
        return (
            len(self.old) == len(self.new) == 1
            and all(_is_naming(word) for word in (*self.old, *self.new))
            and bool(self.after or (self.before and _is_function_word(self.before[-1])))
        )


def are_the_same(old: str, new: str) -> bool:
    """Whether they differ only in case and in how they end."""
    return old.casefold().rstrip(" .!").split() == new.casefold().rstrip(" .!").split()


def have_other_subjects(old: str, new: str) -> bool:
    """Whether two statements give the values of two things: "Mum's number is 1", "Dad's number is 2"."""
    if _have_other_numbers(old, new):
        return True
    (old_subject, old_value), (new_subject, new_value) = _subject(old), _subject(new)
    swap = _swap(old_subject, new_subject)
    if not swap or not swap.names_another or swap.old[0] in new_value:
        return False
    # "Tom Lee is my manager" and "Sara Lee is my manager" have their values in front.
    return not (old_value == new_value and _DEFINITE.intersection(old_value[:2]))


def have_other_objects(task: str, report: str) -> bool:
    """Whether the same was done to something else: "Oil the front deck", "I oiled the back deck"."""
    old, new = _tokens(task), _tokens(report)
    # What leads up to the first shared word is only grammar: "Need to", "I have".
    stems = _stems(new)
    shared = (at for at, stem in enumerate(_stems(old)) if stem in stems and not _is_function_word(old[at]))
    first = next(shared, None)
    swap = first is not None and _swap(old[first:], new[stems.index(_stems(old)[first]) :])
    return _have_other_numbers(task, report) or bool(swap and swap.names_another)


def leaves_pending(task: str, report: str) -> bool:
    """Whether the report speaks of the task only to ask about it, or to say that it is not done."""
    terms = set(_terms(task))
    clauses = [each for each in _CLAUSE.split(report.strip()) if terms.intersection(_terms(each))]
    return bool(clauses) and all(map(_PENDING.search, clauses)) and not _DROPPED.search(report)


def moves_another(old: str, new: str) -> bool:
    """Whether what gets a new time goes by another name: "Dentist on Monday", "Haircut moved to Friday"."""
    moved = _MOVED.match(new)
    if not moved or not all(_is_timed(text) for text in (old, new)) or not _names(moved["subject"]):
        return False
    # By their starts, since a name is often cut short.
    ours, theirs = ({name[:4] for name in _names(text)} for text in (old, new))
    return bool(ours) and ours.isdisjoint(theirs)


class Restated(NamedTuple):
    is_definite: bool
    """It reads "my … is", which leaves room for one value only."""


def with_another_value(old: str, new: str) -> Restated | None:
    """If they are one statement, word for word, but for its value: "I live in Bristol", "I live in Leeds"."""
    swap = _swap(_tokens(old), _tokens(new))
    if not swap or max(len(swap.old), len(swap.new)) > _LONGEST_VALUE:
        return None
    if any(map(_is_function_word, (*swap.old, *swap.new))):
        return None
    if len(swap.before) > 1 and not swap.after:
        return Restated(swap.before[0] in _DEFINITE and swap.before[-1] in _COPULAS)
    in_front = not swap.before and len(swap.after) > 2 and swap.after[0] in _COPULAS
    return Restated(is_definite=False) if in_front and swap.after[1] in _DEFINITE else None


def fill_one_role(old: str, new: str) -> bool:
    """Whether they name two people for a role that one fills: "Tom is my boss", "Sara is my boss"."""
    (former, role), (latter, same) = _holder(old), _holder(new)
    return bool(role) and role == same and former.isdisjoint(latter)


def _holder(text: str) -> tuple[set[str], str]:
    """The words of the name and the role, if a text only says who has one of the sole roles."""
    words = [each for each in _tokens(text) if each not in ("new", "now", "jetzt", "neue", "neuer")]
    if "?" in text or not 3 < len(words) <= 3 + _LONGEST_VALUE:
        return set(), ""
    *name, copula, whose, role = words
    is_name = all(map(_is_naming, name)) and _DOUBTS.isdisjoint(name)
    if is_name and copula in _COPULAS and whose in ("my", "mein", "meine") and role in _SOLE_ROLES:
        return set(name) - {"dr", "mr", "mrs", "ms", "herr", "frau"}, role
    return set(), ""


def _swap(old: list[str], new: list[str]) -> _Swap | None:
    """Their difference, if it is one replacement."""
    steps = SequenceMatcher(None, _stems(old), _stems(new), autojunk=False).get_opcodes()
    changes = [step for step in steps if step[0] != "equal"]
    if len(changes) != 1 or changes[0][0] != "replace":
        return None
    _, start, stop, new_start, new_stop = changes[0]
    return _Swap(old[:start], old[start:stop], new[new_start:new_stop], old[stop:])


def _subject(text: str) -> tuple[list[str], list[str]]:
    """What stands before "is" or the first figure, and the rest."""
    words = _tokens(text)
    for at, word in enumerate(words[: _LONGEST_SUBJECT + 1]):
        if word in _SPEAKERS:
            break
        if word in _COPULAS or any(map(str.isdigit, word)):
            subject = [each for each in words[:at] if each not in _OF_TIME]
            return subject[subject[0] in _DEFINITE :] if len(subject) > 2 else subject, words[at:]
    return [], words


def _have_other_numbers(old: str, new: str) -> bool:
    ours, theirs = (
        {*_NUMBERED.findall(text), *_LEADING_CODE.findall(text)} for text in (old.lower(), new.lower())
    )
    return ours.isdisjoint(theirs) and not dict(ours).keys().isdisjoint(dict(theirs))


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(fold(text).replace("’", "'"))


def _stems(words: list[str]) -> list[str]:
    return [" ".join(analyse(word, "en")) or word for word in words]


def _terms(text: str) -> list[str]:
    return _stems([word for word in _tokens(text) if not _is_function_word(word)])


def _names(text: str) -> list[str]:
    """Alone, "Jan" is no date, so each word is tried as a month too."""
    return [word for word in _tokens(text) if _is_naming(word) and not _is_timed(f"12 {word}")]


def _is_timed(text: str) -> bool:
    return any(has_time_phrase(text, language) for language in _LANGUAGES)


def _is_function_word(word: str) -> bool:
    return any(word in stop_words(language) for language in _LANGUAGES)


def _is_naming(word: str) -> bool:
    return not (word in _OF_TIME or _is_timed(word) or _is_function_word(word) or any(map(str.isdigit, word)))
