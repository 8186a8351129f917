"""The marks of a task, and the grammar of an order in English and German."""

import re
from itertools import pairwise

from thoughtkeep.language.irregular import BASE_FORMS
from thoughtkeep.language.wordlists import word_set
from thoughtkeep.language.words import stop_words

_VERBS = """
    add answer apply archive arrange ask attend back bake book bring build bump buy call cancel change charge
    chase check choose clean clear close collect compare complete configure confirm contact cook create cut
    debug decide delete deploy discuss do document donate download draft drop email empty enable feed fetch
    figure file fill find finalise finalize finish fix follow get give go grab hang hire implement install
    investigate invite invoice learn look mail make meet merge message migrate move mow order organise
    organize pack paint pay phone pick pin ping plan post practice practise prep prepare print publish put
    read rebook record refactor refill register release remind remove rename renew reorder repair replace
    reply report request reschedule research reserve respond restock return review revise rewrite ring rotate
    rsvp run scan schedule sell send set settle share ship sign sort start study submit switch take talk tell
    test text thank tidy top transfer translate try update upgrade upload vacuum verify visit walk wash watch
    water wrap write
"""
VERBS = frozenset(_VERBS.split())

_MARKED = re.compile(
    r"^\W{0,4}(?:\[ \]|(?:to[ -]?do|task|aufgabe|reminder|action item)s?\s?[:-])|\b(?-i:TODO)\b|#todo\b"
    r"|^todo\b|^(?:please |bitte )?(?:remind me|erinnere? mich)\b",
    re.I,
)
_DONE = re.compile(r"^\W{0,4}(?:\[x\]|(?:done|erledigt) ?(?:[:!-]|$))", re.I)
_LET_OFF = re.compile(
    r"(?:i |we )?(?:(?:don['’]?t|do not|no longer) (?:need|have)|no need) to [^,;:]*$", re.I
)
_CLAUSE = re.compile(r"[,;:] | [-–—] ")

_ADVERBS = r"(?:(?:really|still|also|just|probably|definitely|finally|urgently|def|do|absolutely) )*"
_STATE = r"(?! (?:be|have (?:been|\w+ed|known)|admit|say|accept|confess|feel|know|never|not|always)\b)"
_OBLIGED = re.compile(
    rf"(?:^|\b(?:i|we|and|so|but) |\b(?:i|we)['’]ve |\b(?:i|we)['’]ll ){_ADVERBS}"
    rf"(?:(?:need|have|got|ought|promised) to|gotta|must|should)\b(?!['’]){_STATE}"
    rf"|\b(?:i|we)(?:['’]ll| will) {_ADVERBS}(?:{'|'.join(VERBS)})\b"
    rf"|(?:^|\b(?:i['’]?m|i am|we['’]re) )(?:going to|gonna) (?:{'|'.join(VERBS)})\b"
    r"|\b(?:is |are )?due (?:on|by|in|today|tomorrow|next|this|\w+day|\d)|\boverdue\b"
    r"|(?:^|\bplease )(?:remember|make sure|be sure) (?:to|i|we)\b|\bremind me\b|\b(?:don['’]?t"
    r"|do not|can['’]?t|mustn['’]?t) forget\b"
    rf"|^{_ADVERBS}need (?:a|an|new|some|more)\b|\bneeds? (?:to be \w+(?:ed|nt|ne|id)|\w+ing)\b"
    rf"|^let['’]?s (?:{'|'.join(VERBS)})\b"
    rf"|(?:\bi|^still|\bi still) (?:owe|promised \w+ (?:i|to))\b|\bstill (?:haven['’]t"
    rf"|have to) "
    rf"(?:called|sent|paid|booked|replied|\w+ed (?:the|my))\b",
    re.I,
)
_PREAMBLE = re.compile(
    r"^(?:\W+|\d+[.)] |(?:please|pls|also|then|and|oh|ok|so|first(?=,)|just|note to self|urgent|tomorrow"
    r"|today"
    r"|tonight"
    r"|(?:on |by |next |this )?(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:next|this) \w+)\b)+",
    re.I,
)
# A finite verb close behind shows that the first word was a noun: "Book club picked…", "Work was…".
_FINITE = word_set(
    "is are was were has had went got took takes means starts ends runs costs looks feels seems needs will "
    "can "
    "isn't wasn't came gives fails breaks works returns uses opens closes said says"
)
_SUBORDINATE = word_set(
    "if whether that why what how when who where which because so before after about once"
)
_OBJECTS = word_set("the a an my our his her their some all")
_NOT_ORDERS = word_set(
    "hope wish love hate like miss enjoy imagine maybe today yesterday tomorrow tonight half quite such "
    "since without "
    "despite perhaps often sometimes almost always never use prefer avoid keep met lost forgot hit quit let "
    "even behind around inside outside near suspect think guess reckon believe doubt blame expect assume "
    "bet fear regret adore want understand"
)
_OPINION = re.compile(r"(?:suspect|reckon|guess|doubt|believe|bet|think) (?!about|of|over|through|up)", re.I)
_CONDITION = re.compile(r"(?:if|when|whenever|unless)\b", re.I)
_DEADLINE = re.compile(r" by (?:the )?(?:\d|\w+day\b|tomorrow|tonight|next |end of)", re.I)
_NOUN_BEFORE = {"with", "of"}
_WORD = re.compile(r"[\w'’`./-]+")

