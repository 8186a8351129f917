"""Bring a database up to this release, and refuse one that it would be unsafe to serve."""

import logging
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, NullPool, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, create_async_engine

from thoughtkeep.core.errors import CannotStart
from thoughtkeep.core.sealing.master import (
    key_file,
    master_key_id,
    new_master_key,
    read_master_keys,
    write_master_keys,
)
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import Database

log = logging.getLogger(__name__)

MIGRATIONS = Path(__file__).parents[2] / "migrations"


async def prepare_database(admin_url: str, settings: Settings) -> None:
    """Migrate, and check the master key or make the first one, while other processes wait."""
    # asyncpg reads libpq's URLs itself, `sslmode` and socket folders included.
    engine = create_async_engine("postgresql+asyncpg://", connect_args={"dsn": admin_url}, poolclass=NullPool)
    try:
        async with engine.begin() as connection:
            await connection.execute(
                text("SELECT pg_advisory_xact_lock(hashtextextended('thoughtkeep.migrate', 0))")
            )
            await connection.run_sync(_migrate)
            await _settle_master_key(connection, settings)
    except DBAPIError as error:
        raise CannotStart(f"The database could not be prepared: {error.orig}") from error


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


def known_revisions() -> set[str]:
    return {script.revision for script in ScriptDirectory(str(MIGRATIONS)).walk_revisions()}


def _migrate(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    current = MigrationContext.configure(connection).get_current_revision()
    if current is not None and current not in known_revisions():
        raise CannotStart(
            f"The database has schema {current}, which is newer than this Thoughtkeep knows. "
            "Upgrade Thoughtkeep, or restore a backup that this version made."
        )
    command.upgrade(config, "head")


async def _settle_master_key(connection: AsyncConnection, settings: Settings) -> None:
    needed = set(await connection.scalars(text("SELECT id FROM master_key")))
    keys = read_master_keys(settings)
    path = key_file(settings)
    if not keys and needed:
        raise CannotStart(
            f"The master key is missing, and this database cannot be read without it. Put your copy at "
            f"{path}, or set TENANT_MASTER_KEY or TENANT_MASTER_KEY_FILE."
        )
    if not keys:
        keys = [new_master_key()]
        write_master_keys(path, keys)
        log.warning("Made the master key in %s. Back it up now: without it nothing can be read.", path)
    if not needed <= set(map(master_key_id, keys)):
        raise CannotStart(
            f"The master key in {'TENANT_MASTER_KEY' if settings.master_key else path} is not the one that "
            "this database was sealed with. Start with the right key; nothing has been changed."
        )
    await connection.execute(
        text("INSERT INTO master_key (id) VALUES (:id) ON CONFLICT DO NOTHING"),
        {"id": master_key_id(keys[0])},
    )
