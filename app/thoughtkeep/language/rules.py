"""Whether a rule about code takes the place of another: it says the opposite, or chooses a rival, of the
same matter. "Use Postgres for orders" and "Use SQLite in tests" are of two. This knows English and German.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from thoughtkeep.language import english, german
from thoughtkeep.language.software import Rival, plain_words, rivals_named, stem, subjects_of
from thoughtkeep.language.wordlists import word_set
from thoughtkeep.language.words import fold, stop_words

# A word of change is one sign that a rule is meant as a successor, and naming the old one is the other.
MOST_SIGNS = 2
# Among so many shared words, one more is only another wording.
LOOSE_FROM = 3

_NUMBER, _DAY, _PLACE = "number", "day", "place"
_DAYS = english.WEEKDAYS | german.WEEKDAYS
_CLAUSE = re.compile(r"[,;:.!](?: |$)| [-–—] |[()\n]| (?:but|so|aber|sondern) ")
_REASON = re.compile(r"\b(?:because|since|as it|as they|due to|otherwise|weil|denn|sonst)\b[^,;.]*")
_TOKEN = re.compile(r"[\w/~.-]*\w/?")
_IS_PLACE = re.compile(r"[/_]|\w\.\w")
_CHANGE = word_set(
    "now switched switch switching moved moving migrated migrating changed change replaced replacing "
    "replaces dropped ditched stop stopped anymore longer henceforth forward again back raised lowered "
    "increased reduced bumped upgraded instead retired deprecated gone new update actually scratch forget "
    "jetzt nun sofort mehr gewechselt umgestellt umgestiegen umgezogen ersetzt wieder kunftig inzwischen"
)
_ADDS = word_set("also too additionally both either except auch zusatzlich ausser")
_DENIES = word_set(
    "not no never dont doesnt cant shouldnt mustnt avoid stop stopped without dropped ditched replaced "
    "replaces forget than nicht kein keine keinen nie niemals ohne statt anstatt"
)
_LEAVES = re.compile(r"\b(?:switch|mov|migrat|chang|rais|lower|upgrad|bump|gewechselt|umge)")
_PREFERS = re.compile(r"\b((?:prefer|use|chose|picked) \S+(?: \S+)?) over ")
_ARRIVES = word_set("to with by auf zu durch")
_DENIES_ALL = re.compile(
    r"\b(?:(?:is|are) (?:now )?(?:gone|out|dead|banned|forbidden|deprecated|retired|optional|not|no longer)"
    r"|nicht mehr|verboten)\b"
)
_CHOOSES = word_set("use using uses to with prefer nimm nutze verwende nutzen verwenden benutzen auf")
_BEFORE_A_NAME = _CHOOSES | _DENIES | word_set("in on is are be via from off von sind ist immer")
_ARTICLES = word_set("the a an our only der die das den nur jetzt")
_NARROWS = word_set("for in on when inside only fur im bei nur")
_FILLER = word_set(
    "use uses used using always only please pls prefer must should may can need needs run runs go goes going "
    "live lives put keep make write written everything everywhere anything project repo repository codebase "
    "code team rule policy fine ok okay allowed allow required max maximum limit most least let lets ve re "
    "ll chose decided went stick get got longer today week last ever away standard default directly sure "
    "rather fyi hey heads btw note remember stay lauft laufen nimm nutze verwende nutzen verwenden benutzen "
    "nehmen immer bitte ab erlaubt durfen gilt out dead banned forbidden optional verboten"
)
_EMPTY = _FILLER | _CHANGE | _DENIES | stop_words("en") | stop_words("de")


class Rule(NamedTuple):
    """What a text chooses and refuses, and the other words that it affirms and denies."""

    chosen: set[Rival]
    refused: set[Rival]
    affirmed: set[str]
    denied: set[str]
    objects: set[str]
    """Those of the words that name what is to be used, as against where."""
    subjects: dict[str, set[str]]
    """For a word, the subjects that it points to."""
    changes: bool
    adds: bool

    @property
    def words(self) -> set[str]:
        return self.affirmed | self.denied


def read_rule(text: str) -> Rule:
    text = _REASON.sub("", re.sub(r"n['’]t\b", "nt", fold(text))).replace("any more", "anymore")
    text = text.replace("instead of", "than").replace("in favour of", ", use").replace("in favor of", ", use")
    text = _PREFERS.sub(r"\1 than ", text)
    every = set(plain_words(text))
    rule = Rule(set(), set(), set(), set(), set(), {}, bool(every & _CHANGE), bool(every & _ADDS))
    for clause in _CLAUSE.split(text):
        read = list(_read_clause(clause))
        # A later clause that neither names a choice nor narrows it is a remark: "it is much faster".
        opening = plain_words(clause)[:1]
        matters = any(values or denied for _, values, denied, _ in read) or _NARROWS.intersection(opening)
        if (rule.words or rule.chosen or rule.refused) and not matters:
            continue
        for word, values, denied, is_object in read:
            (rule.refused if denied else rule.chosen).update(values)
            if not values:
                (rule.denied if denied else rule.affirmed).add(word)
                rule.objects.update([word] * is_object)
        words = plain_words(clause)
        for phrase in (*zip(words), *pairwise(words)):
            for word in phrase if len(phrase) == 1 or not any(map(subjects_of, phrase)) else ():
                rule.subjects.setdefault(stem(word), set()).update(subjects_of(" ".join(phrase)))
    return rule


def replaces(new: Rule, old: Rule) -> bool:
    """Whether one cannot follow both, so that the later is meant to hold."""
    return not new.adds and (_chooses_otherwise(new, old) or _says_the_opposite(new, old))


def _chooses_otherwise(new: Rule, old: Rule) -> bool:
    overruled = (new.refused & old.chosen) | (new.chosen & old.refused - old.chosen)
    kept = {each.group for each in new.chosen & old.chosen}
    taken = {each.group for each in new.chosen} - kept
    if not (lost := overruled | {each for each in old.chosen if each.group in taken}):
        return False
    implied = {each.subject for each in lost}
    if not (new.changes or any(each.subject or each.group == _DAY for each in lost)):
        return False  # Another figure or path as often names another thing: "Shard 2 is full".
    shared = new.words & old.words
    if not (shared or kept or any(implied)):
        return False  # Two figures, and nothing to say that they measure one thing.

    def matter(rule: Rule) -> set[str]:
        """The words that narrow it. "Package manager" says no more than "pnpm" does."""
        words = rule.affirmed if rule.chosen else rule.words
        return {word for word in words - shared if implied.isdisjoint(rule.subjects.get(word, ()))}

    added = matter(new) - (new.objects if overruled else set())
    signs = new.changes + bool(overruled or (shared and new.changes))
    # Taking up Terraform does not lift "Never run terraform apply".
    return _is_as_wide(added, matter(old), len(shared), signs=signs if old.chosen else 0)


def _says_the_opposite(new: Rule, old: Rule) -> bool:
    withdrawn = (new.denied - new.affirmed) & old.affirmed
    flipped = withdrawn | (new.affirmed - new.denied) & old.denied
    shared, added = new.words & old.words, new.words - old.words
    if withdrawn & old.objects:  # "Use Falcon for billing", "We replaced Falcon with Heron".
        added -= new.objects
    # "Never deploy on Fridays" leaves "We deploy on Tuesdays" alone.
    elif not flipped or flipped != shared or (new.chosen | new.refused) - old.chosen - old.refused:
        return False
    return _is_as_wide(added, old.words - shared, len(shared), signs=MOST_SIGNS * new.changes)


def _is_as_wide(added: set[str], unsaid: set[str], shared: int, *, signs: int) -> bool:
    """A narrower rule is an exception. One that leaves out some of the old one needs signs of meaning it."""
    if signs == MOST_SIGNS and not unsaid:
        return len(added) <= (shared >= LOOSE_FROM)
    return not added and len(unsaid) <= signs


def _read_clause(clause: str) -> Iterator[tuple[str, set[Rival], bool, bool]]:
    """Each word with content, the values that it names, whether it is denied, and whether it is an object."""
    denied = throughout = bool(_DENIES_ALL.search(clause))
    leaves, is_object, until_arrival = bool(_LEAVES.search(clause)), False, False
    tokens = _TOKEN.findall(clause)
    token, is_alone = "", len(tokens) == 1
    while tokens:
        before, token = token, tokens.pop(0)
        if tokens and rivals_named(*plain_words(f"{token} {tokens[0]}")):
            token = f"{token} {tokens.pop(0)}"
        if token in _DENIES or (leaves and token in ("from", "von")):
            denied, until_arrival = True, token in ("from", "von", "replaced")
        elif until_arrival and token in _ARRIVES:
            denied, until_arrival = throughout, False
        values = _values(token)
        if not (is_alone or before in _BEFORE_A_NAME):  # "Requests hang" does not name the library.
            values = {each for each in values if not each.name.startswith("?")}
        if len(tokens) > 1 and before not in _EMPTY and not _values(before):  # "Shard 2 now holds Asia".
            values = {each for each in values if each.subject}
        if values:
            yield token, values, denied, is_object
        elif token in _EMPTY:
            is_object = token in _CHOOSES or (is_object and token in _ARTICLES)
        else:
            for word in plain_words(token):
                if word not in _EMPTY:
                    yield stem(word), set(), denied, is_object


def _values(token: str) -> set[Rival]:
    if rivals := rivals_named(*plain_words(token)):
        return rivals
    if len(token) > len("mon") and (day := _DAYS.get(token.removesuffix("s"))) is not None:
        return {Rival(_DAY, str(day))}
    if re.fullmatch(r"v?\d[\d.]*[a-z]{0,3}", token):
        return {Rival(_NUMBER, token)}
    return {Rival(_PLACE, token.strip("/"))} if _IS_PLACE.search(token) else set()
