"""Passwords, hashed with argon2id, and the throttle on guessing them."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from thoughtkeep.accounts.accounts import find_account
from thoughtkeep.accounts.revocations import note_password
from thoughtkeep.accounts.throttle import Limit, refund, spend
from thoughtkeep.core.errors import Forbidden, Invalid
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant, load_tenant
from thoughtkeep.core.turns import FairThreads

MIN_LENGTH = 10
MAX_LENGTH = 1_000
THROTTLE_PERIOD = timedelta(minutes=10)
# A household, or everyone behind a proxy, shares one address.
ACCOUNTS_AT_AN_ADDRESS = 5

_hasher = PasswordHasher()
# Each hash takes 64 MiB, so few run at once. They do not queue behind the models' background work.
_hashing = FairThreads(2, "password", each=1)


@dataclass(frozen=True, repr=False)
class Attempt:
    email: str
    password: str
    address: str
    """Where it came from."""


async def hash_password(password: str) -> str:
    """Refuse a weak password, or give what to store for it."""
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise Invalid(f"A password takes {MIN_LENGTH} to {MAX_LENGTH:,} characters.", code="weak_password")
    return await asyncio.wrap_future(_hashing.submit(_hasher.hash, password))


async def check_password(runtime: Runtime, attempt: Attempt) -> Tenant:
    """The account that this email and password open. Failures count against the email and the address."""
    most = runtime.settings.max_failed_sign_ins
    limits = {
        Limit(
            "failed sign-ins from one address", most * ACCOUNTS_AT_AN_ADDRESS, THROTTLE_PERIOD
        ): attempt.address,
        Limit("failed sign-ins", most, THROTTLE_PERIOD): attempt.email.strip().lower(),
    }
    for limit, who in limits.items():
        await spend(runtime, limit, who)
    user_id = await find_account(runtime, attempt.email)
    tenant = await load_tenant(runtime, user_id) if user_id else None
    stored = await _stored_hash(tenant) if tenant else None
    matches = await asyncio.wrap_future(_hashing.submit(_matches, stored, attempt.password))
    if not (matches and tenant):
        raise Forbidden("The email or the password is wrong.", code="wrong_password")
    for limit, who in limits.items():
        await refund(runtime, limit, who)
    return tenant


async def has_password(tenant: Tenant) -> bool:
    """An account from `thoughtkeep user add`, or from single sign-on, starts with none."""
    return await _stored_hash(tenant) is not None


async def set_password(tenant: Tenant, password: str) -> None:
    """Set it, and end every session but the caller's, and every link that would sign in."""
    hashed = await hash_password(password)
    async with tenant.transaction() as db:
        await db.run("UPDATE account SET password_hash = :hashed", hashed=hashed)
        await note_password(db, tenant, hashed)
        await db.run(
            "DELETE FROM credential WHERE kind = 'session' AND id IS DISTINCT FROM :own",
            own=tenant.grant.credential_id,
        )
        await db.run("SELECT drop_own_links()")


async def _stored_hash(tenant: Tenant) -> str | None:
    async with tenant.transaction() as db:
        stored: str | None = await db.value("SELECT password_hash FROM account")
    return stored


@cache
def _decoy() -> str:
    return _hasher.hash("decoy")


def _matches(stored: str | None, password: str) -> bool:
    # With no hash the work is still done, so that the time taken does not tell which emails have accounts.
    try:
        return _hasher.verify(stored or _decoy(), password) and stored is not None
    except VerifyMismatchError:
        return False
