"""Create, find and change accounts."""

import secrets
from datetime import datetime
from functools import cache
from typing import Annotated
from uuid import UUID, uuid4
from zoneinfo import available_timezones

from pydantic import AfterValidator, StringConstraints

from thoughtkeep.core.errors import Conflict, NotFound
from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant, load_tenant, tenant_of


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def _zone(name: str) -> str:
    if zone := _zones().get(name.strip().lower()):
        return zone
    raise ValueError("give an IANA time zone, such as Europe/Berlin")


def _language(tag: str) -> str:
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise ValueError("give an ISO 639 code, such as en or de")
    return code


def _email(address: str) -> str:
    name, _, host = address.rpartition("@")
    if not (name and host and address.isprintable()) or " " in address:
        raise ValueError("give an address such as me@example.org")
    return address


Email = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=254), AfterValidator(_email)
]
Zone = Annotated[str, AfterValidator(_zone)]
Language = Annotated[str, AfterValidator(_language)]


class NewAccount(Input):
    email: Email
    is_admin: bool = False
    timezone: Zone = "UTC"
    language: Language = "en"


class AccountChange(Input):
    timezone: Zone | None = None
    language: Language | None = None
    """Chooses the stemmer, stop words and embedding model. A change reindexes in the background."""


class Account(Output):
    id: UUID
    email: str
    is_admin: bool
    timezone: str
    language: str
    created_at: datetime


async def create_account(runtime: Runtime, new: NewAccount, password_hash: str | None = None) -> Tenant:
    """Make an account, with a data key of its own."""
    user_id = uuid4()
    wrapped = runtime.keyring.wrap(user_id, secrets.token_bytes(32))
    async with runtime.database.transaction(user_id) as db:
        account = await db.first(
            """
            INSERT INTO account
                (id, email, is_admin, timezone, language, password_hash, master_key_id, wrapped_key)
            VALUES (:id, lower(:email), :is_admin, :timezone, :language, :password_hash, :master_key_id, :key)
            ON CONFLICT (email) DO NOTHING RETURNING *
            """,
            id=user_id,
            password_hash=password_hash,
            master_key_id=wrapped.master_key_id,
            key=wrapped.sealed,
            **new.model_dump(),
        )
    if account is None:
        raise Conflict("An account with that email exists already.", code="email_taken")
    return tenant_of(runtime, account)


async def find_account(runtime: Runtime, email: str) -> UUID | None:
    if not email.isprintable():
        return None
    async with runtime.database.shared() as db:
        user_id: UUID | None = await db.value("SELECT find_account(:email)", email=email.strip())
    return user_id


async def tenant_by_email(runtime: Runtime, email: str) -> Tenant:
    user_id = await find_account(runtime, email)
    if user_id is None:
        raise NotFound("No account has that email. See `thoughtkeep user list`.", code="account_not_found")
    return await load_tenant(runtime, user_id)


async def list_accounts(runtime: Runtime) -> list[Account]:
    async with runtime.database.shared() as db:
        rows = await db.all("SELECT * FROM list_accounts()")
    return [Account.model_validate(row, from_attributes=True) for row in rows]


async def get_account(tenant: Tenant) -> Account:
    async with tenant.transaction() as db:
        return Account.model_validate(await db.one("SELECT * FROM account"), from_attributes=True)


async def change_account(tenant: Tenant, change: AccountChange) -> Account:
    async with tenant.transaction() as db:
        account = await db.one(
            """
            UPDATE account
            SET timezone = coalesce(:timezone, timezone), language = coalesce(:language, language)
            RETURNING *
            """,
            **change.model_dump(),
        )
        if account.language != tenant.language:
            await enqueue(db, Job.REINDEX, priority=Priority.BULK)
    return Account.model_validate(account, from_attributes=True)


async def set_admin(runtime: Runtime, user_id: UUID, is_admin: bool) -> None:
    async with runtime.database.transaction(user_id) as db:
        if not is_admin:
            await _keep_an_admin(db)
        await db.run("UPDATE account SET is_admin = :is_admin", is_admin=is_admin)


async def delete_account(db: Db) -> None:
    """Every table cascades from this row, which holds the wrapped key."""
    await _keep_an_admin(db)
    if not await db.run("DELETE FROM account"):
        raise NotFound("No account has that id.", code="account_not_found")


async def _keep_an_admin(db: Db) -> None:
    """Refuse to let this account go, or lose its rights, if that would leave others with no admin."""
    # Otherwise two admins who leave at once would each count on the other.
    await db.run("SELECT pg_advisory_xact_lock(hashtextextended('admins', 0)) FROM account WHERE is_admin")
    if await db.value(
        "SELECT count(*) > 1 AND array_agg(id) FILTER (WHERE is_admin) = ARRAY[current_tenant()]"
        " FROM list_accounts()"
    ):
        raise Conflict(
            "This is the last admin, and other accounts remain. Make one of them an admin first, in Settings "
            "or with `thoughtkeep user set EMAIL --admin`.",
            code="last_admin",
        )
