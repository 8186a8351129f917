"""How a thought leaves, and comes back: the trash, a purge, a successor and expiry."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from uuid import UUID

from thoughtkeep.core.errors import Forbidden
from thoughtkeep.core.jobs.failed import drop_failed
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.thoughts.labels import label_columns, open_labels


async def trash_thoughts(db: Db, tenant: Tenant, ids: Sequence[UUID], reason: str | None) -> None:
    await _move(db, tenant, ids, to_trash=True, reason=reason)


async def restore_thoughts(db: Db, tenant: Tenant, ids: Sequence[UUID]) -> None:
    await _move(db, tenant, ids, to_trash=False, reason=None)


async def lock_for_purge(db: Db, ids: Sequence[UUID]) -> None:
    """Lock these thoughts and those that point at them, which a purge rewrites, in the order of all jobs."""
    await db.run(
        """
        SELECT FROM thought WHERE id = ANY(
            :ids::uuid[]
            || ARRAY(SELECT id FROM thought WHERE supersedes = ANY(:ids))
            || ARRAY(SELECT id FROM thought WHERE superseded_by = ANY(:ids))
        ) ORDER BY id FOR NO KEY UPDATE
        """,
        ids=list(ids),
    )


async def purge_thoughts(db: Db, ids: Sequence[UUID], *, free_client_ids: bool = False) -> None:
    """Erase thoughts. Foreign keys take everything that was derived from them along.

    Their `client_id`s stay spent, so that a late retry cannot bring one back, unless they are freed.
    """
    # Thoughts, then the entity lock, and only then the deletion: the lock's holder may still refer to them.
    await lock_for_purge(db, ids)
    if await db.value("SELECT supersedes_out_of_reach(:ids)", ids=list(ids)):
        raise Forbidden(
            "Erasing this would bring back a thought that it supersedes, in a space that this key does not "
            "reach. Move it to the trash, or use a key that reaches both spaces.",
            code="space_not_allowed",
        )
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
        WITH erased AS (DELETE FROM thought WHERE id = ANY(:ids) RETURNING id, client_key)
        INSERT INTO purged (thought_id, client_key)
        SELECT id, CASE WHEN NOT :free_client_ids THEN client_key END FROM erased RETURNING thought_id
        """,
        ids=list(ids),
        free_client_ids=free_client_ids,
    )
    await drop_failed(db, erased)
    await _tell_followers(db, erased)


async def spend_client_keys(db: Db, keys: Sequence[bytes]) -> None:
    """Refuse from now on those of these `client_id`s that no thought has, as if theirs had been purged."""
    await db.run(
        """
        INSERT INTO purged (thought_id, client_key)
        SELECT gen_random_uuid(), spent FROM unnest(CAST(:keys AS bytea[])) spent
        WHERE NOT EXISTS (SELECT FROM thought WHERE client_key = spent)
        """,
        keys=list(keys),
    )


async def purge_again(db: Db, client_keys: Mapping[UUID, bytes | None]) -> None:
    """Erase from a restored backup what was purged after it was made."""
    # A thought that stands beside its own tombstone was imported again, and is meant to be there.
    later = list(client_keys.keys() - await db.column("SELECT thought_id FROM purged"))
    await purge_thoughts(db, later, free_client_ids=True)
    await db.run_many(
        "INSERT INTO purged (thought_id, client_key) VALUES (:id, :key)"
        " ON CONFLICT (user_id, thought_id) DO UPDATE SET client_key = excluded.client_key",
        [{"id": each, "key": client_keys[each]} for each in later],
    )


async def withdraw_insights(db: Db, ids: Sequence[UUID]) -> list[UUID]:
    """Erase those that sleep wrote and nobody edited. They leave no tombstone, and may be drawn again."""
    withdrawn = await db.column(
        "DELETE FROM thought WHERE id = ANY(:ids) AND origin = 'sleep' AND version = 1 RETURNING id",
        ids=list(ids),
    )
    await _tell_followers(db, withdrawn)
    return withdrawn


async def set_successors(db: Db, successors: Mapping[UUID, UUID | None]) -> None:
    """Hide each thought behind another, or with None show it again."""
    await db.run_many(
        "UPDATE thought SET superseded_by = :newer WHERE id = :id",
        [{"id": older, "newer": newer} for older, newer in successors.items()],
    )
    await _tell_followers(db, list(successors))


async def move_expiry(db: Db, ids: Sequence[UUID], old: datetime | None, new: datetime | None) -> None:
    """Change `forget_after` where it is still `old`. A time that its owner has set since stands."""
    await db.run(
        "UPDATE thought SET forget_after = :new"
        " WHERE id = ANY(:ids) AND forget_after IS NOT DISTINCT FROM :old",
        ids=list(ids),
        old=old,
        new=new,
    )
    await _tell_followers(db, ids)


async def hand_to_import(db: Db, heirs: Mapping[UUID, UUID]) -> None:
    """Each of these thoughts counts as brought by another import."""
    await db.run_many(
        "UPDATE thought SET import_id = :heir WHERE id = :id",
        [{"id": each, "heir": heir} for each, heir in heirs.items()],
    )


async def release_from_import(db: Db, ids: Sequence[UUID]) -> None:
    """These thoughts no longer count as imported, so their file can bring them in again."""
    await db.run("UPDATE thought SET import_id = NULL, client_key = NULL WHERE id = ANY(:ids)", ids=list(ids))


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
