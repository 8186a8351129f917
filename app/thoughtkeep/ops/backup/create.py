"""Make a backup while the server runs, and prune the old ones."""

import asyncio
import shutil
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import asyncpg

from thoughtkeep.core.errors import Problem, Unavailable
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.sealing.master import flush_to_disk
from thoughtkeep.core.settings import Settings
from thoughtkeep.ops.backup.dump import write_dump
from thoughtkeep.ops.backup.erasures import record_erasures
from thoughtkeep.ops.backup.folder import (
    DUMP,
    MANIFEST,
    Backup,
    Manifest,
    backup_dir,
    backups_locked,
    checksum,
    remove_oldest,
)

_DRAFT = ".unfinished"


async def create_backup(runtime: Runtime) -> Backup:
    """Make a backup, and note for the status whether that worked."""
    async with backups_locked(runtime.admin_url) as admin:
        try:
            backup = await write_backup(admin, runtime.admin_url, runtime.settings)
        except Problem as problem:
            await admin.execute("UPDATE backup_state SET failure = $1", problem.detail)
            raise
        await admin.execute(
            "UPDATE backup_state SET failure = NULL, fresh_at = $1", backup.manifest.created_at
        )
    return backup


async def prune_backups(runtime: Runtime, keep: int) -> list[Backup]:
    """Delete all but the newest backups."""
    async with backups_locked(runtime.admin_url):
        return await asyncio.to_thread(remove_oldest, runtime.settings, keep)


async def write_backup(admin: asyncpg.Connection, admin_url: str, settings: Settings) -> Backup:
    """Write a backup under the lock. It gets its name only once it is whole and on disk."""
    folder = backup_dir(settings)
    draft = folder / _DRAFT
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        await record_erasures(admin, folder)
        manifest = await _dump(admin, admin_url, settings, draft / DUMP)
        return await asyncio.to_thread(_publish, draft, manifest)
    except OSError as error:
        raise Unavailable(
            f"A backup cannot be written to {folder}: {error.strerror}. "
            "Mend that, or set THOUGHTKEEP_BACKUP_DIR to another folder.",
            code="backup_failed",
        ) from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


async def _dump(admin: asyncpg.Connection, admin_url: str, settings: Settings, target: Path) -> Manifest:
    # The dump and the manifest read one snapshot, so the counts are exact however busy the server is.
    async with admin.transaction(isolation="repeatable_read", readonly=True):
        created_at = datetime.now(UTC)
        await write_dump(settings, admin_url, await admin.fetchval("SELECT pg_export_snapshot()"), target)
        tables = await admin.fetchval(
            "SELECT array_agg(tablename ORDER BY tablename) FROM pg_tables WHERE schemaname = 'public'"
        )
        return Manifest(
            created_at=created_at,
            schema_revision=await admin.fetchval("SELECT version_num FROM alembic_version"),
            master_key_ids=await admin.fetchval("SELECT ARRAY(SELECT id FROM master_key ORDER BY id)"),
            sha256=await asyncio.to_thread(checksum, target),
            size=(await asyncio.to_thread(target.stat)).st_size,
            rows={table: await admin.fetchval(f'SELECT count(*) FROM "{table}"') for table in tables},
        )


def _publish(draft: Path, manifest: Manifest) -> Backup:
    (draft / MANIFEST).write_text(manifest.model_dump_json(indent=2))
    flush_to_disk(draft / MANIFEST, draft)
    stamp = f"{manifest.created_at:%Y-%m-%d-%H%M%S}"
    names = (draft.with_name(stamp if n == 1 else f"{stamp}-{n}") for n in count(1))
    path = draft.rename(next(name for name in names if not name.exists()))
    flush_to_disk(path.parent)
    return Backup(path, manifest)
