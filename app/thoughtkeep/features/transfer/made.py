"""What an import makes besides thoughts: noted as it comes, so that an undo can take it away again."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.transfer.report import Report, open_report
from thoughtkeep.memory.spaces.spaces import DEFAULT_SPACE, space_key

# For each table, the rows that the user has not put to use since. In this order each frees the next.
_UNUSED = {
    "conversation": "updated_at < :since",
    "ontology_kind": "true",
    "project": "moved_at < :since AND NOT EXISTS (SELECT FROM project_task WHERE project_id = made.id)",
    "entity": """NOT EXISTS (SELECT FROM mention WHERE entity_id = made.id)
        AND NOT EXISTS (SELECT FROM project WHERE id = made.id)""",
    "space": """name_key <> :default AND NOT EXISTS (SELECT FROM thought WHERE space_id = made.id)
        AND NOT EXISTS (SELECT FROM entity WHERE space_id = made.id)""",
}


@asynccontextmanager
async def noting_what_is_made(db: Db, report: Report, *, only_spaces: bool) -> AsyncIterator[None]:
    """Add to the report the rows that appear meanwhile."""
    tables = ["space"] if only_spaces else list(_UNUSED)
    before = {table: await _ids(db, table) for table in tables}
    yield
    for table in tables:
        report.made.setdefault(table, []).extend(await _ids(db, table) - before[table])


async def remove_what_was_made(db: Db, tenant: Tenant, import_id: UUID) -> None:
    """Call it once the import's thoughts are gone."""
    row = await db.one("SELECT created_at, report FROM import WHERE id = :id", id=import_id)
    made = open_report(tenant, import_id, row.report).made
    values = {"since": row.created_at, "default": space_key(tenant, DEFAULT_SPACE)}
    for table, unused in _UNUSED.items():
        if ids := made.get(table):
            # The lock comes first, so that the check sees a capture that was on its way into a space.
            await db.run(f"SELECT FROM {table} WHERE id = ANY(:ids) FOR UPDATE", ids=ids)
            await db.run(f"DELETE FROM {table} made WHERE id = ANY(:ids) AND {unused}", ids=ids, **values)


async def _ids(db: Db, table: str) -> set[UUID]:
    # Enrichment makes entities all the while, and those go with their thoughts.
    return set(await db.column(f"SELECT id FROM {table}" + " WHERE pinned" * (table == "entity")))
