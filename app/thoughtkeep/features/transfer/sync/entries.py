"""The rows of `synced_file`, and the keys that they are found by."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import PurePosixPath
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, StringConstraints

from thoughtkeep.core.fields import Input, Name
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.transfer.drafts import record_key
from thoughtkeep.features.transfer.readers import markdown
from thoughtkeep.language.normal_forms import normalize
from thoughtkeep.memory.thoughts.read import load_thought, lock_thought
from thoughtkeep.memory.thoughts.schemas import Thought

NOTE_SUFFIXES = (*markdown.SUFFIXES, ".txt")

FilePath = Annotated[str, StringConstraints(min_length=1, max_length=4_096)]
EntryId = Annotated[str, StringConstraints(pattern="^[0-9a-f]{32}$")]


class Folder(Input):
    folder: Annotated[Name, AfterValidator(lambda name: normalize("NFC", name))]
    """Its name, by which it is known from every machine."""

    def key(self, tenant: Tenant) -> bytes:
        return tenant.keys.digest("synced_folder", self.folder)

    def name_of(self, path: str) -> str:
        """What an import of the folder calls that file."""
        return f"{self.folder}/{normalize('NFC', path)}"

    def path_key(self, tenant: Tenant, path: str, part: int = 1) -> bytes:
        return record_key(tenant, markdown.FORMAT, self.name_of(path), part)


class PlacedFolder(Folder):
    place: FilePath
    """Where it lies. This tells two folders of one name apart."""

    def place_key(self, tenant: Tenant) -> bytes:
        return tenant.keys.digest("synced_place", self.place)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A row of `synced_file`, which explains its columns."""

    path_key: bytes
    part: int
    folder_key: bytes
    place_key: bytes
    file_key: bytes
    thought_id: UUID | None = None
    content_key: bytes | None = None
    title_key: bytes | None = None
    tag_keys: list[int] = field(default_factory=list)
    captured_at: datetime | None = None
    gone: bool = False


def is_note(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in NOTE_SUFFIXES


def file_key(tenant: Tenant, sha256: str) -> bytes:
    return tenant.keys.digest("synced_file", sha256)


async def is_synced(tenant: Tenant, name: str, sha256: str) -> bool:
    """Whether these bytes are kept in step, as the file that an import calls `name`."""
    async with tenant.transaction() as db:
        found = await db.value(
            "SELECT true FROM synced_file WHERE path_key = :path AND file_key = :file LIMIT 1",
            path=record_key(tenant, markdown.FORMAT, name, 1),
            file=file_key(tenant, sha256),
        )
    return bool(found)


async def lock_folders(db: Db) -> None:
    """Two commands that sync at once must not both bring a file."""
    await db.run("SELECT pg_advisory_xact_lock(hashtextextended('sync' || current_tenant(), 0))")


async def load_entries(db: Db, path_key: bytes) -> list[Entry]:
    """A file's, in the order of its parts."""
    rows = await db.all("SELECT * FROM synced_file WHERE path_key = :key ORDER BY part", key=path_key)
    return [Entry(**{name: row[name] for name in Entry.__dataclass_fields__}) for row in rows]


async def save_entries(db: Db, former_key: bytes, entries: list[Entry]) -> None:
    """Put these in the place of a file's."""
    await db.run("DELETE FROM synced_file WHERE path_key = :key", key=former_key)
    await db.insert_many("synced_file", [asdict(each) for each in entries])


async def locked_thought(db: Db, tenant: Tenant, entry: Entry) -> Thought | None:
    if entry.thought_id is None:
        return None
    await lock_thought(db, entry.thought_id)
    return await load_thought(db, tenant, entry.thought_id)
