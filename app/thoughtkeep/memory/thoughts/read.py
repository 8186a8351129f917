"""Load thoughts by id, and their history."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice
from typing import Any, Protocol
from uuid import UUID

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Output
from thoughtkeep.core.runtime import FEW_ROWS, FEW_SEALED_BYTES
from thoughtkeep.core.store.cursors import read_cursor, write_cursor
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.store.edits import edited_since
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.spaces.spaces import SpaceKind
from thoughtkeep.memory.thoughts.labels import open_labels
from thoughtkeep.memory.thoughts.schemas import Thought, Version
from thoughtkeep.memory.thoughts.versions import open_versions, sealed_versions

FIRST_SUCCESSOR = "holds DESC, source = 'user' DESC, since, later_id"
"""The order of a thought's `live_succession` rows, in which the one to show comes first."""

_ROW_AND_SPACE = """
    t.*, (SELECT name FROM space WHERE id = t.space_id) AS space_name,
    CASE WHEN current_spaces() IS NOT NULL
         THEN ARRAY(SELECT id FROM thought WHERE id IN (t.supersedes, t.superseded_by)) END AS in_reach
"""
THOUGHT_COLUMNS = f"""
    (SELECT later_id FROM live_succession WHERE earlier_id = t.id AND kind = 'outdates' AND holds
     ORDER BY {FIRST_SUCCESSOR} LIMIT 1) AS outdated_by,
    (SELECT later_id FROM closing WHERE earlier_id = t.id AND kind = 'finishes'
     ORDER BY {FIRST_SUCCESSOR} LIMIT 1) AS finished_by,
    {_ROW_AND_SPACE},
    CASE WHEN t.enriched_version >= t.version AND t.embedded_version >= t.version THEN 'done'
         WHEN EXISTS (SELECT FROM job WHERE subject = t.id AND dead_at IS NOT NULL) THEN 'failed'
         WHEN t.embedded_version >= t.version THEN 'embedded'
         ELSE 'pending' END AS enrichment
"""
"""What `open_thought` needs, from `thought t` or `live_thought t`."""
NEW_THOUGHT_COLUMNS = f"NULL AS outdated_by, NULL AS finished_by, {_ROW_AND_SPACE}, 'pending' AS enrichment"
"""The same for a thought that is being inserted, of which nothing has been concluded."""

_TIMES = ("captured_at", "created_at", "updated_at", "forget_after", "trashed_at")
_CHAIN = ("supersedes", "superseded_by")
MAX_CHAIN = 100
VERSIONS_A_PAGE = 50
CHARACTERS_A_PAGE = 250_000


class ThoughtRow(Protocol):
    """A row of `THOUGHT_COLUMNS`, with the columns that are read before it is opened."""

    id: UUID
    version: int
    labels: bytes
    category_given: bool
    trashed_at: datetime | None

    def _asdict(self) -> dict[str, Any]: ...


class LockedRow(ThoughtRow, Protocol):
    space_kind: SpaceKind


class History(Output):
    versions: list[Version]
    """One page of them, oldest first. The first page ends with the present text."""
    next_cursor: str | None = None
    """Gives the versions before these."""
    chain: list[Thought]
    """The thoughts that superseded one another, this one among them, oldest first."""


def no_such_thought() -> NotFound:
    return NotFound("You have no thought with that id.", code="thought_not_found")


def open_thought(tenant: Tenant, row: ThoughtRow) -> Thought:
    fields = row._asdict()
    thought_id, keys = fields["id"], tenant.keys
    text = keys.unseal(fields["text"], "thought.text", thought_id)
    fields.update(
        vars(open_labels(tenant, thought_id, fields["labels"])),
        text=text,
        raw_text=keys.unseal(fields["raw_text"], "thought.raw_text", thought_id)
        if fields["raw_text"]
        else text,
        space=keys.unseal(fields["space_name"], "space.name", fields["space_id"]),
        **{name: tenant.localize(fields[name]) for name in _TIMES},
    )
    if fields["in_reach"] is not None:  # A key that is limited to spaces sees no id from another.
        fields.update({name: None for name in _CHAIN if fields[name] not in fields["in_reach"]})
    return Thought.model_validate(fields)


