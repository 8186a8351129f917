"""Keeping the graph in step with the tables when thoughts are purged, and making it anew."""

from uuid import UUID

from thoughtkeep.core.store import graph
from thoughtkeep.core.tenant import Tenant

_AT_ONCE = 1_000


async def drop_purged(tenant: Tenant, thought_ids: list[UUID]) -> None:
    """Take out of the graph those of these thoughts that no longer exist."""
    async with tenant.transaction() as db:
        kept = await db.column("SELECT id FROM thought WHERE id = ANY(:ids)", ids=thought_ids)
        await graph.project(db, list(set(thought_ids).difference(kept)))


async def rebuild_graph(tenant: Tenant) -> int:
    """Make the graph again, and return how many thoughts it holds. Readers see the old one meanwhile."""
    async with tenant.transaction() as db:
        await graph.clear(db)
        ids = await db.column(
            "SELECT thought_id FROM interpretation UNION SELECT id FROM thought WHERE enriched_version > 0"
        )
        for start in range(0, len(ids), _AT_ONCE):
            await graph.project(db, ids[start : start + _AT_ONCE])
    return len(ids)
