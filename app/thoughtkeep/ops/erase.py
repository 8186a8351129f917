"""Erase an account: its key, its rows and its graph."""

from uuid import UUID

from thoughtkeep.errors import NotFound
from thoughtkeep.runtime import Runtime
from thoughtkeep.store import graph
from thoughtkeep.store.database import direct_connection


async def erase_account(runtime: Runtime, user_id: UUID) -> None:
    """Delete an account for good. Every table cascades from the row that holds its wrapped key."""
    async with runtime.database.transaction(user_id) as db:
        if not await db.run("DELETE FROM account"):
            raise NotFound("No account has that id.", code="account_not_found")
    runtime.keyring.tenant_keys.cache_clear()
    await graph.erase(runtime.admin_url, user_id)


async def erase_ownerless_graphs(admin_url: str) -> None:
    """Drop the graphs that a crash, a job in flight or a restore left without an account."""
    async with direct_connection(admin_url) as connection:
        owners = await connection.fetch(
            """
            SELECT substring(nspname FROM '^graph_([0-9a-f]{32})$')::uuid AS id
            FROM pg_namespace WHERE nspname ~ '^graph_[0-9a-f]{32}$'
            EXCEPT SELECT id FROM account
            """
        )
    for owner in owners:
        await graph.erase(admin_url, owner["id"])
