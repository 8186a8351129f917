"""Choose and word the lines of a context, within a budget of tokens. Pure."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from textwrap import shorten
from typing import NamedTuple
from uuid import UUID

from thoughtkeep.features.coding.repository import MemoryType

MAX_LINES = 20
SHARES: dict[MemoryType, float] = {"insight": 0.5, "procedure": 0.3, "heuristic": 0.2}
# Of an opening's spare room, while what the user said still waits. With none, forty old rules would keep out
# all that was learned since; with all, a busy week's notes would keep out the rules.
SHARE_OF_LEARNED = 0.5
LONGEST_LINE = 200
LONGEST_WHOLE = 600
LONGEST_LABEL = 80
# The latest account is worth more than any line but the first few.
ACCOUNT_PLACE = 5
ACCOUNT_SOURCE = "where work stopped"
# A lesson's source goes on with the request that led to it, since a like request will need it again.
ASKED = "when asked "
RULE_FILES = ("claude.md", "agents.md", "gemini.md")

_PIECE = re.compile(r"[A-Za-z]{1,7}|[0-9]{1,3}|\n|[^\x00-\x7f]|[^\sA-Za-z0-9]")
_MARKUP = re.compile(r"```\w*|\*\*|^\s*(?:#+|[-*>|])\s", re.MULTILINE)


class Rank(IntEnum):
    """Where a memory comes from, in the order in which the context gives them room."""

    TOLD = 0
    LEARNED = 1
    ACCOUNT = 2
    FILE = 3


class Candidate(NamedTuple):
    """A memory that could have a line. `label` names the layer that it comes from."""

    id: UUID
    type: MemoryType
    text: str
    label: str | None = None
    rank: Rank = Rank.LEARNED


def count_tokens(text: str) -> int:
    """An estimate that errs high, since every model has a tokenizer of its own."""
    # A character past ASCII is a piece of its own, and counts for each of its bytes but one.
    wide = len(text) - len(text.encode("ascii", "ignore"))
    pieces = len(_PIECE.findall(text)) + len(text.encode()) - len(text) - wide
    return max(pieces, math.ceil(len(text) / 4))


def one_liner(text: str, width: int = LONGEST_LINE) -> str:
    """A text's opening on one line, so that no memory can pass for two."""
    flat = " ".join(_MARKUP.sub(" ", text[: 4 * width]).split())
    short = shorten(flat, width, placeholder="…", break_on_hyphens=False) if len(flat) > width else flat
    return short if len(short) >= min(len(flat), width // 2) else f"{flat[: width - 1]}…"


def count_line(counts: Mapping[MemoryType, int]) -> str:
    """The context's first line."""
    return "Memory: " + ", ".join(f"{n} {name}{'s' * (n != 1)}" for name, n in counts.items())


def fit(lines: Iterable[str], max_tokens: int) -> list[str]:
    """The lines that fit, taken in order. One that is too long does not keep out a shorter one."""
    kept = []
    for line in lines:
        if (cost := count_tokens(f"{line}\n")) <= max_tokens:
            kept.append(line)
            max_tokens -= cost
    return kept


def is_rule_file(source: str | None) -> bool:
    """Whether a memory was taken from a file that agents load by themselves."""
    return (source or "").rpartition("/")[2].lower() in RULE_FILES


def line_of(candidate: Candidate) -> str:
    """A memory on one line, with the id that the tools take. Only a file's section or an essay is cut."""
    words = one_liner(candidate.text, LONGEST_LINE if candidate.rank == Rank.FILE else LONGEST_WHOLE)
    label = f"({one_liner(candidate.label, LONGEST_LABEL)}) " if candidate.label else ""
    return f"[{candidate.type[0].upper()}] {label}{words} (id {candidate.id})"


def choose_lines(candidates: Sequence[Candidate], max_tokens: int, spare: int = 0) -> dict[str, Candidate]:
    """Up to 20 distinct lines with their memories, by rank. The candidates come best first.

    The `spare` tokens are for the best of what else was told or learned, and never for files.
    """
    told, learned, accounts, files = (
        _by_share([each for each in candidates if each.rank == rank]) for rank in Rank
    )
    ranked = told + learned
    ranked[ACCOUNT_PLACE:ACCOUNT_PLACE] = accounts[:1]
    distinct: dict[str, Candidate] = {}
    for candidate in ranked + files:
        distinct.setdefault(one_liner(candidate.text, LONGEST_WHOLE).casefold(), candidate)
    lines = {line_of(each): each for each in distinct.values()}
    kept = fit(lines, max_tokens)[:MAX_LINES]
    places = {each.id: place for place, each in enumerate(candidates)}
    rest = sorted(lines.keys() - kept, key=lambda line: places[lines[line].id])
    lessons = [line for line in rest if lines[line].rank == Rank.LEARNED]
    favoured = fit(lessons, int(spare * SHARE_OF_LEARNED))
    first = [line for line in rest if lines[line].rank == Rank.TOLD or line in favoured]
    kept += fit(first + [line for line in lessons if line not in favoured], spare)
    return {line: lines[line] for line in sorted(kept, key=lambda line: lines[line].rank)}


def _by_share(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Interleave the types so that any opening stretch holds about their shares, observations last."""
    turns = [
        (place / share, candidate)
        for name, share in SHARES.items()
        for place, candidate in enumerate(each for each in candidates if each.type == name)
    ]
    ranked = [candidate for _, candidate in sorted(turns, key=lambda turn: turn[0])]
    return ranked + [each for each in candidates if each.type not in SHARES]
