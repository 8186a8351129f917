"""Checks that ask the database. They take no runtime, which a faulty installation cannot open."""

from datetime import timedelta

import asyncpg

from thoughtkeep.core.errors import DatabaseUnavailable, Problem
from thoughtkeep.core.sealing.custody import find_keys, lies_with_data
from thoughtkeep.core.sealing.master import key_file, key_place
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import Database, direct_connection
from thoughtkeep.core.store.embedded import EXTENSIONS, FIRST_START_SQL
from thoughtkeep.core.store.schema import known_revisions, refuse_privileged_role
from thoughtkeep.ops.backup.folder import backup_dir, list_backups
from thoughtkeep.ops.backup.nightly import describe_trouble
from thoughtkeep.ops.doctor.finding import Finding
from thoughtkeep.ops.master_key import key_users
from thoughtkeep.ops.recovery_copy import HOW_TO_CONFIRM

STUCK_AFTER = timedelta(minutes=15)
_AS_SUPERUSER = f"As a superuser, run {FIRST_START_SQL}."


async def examine_database(settings: Settings) -> list[Finding]:
    """Check the database that the settings name, as far as each step lets the next be checked."""
    if not settings.database_admin_url:
        return [Finding("database", "failed", "Only DATABASE_URL is set.", "Set DATABASE_ADMIN_URL too.")]
    try:
        async with direct_connection(settings.database_admin_url) as admin:
            return await _examine(admin, settings)
    except (DatabaseUnavailable, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        detail = f"It cannot be reached: {str(error.__cause__ or error) or 'no answer'}"
        return [Finding("database", "failed", detail, "Start Postgres, or correct DATABASE_ADMIN_URL.")]


async def _examine(admin: asyncpg.Connection, settings: Settings) -> list[Finding]:
    findings = [await _durability(admin), await _extensions(admin)]
    if findings[-1].state == "ok":
        findings += [await _roles(admin, settings), await _schema(admin)]
    if all(finding.state == "ok" for finding in findings[1:]):
        findings += [await _key(admin, settings), await _cron(admin), await _jobs(admin)]
        findings.append(await _backups(admin, settings))
    return findings


async def _durability(admin: asyncpg.Connection) -> Finding:
    for name in ("fsync", "synchronous_commit"):
        if await admin.fetchval("SELECT current_setting($1)", name) == "off":
            detail = f"{name} is off, so a power cut can lose acknowledged thoughts."
            return Finding("database", "failed", detail, f"Set {name} = on in postgresql.conf.")
    return Finding("database", "ok", f"PostgreSQL {await admin.fetchval('SHOW server_version')}")


async def _extensions(admin: asyncpg.Connection) -> Finding:
    versions = dict(await admin.fetch("SELECT extname, extversion FROM pg_extension"))
    if missing := [name for name in EXTENSIONS if name not in versions]:
        fix = f"Install the extensions' packages. {_AS_SUPERUSER}"
        return Finding("extensions", "failed", f"Missing: {', '.join(missing)}.", fix)
    # AGE defines this setting when it is loaded.
    if await admin.fetchval("SELECT current_setting('age.enable_containment', true) IS NULL"):
        return Finding("extensions", "failed", "AGE is not preloaded in new sessions.", _AS_SUPERUSER)
    detail = ", ".join(f"{name} {versions[name]}" for name in EXTENSIONS)
    if await admin.fetchval(
        "SELECT string_to_array(default_version, '.')::int[] < '{0,8,4}' FROM pg_available_extensions"
        " WHERE name = 'vector'"
    ):
        detail += (
            ". Before 0.8.4, pgvector is unsafe to vacuum during inserts. Thoughtkeep keeps the two apart, "
            "so run no VACUUM with INDEX_CLEANUP ON of your own."
        )
    return Finding("extensions", "ok", detail)


async def _roles(admin: asyncpg.Connection, settings: Settings) -> Finding:
    if not await admin.fetchval("SELECT rolbypassrls OR rolsuper FROM pg_roles WHERE rolname = current_user"):
        detail = (
            "The role of DATABASE_ADMIN_URL lacks BYPASSRLS, so migrations and backups would see no rows."
        )
        return Finding("roles", "failed", detail, _AS_SUPERUSER)
    database = Database(settings.database_url or "")
    try:
        await refuse_privileged_role(database)
    except Exception as error:
        detail = f"DATABASE_URL is unusable: {getattr(error, 'orig', error)}"
        return Finding("roles", "failed", detail, "Set DATABASE_URL to log in as thoughtkeep_app.")
    finally:
        await database.close()
    return Finding("roles", "ok", "Requests run as a role that row security binds.")


async def _schema(admin: asyncpg.Connection) -> Finding:
    if await admin.fetchval("SELECT to_regclass('alembic_version') IS NULL"):
        return Finding("schema", "warning", "The database is empty.", "Run `thoughtkeep serve`.")
    revision = await admin.fetchval("SELECT version_num FROM alembic_version")
    if revision not in known_revisions():
        return Finding("schema", "failed", f"{revision} is newer than this release.", "Upgrade Thoughtkeep.")
    return Finding("schema", "ok", f"Revision {revision}")


async def _key(admin: asyncpg.Connection, settings: Settings) -> Finding:
    path = key_file(settings)
    place = key_place(settings)
    try:
        users = await key_users(admin, settings)
    except Problem as problem:
        return Finding("key", "failed", problem.detail, f"Put your copy of the master key in {place}.")
    needed = await admin.fetchval("SELECT ARRAY(SELECT id FROM master_key)")
    if missing := [key_id for key_id in needed if key_id not in users]:
        if find_keys(settings, needed):
            return Finding(
                "key", "warning", "It is kept for another data folder.", "Run `thoughtkeep serve`."
            )
        detail = f"The database needs the master key with the id {', '.join(missing)}."
        return Finding("key", "failed", detail, "Give your copy to `thoughtkeep master-key add`.")
    if not settings.master_key and path.stat().st_mode & 0o077:
        return Finding("key", "failed", "Other users can read the master key.", f"chmod 600 {path}")
    current, *retired = users
    if needed != [current]:
        return Finding("key", "warning", "A rotation is unfinished.", "Run `thoughtkeep master-key rotate`.")
    # Read as JSON, since a store that waits for its migration has no such column.
    if not await admin.fetchval("SELECT to_jsonb(master_key) ->> 'confirmed_at' FROM master_key"):
        detail = f"No recovery copy of the key in {place} is confirmed. If it is lost, everything is."
        return Finding("key", "warning", detail, HOW_TO_CONFIRM)
    if not settings.master_key and lies_with_data(settings, path):
        fix = "Start the server, with XDG_CONFIG_HOME and any TENANT_MASTER_KEY_FILE outside that folder."
        return Finding("key", "warning", f"{path} lies with the data that it opens.", fix)
    return Finding("key", "ok", f"Key {current} is in {place}, with {len(retired)} retired.")


async def _cron(admin: asyncpg.Connection) -> Finding:
    jobs = await admin.fetch(
        """
        SELECT jobname, active, (SELECT status FROM cron.job_run_details run WHERE run.jobid = job.jobid
                                 ORDER BY runid DESC LIMIT 1) AS last_status
        FROM cron.job job WHERE jobname LIKE 'thoughtkeep%'
        """
    )
    if stopped := [job["jobname"] for job in jobs if not job["active"]]:
        fix = "Turn them on: SELECT cron.alter_job(jobid, active => true) FROM cron.job;"
        return Finding("cron", "failed", f"Turned off: {', '.join(stopped)}.", fix)
    if failing := [job["jobname"] for job in jobs if job["last_status"] == "failed"]:
        fix = "Read cron.job_run_details. pg_cron needs cron.use_background_workers = on."
        return Finding("cron", "failed", f"The last run failed: {', '.join(failing)}.", fix)
    if not jobs:
        fix = "Make a backup, and restore it into a new database."
        return Finding("cron", "failed", "Nothing is scheduled, so nothing happens at night.", fix)
    return Finding("cron", "ok", f"{len(jobs)} schedules")


async def _jobs(admin: asyncpg.Connection) -> Finding:
    if await admin.fetchval(
        """
        SELECT EXISTS (SELECT FROM job WHERE dead_at IS NULL AND run_at < now() - $1::interval)
           AND NOT EXISTS (SELECT FROM lane WHERE greatest(served_at, lease_until) > now() - $1::interval)
        """,
        STUCK_AFTER,
    ):
        fix = "Run `thoughtkeep serve` without --no-worker, or `thoughtkeep worker`."
        return Finding("jobs", "failed", "Jobs wait, and no worker takes them.", fix)
    if failed := await admin.fetchval("SELECT count(dead_at) FROM job"):
        fix = "The log says why. An account's own are listed by GET /api/jobs/failed, and can be retried."
        return Finding("jobs", "warning", f"{failed} were set aside.", fix)
    return Finding("jobs", "ok", "None is stuck.")


async def _backups(admin: asyncpg.Connection, settings: Settings) -> Finding:
    state = await admin.fetchrow("SELECT fresh_at, failure FROM backup_state")
    if trouble := describe_trouble(settings, state["fresh_at"], state["failure"], with_cause=True):
        return Finding("backups", "failed", trouble, "Run `thoughtkeep backup create`.")
    if not settings.nightly_backup:
        fix = "Run `thoughtkeep config set nightly_backup true`, unless you back up some other way."
        return Finding("backups", "warning", "Nightly backups are off.", fix)
    return Finding("backups", "ok", f"{len(list_backups(settings)[0])} in {backup_dir(settings)}")
