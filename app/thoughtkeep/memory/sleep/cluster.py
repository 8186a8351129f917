"""Keep each space's communities, their members and their bundles in step with its entity graph.

A few changes are fitted in. Once they add up to a share of their space it is grouped anew, so over time
that too costs in step with the changes.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.memory.sleep.amend import amend
from thoughtkeep.memory.sleep.changes import load_changes
from thoughtkeep.memory.sleep.night import Counts, Night, once_a_night
from thoughtkeep.memory.sleep.outline import DOMAIN, LEAF, ROOT, Grouping, KnownEntity, outline_space
from thoughtkeep.memory.sleep.reconcile import reconcile
from thoughtkeep.memory.sleep.survey import Survey, survey_thoughts

REGROUP_SHARE = 0.05
# Up to so many thoughts in its communities, grouping a space anew takes no longer than amending it.
SMALL_SPACE = 200

_BY_SPACE = f"""
    SELECT * FROM (
      SELECT space_id, array_agg(id) AS changed, greatest(1, count(*) FILTER (WHERE is_thought)) AS weight
      FROM (
        SELECT space_id, id, true AS is_thought FROM thought WHERE id = ANY(:ids) AND origin <> 'sleep'
        UNION ALL SELECT space_id, id, false FROM entity WHERE id = ANY(:ids)
        UNION ALL SELECT space_id, id, false FROM community WHERE id = ANY(:ids)
      ) subjects GROUP BY space_id
    ) spaces LEFT JOIN (SELECT space_id, id, thoughts, amendments FROM community WHERE level = {ROOT}) root
    USING (space_id)
"""
_ALL_IN_A_SPACE = """
    SELECT ARRAY(SELECT id FROM thought WHERE space_id = :id),
           ARRAY(SELECT id FROM entity WHERE space_id = :id)
"""


class Revision(NamedTuple):
    space_id: UUID
    grouping: Grouping
    amendments: int = 0
    survey: Survey | None = None
    """Of all the space, if it was grouped anew."""


class Revisions(NamedTuple):
    spaces: list[Revision]
    notes: list[int]
    """Of the changes that they answer."""


@once_a_night
async def revise_spaces(night: Night) -> Revisions:
    """What should become of the communities of each space in which something changed."""
    async with night.transaction() as db:
        changes = await load_changes(db, "communities")
        roots = await db.all(_BY_SPACE, ids=changes.subjects) if changes.subjects else []
    revisions = []
    for root in roots:
        amendments = (root.amendments or 0) + root.weight
        if root.id and root.thoughts > max(SMALL_SPACE, amendments / REGROUP_SHARE):
            revisions.append(Revision(root.space_id, await amend(night, root, root.changed), amendments))
        else:
            revisions.append(await _regroup(night, root.space_id))
    return Revisions(revisions, changes.notes)


async def cluster(night: Night) -> Counts:
    """A community that did not change is not written to."""
    revisions = await revise_spaces(night)
    counts = Counts(changed=0, entities_placed=0, thoughts_placed=0, bundled=0)
    for revision in revisions.spaces:
        async with night.linking() as db:
            counts.update(await _write(db, revision))
    night.dealt_with["communities"] = revisions.notes
    return counts


async def _regroup(night: Night, space_id: UUID) -> Revision:
    async with night.transaction() as db:
        thought_ids, entity_ids = await db.one(_ALL_IN_A_SPACE, id=space_id)
        communities = await db.all(
            """
            SELECT id, level, parent_id,
                   ARRAY(SELECT entity_id::text FROM community_entity WHERE community_id = c.id) AS entities
            FROM community c WHERE space_id = :id ORDER BY id
            """,
            id=space_id,
        )
    survey = await survey_thoughts(night, thought_ids)
    grouping = await night.tenant.runtime.in_background(lambda: outline_space(survey, _known(communities)))
    grouping.replaces = [*thought_ids, *entity_ids, *(row.id for row in communities)]
    return Revision(space_id, grouping, survey=survey)


async def _write(db: Db, revision: Revision) -> dict[str, int]:
    grouping, among = revision.grouping, revision.grouping.replaces
    columns = ["space_id", "level", "parent_id", "thoughts", "names", "quotes"]
    rows = [
        (
            each.id,
            revision.space_id,
            each.level,
            each.parent_id,
            each.thoughts,
            (*each.names,),
            (*each.quotes,),
        )
        for each in grouping.outlines
    ]
    bundles = [(each.id, *ranked) for each in grouping.outlines for ranked in enumerate(each.bundle, 1)]
    counts = {
        "changed": await reconcile(db, "community", ["id"], columns, rows, among),
        "entities_placed": await reconcile(
            db, "community_entity", ["entity_id"], ["community_id"], grouping.entities.items(), among
        ),
        "thoughts_placed": await reconcile(
            db, "community_thought", ["thought_id"], ["community_id"], grouping.thoughts.items(), among
        ),
        "bundled": await reconcile(
            db, "community_bundle", ["community_id", "rank"], ["thought_id"], bundles, among
        ),
    }
    await db.run(
        "UPDATE community SET amendments = :count WHERE id = ANY(:roots) AND amendments <> :count",
        roots=[each.id for each in grouping.outlines if each.level == ROOT],
        count=revision.amendments,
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
