"""Erase an account: its key, its rows and its graph."""

from uuid import UUID

from thoughtkeep.accounts.accounts import delete_account
from thoughtkeep.core.errors import Forbidden, Invalid
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.graph import projection


async def erase_own_account(tenant: Tenant, confirm: str) -> None:
    """Erase the caller's account. They name it, so that no stray request can."""
    tenant.require(Scope.ADMIN)
    if tenant.grant.space_ids is not None:
        raise Forbidden("A key that is limited to some spaces cannot erase the account. Use another key.")
    if confirm.strip().lower() != tenant.email:
        raise Invalid(
            "This erases everything for good. Add ?confirm= and the account's email address if you mean it.",
            code="confirmation_needed",
        )
    await erase_account(tenant.runtime, tenant.id)


async def erase_account(runtime: Runtime, user_id: UUID) -> None:
    """Delete an account for good."""
    async with runtime.database.transaction(user_id, alone=True) as db:
        await delete_account(db)
    runtime.keyring.tenant_keys.cache_clear()
    await projection.erase_graph(runtime.admin_url, user_id)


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
        await projection.erase_graph(admin_url, owner["id"])
