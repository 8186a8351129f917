"""Take an import back: erase what it brought, and revert the versions that it made."""

from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.transfer.made import remove_what_was_made
from thoughtkeep.memory.capture.edit import Change, apply_change
from thoughtkeep.memory.thoughts.read import lock_thought, open_thought
from thoughtkeep.memory.thoughts.states import purge_thoughts, trash_thoughts
from thoughtkeep.memory.thoughts.versions import load_version

BATCH = 500


async def undo(tenant: Tenant, import_id: UUID) -> None:
    """Works in short transactions, each of which is safe to repeat."""
    for step in (_revert_edits, _remove_thoughts):
        more = True
        while more:
            async with tenant.transaction() as db:
                more = await step(db, tenant, import_id)
    async with tenant.transaction() as db:
        await remove_what_was_made(db, tenant, import_id)
        await db.run("DELETE FROM import_chunk WHERE import_id = :id", id=import_id)
        await db.run("UPDATE import SET state = 'undone', finished_at = now() WHERE id = :id", id=import_id)


async def _revert_edits(db: Db, tenant: Tenant, import_id: UUID) -> bool:
    """A thought that has been edited again since stays as it is."""
    rows = await db.all(
        f"""
        WITH undone AS (
            DELETE FROM import_edit WHERE (thought_id, version) IN (
                SELECT thought_id, version FROM import_edit WHERE import_id = :id LIMIT {BATCH})
            RETURNING thought_id, version)
        SELECT thought_id, version FROM undone
        """,
        id=import_id,
    )
    for thought_id, version in rows:
        thought = open_thought(tenant, await lock_thought(db, thought_id))
        if thought.version == version and (before := await load_version(db, tenant, thought, version - 1)):
            await apply_change(db, tenant, thought_id, Change(text=before.text))
    return bool(rows)


async def _remove_thoughts(db: Db, tenant: Tenant, import_id: UUID) -> bool:
    """One that was edited after it came holds words that the file does not, so it goes to the trash."""
    rows = await db.all(
        f"""
        SELECT t.id, EXISTS (
            SELECT FROM thought_version WHERE thought_id = t.id AND replaced_at > i.created_at OFFSET 0
        ) AS edited
        FROM thought t, import i WHERE t.import_id = :id AND i.id = :id LIMIT {BATCH}
        """,
        id=import_id,
    )
    edited = [row.id for row in rows if row.edited]
    await trash_thoughts(db, tenant, edited, "Its import was undone.")
    await db.run(
        """
        WITH unmapped AS (DELETE FROM restored_thought WHERE thought_id = ANY(:ids))
        UPDATE thought SET import_id = NULL, client_key = NULL WHERE id = ANY(:ids)
        """,
        ids=edited,
    )
    # Left behind, a section would count as forgotten, and intake would never bring it in.
    await db.run("DELETE FROM intake_section WHERE thought_id = ANY(:ids)", ids=[row.id for row in rows])
    await purge_thoughts(db, [row.id for row in rows if not row.edited], free_client_ids=True)
    return bool(rows)
