"""A space's known entities: finding their names in any letter case, and deciding whom a name means."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple
from uuid import UUID, uuid4

from thoughtkeep.language.wordlists import word_set
from thoughtkeep.language.words import fold, stop_words
from thoughtkeep.memory.graph.names.cues import announces_person, opens_sentence
from thoughtkeep.memory.graph.names.found import FoundName, Word, anchor, name_key
from thoughtkeep.memory.graph.names.lists import ORDINARY_TECHNOLOGIES
from thoughtkeep.memory.graph.names.ties import Tie

_WITHIN_A_NAME = re.compile(r"[ \t.&'’:_-]{1,3}")
_TITLES = word_set("mr mrs ms miss dr prof professor aunt uncle herr frau hr fr tante onkel")
# Somebody who went by a first name in so many thoughts is not the next stranger who shares it.
FAMILIAR = 3


@dataclass(slots=True, eq=False)
class KnownEntity:
    """An entity, with those of its names that the texts at hand may hold."""

    id: UUID
    label: str
    type: str
    edited: bool = False
    changed: bool = False
    """It is new, or has a new label or type."""
    aliases: dict[str, str] = field(default_factory=dict)
    given: set[str] = field(default_factory=set)
    added: set[str] = field(default_factory=set)
    ties: set[Tie] = field(default_factory=set)
    mentions: int = 0
    """Counted no further than `FAMILIAR` matters."""

    @property
    def close(self) -> bool:
        return any(tie.close for tie in self.ties)

    def may_have(self, tie: Tie | None) -> bool:
        return tie is None or tie in self.ties or not any(map(tie.excludes, self.ties))


class Clue(NamedTuple):
    """What a thought tells of whom one of its names means."""

    tie: Tie | None = None
    meant_before: UUID | None = None
    """When the thought was last read, or by the user's merge."""


