"""Work out a space's tree of communities from its survey. Nothing here touches the database."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import chain, islice, zip_longest
from uuid import UUID, uuid4

from thoughtkeep.memory.sleep.partition import Group, build_graph, divide
from thoughtkeep.memory.sleep.survey import Survey

ROOT, DOMAIN, LEAF = 0, 1, 2

BUNDLE_SIZE = 20
NAMES = 8
QUOTES = 8
# A community keeps its id while it keeps this share (Jaccard) of its entities.
SAME_COMMUNITY = 1 / 3

KnownEntity = Mapping[int, Mapping[UUID, Group]]
"""The communities that a space has now: for each level, the entities of each id."""


@dataclass
class Outline:
    """A community as it should be."""

    level: int
    entities: Group
    thoughts: list[UUID]
    """Those that are at home here: a thought has one leaf."""
    names: list[UUID]
    """The entities that say most about it."""
    quotes: list[UUID]
    """The thoughts to write its summary from. Unlike the bundle, they do not change with the clock."""
    bundle: list[UUID]
    children: list["Outline"] = field(default_factory=list)
    id: UUID = field(default_factory=uuid4)

    def walk(self, parent_id: UUID | None = None) -> Iterator[tuple["Outline", UUID | None]]:
        """This community and all below it, each with its parent's id."""
        yield self, parent_id
        for child in self.children:
            yield from child.walk(self.id)


def outline_space(survey: Survey, known: KnownEntity) -> Outline | None:
    """The root, or None while no entity has company or comes up twice."""
    entity_of = {str(entity): entity for entity in survey.mentions}
    ties = ((str(source), str(target), math.log1p(count)) for (source, target), count in survey.ties.items())
    divided = divide(build_graph(entity_of, ties), known[DOMAIN].values(), known[LEAF].values())
    domains = [
        [leaf for leaf in leaves if len(leaf) > 1 or len(survey.mentions[entity_of[min(leaf)]]) > 1]
        for leaves in divided
    ]
    fits, homes = _place_thoughts(
        survey, {entity_of[node]: leaf for leaf in chain(*domains) for node in leaf}
    )

    def leaf_outline(leaf: Group) -> Outline:
        fit, facts = fits[leaf], survey.thoughts
        return Outline(
            LEAF,
            leaf,
            homes[leaf],
            nlargest(NAMES, map(entity_of.__getitem__, leaf), key=lambda e: (len(survey.mentions[e]), e)),
            nlargest(QUOTES, fit, key=lambda t: (fit[t] * facts[t].importance, facts[t].seq)),
            nlargest(BUNDLE_SIZE, fit, key=lambda t: (fit[t] * facts[t].worth, facts[t].seq)),
        )

    if not any(domains):
        return None
    root = _parent(ROOT, [_parent(DOMAIN, map(leaf_outline, leaves)) for leaves in domains if leaves])
    for level in (DOMAIN, LEAF):
        _keep_ids([each for each, _ in root.walk() if each.level == level], known[level])
    root.id = next(iter(known[ROOT]), root.id)
    return root


def _place_thoughts(
    survey: Survey, leaf_of: Mapping[UUID, Group]
) -> tuple[dict[Group, dict[UUID, float]], dict[Group, list[UUID]]]:
    """How well each thought speaks for each leaf that it touches, and the thoughts at home in each."""
    fits: dict[Group, dict[UUID, float]] = defaultdict(dict)
    homes = defaultdict(list)
    for thought, facts in survey.thoughts.items():
        placed = sorted(entity for entity in facts.entities if entity in leaf_of)
        pull: dict[Group, float] = defaultdict(float)
        for entity in placed:
            pull[leaf_of[entity]] += survey.specificity[entity]
        for leaf, touched in Counter(map(leaf_of.__getitem__, placed)).items():
            fits[leaf][thought] = touched / math.sqrt(len(placed))
        if pull:
            homes[max(pull, key=pull.__getitem__)].append(thought)
    return fits, homes


def _parent(level: int, children: Iterable[Outline]) -> Outline:
    """A parent takes from its children in turn, the largest first, so that it speaks for all of them."""
    ordered = sorted(children, key=lambda child: (-len(child.thoughts), min(child.entities)))
    return Outline(
        level,
        frozenset().union(*(child.entities for child in ordered)),
        [thought for child in ordered for thought in child.thoughts],
        _in_turn([child.names for child in ordered], NAMES),
        _in_turn([child.quotes for child in ordered], QUOTES),
        _in_turn([child.bundle for child in ordered], BUNDLE_SIZE),
        ordered,
    )


def _in_turn(rankings: Sequence[Sequence[UUID]], count: int) -> list[UUID]:
    return list(islice(dict.fromkeys(filter(None, chain(*zip_longest(*rankings)))), count))


def _keep_ids(outlines: Sequence[Outline], known: Mapping[UUID, Group]) -> None:
    """Hand each known id to the community that is most like the one that had it."""
    known_by_entity = {entity: known_id for known_id, group in known.items() for entity in group}
    matches = [
        (shared / (len(known[known_id]) + len(outline.entities) - shared), known_id, position)
        for position, outline in enumerate(outlines)
        for known_id, shared in Counter(map(known_by_entity.get, outline.entities)).items()
        if known_id is not None
    ]
    taken: set[UUID | int] = set()
    for likeness, known_id, position in sorted(matches, reverse=True):
        if likeness >= SAME_COMMUNITY and taken.isdisjoint((known_id, position)):
            outlines[position].id = known_id
            taken.update((known_id, position))