_GERMAN_OBLIGED = re.compile(
    r"(?:\b(?:ich|wir) |^)(?:muss|müssen|sollten?|muß)\b|\b(?:muss|müssen|sollten?) (?:ich|wir|noch)\b"
    r"|nicht vergessen|erinnere? mich|dran denken|daran denken|^denk daran|^bitte\b"
    r"|^(?:ich |wir )?brauchen? noch\b"
    r"|\bmuss\b.{0,60} werden\b|^(?:ruf|kauf|schick|hol|bring|frag|schreib|buch)e? ",
    re.I,
)
_GERMAN_INFINITIVE = re.compile(r"(?!(?:\w{2,5})?ge(?!hen|ben)\w{3,}en$)[a-zäöüß]{2,}(?:en|ern|eln)")
_GERMAN_FINITE = word_set(
    "ich wir er sie es man du ist sind war waren hat haben habe hatte wird werden wurde will wollen kann "
    "können soll sollen möchte darf gibt geht kommt"
)
_GERMAN_NOT_VERBS = word_set("morgen übermorgen gestern vorgestern oben unten draußen drinnen offen")


def is_marked_task(sentence: str) -> bool:
    """Tell whether a sentence is labelled as a task: "TODO", "- [ ]", "Remind me"."""
    return bool(_MARKED.search(sentence))


def is_marked_done(sentence: str) -> bool:
    """Tell whether a sentence is ticked off or dropped: "- [x]", "Done:", "No need to ring"."""
    return bool(_DONE.match(sentence) or _LET_OFF.match(sentence))


def with_its_subject(text: str) -> str:
    """Put back the "I" that a note drops before an opinion, which otherwise reads as an order."""
    return f"I {text[0].lower()}{text[1:]}" if _OPINION.match(text) else text


def refers_back(sentence: str) -> bool:
    """Tell whether an English order has its object in an earlier sentence."""
    return sentence.lower().split()[1:2] in (["it"], ["them"])


def is_worded_as_task(sentence: str, language: str) -> bool:
    """Tell whether a sentence has the form of an order or an obligation. So has many a piece of advice."""
    if sentence.endswith("?") or language not in ("en", "de"):
        return False
    clauses = _CLAUSE.split(sentence)
    if language == "de":
        return any(_GERMAN_OBLIGED.search(clause) for clause in clauses) or _is_german_order(clauses)
    if is_order(sentence) or any(_OBLIGED.search(_PREAMBLE.sub("", clause)) for clause in clauses):
        return True
    # An order may follow its reason. After a condition it is advice.
    last = _PREAMBLE.sub("", clauses[-1])
    return not _CONDITION.match(sentence) and last.lower().partition(" ")[0] in VERBS and is_order(last)


def is_order(sentence: str) -> bool:
    """Tell whether an English sentence opens with an imperative."""
    clause = _CLAUSE.split(_PREAMBLE.sub("", sentence))[0]
    words = [word.rstrip(".") for word in _WORD.findall(clause.lower())]
    if len(words) < 2 or words[0] in _NOT_ORDERS:
        return False
    verb, following = words[:2]
    has_deadline = _DEADLINE.search(clause) and _FINITE.isdisjoint(words)
    if has_deadline or (following in _OBJECTS and _FINITE.isdisjoint(words[2:3])):
        inflected = verb.endswith(("ed", "ing", "ly", "s")) or verb in BASE_FORMS
        return verb in VERBS or (verb.isalpha() and not inflected and verb not in stop_words("en"))
    if verb not in VERBS or (following in _NOUN_BEFORE and verb not in ("check", "meet", "talk")):
        return False
    for before, word in pairwise(words):
        if word in _SUBORDINATE:
            break
        past = (
            (word.endswith("ed") and not word.endswith("eed")) and before not in _OBJECTS and before != verb
        )
        if word in _FINITE or past:
            return False
    return True


def _is_german_order(clauses: list[str]) -> bool:
    """A German note to self ends in an infinitive and has no subject: "Milch kaufen"."""
    for clause in clauses[:2]:
        words = _WORD.findall(clause.rstrip(".!"))
        if not _GERMAN_FINITE.isdisjoint(word.lower() for word in words):
            return False
        if len(words) > 1 and words[-1] not in _GERMAN_NOT_VERBS and _GERMAN_INFINITIVE.fullmatch(words[-1]):
            return words[-2] not in ("zu", "und") and words[0].lower() not in ("nie", "niemals", "immer")
    return False
