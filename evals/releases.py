"""A data folder as a release left it. A cluster is too large to keep, so it is built from the backup."""

import asyncio
import json
from pathlib import Path
from typing import Any

from thoughtkeep.cli.local import with_database
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import Database, direct_connection
from thoughtkeep.core.store.schema import known_revisions, migrate
from thoughtkeep.ops.backup import restore
from thoughtkeep.ops.backup.dump import load_dump

RELEASES = sorted(path.parent for path in Path(__file__).parents[1].glob("tests/releases/*/contract.json"))
# These are not stored, but worked out from the time of asking.
BY_THE_CLOCK = {"salience", "stalled", "overdue"}


def as_much_as(old: Any, new: Any) -> Any:
    """The new reply, without the fields that were added since, and as if no time had passed."""
    if isinstance(old, dict) and isinstance(new, dict):
        new = new | {name: old[name] for name in BY_THE_CLOCK & old.keys() & new.keys()}
        return {name: as_much_as(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [as_much_as(*pair) for pair in zip(old, new, strict=True)]
    return new


async def build_data_folder(release: Path, data_dir: Path, master_key: str) -> None:
    """The release's own schema, rows and graphs, with no later migration, and its key beside them."""
    manifest = json.loads((release / "backup" / "manifest.json").read_text())
    with with_database(Settings(data_dir=data_dir), exclusive=True) as settings:
        url = settings.database_admin_url
        async with direct_connection(url) as admin, admin.transaction():
            await migrate(admin, [each for each in known_revisions() if each <= manifest["schema_revision"]])
        dump, empty = release / "backup" / "database.dump", restore._EMPTY_SQL.read_text()
        await asyncio.to_thread(load_dump, settings, url, dump, before=empty, after="")
        async with direct_connection(url) as admin:
            enriched = await admin.fetch(
                "SELECT user_id, array_agg(id) FROM thought WHERE enriched_version > 0 GROUP BY 1"
            )
        database = Database(settings.database_url)
        for user_id, ids in enriched:
            async with database.transaction(user_id) as db:
                await db.run((release / "graph.sql").read_text(), ids=ids)
        await database.close()
    (data_dir / "master.key").touch(mode=0o600)
    (data_dir / "master.key").write_text(f"{master_key}\n")
