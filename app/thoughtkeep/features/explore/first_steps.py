"""What a newcomer has done so far. It is read from the store, so nothing has to be ticked by hand."""

from dataclasses import dataclass

from thoughtkeep.accounts.credentials import list_credentials
from thoughtkeep.core.tenant import Tenant

PHONES = ("iPhone", "iPad", "Android")


@dataclass(frozen=True)
class FirstSteps:
    thought: bool
    imported: bool
    phone: bool
    tool: bool


async def is_newcomer(tenant: Tenant) -> bool:
    """Someone who has nothing to import should not be reminded of it for good."""
    async with tenant.reading() as db:
        return bool(
            await db.value(
                "SELECT created_at > now() - interval '7 days' FROM account WHERE id = :id", id=tenant.id
            )
        )


async def first_steps(tenant: Tenant) -> FirstSteps:
    async with tenant.reading() as db:
        # A key with the scope `admin` is the terminal's, whose use says nothing of an AI tool.
        row = await db.one(
            """
            SELECT EXISTS (SELECT FROM thought WHERE origin = 'direct' AND author = 'user') AS thought,
                EXISTS (SELECT FROM import WHERE state = 'done' AND NOT dry_run) AS imported,
                EXISTS (
                    SELECT FROM credential
                    WHERE kind <> 'session' AND last_used_at IS NOT NULL AND 'admin' <> ALL(scopes)
                ) OR EXISTS (SELECT FROM thought WHERE origin = 'direct' AND author = 'agent') AS tool
            """
        )
    sessions = await list_credentials(tenant, "session")
    return FirstSteps(phone=any(each.name.endswith(PHONES) for each in sessions), **row._asdict())
