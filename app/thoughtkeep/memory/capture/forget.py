"""Move a thought to the trash, bring it back, or erase it for good."""

from collections.abc import Sequence
from uuid import UUID

from thoughtkeep.core import hooks
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.store.edits import edited_since
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.capture.gates import check_writable
from thoughtkeep.memory.capture.secrets import refuse_secrets
from thoughtkeep.memory.thoughts.labels import label_columns, open_labels
from thoughtkeep.memory.thoughts.read import check_version, load_thought, lock_thought
from thoughtkeep.memory.thoughts.schemas import Thought


async def forget_thought(
    tenant: Tenant,
    thought_id: UUID,
    *,
    purge: bool = False,
    reason: str | None = None,
    version: int | None = None,
    if_trashed: bool = False,
) -> None:
    tenant.require(Scope.WRITE)
    refuse_secrets(reason or "")
    payload = {"user_id": tenant.id, "id": thought_id, "purge": purge, "reason": reason}
    await hooks.before(tenant.settings, "preForget", lambda: payload)
    async with tenant.transaction() as db:
        row = await lock_thought(db, thought_id)
        check_version(row, version)
        if if_trashed and not row.trashed_at:
            raise edited_since("it is no longer in the trash")
        if purge:
            await purge_thoughts(db, [thought_id])
        else:
            check_writable(row.space_kind)
            await trash_thoughts(db, tenant, [thought_id], reason)
    hooks.after(tenant.settings, "postForget", lambda: payload)


async def restore_thought(tenant: Tenant, thought_id: UUID) -> Thought:
    tenant.require(Scope.WRITE)
    tenant.require(Scope.READ)  # The reply holds the thought.
    async with tenant.transaction() as db:
        await restore_thoughts(db, tenant, [thought_id])
        return await load_thought(db, tenant, thought_id)


async def trash_thoughts(db: Db, tenant: Tenant, ids: Sequence[UUID], reason: str | None) -> None:
    await _move(db, tenant, ids, to_trash=True, reason=reason)


async def restore_thoughts(db: Db, tenant: Tenant, ids: Sequence[UUID]) -> None:
    await _move(db, tenant, ids, to_trash=False, reason=None)


async def purge_thoughts(db: Db, ids: Sequence[UUID], *, free_client_ids: bool = False) -> None:
    """Erase thoughts. Foreign keys take everything that was derived from them along.

    Their `client_id`s stay spent, so that a late retry cannot bring one back, unless they are freed.
    """
    # Thoughts, then the entity lock, and only then the deletion: the lock's holder may still refer to them.
    await db.run("SELECT FROM thought WHERE id = ANY(:ids) ORDER BY id FOR NO KEY UPDATE", ids=list(ids))
    await db.run("SELECT lock_entities(current_tenant())")
    await db.run(
        """
        UPDATE thought older SET superseded_by = purged.superseded_by FROM thought purged
        WHERE purged.id = ANY(:ids) AND older.superseded_by = purged.id
        """,
        ids=list(ids),
    )
    erased = await db.column(
        """
        WITH erased AS (DELETE FROM thought WHERE id = ANY(:ids) RETURNING id, client_key),
             unqueued AS (DELETE FROM job WHERE dead_at IS NOT NULL AND subject IN (SELECT id FROM erased))
        INSERT INTO purged (thought_id, client_key)
        SELECT id, CASE WHEN NOT :free_client_ids THEN client_key END FROM erased RETURNING thought_id
        """,
        ids=list(ids),
        free_client_ids=free_client_ids,
    )
    await _tell_followers(db, erased)


async def _move(db: Db, tenant: Tenant, ids: Sequence[UUID], *, to_trash: bool, reason: str | None) -> None:
    rows = await db.all(
        """
        SELECT id, labels FROM thought WHERE id = ANY(:ids) AND (trashed_at IS NULL) = :to_trash
        ORDER BY id FOR NO KEY UPDATE
        """,
        ids=list(ids),
        to_trash=to_trash,
    )
    updates = []
    for row in rows:
        labels = open_labels(tenant, row.id, row.labels)
        labels.trash_reason = reason
        updates.append({"id": row.id, "to_trash": to_trash, **label_columns(tenant, row.id, labels)})
    await db.run_many(
        """
        UPDATE thought
        SET trashed_at = CASE WHEN :to_trash THEN now() END, labels = :labels, updated_at = now()
        WHERE id = :id
        """,
        updates,
    )
    await _tell_followers(db, [row.id for row in rows])


async def _tell_followers(db: Db, ids: Sequence[UUID]) -> None:
    await enqueue(db, Job.CHANGED, ids, priority=Priority.BULK if len(ids) > 1 else Priority.LIVE)
