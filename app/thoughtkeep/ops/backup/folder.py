"""The backup folder: one subfolder for each backup, with a dump and the manifest that vouches for it."""

import hashlib
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import asyncpg
from pydantic import AwareDatetime, BaseModel, StringConstraints, ValidationError

from thoughtkeep.core.errors import Invalid, NotFound
from thoughtkeep.core.settings import Settings
from thoughtkeep.core.store.database import direct_connection

DUMP = "database.dump"
MANIFEST = "manifest.json"
NO_KEY_NOTICE = "A backup does not hold the master key, and cannot be read without it. Keep a copy elsewhere."


class Manifest(BaseModel):
    """What a backup holds, and what it takes to restore it."""

    format: Literal[1] = 1
    notice: str = NO_KEY_NOTICE
    created_at: AwareDatetime
    schema_revision: str
    master_key_ids: list[str]
    sha256: str
    size: int
    rows: dict[Annotated[str, StringConstraints(pattern=r"^\w+$")], int]


@dataclass(frozen=True)
class Backup:
    path: Path
    manifest: Manifest

    @property
    def name(self) -> str:
        return self.path.name


def backup_dir(settings: Settings) -> Path:
    return settings.backup_dir or settings.data_dir / "backups"


@asynccontextmanager
async def backups_locked(admin_url: str) -> AsyncIterator[asyncpg.Connection]:
    """An admin connection, while no other process makes, prunes or restores a backup, or rotates the key."""
    async with direct_connection(admin_url) as connection:
        await connection.execute("SELECT pg_advisory_lock(hashtextextended('thoughtkeep.backups', 0))")
        yield connection


def list_backups(settings: Settings) -> tuple[list[Backup], list[Path]]:
    """The backups, newest first, and the folders whose manifest cannot be read."""
    backups, damaged = [], []
    for dump in backup_dir(settings).glob(f"[!.]*/{DUMP}"):
        try:
            backups.append(_read(dump.parent))
        except Invalid:
            damaged.append(dump.parent)
    return sorted(backups, key=lambda backup: backup.manifest.created_at, reverse=True), sorted(damaged)


def verified_backup(settings: Settings, name_or_path: str) -> Backup:
    """The backup with this name, or in this folder, once its dump has matched its manifest."""
    name_or_path = name_or_path.removesuffix(f"/{DUMP}")
    candidates = (backup_dir(settings) / name_or_path, Path(name_or_path).absolute())
    path = next((each for each in candidates if (each / DUMP).is_file()), None)
    if path is None and (inside := sorted(candidates[1].glob(f"[!.]*/{DUMP}"))):
        raise NotFound(f"That folder holds backups. Name one of them, such as {inside[-1].parent}.")
    if path is None:
        raise NotFound(f"There is no backup {name_or_path}. `thoughtkeep backup list` shows them.")
    backup = _read(path)
    if checksum(path / DUMP) != backup.manifest.sha256:
        raise Invalid(
            f"{path / DUMP} does not match the checksum in its manifest. Restore another backup.",
            code="backup_damaged",
        )
    return backup


def remove_oldest(settings: Settings, keep: int) -> list[Backup]:
    """Delete all but the newest backups. A folder that is not a readable backup is never touched."""
    surplus = list_backups(settings)[0][keep:]
    for backup in surplus:
        # The dump first: without it the rest no longer counts as a backup.
        (backup.path / DUMP).unlink()
        shutil.rmtree(backup.path)
    return surplus


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read(path: Path) -> Backup:
    try:
        return Backup(path, Manifest.model_validate_json((path / MANIFEST).read_bytes()))
    except (OSError, ValidationError) as error:
        raise Invalid(
            f"{path / MANIFEST} is missing, damaged or from a newer Thoughtkeep. Restore another backup.",
            code="backup_damaged",
        ) from error
