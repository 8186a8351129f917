"""Pick out of a conversation's turn what a later conversation should know. It blocks."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from thoughtkeep.core.inference.embedder import Embedder
from thoughtkeep.features.coding.repository import MemoryType
from thoughtkeep.language.prose import is_a_request, offered_lessons
from thoughtkeep.language.sentences import split_sentences
from thoughtkeep.memory.capture.judges import LEAST, Question, chance, holds

MOST_TOLD = 5
MOST_OFFERED = 3
LONGEST_LESSON = 500
# Nobody types more than this in a prompt: its middle was pasted.
LONGEST_TYPED = 2_000
LONGEST_ANSWER = 4_000
LEAST_WORDS = 3

ASK = (
    "Before you finish: if the work taught you something that a later conversation here needs and the code "
    "does not show (a cause with its fix, a decision with its reason), end your answer with a line "
    "`Lesson: …` for each, three at most. Add none otherwise, nor when the answer must have a given format."
)

_BULLET = re.compile(r"(?m)^[ \t]*(?:[-*•]|\d\d?[.)]) +")
_ANNOUNCES_PASTE = re.compile(
    r"(?im)(?<!remember )(?:"
    r"\b(?:here(?:'s| is| are)|says?|said|wrote|reads|pasted?|copied|output|logs?|errors?|trace|docs?"
    r"|readme|page|article|e?mail|ticket|issue|file|this|hier|steht|schreibt|ausgabe|meldung)\b"
    r"(?![^\n:]{0,60}\b(?:rules?|conventions?|regeln?)\b)[^\n:]{0,60}:[ \t]*$"
    r"|\b(?:this|these|following)(?: (?:error|output|warning|message|log|mean)s?)?\??[ \t]*(?=\n))"
)
_REPORTED = re.compile(r'"[^"\n]{40,}"|“[^”\n]{40,}”|(?i:\b(?:says|said|according to|laut)\b)')
_FOR_NOW = re.compile(
    r"(?i)\b(?:for now|this time|this once|for the moment|for today|yet|erst ?mal|diesmal|vorerst)\b"
)
_REFERS_BACK = re.compile(
    r"(?i)(?:it|its|that|this|they|otherwise|because|instead|so|use|last time|sonst|das|es|weil)\b"
)
_INTERJECTION = re.compile(r"(?i)(?:(?:no+|nope|nein|ok|okay|also|actually|oh|hey|btw|wait|and)[,.!:] +)+")


class Lesson(NamedTuple):
    text: str
    type: MemoryType


def told_lessons(embedder: Embedder | None, prompt: str) -> list[Lesson]:
    """A user's corrections, standing instructions, decisions and facts, in their own words."""
    if paste := _ANNOUNCES_PASTE.search(prompt):
        prompt = prompt[: prompt.rfind("\n", 0, paste.start()) + 1] + _before_last_sentence(prompt, paste)
    paragraphs = _paragraphs(prompt)
    if len(prompt) > LONGEST_TYPED:
        paragraphs = [each for each in paragraphs[:1] if len(each) <= LONGEST_LESSON]
    lessons = []
    for text, lead in _best(embedder, "told", paragraphs, MOST_TOLD):
        interjection = _INTERJECTION.match(text)
        text = text[interjection.end() :] if interjection else text
        lessons.append(Lesson(text, "heuristic" if holds(embedder, "rule", lead) else "insight"))
    return lessons


def found_lessons(embedder: Embedder | None, answer: str) -> list[Lesson]:
    """The lessons that an agent offers, or else the cause or decision that it gives.

    None is a rule, since the agent may have it from a web page or a tool's output.
    """
    offered = offered_lessons(answer)[:MOST_OFFERED]
    texts = offered or [text for text, _ in _best(embedder, "found", _paragraphs(answer[:LONGEST_ANSWER]), 1)]
    return [
        Lesson(text, "observation" if holds(embedder, "rule", text) else "insight")
        for text in texts
        if len(text) <= LONGEST_LESSON
    ]


def request_in(prompt: str, told: Sequence[Lesson]) -> str:
    """What a prompt's first paragraph asks for, beside the lessons that it tells."""
    opening = "".join(_paragraphs(prompt[:LONGEST_LESSON])[:1])
    sentences = (each.text for each in split_sentences(opening))
    rest = " ".join(
        one for one in sentences if not any(one in each.text or each.text in one for each in told)
    )
    return rest if is_a_request(rest) else ""


def _before_last_sentence(prompt: str, paste: re.Match[str]) -> str:
    line = prompt[prompt.rfind("\n", 0, paste.start()) + 1 : paste.end()]
    return line[: split_sentences(line)[-1].start]


def _paragraphs(text: str) -> list[str]:
    """Each item of a list is one. A line that was only wrapped is joined to the one before."""
    blocks = re.split(r"\n(?![a-zäöü])|(?<![\w,])\n", _BULLET.sub("\n", text.replace("**", "")))
    return [" ".join(block.split()) for block in blocks if block.strip()]


def _best(
    embedder: Embedder | None, question: Question, paragraphs: list[str], most: int
) -> list[tuple[str, str]]:
    """The likeliest sentences, each with the next one where that gives its reason or its fix, and alone."""
    found: list[tuple[float, str, str]] = []
    for paragraph in paragraphs:
        waiting = [each.text for each in split_sentences(paragraph)]
        while waiting:
            text = lead = waiting.pop(0)
            if not _can_last(lead) or (likely := chance(embedder, question, lead)) < LEAST[question]:
                continue
            if waiting and _can_last(waiting[0]) and (question == "found" or _REFERS_BACK.match(waiting[0])):
                text = f"{lead} {waiting.pop(0)}"
            found.append((likely, text if len(text) <= LONGEST_LESSON else lead, lead))
    least = sorted((each[0] for each in found), reverse=True)[:most]
    return [(text, lead) for likely, text, lead in found if likely >= least[-1]][:most]


def _can_last(sentence: str) -> bool:
    return (
        len(sentence.split()) >= LEAST_WORDS
        and len(sentence) <= LONGEST_LESSON
        and not sentence.endswith(("?", ":"))
        and not _FOR_NOW.search(sentence)
        and not _REPORTED.search(sentence)
    )
