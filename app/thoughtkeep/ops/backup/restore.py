"""Restore a backup: check it, load it in one transaction, and erase again what was erased since."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

import asyncpg

from thoughtkeep.accounts.revocations import revoke_again
from thoughtkeep.core.errors import Conflict, Invalid
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import SERVER
from thoughtkeep.core.runtime import Runtime, open_runtime
from thoughtkeep.core.sealing.custody import find_keys
from thoughtkeep.core.sealing.master import key_place, master_key_id, read_master_keys
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import direct_connection
from thoughtkeep.core.store.schema import known_revisions, prepare_database
from thoughtkeep.core.tenant import load_tenant
from thoughtkeep.memory.graph.projection import rebuild_graph
from thoughtkeep.memory.thoughts.states import purge_again
from thoughtkeep.ops.backup.create import write_backup
from thoughtkeep.ops.backup.dump import load_dump
from thoughtkeep.ops.backup.erasures import (
    ERASED,
    PurgedThought,
    copy_erasures,
    read_erasures,
    record_erasures,
)
from thoughtkeep.ops.backup.folder import DUMP, Backup, Manifest, backup_dir, backups_locked, verified_backup
from thoughtkeep.ops.erase import erase_ownerless_graphs
from thoughtkeep.ops.master_key import rewrap_accounts

_EMPTY_SQL = Path(__file__).with_name("empty.sql")


@dataclass(frozen=True)
class RestoredBackup:
    backup: Backup
    replaced: Backup | None
    """A backup of what the database held before."""
    warnings: list[str]


async def restore_backup(settings: Settings, name_or_path: str, *, replace: bool) -> RestoredBackup:
    """Put a backup into the database. It takes no runtime, since a new database may know another key."""
    if not (admin_url := settings.database_admin_url):
        raise Invalid("A restore needs DATABASE_ADMIN_URL beside DATABASE_URL.")
    async with backups_locked(admin_url) as admin:
        backup = await asyncio.to_thread(verified_backup, settings, name_or_path)
        _refuse_unreadable(settings, backup.manifest)
        await _refuse_while_serving(admin)
        warnings = await asyncio.to_thread(_warnings, backup)
        replaced = await _make_room(admin, admin_url, settings, replace)
        await asyncio.to_thread(copy_erasures, backup.path.parent, backup_dir(settings))
        before, after = await asyncio.to_thread(_EMPTY_SQL.read_text), _closing_sql(backup.manifest)
        await asyncio.to_thread(
            load_dump, settings, admin_url, backup.path / DUMP, before=before, after=after
        )
        async with open_runtime(settings) as runtime:
            await finish_restore(runtime)
            # A backup from before a rotation must not bring a retired key back into use.
            await rewrap_accounts(admin, runtime)
        await admin.execute("DELETE FROM job WHERE kind = $1", Job.FINISH_RESTORE)
    return RestoredBackup(backup, replaced, warnings)


async def finish_restore(runtime: Runtime) -> None:
    """Erase and revoke what the list names, and project each graph anew. It is safe to repeat."""
    erasures = await asyncio.to_thread(read_erasures, backup_dir(runtime.settings))
    purged: dict[UUID, list[PurgedThought]] = defaultdict(list)
    for thought in erasures.thoughts:
        purged[thought.user_id].append(thought)
    async with direct_connection(runtime.admin_url) as admin:
        await admin.execute("DELETE FROM account WHERE id = ANY($1)", erasures.accounts)
        user_ids = await admin.fetchval("SELECT ARRAY(SELECT id FROM account)")
    await revoke_again(runtime, erasures.text)
    await erase_ownerless_graphs(runtime.admin_url)
    for user_id in user_ids:
        tenant = await load_tenant(runtime, user_id)
        async with tenant.transaction() as db:
            await purge_again(db, {thought.id: thought.client_key for thought in purged[user_id]})
        await rebuild_graph(tenant)


def _refuse_unreadable(settings: Settings, manifest: Manifest) -> None:
    if manifest.schema_revision not in known_revisions():
        raise Invalid("A newer Thoughtkeep made this backup. Upgrade first.", code="backup_too_new")
    missing = set(manifest.master_key_ids) - set(map(master_key_id, read_master_keys(settings)))
    if missing and not find_keys(settings, manifest.master_key_ids):
        raise Invalid(
            f"This backup needs the master key with the id {', '.join(sorted(missing))}, which is not in "
            f"{key_place(settings)}. Give your copy to `thoughtkeep master-key add`; nothing has been "
            "changed.",
            code="wrong_master_key",
        )


def _warnings(backup: Backup) -> list[str]:
    if (backup.path.parent / ERASED).exists():
        return []
    return [
        f"There is no {ERASED} beside this backup, so what was erased or revoked since may be back. "
        "If you have that file, put it there and restore again."
    ]


async def _refuse_while_serving(admin: asyncpg.Connection) -> None:
    if await admin.fetchval(
        "SELECT count(*) FROM pg_stat_activity"
        " WHERE datname = current_database() AND usename = 'thoughtkeep_app'"
    ):
        raise Conflict(
            "Thoughtkeep is using this database. Stop every server, worker and pooler, and restore again.",
            code="still_serving",
        )


async def _make_room(
    admin: asyncpg.Connection, admin_url: str, settings: Settings, replace: bool
) -> Backup | None:
    if await admin.fetchval("SELECT to_regclass('account') IS NULL"):
        # The roles and pg_cron's schedule are in no dump: they come from the migrations.
        await prepare_database(admin_url, None)
    await record_erasures(admin, backup_dir(settings))
    if not await admin.fetchval("SELECT EXISTS (SELECT FROM account)"):
        return None
    if not replace:
        raise Conflict(
            "This database holds accounts, which a restore would replace. Add --replace if you mean that; "
            "they are then backed up first.",
            code="database_not_empty",
        )
    return await write_backup(admin, admin_url, settings)


def _closing_sql(manifest: Manifest) -> str:
    """Compare the row counts, and leave a job that finishes the restore should this process die."""
    checks = "".join(
        f"""
        IF (SELECT count(*) FROM "{table}") <> {rows} THEN
          RAISE 'the table {table} does not hold the {rows} rows that the manifest lists';
        END IF;"""
        for table, rows in manifest.rows.items()
    )
    tables = ", ".join(f'"{table}"' for table in manifest.rows)
    return f"""
        RESET ALL;
        DO $$ BEGIN {checks} END $$;
        ANALYZE {tables};
        UPDATE lane SET lease = NULL, lease_until = '-infinity';
        UPDATE backup_state SET fresh_at = '{manifest.created_at.isoformat()}', failure = NULL;
        SELECT enqueue('{Job.FINISH_RESTORE}', tenant => '{SERVER}');
    """
