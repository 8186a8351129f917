"""Which account an identity at the sign-on provider belongs to."""

from thoughtkeep.accounts.accounts import NewAccount, create_account, find_account
from thoughtkeep.accounts.credentials import hash_secret
from thoughtkeep.accounts.oauth.provider import Identity
from thoughtkeep.accounts.passwords import has_password
from thoughtkeep.core.errors import Conflict, Forbidden
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant, load_tenant


async def account_for(runtime: Runtime, identity: Identity) -> Tenant:
    """The linked account. A verified email may claim one with no way in yet, or sign up if that is open."""
    async with runtime.database.shared() as db:
        linked = await db.value("SELECT find_sso_identity(:hash)", hash=_hash(identity))
    if linked:
        return await load_tenant(runtime, linked)
    email = identity.verified_email
    if email and (user_id := await find_account(runtime, email)):
        tenant = await load_tenant(runtime, user_id)
        # We never verified the address of an account that somebody already uses: it may not be theirs.
        if await has_password(tenant) or await is_linked(tenant):
            raise _not_linked()
    elif email and runtime.settings.open_sign_up:
        tenant = await create_account(runtime, NewAccount(email=email))
    else:
        raise _not_linked()
    await link(tenant, identity)
    return tenant


async def link(tenant: Tenant, identity: Identity) -> None:
    async with tenant.transaction() as db:
        await db.run("DELETE FROM sso_identity")
        if not await db.run(
            "INSERT INTO sso_identity (identity_hash) VALUES (:hash) ON CONFLICT DO NOTHING",
            hash=_hash(identity),
        ):
            raise Conflict(
                "That identity is linked to another account. Unlink it there first.", code="sso_taken"
            )


async def unlink(tenant: Tenant) -> None:
    if not await has_password(tenant):
        raise Conflict("Set a password first, or you could not sign in again.", code="no_password")
    async with tenant.transaction() as db:
        await db.run("DELETE FROM sso_identity")


async def is_linked(tenant: Tenant) -> bool:
    async with tenant.transaction() as db:
        return bool(await db.value("SELECT true FROM sso_identity"))


def _hash(identity: Identity) -> bytes:
    return hash_secret(f"{identity.issuer}\0{identity.subject}")


def _not_linked() -> Forbidden:
    return Forbidden(
        "No account here is linked to that identity. Sign in with your password and link it in Settings, or "
        "ask an admin for an invitation.",
        code="sso_not_linked",
    )
