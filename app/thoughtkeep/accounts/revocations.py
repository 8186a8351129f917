"""What closed a way into an account, and closing it again after a restore.

Triggers write one line for each key, session, grant, token, link or sign-on identity that ends, and for each
change of password or role: `access MICROSECONDS KIND SUBJECT STATE end`. A subject's latest line counts.
"""

import re
from uuid import UUID

import asyncpg

from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.store.database import Db, direct_connection
from thoughtkeep.core.tenant import Tenant, load_tenant

_LINE = re.compile(r"\baccess (\d+) ([a-z_]+) ([0-9a-f-]{32,36}) (\w+) end\b")
_PASSWORD = "revocation.password"
# Each table with the columns that its trigger names.
_MARKS = {
    "credential": "user_id, id::text",
    "oauth_grant": "user_id, id::text",
    "oauth_secret": "user_id, secret_hash::text",
    "link": "account_id, secret_hash::text",
    "sso_identity": "user_id, identity_hash::text",
}


async def note_password(db: Db, tenant: Tenant, hashed: str) -> None:
    """The list outlives the account, so the hash is sealed with the key that is erased with it."""
    await db.run("SELECT note_password(:sealed)", sealed=tenant.keys.seal(hashed, _PASSWORD, tenant.id))


async def revocation_lines(admin: asyncpg.Connection) -> list[str]:
    # A restore may replace a store that was never migrated to have the table.
    if await admin.fetchval("SELECT to_regclass('revocation') IS NULL"):
        return []
    return list(await admin.fetchval("SELECT ARRAY(SELECT line FROM revocation)"))


async def revoke_again(runtime: Runtime, listed: str) -> None:
    """Repeat, in one transaction, what a list holds and the database has not seen."""
    async with direct_connection(runtime.admin_url) as admin, admin.transaction():
        seen = set(await revocation_lines(admin))
        lines = sorted(_LINE.finditer("\n".join([listed, *seen])), key=lambda line: int(line[1]))
        latest = {(line[2], line[3]): line for line in lines}
        news = {subject: line[4] for subject, line in latest.items() if line[0] not in seen}
        await admin.execute("SET LOCAL bytea_output = hex")
        for table, columns in _MARKS.items():
            marks = [mark for (kind, mark), state in news.items() if (kind, state) == (table, "closed")]
            await admin.execute(f"DELETE FROM {table} WHERE access_mark({columns}) = ANY($1)", marks)
        accounts = set(await admin.fetchval("SELECT ARRAY(SELECT id::text FROM account)"))
        for (kind, subject), state in news.items():
            if kind == "admin" and subject in accounts:
                await admin.execute(
                    "UPDATE account SET is_admin = $2 WHERE id = $1", subject, state == "open"
                )
            elif kind == "password" and subject in accounts:
                tenant = await load_tenant(runtime, UUID(subject))
                hashed = tenant.keys.unseal(bytes.fromhex(state), _PASSWORD, tenant.id)
                await admin.execute("UPDATE account SET password_hash = $2 WHERE id = $1", subject, hashed)
        await admin.execute(
            "INSERT INTO revocation SELECT unnest($1::text[]) ON CONFLICT DO NOTHING",
            [line[0] for line in lines],
        )
