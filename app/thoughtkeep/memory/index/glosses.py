"""Glosses: text derived from a thought, such as a summary, by which the thought can be found too."""

from collections.abc import Sequence
from uuid import UUID

from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant


async def set_glosses(db: Db, tenant: Tenant, thought_id: UUID, version: int, texts: Sequence[str]) -> None:
    """Replace the glosses of one version of a thought, and have them indexed."""
    changed = await db.run("DELETE FROM gloss WHERE thought_id = :id", id=thought_id)
    if texts:
        sealed = tenant.keys.seal_json(list(texts), "gloss.texts", thought_id)
        await db.insert("gloss", thought_id=thought_id, version=version, texts=sealed)
    if changed or texts:
        await enqueue(db, Job.REFRESH_INDEX, [thought_id], priority=Priority.BULK)


async def load_glosses(db: Db, tenant: Tenant, thought_ids: Sequence[UUID]) -> dict[UUID, list[str]]:
    """The glosses of those thoughts that have some for their present version."""
    rows = await db.all(
        "SELECT thought_id, texts FROM gloss g WHERE thought_id = ANY(:ids)"
        " AND version = (SELECT version FROM thought WHERE id = g.thought_id)",
        ids=list(thought_ids),
    )
    return {row.thought_id: tenant.keys.unseal_json(row.texts, "gloss.texts", row.thought_id) for row in rows}
