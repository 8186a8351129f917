"""Choose and word the lines of a context, within a budget of tokens. Pure."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from textwrap import shorten
from typing import NamedTuple
from uuid import UUID

from thoughtkeep.features.coding.repository import MemoryType

MAX_LINES = 20
SHARES: dict[MemoryType, float] = {"insight": 0.5, "procedure": 0.3, "heuristic": 0.2}
LONGEST_LINE = 200
SHORTEST_LINE = 80

_PIECE = re.compile(r"[A-Za-z]{1,7}|[0-9]{1,3}|\n|[^\x00-\x7f]|[^\sA-Za-z0-9]")
_MARKUP = re.compile(r"```\w*|\*\*|^\s*(?:#+|[-*>|])\s", re.MULTILINE)


class Candidate(NamedTuple):
    """A memory that could have a line. `label` names the layer that it comes from."""

    id: UUID
    type: MemoryType
    text: str
    label: str | None = None


def count_tokens(text: str) -> int:
    """An estimate that errs high, since every model has a tokenizer of its own."""
    pieces = sum(1 if piece.isascii() else len(piece.encode()) - 1 for piece in _PIECE.findall(text))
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


def choose_lines(candidates: Sequence[Candidate], max_tokens: int) -> dict[str, Candidate]:
    """Up to 20 distinct lines with their memories, by type. The candidates come best first."""
    ranked = _by_share(candidates)
    # Lines are shortened before any is dropped.
    for width in (LONGEST_LINE, (LONGEST_LINE + SHORTEST_LINE) // 2, SHORTEST_LINE):
        lines = _distinct_lines(ranked, width)
        kept = fit(lines, max_tokens)
        if len(kept) == len(lines):
            break
    order = [*SHARES, "observation"]
    return {line: lines[line] for line in sorted(kept, key=lambda line: order.index(lines[line].type))}


def _by_share(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Interleave the types so that any opening stretch holds about their shares, observations last."""
    distinct: dict[str, Candidate] = {}
    for candidate in candidates:
        distinct.setdefault(" ".join(candidate.text[: 4 * LONGEST_LINE].casefold().split()), candidate)
    turns = [
        (place / share, candidate)
        for name, share in SHARES.items()
        for place, candidate in enumerate(each for each in distinct.values() if each.type == name)
    ]
    ranked = [candidate for _, candidate in sorted(turns, key=lambda turn: turn[0])]
    return ranked + [each for each in distinct.values() if each.type not in SHARES]


def _distinct_lines(ranked: Sequence[Candidate], width: int) -> dict[str, Candidate]:
    lines: dict[str, Candidate] = {}
    seen = set()
    for candidate in ranked:
        words = one_liner(candidate.text, width)
        if words.casefold() not in seen:
            seen.add(words.casefold())
            label = f"({one_liner(candidate.label, SHORTEST_LINE)}) " if candidate.label else ""
            lines[f"[{candidate.type[0].upper()}] {label}{words}"] = candidate
        if len(lines) == MAX_LINES:
            break
    return lines