async def open_thoughts(tenant: Tenant, rows: Sequence[Row]) -> list[Thought]:
    """Many or long ones are opened away from the event loop."""
    heavy = (
        len(rows) > FEW_ROWS
        or sum(len(row.text) + len(row.raw_text or b"") for row in rows) > FEW_SEALED_BYTES
    )
    return await tenant.runtime.in_background_if(heavy, lambda: [open_thought(tenant, row) for row in rows])


async def load_thoughts(db: Db, tenant: Tenant, ids: Sequence[UUID]) -> dict[UUID, Thought]:
    """Those of these thoughts that exist, trashed ones included, in the order given."""
    rows = await db.all(f"SELECT {THOUGHT_COLUMNS} FROM thought t WHERE id = ANY(:ids)", ids=list(ids))
    found = {row.id: row for row in rows}
    opened = await open_thoughts(tenant, [found[each] for each in ids if each in found])
    return {each.id: each for each in opened}


async def load_thought(db: Db, tenant: Tenant, thought_id: UUID) -> Thought:
    if thought := (await load_thoughts(db, tenant, [thought_id])).get(thought_id):
        return thought
    raise no_such_thought()


async def lock_thought(db: Db, thought_id: UUID) -> LockedRow:
    """A thought's row, held until the transaction ends."""
    row = await db.first(
        f"""
        SELECT {THOUGHT_COLUMNS}, (SELECT kind FROM space WHERE id = t.space_id) AS space_kind
        FROM thought t WHERE id = :id FOR NO KEY UPDATE OF t
        """,
        id=thought_id,
    )
    if row is None:
        raise no_such_thought()
    return row


async def get_thought(tenant: Tenant, thought_id: UUID) -> Thought:
    async with tenant.transaction() as db:
        return await load_thought(db, tenant, thought_id)


async def get_history(
    tenant: Tenant, thought_id: UUID, limit: int = VERSIONS_A_PAGE, cursor: str | None = None
) -> History:
    listing = f"versions/{thought_id}"
    async with tenant.transaction() as db:
        thought = await load_thought(db, tenant, thought_id)
        newest = read_cursor(tenant.keys, listing, cursor) if cursor else thought.version
        rows = await sealed_versions(db, thought, newest - limit + 1, newest)
        chain = await db.column(
            """
            WITH RECURSIVE chain (id, step) AS (
                SELECT :id::uuid, 0
                UNION ALL
                SELECT next.id, next.step FROM chain, LATERAL (
                    SELECT id, chain.step - 1 FROM thought WHERE superseded_by = chain.id AND chain.step <= 0
                    UNION ALL
                    SELECT superseded_by, chain.step + 1 FROM thought WHERE id = chain.id AND chain.step >= 0
                ) next (id, step) WHERE next.id IS NOT NULL AND abs(chain.step) < :most
            )
            SELECT id FROM chain ORDER BY step
            """,
            id=thought_id,
            most=MAX_CHAIN,
        )
        thoughts = list((await load_thoughts(db, tenant, chain)).values())
    versions, characters = list[Version](), 0
    for version in islice(
        (each for each in open_versions(tenant, thought, rows) if each.version <= newest), limit
    ):
        characters += len(version.text)
        if versions and characters > CHARACTERS_A_PAGE:
            break
        versions.insert(0, version)
    earlier = versions[0].version - 1
    next_cursor = write_cursor(tenant.keys, listing, earlier) if earlier else None
    return History(versions=versions, next_cursor=next_cursor, chain=thoughts)


def check_version(row: ThoughtRow | Thought, version: int | None) -> None:
    """Refuse a write that is based on another version than the present one."""
    if version not in (None, row.version):
        raise edited_since(f"it is at version {row.version}")
