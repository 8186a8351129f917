"""The noise gate: what an agent writes to a repository's space must be worth reading later."""

import re

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.inference.embedder import Embedder
from thoughtkeep.language.remarks import READ_CHARACTERS
from thoughtkeep.language.sentences import split_sentences
from thoughtkeep.memory.capture.judges import holds

MIN_LETTERS = 6
MOST_SENTENCES = 4
MIN_DUMP_LINES = 3
DUMP_SHARE = 0.7

_LETTER = re.compile(r"[^\W\d_\x00-\u024f]")
_OUTPUT_LINE = re.compile(
    r"""(?x)
    Traceback\ \( | File\ ".*",\ line\ \d | at\ \S.*:(?:line\ )?\d++\)?$              # stack traces
    | [-dl][-rwxst]{9} | total\ \d++$ | [\w.-]*+(?:/[\w.-]++)++$                     # listings
    | diff\ --git | index\ [0-9a-f]{7} | @@\ | (?:\+\+\+|---)\ \S | [+-](?!\ \S)     # diffs
    | \[?\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d:\d\d | \[?(?:DEBUG|INFO|WARN|ERROR)\b         # logs
    | npm\ (?:ERR|WARN) | [\w./\\-]++:\d++:                                          # npm, grep
    | \S++\ (?:PASSED|FAILED)\b | (?:PASS|FAIL)(?:ED)?\ | [=_]{5}                    # test runs
    """
)
_DATA = re.compile(
    r"""(?s)(?:\[\s*+)?\{\s*+"[^"]*+"\s*+:.*[}\]]|<(?:tool_|function_|system-|\?xml|!DOCTYPE).*"""
)


def refuse_noise(text: str, embedder: Embedder | None = None) -> None:
    """Refuse self-talk, bare status reports and raw tool output, and say which it was."""
    if reason := _noise(text.strip(), embedder):
        raise Invalid(
            f"Not stored: {reason}. State what was learned, so that it makes sense in a later session.",
            code="low_signal",
        )


def _noise(text: str, embedder: Embedder | None) -> str | None:
    if _is_dump(text):
        return "this is raw tool output"
    opening = text[:READ_CHARACTERS]
    # The judge has seen only English and German, so it has no say over another script.
    if len(_LETTER.findall(opening)) >= MIN_LETTERS:
        return None
    # A report may lead up to its lesson.
    sentences = [each.text for each in split_sentences(opening)[1:MOST_SENTENCES]]
    if holds(embedder, "worth", opening) or any(holds(embedder, "told", each) for each in sentences):
        return None
    return "this reads as self-talk or a status report"


def _is_dump(text: str) -> bool:
    if _DATA.fullmatch(text) or text.startswith("Traceback (most recent call last)"):
        return True
    lines = [line.strip()[:200] for line in text.splitlines() if line.strip()]
    output = sum(bool(_OUTPUT_LINE.match(line)) for line in lines)
    return len(lines) >= MIN_DUMP_LINES and output >= DUMP_SHARE * len(lines)
