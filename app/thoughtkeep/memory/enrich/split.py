"""Splitting a capture that is several notes in one."""

import re
from collections.abc import Callable

from thoughtkeep.language.sentences import Sentence
from thoughtkeep.language.words import analyse

# Anything longer is a document, whose paragraphs belong together.
_LONGEST_CAPTURE = 2_000
_MOST_PARTS = 20
_FEWEST_TERMS = 2

_BULLET = re.compile(r"[-*•] +")
_ONE_PIECE = re.compile(r"```|^#+ |^\s{0,8}\d[.)] |:[ \t]*$", re.M)
_NEW_TOPIC = re.compile(
    r"(?:oh,? and|also|unrelated(?:ly)?|separately|another thing|on another note|btw|by the way|p\.?s\.?"
    r"|außerdem|übrigens|ach ja|noch (?:et)?was)\b[,:.]? +|(?=(?:idea|idee|todo|question|frage):)",
    re.I,
)
_POINTS_BACK = re.compile(
    r"^(?:but|so|then|because|this|that|these|however|aber|dann|deshalb|das)\b"
    r"|\b(?:it|he|she|they|him|her|them|his|their|there|er|sie|ihn|ihm|dort|dafür)\b",
    re.I,
)


def split_notes(
    text: str, sentences: list[Sentence], language: str, is_task: Callable[[str], bool]
) -> list[str]:
    """Return the separate notes in a text, in its own words; none if it is one note."""
    if len(text) > _LONGEST_CAPTURE or len(sentences) < 2 or _ONE_PIECE.search(text):
        return []
    spans = [[sentences[0].start, sentences[0].stop]]
    for sentence in sentences[1:]:
        start, stop = spans[-1]
        if _begins_note(text[start:stop], text[stop : sentence.start], sentence.text, language, is_task):
            spans.append([sentence.start, sentence.stop])
        else:
            spans[-1][1] = sentence.stop
    notes = [_without_opener(text[start:stop]) for start, stop in spans]
    substantial = all(len(analyse(note, language)) >= _FEWEST_TERMS for note in notes)
    return notes if 1 < len(notes) <= _MOST_PARTS and substantial else []


def _begins_note(note: str, gap: str, sentence: str, language: str, is_task: Callable[[str], bool]) -> bool:
    if _BULLET.match(sentence):
        return True
    if set(analyse(note, language)) & set(analyse(sentence, language)):
        return False
    if _NEW_TOPIC.match(sentence):
        return not _POINTS_BACK.search(" ".join(_without_opener(sentence).split()[:3]))
    if _POINTS_BACK.search(sentence):
        return False
    return gap.count("\n") > 1 or (is_task(note) and ("\n" in gap or is_task(sentence)))


def _without_opener(note: str) -> str:
    opener = _BULLET.match(note) or _NEW_TOPIC.match(note)
    return note[opener.end() :] if opener else note
