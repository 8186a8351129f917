"""What insights were drawn from, in an export."""

from uuid import UUID

from thoughtkeep.core.exports import Count, Line, Part, Restoring
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant


class SavedSources(Line):
    id: UUID
    derived_from: dict[UUID, Count | None] = {}


async def _read(db: Db, tenant: Tenant) -> list[SavedSources]:
    rows = await db.all(
        "SELECT thought_id, jsonb_object_agg(source_id, quoted_version) AS sources FROM derivation GROUP BY 1"
    )
    return [SavedSources(id=row.thought_id, derived_from=row.sources) for row in rows]


async def _restore(db: Db, tenant: Tenant, line: SavedSources, restoring: Restoring) -> None:
    own, ids = await restoring.new_ties(line.id, line.derived_from)
    await db.run_many(
        "INSERT INTO derivation (thought_id, source_id, quoted_version) VALUES (:id, :source, :version)"
        " ON CONFLICT DO NOTHING",
        [
            {"id": own, "source": ids[source], "version": version}
            for source, version in line.derived_from.items()
            if ids.get(source, own) != own
        ],
    )


PARTS = [Part("relations", ("derivation",), SavedSources, _read, _restore, order=51, key="id")]
LEFT_OUT = {
    "sleep_run": "The log of past nights.",
    "sleep_action": "The log of past nights.",
    "snapshot_source": "The log of past nights.",
    "sleep_change": "What the next night is to look at.",
    "likeness": "Derived again from the thoughts.",
    "community": "Derived again from the thoughts.",
    "community_entity": "Derived again from the thoughts.",
    "community_thought": "Derived again from the thoughts.",
    "community_bundle": "Derived again from the thoughts.",
    "community_summary": "Derived again from the thoughts.",
    "summary_source": "Derived again from the thoughts.",
    "entity_rank": "Derived again from the thoughts.",
}
