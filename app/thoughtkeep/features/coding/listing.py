"""The repositories of an account, with what each holds."""

from collections import Counter
from datetime import datetime
from uuid import UUID

from thoughtkeep.core.fields import Output
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.repository import TYPES, MemoryType, all_repositories
from thoughtkeep.memory.thoughts.labels import label_key


class Repository(Output):
    id: UUID
    name: str
    counts: dict[MemoryType, int]
    last_stored_at: datetime | None


async def list_repositories(tenant: Tenant) -> list[Repository]:
    """Each repository, oldest first, with its own live memories counted by type."""
    async with tenant.transaction() as db:
        spaces = await all_repositories(db, tenant)
        rows = await db.all(
            """
            SELECT space_id, category_key, count(*) AS memories, max(created_at) AS latest FROM live_thought
            WHERE space_id = ANY(:ids) GROUP BY 1, 2
            """,
            ids=[space.id for space in spaces],
        )
    types = {label_key(tenant, "category", name): name for name in TYPES}
    counts = {space.id: Counter(dict.fromkeys(TYPES, 0)) for space in spaces}
    latest = {row.space_id: row.latest for row in sorted(rows, key=lambda row: row.latest)}
    for row in rows:
        counts[row.space_id][types.get(row.category_key, "observation")] += row.memories
    return [
        Repository(
            id=space.id,
            name=space.name,
            counts=counts[space.id],
            last_stored_at=tenant.localize(latest.get(space.id)),
        )
        for space in spaces
    ]
