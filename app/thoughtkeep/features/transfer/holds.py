"""What imports have said of a thought. From this follow what a file may change, and what an undo reverts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.thoughts.labels import content_key
from thoughtkeep.memory.thoughts.read import THOUGHT_COLUMNS, open_thought
from thoughtkeep.memory.thoughts.schemas import Thought, Version
from thoughtkeep.memory.thoughts.versions import open_versions


@dataclass(frozen=True, kw_only=True)
class Hold:
    """A row of `import_hold`, which explains its columns."""

    import_id: UUID
    thought_id: UUID | None
    record_key: bytes | None
    content_key: bytes
    wrote: bool
    tag_keys: list[int]
    captured_at: datetime | None
    left_at: datetime | None = None
    undone: bool = False


@dataclass
class Held:
    """A thought, and its holds, oldest first."""

    thought: Thought
    content_key: bytes
    import_id: UUID | None
    holds: list[Hold] = field(default_factory=list)
    versions: Sequence[Row] = ()

    @property
    def standing(self) -> list[Hold]:
        return [hold for hold in self.holds if not hold.undone]

    @property
    def texts(self) -> set[bytes]:
        """The texts that standing imports gave."""
        return {hold.content_key for hold in self.standing}

    @property
    def withdrawn(self) -> set[bytes]:
        """The texts that it had only from imports that were undone."""
        return {hold.content_key for hold in self.holds if hold.wrote} - self.texts

    @property
    def tags(self) -> set[int]:
        """The tags that standing imports gave."""
        return {key for hold in self.standing for key in hold.tag_keys}

    @property
    def date(self) -> datetime | None:
        """The last date that a standing import gave."""
        return next((hold.captured_at for hold in reversed(self.standing) if hold.captured_at), None)

    @property
    def untouched(self) -> bool:
        """Whether nothing but imports has changed it."""
        updated = self.thought.updated_at.timestamp()
        return any(hold.left_at and hold.left_at.timestamp() == updated for hold in self.holds)

    def past(self, tenant: Tenant) -> Iterator[tuple[bytes, Version]]:
        """Its versions that were not withdrawn, newest first. `versions` must be loaded."""
        withdrawn = self.withdrawn
        for version in open_versions(tenant, self.thought, self.versions):
            if (key := content_key(tenant, version.text)) not in withdrawn:
                yield key, version


async def load_held(db: Db, tenant: Tenant, import_id: UUID, ids: Iterable[UUID]) -> dict[UUID, Held]:
    """These thoughts in the order of their coming, as one import sees them: other previews hold nothing."""
    rows = await db.all(
        f"SELECT {THOUGHT_COLUMNS} FROM thought t WHERE id = ANY(:ids) ORDER BY seq", ids=list(ids)
    )
    if not rows:
        return {}
    holds = await db.all(
        """
        SELECT h.* FROM import_hold h JOIN import i ON i.id = h.import_id
        WHERE thought_id = ANY(:ids) AND (NOT i.dry_run OR i.id = :id) ORDER BY seq
        """,
        ids=[row.id for row in rows],
        id=import_id,
    )
    return await tenant.runtime.in_background(_open, tenant, rows, holds)


async def add_holds(db: Db, holds: Sequence[Hold], as_left: set[UUID]) -> None:
    """Call it after the import's changes. `as_left` are the thoughts that the user has not changed."""
    await db.run_many(
        """
        INSERT INTO import_hold
            (import_id, thought_id, record_key, content_key, wrote, tag_keys, captured_at, left_at)
        VALUES (:import_id, :thought_id, :record_key, :content_key, :wrote, :tag_keys, :captured_at,
            (SELECT updated_at FROM thought WHERE id = :thought_id AND :as_left))
        """,
        [vars(hold) | {"as_left": hold.thought_id in as_left} for hold in holds],
    )


async def drop_holds(db: Db, thought_id: UUID) -> None:
    """No import answers for this thought any more."""
    await db.run("DELETE FROM import_hold WHERE thought_id = :id", id=thought_id)


def _open(tenant: Tenant, rows: Sequence[Row], holds: Sequence[Row]) -> dict[UUID, Held]:
    held = {row.id: Held(open_thought(tenant, row), row.content_key, row.import_id) for row in rows}
    for row in holds:
        each = held[row.thought_id]
        fields = {name: row[name] for name in Hold.__dataclass_fields__}
        fields["content_key"] = row.content_key or content_key(tenant, each.thought.raw_text)
        each.holds.append(Hold(**fields))
    return held
