"""The search for texts on which a parser's time grows faster than their length, over all of Unicode."""

import pkgutil
import random
import re
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from importlib import import_module
from typing import NamedTuple

from thoughtkeep.core.errors import Invalid

Parser = Callable[[str], object]

PROBE, SHORT, LONG = 1_500, 12_500, 100_000
# Eight times the text may take this many times as long. A quadratic parser takes 64.
GROWTH, TOO_QUICK_TO_JUDGE_SECONDS = 24, 0.25
HOPELESS_SECONDS = 1.0  # For the short text. The long one is then not worth the wait.
_KEPT, _CONFIRMED = 8, 4
_TRIES_FOR_A_PATTERN = 120
_PACKAGES = (
    "cli.hooks",
    "cli.sync",
    "language",
    "memory",
    "features",
    "core.llm",
    "core.fields",
    "server.web",
)
_LITERAL = re.compile(r"\\[a-zA-Z]|\(\?P?<?\w*[>:=!]|([^\W\d]+|[^\w\\])")
_CLASSES = ("a", "A", "1", " ", "\n", "\t", "é")


class Text(NamedTuple):
    """A unit that is repeated to any length. The end is often what makes a pattern fail and try again."""

    start: str
    unit: str
    end: str

    def of(self, length: int) -> str:
        """The text at this length."""
        return (self.start + self.unit * (length // len(self.unit)))[: length - len(self.end)] + self.end


class Growth(NamedTuple):
    """The CPU seconds for a short text and for one eight times as long."""

    long: float
    short: float
    text: Text

    @property
    def linear(self) -> bool:
        """Whether its time is in step with its length, and not absurd."""
        quick = self.long < TOO_QUICK_TO_JUDGE_SECONDS or self.long < GROWTH * self.short
        return quick and self.short < HOPELESS_SECONDS


@cache
def kinds_of_character() -> list[list[str]]:
    """Every character but the surrogates, grouped by all that code is likely to treat differently."""
    kinds: dict[object, list[str]] = {}
    for character in map(chr, range(sys.maxunicode + 1)):
        kind: object = unicodedata.category(character)
        if kind == "Cs":
            continue
        if kind not in ("Cn", "Co"):
            kind = (
                kind,
                min(unicodedata.combining(character), 1),
                unicodedata.east_asian_width(character) == "W",
                len(unicodedata.normalize("NFKD", character)),
                len(character.casefold()),
                character.isspace(),
            )
        kinds.setdefault(kind, []).append(character)
    return list(kinds.values())


def hard_for_patterns(chance: random.Random) -> list[tuple[float, str, Text]]:
    """For each regular expression of ours, the slowest text made of its own literals, slowest first.

    Many only ever see a word or a line, so these are leads for `slowest`, and no faults.
    """
    found = []
    for name, pattern in _patterns():
        literals = sorted(set(filter(None, _LITERAL.findall(pattern.pattern))))
        pieces = [*chance.sample(literals, min(len(literals), 20)), *_CLASSES]
        texts = [Text("", piece, "\0") for piece in pieces]
        texts += [Text(piece, chance.choice(_CLASSES), "\0") for piece in pieces]
        texts += [_random(chance, pieces) for _ in range(_TRIES_FOR_A_PATTERN - len(texts))]
        cost, text = max((seconds(pattern.findall, text.of(PROBE // 3)), text) for text in texts)
        found.append((cost, name, text))
    return sorted(found, reverse=True)


def slowest(
    parse: Parser, leads: Iterable[Text], pieces: Sequence[str], chance: random.Random, budget: float
) -> Growth:
    """Try the leads, then new texts and changes to the slowest so far, for `budget` CPU seconds."""
    seconds(parse, "The first call fills caches.")
    best = sorted(((seconds(parse, text.of(PROBE)), text) for text in leads), reverse=True)[:_KEPT]
    deadline = time.thread_time() + budget
    while time.thread_time() < deadline:
        text = _random(chance, pieces)
        if best and chance.random() < 0.5:
            text = _crossed(chance, chance.choice(best)[1], text)
        best = sorted([*best, (seconds(parse, text.of(PROBE)), text)], reverse=True)[:_KEPT]
    short, text = max((seconds(parse, text.of(SHORT)), text) for _, text in best[:_CONFIRMED])
    return Growth(seconds(parse, text.of(LONG)) if short < HOPELESS_SECONDS else 8 * short, short, text)


def seconds(parse: Parser, text: str) -> float:
    """CPU time, which a busy machine changes little."""
    start = time.thread_time()
    with suppress(Invalid):
        parse(text)
    return time.thread_time() - start


def _random(chance: random.Random, pieces: Sequence[str]) -> Text:
    def run(least: int, most: int) -> str:
        sources = (
            pieces if chance.random() < 0.6 else chance.choice(kinds_of_character())
            for _ in range(chance.randint(least, most))
        )
        return "".join(chance.choice(source)[:40] for source in sources)

    return Text(run(0, 2), run(1, 3), run(0, 1))


def _crossed(chance: random.Random, slow: Text, new: Text) -> Text:
    shorter = slow.unit[1:] or slow.unit
    unit = chance.choice((slow.unit, shorter, shorter + new.unit[0], (slow.unit + new.unit)[:60]))
    return Text(chance.choice((slow.start, new.start)), unit, chance.choice((slow.end, new.end)))


def _patterns() -> Iterator[tuple[str, re.Pattern[str]]]:
    seen: set[re.Pattern[str]] = set()
    for package in (import_module(f"thoughtkeep.{name}") for name in _PACKAGES):
        inside = pkgutil.walk_packages(getattr(package, "__path__", ()), f"{package.__name__}.")
        for module in (package, *(import_module(each.name) for each in inside)):
            for name, value in vars(module).items():
                for pattern in _patterns_in(value, 0 if name.startswith("__") else 3):
                    if pattern not in seen:
                        seen.add(pattern)
                        yield f"{module.__name__}.{name}", pattern


def _patterns_in(value: object, depth: int) -> Iterator[re.Pattern[str]]:
    if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        yield value
    elif depth:
        if is_dataclass(value) and not isinstance(value, type):
            value = [getattr(value, name) for name in value.__dataclass_fields__]
        for each in (
            value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
        ):
            yield from _patterns_in(each, depth - 1)
