"""Rotate the master key. Only the tenants' data keys are rewrapped, so no thought is touched."""

from dataclasses import dataclass

import asyncpg

from thoughtkeep.core.errors import Conflict, NotFound, Unavailable
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.sealing.master import (
    WrappedKey,
    key_file,
    master_key_id,
    new_master_key,
    read_master_keys,
    write_master_keys,
)
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.schema import KEY_LOCK
from thoughtkeep.ops.backup.folder import backups_locked, list_backups


@dataclass(frozen=True)
class Rotation:
    key_id: str
    accounts: int
    resumed: bool
    """The new key was there already: an earlier rotation was interrupted, or the operator put it there."""


async def rotate_master_key(runtime: Runtime) -> Rotation:
    """Put a new key first, then rewrap each account. At every point the stored keys open every account."""
    settings = runtime.settings
    async with backups_locked(runtime.admin_url) as admin:
        current = master_key_id(read_master_keys(settings)[0])
        resumed = await admin.fetchval("SELECT EXISTS (SELECT FROM master_key WHERE id <> $1)", current)
        async with admin.transaction():
            await admin.execute(KEY_LOCK)
            if not resumed:
                current = _add_key(settings)
            await admin.execute("INSERT INTO master_key (id) VALUES ($1) ON CONFLICT DO NOTHING", current)
        return Rotation(current, await rewrap_accounts(admin, runtime), resumed)


async def rewrap_accounts(admin: asyncpg.Connection, runtime: Runtime) -> int:
    """Put every account under the current key. Call it with the backups locked."""
    current = master_key_id(read_master_keys(runtime.settings)[0])
    async with admin.transaction():
        # Holds back an account that is being made under an old key.
        await admin.execute("SELECT FROM master_key WHERE id <> $1 FOR UPDATE", current)
        accounts = await admin.fetch(
            "SELECT id, master_key_id, wrapped_key FROM account WHERE master_key_id <> $1", current
        )
        await admin.executemany(
            "UPDATE account SET master_key_id = $2, wrapped_key = $3 WHERE id = $1",
            [(account["id"], current, _rewrapped(runtime, account)) for account in accounts],
        )
        await admin.execute("DELETE FROM master_key WHERE id <> $1", current)
    return len(accounts)


async def key_users(admin: asyncpg.Connection, settings: Settings) -> dict[str, list[str]]:
    """For the id of each configured key, what needs it: the database, and backups by name."""
    users: dict[str, list[str]] = {master_key_id(key): [] for key in read_master_keys(settings)}
    in_database = await admin.fetchval("SELECT ARRAY(SELECT id FROM master_key)")
    backups, damaged = list_backups(settings)
    for key_id, needed_by in users.items():
        needed_by += ["the database"] if key_id in in_database else []
        needed_by += [backup.name for backup in backups if key_id in backup.manifest.master_key_ids]
        needed_by += [f"perhaps {path.name}" for path in damaged]
    return users


async def drop_retired_key(runtime: Runtime, key_id: str) -> None:
    """Remove a key from the key file. Nothing does so unasked, since a backup elsewhere may need it."""
    settings = runtime.settings
    if settings.master_key:
        raise Conflict("Remove it from TENANT_MASTER_KEY, which this command cannot change.")
    async with backups_locked(runtime.admin_url) as admin, admin.transaction():
        await admin.execute(KEY_LOCK)
        users = await key_users(admin, settings)
        if key_id not in users:
            raise NotFound("No key has that id. `thoughtkeep master-key list` shows them.")
        if users[key_id]:
            raise Conflict(f"That key is needed by {', '.join(users[key_id])}.", code="master_key_needed")
        _save(settings, [key for key in read_master_keys(settings) if master_key_id(key) != key_id])


def _add_key(settings: Settings) -> str:
    if settings.master_key:
        raise Conflict(
            "The master key comes from TENANT_MASTER_KEY, which this command cannot change. Set it to a new "
            "key (`openssl rand -hex 32`), a comma and its present value; restart; then run this again.",
            code="master_key_in_environment",
        )
    key = new_master_key()
    _save(settings, [key, *read_master_keys(settings)])
    return master_key_id(key)


def _save(settings: Settings, keys: list[str]) -> None:
    path = key_file(settings)
    try:
        write_master_keys(path, keys)
    except OSError as error:
        raise Unavailable(
            f"{path} cannot be rewritten: {error.strerror}. To rotate it by hand, put a new key "
            "(`openssl rand -hex 32`) on its first line, and run `thoughtkeep master-key rotate`.",
            code="master_key_read_only",
        ) from None


def _rewrapped(runtime: Runtime, account: asyncpg.Record) -> bytes:
    old = WrappedKey(account["master_key_id"], account["wrapped_key"])
    return runtime.keyring.wrap(account["id"], runtime.keyring.unwrap(account["id"], old)).sealed
