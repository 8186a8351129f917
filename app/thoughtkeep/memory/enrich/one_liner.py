"""A text in one line, taken from its own words."""

import re
import textwrap

from thoughtkeep.language.compress import compress
from thoughtkeep.language.sentences import Sentence
from thoughtkeep.language.words import analyse

WIDTH = 120

_SENTENCES_READ = 5
_TELLING_TERMS = 4  # Fewer make a greeting or an aside.
_MARKUP = re.compile(r"^(?:#+ |[-*•>] |\[[ x]\] )+")


def one_liner(sentences: list[Sentence], language: str) -> str:
    """Return the whole text if it fits a line, else its first sentence that says something."""
    lines = [_MARKUP.sub("", sentence.text[: 4 * WIDTH]) for sentence in sentences[:_SENTENCES_READ]]
    line = " ".join(lines)
    if len(line) > WIDTH:
        line = max(lines, key=lambda line: min(len(analyse(line, language)), _TELLING_TERMS))
    return clipped(compress(line, "lite", language))


def clipped(text: str) -> str:
    """Return a text on one line, cut at a word if it is too long."""
    line = " ".join(text[: 4 * WIDTH].split())
    if len(line) <= WIDTH:
        return line
    return textwrap.wrap(line, WIDTH - 1, break_on_hyphens=False)[0] + "…"
