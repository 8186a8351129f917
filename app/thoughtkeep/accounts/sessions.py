"""A browser's sign-in. It ends when it is revoked, or has not been used for a while."""

from datetime import UTC, datetime, timedelta

from thoughtkeep.accounts.credentials import issue
from thoughtkeep.core.tenant import Tenant


def _expiry(tenant: Tenant) -> datetime:
    return datetime.now(UTC) + timedelta(days=tenant.settings.session_days)


async def open_session(tenant: Tenant, device: str) -> str:
    """Give the secret for a new session's cookie."""
    async with tenant.transaction() as db:
        return (await issue(db, tenant, "session", device, expires_at=_expiry(tenant))).secret


async def extend_session(tenant: Tenant) -> None:
    """Start the caller's session's time again. It writes once a day at most."""
    async with tenant.transaction() as db:
        await db.run(
            """
            UPDATE credential SET expires_at = :expiry
            WHERE id = :id AND kind = 'session' AND expires_at < :expiry::timestamptz - interval '1 day'
            """,
            id=tenant.grant.credential_id,
            expiry=_expiry(tenant),
        )
