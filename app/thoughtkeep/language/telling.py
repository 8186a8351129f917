"""What a message to an assistant tells of its writer, as against what it asks, orders or quotes."""

import re
from typing import NamedTuple

from thoughtkeep.language import english, german
from thoughtkeep.language.sentences import split_sentences

# A longer message or sentence was pasted, not typed.
LONGEST_MESSAGE = 4_000
LONGEST_SENTENCE = 400
FEWEST_WORDS = 2


def _either(first: str, second: str, frame: str = "{}") -> re.Pattern[str]:
    return re.compile(frame.format(f"(?:{first}|{second})"), re.IGNORECASE)


_LEAD_IN = _either(english.LEAD_INS, german.LEAD_INS, r"(?:[-*•] )?(?:{}\b[,:!]? )*")
_REMEMBER = _either(english.REMEMBER, german.REMEMBER, "{} ")
_OF_ONESELF = _either(english.OF_ONESELF, german.OF_ONESELF)
_STANDING_ORDER = _either(english.STANDING_ORDER, german.STANDING_ORDER, r"{}\b")
_OF_THE_MOMENT = _either(english.OF_THE_MOMENT, german.OF_THE_MOMENT)
_TURN_TO_ASKING = _either(english.ASKS, german.ASKS, r"(?:[,;]| [-–—]| so) (?:so |also )?{} ")
_BACK_REFERENCE = _either(english.BACK_REFERENCES, german.BACK_REFERENCES, r"{}\b")
# Apps wrap a conversation or a document in these, to have it titled, summed up or searched.
_TEMPLATE = re.compile(r"^#{1,4} \w|</\w+>|^(?:user|assistant|human): ", re.IGNORECASE | re.MULTILINE)
_QUOTED = re.compile(r'```.*?(?:```|\Z)|""".*?"""|^>[^\n]*|["“„][^"“”]{20,}["”“]', re.DOTALL | re.MULTILINE)
_PASTING = re.compile(r":[ \t]*\n|^(?:dear|liebe[r]?|sehr geehrte\w?) ", re.IGNORECASE | re.MULTILINE)
_ABOUT_ME = re.compile(r"(?:about me|remember|über mich|merke? dir)[^\n]{0,20}$", re.IGNORECASE)


class Told(NamedTuple):
    text: str
    to_remember: bool = False
    """The writer asked for it to be remembered."""


def told_in(message: str) -> list[Told]:
    """The sentences in which the writer speaks of their own life, or says what always to do."""
    if len(message) > LONGEST_MESSAGE or _TEMPLATE.search(message):
        return []
    own = _QUOTED.sub("\n", message)
    for pasting in _PASTING.finditer(own):
        if not _ABOUT_ME.search(own[: pasting.start()]):
            own = own[: pasting.start()]
            break
    found: list[Told] = []
    follows = False
    for sentence in (each.text for each in split_sentences(own)):
        if follows and _BACK_REFERENCE.match(sentence) and not sentence.endswith("?"):
            found[-1] = found[-1]._replace(text=f"{found[-1].text} {sentence}")
        elif told := _told(sentence):
            found.append(told)
            follows = True
        elif ": " in sentence:  # "Fix my grammar: I has a dog. My dog are old."
            break
        else:
            follows = False
    return found


def _told(sentence: str) -> Told | None:
    plain = sentence.replace("’", "'")
    start = lead_in.end() if (lead_in := _LEAD_IN.match(plain)) else 0
    turn = _TURN_TO_ASKING.search(plain, start)
    stop = turn.start() if turn else len(plain)
    text, plain = sentence[start:stop], plain[start:stop]
    if text.endswith("?") or len(text) > LONGEST_SENTENCE or len(text.split()) < FEWEST_WORDS:
        return None
    if _REMEMBER.match(plain):
        return Told(text, to_remember=True)
    if _OF_ONESELF.match(plain):
        return None if _OF_THE_MOMENT.search(plain) else Told(text)
    return Told(text) if _STANDING_ORDER.match(plain) else None
