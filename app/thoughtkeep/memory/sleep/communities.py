"""Read communities, from a space's root down."""

from typing import Literal
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Input, Name, Output, Page
from thoughtkeep.core.store.cursors import read_cursor, write_cursor
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph.entities import Entity, load_entities
from thoughtkeep.memory.spaces.spaces import SPACES_NAMED, naming_keys
from thoughtkeep.memory.thoughts.browse import page_size
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.schemas import Thought

MOST_ENTITIES = 40


class Community(Output):
    """A topic: entities that come up together, and the thoughts about them."""

    id: UUID
    level: int
    """0 is a space's root, 1 a domain, 2 a leaf."""
    label: str
    summary: str
    parent_id: UUID | None
    space: str
    thoughts: int
    written_by: Literal["local", "llm"]
    """A local summary is made of quotations, one a line."""


class CommunityDetail(Community):
    ancestors: list[Community]
    """The root first."""
    children: list[Community]
    entities: list[Entity]
    """Its most central ones."""
    bundle: list[Thought]
    """Its top thoughts."""


class CommunityFilter(Input):
    space: Name | None = None
    """All spaces, by default."""
    level: int | None = Field(None, ge=0, le=2)


class CommunityQuery(CommunityFilter):
    limit: int | None = Field(None, ge=1)
    """All of them, by default."""
    cursor: str | None = None


async def select_communities(db: Db, tenant: Tenant, condition: str, **values: object) -> list[Community]:
    """Level by level, the largest first."""
    rows = await db.all(
        f"""
        SELECT id, level, label, summary, parent_id, thoughts, written_by, space_id,
               (SELECT name FROM space WHERE id = space_id) AS space_name
        FROM live_community WHERE {condition} ORDER BY level, thoughts DESC, id
        """,
        **values,
    )
    return [_open(tenant, row) for row in rows]


async def list_communities(tenant: Tenant, wanted: CommunityFilter) -> list[Community]:
    async with tenant.transaction() as db:
        return await select_communities(
            db,
            tenant,
            f"coalesce(level = :level, true) AND (:space::bytea[] IS NULL OR space_id = ({SPACES_NAMED}))",
            level=wanted.level,
            space=wanted.space and naming_keys(tenant, wanted.space),
        )


async def page_communities(tenant: Tenant, wanted: CommunityQuery) -> Page[Community]:
    """Pages go by position, so a regrouping between two of them can repeat or skip a community."""
    start = read_cursor(tenant.keys, "communities", wanted.cursor) if wanted.cursor else 0
    size = wanted.limit and page_size(tenant.settings, wanted.limit)
    rest = (await list_communities(tenant, wanted))[start:]
    page = Page[Community](items=rest[:size])
    if len(rest) > len(page.items):
        page.next_cursor = write_cursor(tenant.keys, "communities", start + len(page.items))
    return page


async def get_community(tenant: Tenant, community_id: UUID) -> CommunityDetail:
    async with tenant.transaction() as db:
        found = await select_communities(db, tenant, "id = :id", id=community_id)
        if not found:
            raise NotFound(
                "No community has that id. They regroup as thoughts come and go.", code="community_not_found"
            )
        above = "id IN (:parent, (SELECT parent_id FROM community WHERE id = :parent))"
        entity_ids = await db.column(
            """
            WITH RECURSIVE below (id) AS (
              SELECT :id::uuid UNION ALL SELECT c.id FROM community c JOIN below ON c.parent_id = below.id)
            SELECT entity_id FROM community_entity m WHERE community_id = ANY (ARRAY(SELECT id FROM below))
            ORDER BY (SELECT centrality FROM entity_rank WHERE entity_id = m.entity_id) DESC NULLS LAST,
                     entity_id LIMIT :most
            """,
            id=community_id,
            most=MOST_ENTITIES,
        )
        bundle = await db.column(
            """
            SELECT thought_id FROM community_bundle b WHERE community_id = :id
              AND EXISTS (SELECT FROM live_thought WHERE id = b.thought_id OFFSET 0) ORDER BY rank
            """,
            id=community_id,
        )
        return CommunityDetail(
            **dict(found[0]),
            ancestors=await select_communities(db, tenant, above, parent=found[0].parent_id),
            children=await select_communities(db, tenant, "parent_id = :id", id=community_id),
            entities=list((await load_entities(db, tenant, entity_ids)).values()),
            bundle=list((await load_thoughts(db, tenant, bundle)).values()),
        )


def _open(tenant: Tenant, row: Row) -> Community:
    label = tenant.keys.unseal(row.label, "community_summary.label", row.id)
    summary = tenant.keys.unseal(row.summary, "community_summary.summary", row.id)
    space = tenant.keys.unseal(row.space_name, "space.name", row.space_id)
    return Community.model_validate(row._asdict() | {"label": label, "summary": summary, "space": space})
