"""Fit a few changes into a space's communities, from the top thoughts of the leaves that they touch."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from uuid import UUID, uuid4

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.memory.sleep.night import Night
from thoughtkeep.memory.sleep.outline import (
    BUNDLE_SIZE,
    DOMAIN,
    LEAF,
    ROOT,
    Grouping,
    Outline,
    leaf_outline,
    parent_outline,
    place_thoughts,
)
from thoughtkeep.memory.sleep.partition import HUB_MIN_NEIGHBOURS, group_newcomers
from thoughtkeep.memory.sleep.survey import Survey, survey_thoughts

MOST_CHECKED = 100

# An entity that had no leaf may get one now, and then its earlier thoughts get a home too.
_MOVING = """
    SELECT id FROM thought WHERE id = ANY(:ids)
    UNION SELECT m.thought_id FROM (
      SELECT id FROM entity WHERE id = ANY(:ids)
      UNION SELECT entity_id FROM mention WHERE thought_id = ANY(:ids)
    ) e, LATERAL (SELECT thought_id FROM mention WHERE entity_id = e.id OFFSET 0) m
    WHERE NOT EXISTS (SELECT FROM community_entity WHERE entity_id = e.id OFFSET 0)
"""
_TOUCHED = """
    SELECT community_id FROM community_entity
    WHERE entity_id = ANY(:ids::uuid[] || ARRAY(SELECT entity_id FROM mention WHERE thought_id = ANY(:ids)))
    UNION SELECT community_id FROM community_thought WHERE thought_id = ANY(:ids)
    UNION SELECT community_id FROM community_bundle WHERE thought_id = ANY(:ids)
    UNION SELECT community_id FROM summary_source WHERE thought_id = ANY(:ids)
    UNION SELECT id FROM community WHERE id = ANY(:ids)
"""
# `spare` fills a bundle that has lost some of its thoughts.
_LEAVES = f"""
    SELECT id, (SELECT count(*) FROM community_thought WHERE community_id = c.id) AS size,
      ARRAY(SELECT thought_id FROM community_thought WHERE community_id = c.id AND thought_id <> ALL(:moving)
            LIMIT {BUNDLE_SIZE}) AS spare
    FROM unnest(:ids::uuid[]) c (id)
"""
# Mentions are counted as a survey counts them, unless they are so many that a few hidden ones do not matter.
_ENTITIES = f"""
    SELECT id, (SELECT community_id FROM community_entity WHERE entity_id = e.id) AS leaf_id,
      CASE WHEN stored > {MOST_CHECKED} THEN stored ELSE (
        SELECT count(*) FROM mention m WHERE entity_id = e.id
          AND EXISTS (SELECT FROM live_thought WHERE id = m.thought_id AND origin <> 'sleep' OFFSET 0)
      ) END AS mentions
    FROM unnest(:ids::uuid[]) e (id),
      LATERAL (SELECT count(*) AS stored FROM mention WHERE entity_id = e.id) c
"""
# A parent draws on no more children than its bundle has places.
_LARGEST_CHILDREN = f"""
    SELECT child.id FROM unnest(:parents::uuid[]) parent (id), LATERAL (
      SELECT id FROM community WHERE parent_id = parent.id AND id <> ALL(:others)
      ORDER BY thoughts DESC, names LIMIT {BUNDLE_SIZE}) child
"""
# That is where a regrouping puts the small groups that are tied to nothing.
_WIDEST_DOMAIN = f"""
    SELECT parent_id FROM community WHERE space_id = :space AND level = {LEAF}
    GROUP BY parent_id ORDER BY count(*) DESC, parent_id LIMIT 1
