"""Work out a space's tree of communities from its survey. Nothing here touches the database."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import chain, islice, zip_longest
from uuid import UUID, uuid4

from thoughtkeep.memory.sleep.partition import Group, divide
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

    id: UUID
    parent_id: UUID | None
    level: int
    thoughts: int
    """How many are at home here: a thought has one leaf."""
    names: list[UUID]
    """The entities that say most about it."""
    quotes: list[UUID]
    """The thoughts to write its summary from. Unlike the bundle, they do not change with the clock."""
    bundle: list[UUID]


@dataclass
class Grouping:
    """Communities of one space, and the leaves of its entities and thoughts."""

    outlines: list[Outline] = field(default_factory=list)
    entities: dict[UUID, UUID] = field(default_factory=dict)
    thoughts: dict[UUID, UUID] = field(default_factory=dict)
    replaces: list[UUID] = field(default_factory=list)
    """The communities, entities and thoughts that it speaks for. Those of them that it leaves out go."""


def outline_space(survey: Survey, known: KnownEntity) -> Grouping:
    """There is no community while no entity has company or comes up twice."""
    divided = divide(survey.graph(), known[DOMAIN].values(), known[LEAF].values())
    kept = (
        [leaf for leaf in leaves if len(leaf) > 1 or survey.mentions[UUID(min(leaf))] > 1]
        for leaves in divided
    )
    domains = {Group().union(*leaves): leaves for leaves in kept if leaves}
    if not domains:
        return Grouping()
    root_id = next(iter(known[ROOT]), uuid4())
    domain_ids, leaf_ids = _ids(list(domains), known[DOMAIN]), _ids([*chain(*domains.values())], known[LEAF])
    leaf_of = {UUID(node): leaf_id for leaf, leaf_id in leaf_ids.items() for node in leaf}
    fits, homes = place_thoughts(survey, leaf_of)
    sizes, parents, below = Counter(homes.values()), [], []
    for domain, leaves in domains.items():
        children = [
            leaf_outline(id_, domain_ids[domain], sizes[id_], map(UUID, leaf), fits[id_], survey)
            for leaf in leaves
            for id_ in [leaf_ids[leaf]]
        ]
        size = sum(child.thoughts for child in children)
        parents.append(parent_outline(domain_ids[domain], root_id, size, children))
        below += children
    return Grouping([parent_outline(root_id, None, len(homes), parents), *parents, *below], leaf_of, homes)


def place_thoughts(
    survey: Survey, leaf_of: Mapping[UUID, UUID]
) -> tuple[dict[UUID, dict[UUID, float]], dict[UUID, UUID]]:
    """For each leaf, how well each thought that touches it speaks for it; and each thought's home."""
    fits: dict[UUID, dict[UUID, float]] = defaultdict(dict)
    homes = {}
    for thought, facts in survey.thoughts.items():
        placed = sorted(entity for entity in facts.entities if entity in leaf_of)
        pull: dict[UUID, float] = defaultdict(float)
        for entity in placed:
            pull[leaf_of[entity]] += survey.specificity(entity)
        for leaf, touched in Counter(map(leaf_of.__getitem__, placed)).items():
            fits[leaf][thought] = touched / math.sqrt(len(placed))
        if pull:
            homes[thought] = max(pull, key=pull.__getitem__)
    return fits, homes


def leaf_outline(
    leaf_id: UUID,
    domain_id: UUID,
    size: int,
    entities: Iterable[UUID],
    fit: Mapping[UUID, float],
    survey: Survey,
) -> Outline:
    facts = survey.thoughts
    return Outline(
        leaf_id,
        domain_id,
        LEAF,
        size,
        nlargest(NAMES, entities, key=lambda e: (survey.mentions[e], e)),
        nlargest(QUOTES, fit, key=lambda t: (fit[t] * facts[t].importance, facts[t].seq)),
        nlargest(BUNDLE_SIZE, fit, key=lambda t: (fit[t] * facts[t].worth, facts[t].seq)),
    )


def parent_outline(own_id: UUID, parent_id: UUID | None, size: int, children: Iterable[Outline]) -> Outline:
    """A parent takes from its children in turn, the largest first, so that it speaks for all of them."""
    ordered = sorted(children, key=lambda child: (-child.thoughts, child.names))
    return Outline(
        own_id,
        parent_id,
        DOMAIN if parent_id else ROOT,
        size,
        _in_turn([child.names for child in ordered], NAMES),
        _in_turn([child.quotes for child in ordered], QUOTES),
        _in_turn([child.bundle for child in ordered], BUNDLE_SIZE),
    )


def _in_turn(rankings: Sequence[Sequence[UUID]], count: int) -> list[UUID]:
    return list(islice(dict.fromkeys(filter(None, chain(*zip_longest(*rankings)))), count))


def _ids(groups: Sequence[Group], known: Mapping[UUID, Group]) -> dict[Group, UUID]:
    """Hand each known id to the community that is most like the one that had it."""
    known_by_entity = {entity: known_id for known_id, group in known.items() for entity in group}
    matches = [
        (shared / (len(known[known_id]) + len(group) - shared), known_id, position)
        for position, group in enumerate(groups)
        for known_id, shared in Counter(map(known_by_entity.get, group)).items()
        if known_id is not None
    ]
    ids, taken = {group: uuid4() for group in groups}, set[UUID | int]()
    for likeness, known_id, position in sorted(matches, reverse=True):
        if likeness >= SAME_COMMUNITY and taken.isdisjoint((known_id, position)):
            ids[groups[position]] = known_id
            taken.update((known_id, position))
    return ids
