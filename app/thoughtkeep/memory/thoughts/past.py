"""Give a restored thought what a capture cannot say: its versions, times and counters."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.thoughts.exported import SavedThought
from thoughtkeep.memory.thoughts.labels import label_columns, open_labels
from thoughtkeep.memory.thoughts.versions import version_rows


async def restore_past(db: Db, tenant: Tenant, pasts: Mapping[UUID, SavedThought]) -> None:
    """Call it in the transaction that stored these thoughts."""
    if not pasts:
        return
    rows = await db.all("SELECT id, labels FROM thought WHERE id = ANY(:ids)", ids=list(pasts))
    updates, versions = await tenant.runtime.in_background(
        lambda: (
            [_columns(tenant, row.id, row.labels, pasts[row.id]) for row in rows],
            [
                row
                for id_, past in pasts.items()
                for row in version_rows(tenant, id_, past.versions, past.text)
            ],
        )
    )
    await db.run_many(
        """
        UPDATE thought SET version = :version, raw_text = :raw_text, origin = :origin, labels = :labels,
            category_key = :category_key, category_given = :category_given,
            created_at = :created_at, updated_at = :updated_at, trashed_at = :trashed_at
        WHERE id = :id
        """,
        updates,
    )
    await db.insert_many("thought_version", versions)
    await db.insert_many(
        "thought_use", [{"thought_id": id_, **vars(past.use)} for id_, past in pasts.items() if past.use]
    )


def _columns(tenant: Tenant, thought_id: UUID, sealed_labels: bytes, past: SavedThought) -> dict[str, Any]:
    labels = open_labels(tenant, thought_id, sealed_labels)
    labels.category, labels.written_by, labels.trash_reason = (
        past.category,
        past.written_by,
        past.trash_reason,
    )
    first = past.versions[0].text if past.versions else None
    return {
        **vars(past),
        **label_columns(tenant, thought_id, labels),
        "id": thought_id,
        "version": len(past.versions) + 1,
        "raw_text": first and tenant.keys.seal(first, "thought.raw_text", thought_id),
    }
