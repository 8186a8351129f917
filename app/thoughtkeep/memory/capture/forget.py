"""Move a thought to the trash, bring it back, or erase it for good."""

from uuid import UUID

from thoughtkeep.core import hooks
from thoughtkeep.core.store.edits import edited_since
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.capture.gates import check_writable
from thoughtkeep.memory.capture.secrets import refuse_secrets
from thoughtkeep.memory.thoughts.read import check_version, load_thought, lock_thought
from thoughtkeep.memory.thoughts.schemas import Thought
from thoughtkeep.memory.thoughts.states import (
    lock_for_purge,
    purge_thoughts,
    restore_thoughts,
    trash_thoughts,
)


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
        if purge:
            await lock_for_purge(db, [thought_id])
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
