"""Which part of a long thought to show: the passage that matched."""

import re

from thoughtkeep.language.sentences import split_sentences
from thoughtkeep.memory.index.sketches import Sketch
from thoughtkeep.memory.recall.keywords import Keywords

EXCERPT_CHARACTERS = 800
_LEAD_IN = 200
_SPACE = re.compile(r"\s")


def matched_passage(text: str, sketch: Sketch | None, keywords: Keywords) -> str:
    """The passage closest in meaning, unless the query's rarest term occurs only elsewhere."""
    start, end = (sketch.start, sketch.end) if sketch and sketch.end else (0, EXCERPT_CHARACTERS)
    if start == 0 and end >= len(text):
        return text
    lowered = text.lower()
    for _, term in sorted(zip(keywords.idfs, keywords.written, strict=True), reverse=True)[:8]:
        if term not in lowered:  # Many times quicker than the pattern.
            continue
        # A stem nearly always begins its word, and analysing the whole text again would be slow.
        pattern = re.compile(rf"(?<![a-z0-9]){re.escape(term)}", re.IGNORECASE)
        if pattern.search(text, start, end):
            break
        if elsewhere := pattern.search(text):
            start = max(0, elsewhere.start() - _LEAD_IN)
            if start and (space := _SPACE.search(text, start, elsewhere.start())):
                start = space.end()
            end = start + EXCERPT_CHARACTERS
            break
    return text[start:end]


def from_best_sentence(passage: str, keywords: Keywords) -> str:
    """The passage from the sentence that has most of the query's terms, by their IDFs."""

    def worth(sentence: str) -> float:
        return sum(idf for idf, term in zip(keywords.idfs, keywords.written, strict=True) if term in sentence)

    best = max(split_sentences(passage), key=lambda each: worth(each.text.lower()), default=None)
    return passage[best.start :] if best else passage
