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
from thoughtkeep.core.sealing import custody
from thoughtkeep.core.sealing.master import key_place, master_key_id, read_master_keys
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import Database
from thoughtkeep.core.store.embedded import has_cluster

log = logging.getLogger(__name__)

MIGRATIONS = Path(__file__).parents[2] / "migrations"
KEY_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended('thoughtkeep.migrate', 0))"
"""Held to migrate, and to write the key file."""


async def prepare_database(admin_url: str, settings: Settings | None) -> None:
    """Migrate while other processes wait. With settings, check the master key or make the first one."""
    # asyncpg reads libpq's URLs itself, `sslmode` and socket folders included.
    engine = create_async_engine("postgresql+asyncpg://", connect_args={"dsn": admin_url}, poolclass=NullPool)
    try:
        async with engine.begin() as connection:
            await connection.execute(text(KEY_LOCK))
            await connection.run_sync(_migrate)
            if settings:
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
    await connection.execute(
        text("INSERT INTO master_key (id) VALUES (:id) ON CONFLICT DO NOTHING"), {"id": ids[0]}
    )