class Register:
    """The entities of one space. It grows as names are resolved, so a batch knows its own."""

    def __init__(self) -> None:
        self.entities: dict[UUID, KnownEntity] = {}
        self._anchored: dict[str, dict[str, list[KnownEntity]]] = defaultdict(dict)

    def add(self, entity: KnownEntity, alias: str, *, given: bool = False) -> None:
        """Note that an entity goes by a name."""
        key = name_key(alias)
        entity = self.entities.setdefault(entity.id, entity)
        entity.aliases[key] = alias
        if given:
            entity.given.add(key)
        self._anchored[anchor(key)].setdefault(key, []).append(entity)

    def names_in(
        self, prose: str, words: Sequence[Word], language: str, ordinary: Set[str]
    ) -> Iterator[FoundName]:
        """Yield the known names in a text. `ordinary` holds words that are mostly no names."""
        for index, word in enumerate(words):
            for key, (entity, *_) in self._anchored.get(word.folded, {}).items():
                run = words[index : index + key.count(" ") + 1]
                if not _spells(prose, run, key, entity.aliases[key]):
                    continue
                if " " in key or _meant(prose, words, index, entity, language, ordinary):
                    yield FoundName(entity.aliases[key], entity.type, word.start, run[-1].stop)

    def first_names_in(
        self, prose: str, words: Sequence[Word], language: str, ordinary: Set[str]
    ) -> Iterator[FoundName]:
        """Yield the first names of people who are known only by their full names."""
        for index, word in enumerate(words):
            people = self._called(word.folded)
            if people and _meant(prose, words, index, people[0], language, ordinary):
                yield FoundName(prose[word.start : word.stop].title(), "person", word.start, word.stop)

    def resolve(self, names: Sequence[FoundName], clues: Mapping[str, Clue]) -> dict[str, KnownEntity]:
        """Return the entity that each name of one thought means, by key, making those that are new."""
        resolved: dict[str, KnownEntity] = {}
        named = {name_key(name.label): name for name in reversed(names)}
        full = [key for key, name in named.items() if name.type == "person" and " " in key]
        for key in sorted(named, key=lambda key: " " not in key):
            name, clue = named[key], clues[key]
            here = [resolved[other] for other in full if other in resolved and key in other.split()]
            if " " in key:
                namesakes = sum(anchor(other) == anchor(key) for other in full)
                entity = self._by_full_name(key, name, clue.tie, alone=namesakes == 1)
            else:
                same = len(here) == 1 and not (clue.tie and clue.tie.close)
                entity = here[0] if same else self._by_short_name(key, name, clue)
            entity = entity or KnownEntity(uuid4(), name.label, name.type, changed=True)
            if key not in entity.aliases:
                self.add(entity, name.label)
                entity.added.add(key)
            entity.ties.update(filter(None, [clue.tie]))
            entity.mentions += 1
            resolved[key] = entity
        return resolved

    def bearers(self, key: str) -> list[KnownEntity]:
        """Return every entity that a name could mean."""
        return self._exactly(key) + self._called(key)

    def _exactly(self, key: str) -> list[KnownEntity]:
        return self._anchored.get(anchor(key), {}).get(key, [])

    def _called(self, first_name: str) -> list[KnownEntity]:
        """The people whose full name begins so."""
        if first_name in _TITLES:
            return []
        named = self._anchored.get(first_name, {})
        people = (entity for key in named if " " in key for entity in named[key] if entity.type == "person")
        return list(dict.fromkeys(people))

    def _by_full_name(self, key: str, name: FoundName, tie: Tie | None, *, alone: bool) -> KnownEntity | None:
        if exact := self._exactly(key):
            return exact[0]
        first = anchor(key)
        if name.type != "person" or not alone or first in _TITLES or self._called(first):
            return None
        # The only "Priya" so far turns out to be Priya Raman. But one who is introduced is somebody new.
        for entity in self._exactly(first):
            fits = tie in entity.ties if tie else not entity.close and entity.mentions < FAMILIAR
            if fits and entity.type == "person" and name_key(entity.label) == first and not entity.edited:
                entity.label, entity.changed = name.label, True
                return entity
        return None

    def _by_short_name(self, key: str, name: FoundName, clue: Clue) -> KnownEntity | None:
        exact, people, tie = self._exactly(key), self._called(key), clue.tie
        bare = [each for each in exact if each not in people and each.may_have(tie)]
        # Somebody close is not taken for a person whom the notes know otherwise, or only by a full name.
        close = bool(tie and tie.close)
        choices = (
            [each for each in (*exact, *people) if tie in each.ties],
            [each for each in exact if key in each.given],
            [each for each in bare if each.close],
            [each for each in exact if each.id == clue.meant_before and not (close and each.ties)],
            bare,
        )
        if chosen := next(filter(None, choices), None):
            return chosen[0]
        people = [each for each in people if each.may_have(tie) and not close]
        people = [each for each in people if each.close] or people
        # Once there are two Annas, "Anna" is neither: it becomes an entity of its own.
        return people[0] if len(people) == 1 and (exact or name.type != "place") else None


def _spells(prose: str, run: Sequence[Word], key: str, alias: str) -> bool:
    """Between its words a name may have its own punctuation, or that which is usual in names."""
    if " ".join(word.folded for word in run) != key:
        return False
    return fold(prose[run[0].start : run[-1].stop]) in fold(alias) or all(
        _WITHIN_A_NAME.fullmatch(prose, one.stop, other.start) for one, other in pairwise(run)
    )


def _meant(
    prose: str, words: Sequence[Word], index: int, entity: KnownEntity, language: str, ordinary: Set[str]
) -> bool:
    """Tell "Mark" from "mark as done". A name that the user gave is taken at its word."""
    word = words[index]
    function_word = word.folded in stop_words(language)
    common = word.folded in ordinary or word.folded.title() in ORDINARY_TECHNOLOGIES
    if not function_word and (not common or word.folded in entity.given):
        return True
    if prose[word.start].isupper():
        return not opens_sentence(prose, word.start) and len(word.folded) > 1
    return (
        not function_word
        and entity.type == "person"
        and index > 0
        and announces_person(words[index - 1].folded)
    )