"""


async def load_outlines(db: Db, community_ids: Iterable[UUID | None]) -> dict[UUID, Outline]:
    rows = await db.all(
        """
        SELECT id, parent_id, level, thoughts, names, quotes,
          ARRAY(SELECT thought_id FROM community_bundle WHERE community_id = c.id ORDER BY rank)
        FROM community c WHERE id = ANY(:ids)
        """,
        ids=list(community_ids),
    )
    return {row.id: Outline(*row) for row in rows}


async def amend(night: Night, root: Row, changed: Sequence[UUID]) -> Grouping:
    """No entity changes its leaf, and no leaf its domain: that waits for the next regrouping."""
    async with night.transaction() as db:
        moving = await db.column(_MOVING, ids=changed)
        old = await load_outlines(db, await db.column(_TOUCHED, ids=[*changed, *moving]))
        leaves = await db.all(_LEAVES, ids=[each for each in old if old[each].level == LEAF], moving=moving)
        left = await db.column(
            "SELECT community_id FROM community_thought WHERE thought_id = ANY(:ids)", ids=moving
        )
        widest = await db.value(_WIDEST_DOMAIN, space=root.space_id)
    sample = (each for leaf in leaves for each in (*old[leaf.id].quotes, *old[leaf.id].bundle, *leaf.spare))
    survey = await survey_thoughts(night, {*moving, *sample})
    async with night.transaction() as db:
        entities = await db.all(
            _ENTITIES, ids=list({*survey.mentions, *(name for leaf in leaves for name in old[leaf.id].names)})
        )
    survey.size = max(root.thoughts, survey.size)
    survey.mentions |= {row.id: row.mentions for row in entities}
    leaf_of = {row.id: row.leaf_id for row in entities if row.leaf_id}
    sizes = Counter({leaf.id: leaf.size for leaf in leaves}) - Counter(left)
    grouping = await night.tenant.runtime.in_background(
        _amend_leaves, survey, moving, leaf_of, old, sizes, widest
    )
    async with night.transaction() as db:
        domains = {each.parent_id for each in (*old.values(), *grouping.outlines) if each.level == LEAF}
        old |= await load_outlines(db, {root.id, *domains})
        parents = [each for each in old if old[each].level != LEAF]
        others = await load_outlines(
            db, await db.column(_LARGEST_CHILDREN, parents=parents, others=list(old))
        )
    for level in (DOMAIN, ROOT):
        grouping.outlines += _amend_parents(level, old.values(), grouping.outlines, others.values())
    grouping.replaces = [*old, *moving]
    return grouping


def _amend_leaves(
    survey: Survey,
    moving: Sequence[UUID],
    leaf_of: dict[UUID, UUID],
    old: Mapping[UUID, Outline],
    sizes: Counter[UUID],
    widest: UUID,
) -> Grouping:
    leaves = {each.id: each for each in old.values() if each.level == LEAF}
    domain_of = {each.id: each.parent_id or widest for each in leaves.values()}
    named = {
        entity for each in moving if each in survey.thoughts for entity in survey.thoughts[each].entities
    }
    hubs = {
        name for name, *more in (each.names for each in leaves.values() if each.names)
        if not more and survey.mentions[name] >= HUB_MIN_NEIGHBOURS
    }  # fmt: skip
    settled = {str(each): leaf for each, leaf in leaf_of.items() if leaf in leaves and each not in hubs}
    placed: dict[UUID, UUID] = {}
    for group, closest, joins in group_newcomers(
        survey.graph(), {*map(str, named - leaf_of.keys())}, settled
    ):
        if closest and joins:
            placed |= dict.fromkeys(map(UUID, group), closest)
        elif len(group) > 1 or survey.mentions[UUID(min(group))] > 1:
            placed |= dict.fromkeys(map(UUID, group), leaf_id := uuid4())
            domain_of[leaf_id] = domain_of[closest] if closest else widest
    members = defaultdict(list)
    for entity, leaf_id in (leaf_of | placed).items():
        members[leaf_id].append(entity)
    fits, homes = place_thoughts(survey, leaf_of | placed)
    homes = {each: homes[each] for each in moving if each in homes}
    sizes += Counter(homes.values())
    outlines = [
        leaf_outline(each, domain_id, sizes[each], members[each], fits[each], survey)
        for each, domain_id in domain_of.items()
        if fits[each]
    ]
    return Grouping(outlines, placed, homes)


def _amend_parents(
    level: int, old: Collection[Outline], new: Sequence[Outline], others: Collection[Outline]
) -> list[Outline]:
    """The touched communities of one level, from their touched children and the largest of the others."""
    parents = []
    for parent in (each for each in old if each.level == level):
        were, are, rest = (
            [each for each in some if each.parent_id == parent.id] for some in (old, new, others)
        )
        size = parent.thoughts + sum(each.thoughts for each in are) - sum(each.thoughts for each in were)
        if children := [*are, *rest]:
            parents.append(parent_outline(parent.id, parent.parent_id, size, children))
    return parents
