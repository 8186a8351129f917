"""How much a memory holds, for its home page."""

from dataclasses import dataclass

from thoughtkeep.core.tenant import Tenant


@dataclass(frozen=True)
class Counts:
    thoughts: int
    this_week: int
    entities: int
    communities: int
    """The smallest ones, which do not overlap."""


async def count_memory(tenant: Tenant) -> Counts:
    """Count what is live."""
    async with tenant.transaction() as db:
        row = await db.one(
            """
            SELECT count(*) AS thoughts,
                   count(*) FILTER (WHERE captured_at > now() - interval '7 days') AS this_week,
                   (SELECT count(*) FROM live_entity) AS entities,
                   (SELECT count(*) FROM live_community c
                    WHERE NOT EXISTS (SELECT FROM live_community WHERE parent_id = c.id)) AS communities
            FROM live_thought
            """
        )
    return Counts(**row._asdict())
