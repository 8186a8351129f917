"""What notes link to, in an export."""

from uuid import UUID

from thoughtkeep.core.exports import Line, Part, Restoring
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant


class SavedLinks(Line):
    id: UUID
    note_links: list[UUID] = []


async def _read(db: Db, tenant: Tenant) -> list[SavedLinks]:
    rows = await db.all(
        "SELECT note_id, array_agg(thought_id ORDER BY created_at) AS ids FROM note_link GROUP BY 1"
    )
    return [SavedLinks(id=row.note_id, note_links=row.ids) for row in rows]


async def _restore(db: Db, tenant: Tenant, line: SavedLinks, restoring: Restoring) -> None:
    own, ids = await restoring.new_ties(line.id, line.note_links)
    await db.run_many(
        "INSERT INTO note_link (note_id, thought_id) VALUES (:id, :linked) ON CONFLICT DO NOTHING",
        [{"id": own, "linked": ids[each]} for each in line.note_links if ids.get(each, own) != own],
    )


PARTS = [Part("relations", ("note_link",), SavedLinks, _read, _restore, order=52, key="id")]
