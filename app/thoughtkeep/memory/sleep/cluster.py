"""Keep each space's communities, their members and their bundles in step with its entity graph."""

from collections import defaultdict
from collections.abc import Sequence
from uuid import UUID

from thoughtkeep.core.store.database import Row
from thoughtkeep.memory.sleep.night import Counts, Night, once_a_night
from thoughtkeep.memory.sleep.outline import DOMAIN, LEAF, ROOT, KnownEntity, Outline, outline_space
from thoughtkeep.memory.sleep.reconcile import reconcile
from thoughtkeep.memory.sleep.survey import survey_spaces


@once_a_night
async def outline_spaces(night: Night) -> dict[UUID, Outline]:
    """The root that each space should have."""
    surveys = await survey_spaces(night)
    async with night.transaction() as db:
        communities = await db.all(
            """
            SELECT id, space_id, level, parent_id,
                   ARRAY(SELECT entity_id::text FROM community_entity WHERE community_id = c.id) AS entities
            FROM community c ORDER BY id
            """
        )
    by_space = defaultdict(list)
    for row in communities:
        by_space[row.space_id].append(row)
    roots = {}
    for space_id, survey in surveys.items():
        if root := await night.tenant.runtime.in_background(
            outline_space, survey, _known(by_space[space_id])
        ):
            roots[space_id] = root
    return roots


async def cluster(night: Night) -> Counts:
    """A community that did not change is not written to."""
    roots = await outline_spaces(night)
    rows = [
        (each.id, space_id, each.level, parent_id, len(each.thoughts))
        for space_id, root in roots.items()
        for each, parent_id in root.walk()
    ]
    outlines = [each for root in roots.values() for each, _ in root.walk()]
    leaves = [each for each in outlines if each.level == LEAF]
    entities = ((UUID(entity), leaf.id) for leaf in leaves for entity in leaf.entities)
    thoughts = ((thought, leaf.id) for leaf in leaves for thought in leaf.thoughts)
    bundles = ((each.id, rank, thought) for each in outlines for rank, thought in enumerate(each.bundle, 1))
    counts = Counts()
    async with night.linking() as db:
        counts["changed"] = await reconcile(
            db, "community", ["id"], ["space_id", "level", "parent_id", "thoughts"], rows, owner="community"
        )
        counts["entities_placed"] = await reconcile(
            db, "community_entity", ["entity_id"], ["community_id"], entities, owner="entity"
        )
        counts["thoughts_placed"] = await reconcile(
            db, "community_thought", ["thought_id"], ["community_id"], thoughts, owner="thought"
        )
        counts["bundled"] = await reconcile(
            db, "community_bundle", ["community_id", "rank"], ["thought_id"], bundles, owner="community"
        )
    return counts


def _known(communities: Sequence[Row]) -> KnownEntity:
    members: dict[UUID, set[str]] = defaultdict(set)
    for row in communities:
        members[row.id].update(row.entities)
        members[row.parent_id].update(row.entities)
    return {
        level: {row.id: frozenset(members[row.id]) for row in communities if row.level == level}
        for level in (ROOT, DOMAIN, LEAF)
    }
