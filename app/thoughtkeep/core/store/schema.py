"""Bring a database up to this release, and refuse one that it would be unsafe to serve."""

import logging
from contextlib import suppress
from pathlib import Path

import asyncpg

from thoughtkeep.core.errors import CannotStart, DatabaseUnavailable
from thoughtkeep.core.sealing import custody
from thoughtkeep.core.sealing.master import key_place, master_key_id, read_master_keys
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import Database, direct_connection
from thoughtkeep.core.store.embedded import has_cluster

log = logging.getLogger(__name__)

MIGRATIONS = Path(__file__).parents[2] / "migrations" / "versions"
KEY_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended('thoughtkeep.migrate', 0))"
"""Held to migrate, and to write the key file."""


async def prepare_database(admin_url: str, settings: Settings | None) -> None:
    """Migrate while other processes wait. With settings, check the master key or make the first one."""
    try:
        async with direct_connection(admin_url) as connection, connection.transaction():
            await connection.execute(KEY_LOCK)
            await migrate(connection, known_revisions())
            if settings:
                await _settle_master_key(connection, settings)
    except DatabaseUnavailable as error:
        raise CannotStart(
            f"The database does not answer ({str(error.__cause__) or 'timed out'}). "
            "Start it, or correct DATABASE_ADMIN_URL."
        ) from error
    except asyncpg.PostgresError as error:
        raise CannotStart(f"The database could not be prepared: {error}") from error


async def has_master_key(admin_url: str) -> bool:
    """Whether a start has given this database its first key. One that does not answer has none yet."""
    with suppress(DatabaseUnavailable, asyncpg.UndefinedTableError):
        async with direct_connection(admin_url) as connection:
            return bool(await connection.fetchval("SELECT EXISTS (SELECT FROM master_key)"))
    return False


async def refuse_privileged_role(database: Database) -> None:
    """Tenancy rests on row-level security, which such a role would walk past or could turn off."""
    async with database.shared() as db:
        privileged = await db.value(
            """
            SELECT bool_or(rolsuper OR rolbypassrls) FROM pg_roles
            WHERE pg_has_role(session_user, oid, 'MEMBER')
            """
        )
    if privileged:
        raise CannotStart(
            "DATABASE_URL logs in as a superuser or a role with BYPASSRLS, which would not keep tenants "
            "apart. Use the role thoughtkeep_app there."
        )


def known_revisions() -> list[str]:
    """The names of the folders of SQL files, oldest first."""
    return sorted({path.parent.name for path in MIGRATIONS.glob("*/*.sql")})


async def migrate(connection: asyncpg.Connection, revisions: list[str]) -> None:
    """Run the files of each revision that the database lacks, in the order of their names."""
    # The table has the name and shape that the first release gave it.
    await connection.execute(
        "CREATE TABLE IF NOT EXISTS alembic_version"
        " (version_num varchar(32) CONSTRAINT alembic_version_pkc PRIMARY KEY)"
    )
    current = await connection.fetchval("SELECT version_num FROM alembic_version")
    if current is not None and current not in revisions:
        raise CannotStart(
            f"The database has schema {current}, which is newer than this Thoughtkeep knows. "
            "Upgrade Thoughtkeep, or restore a backup that this version made."
        )
    for revision in revisions[revisions.index(current) + 1 :] if current else revisions:
        for path in sorted((MIGRATIONS / revision).glob("*.sql")):
            await connection.execute(path.read_text("utf-8"))
        await connection.execute("DELETE FROM alembic_version")
        await connection.execute("INSERT INTO alembic_version VALUES ($1)", revision)


async def _settle_master_key(connection: asyncpg.Connection, settings: Settings) -> None:
    needed = {row["id"] for row in await connection.fetch("SELECT id FROM master_key")}
    if not needed:
        custody.make_first_key(settings, private=has_cluster(settings.data_dir))
    elif not needed <= set(map(master_key_id, read_master_keys(settings))):
        custody.follow_store(settings, needed)
    ids = [master_key_id(key) for key in read_master_keys(settings)]
    if not ids:
        raise CannotStart(
            f"The master key is missing from {key_place(settings)}, and this database cannot be read without "
            "it. Run as the user and with the XDG_CONFIG_HOME that it was made with, give your copy to "
            "`thoughtkeep master-key add`, or set TENANT_MASTER_KEY or TENANT_MASTER_KEY_FILE."
        )
    if not needed <= set(ids):
        raise CannotStart(
            f"The master key in {key_place(settings)} is not the one that this database was sealed with. "
            "Start with the right key, or give it to `thoughtkeep master-key add`; nothing has been changed."
        )
    await connection.execute("INSERT INTO master_key (id) VALUES ($1) ON CONFLICT DO NOTHING", ids[0])
