"""Load thoughts by id, and their history."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from thoughtkeep.capture.labels import open_labels
from thoughtkeep.capture.schemas import Thought
from thoughtkeep.errors import NotFound
from thoughtkeep.fields import Output
from thoughtkeep.store.database import Db, Row
from thoughtkeep.tenant import Tenant

THOUGHT_COLUMNS = """
    t.*, (SELECT name FROM space WHERE id = t.space_id) AS space_name,
    CASE WHEN t.enriched_version >= t.version AND t.embedded_version >= t.version THEN 'done'
         WHEN EXISTS (SELECT FROM job WHERE subject = t.id AND dead_at IS NOT NULL) THEN 'failed'
         WHEN t.embedded_version >= t.version THEN 'embedded'
         ELSE 'pending' END AS enrichment
"""
"""What `open_thought` needs, from `thought t` or `live_thought t`."""

_TIMES = ("captured_at", "created_at", "updated_at", "forget_after", "trashed_at")
MAX_CHAIN = 100


class Version(Output):
    version: int
    text: str
    title: str | None
    written_at: datetime


class History(Output):
    versions: list[Version]
    """Oldest first. The last is the present text."""
    chain: list[Thought]
    """The thoughts that superseded one another, this one among them, oldest first."""


def no_such_thought() -> NotFound:
    return NotFound("You have no thought with that id.", code="thought_not_found")


def open_thought(tenant: Tenant, row: Row) -> Thought:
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
    return Thought.model_validate(fields)


async def load_thoughts(db: Db, tenant: Tenant, ids: Sequence[UUID]) -> dict[UUID, Thought]:
    """Those of these thoughts that exist, trashed ones included, in the order given."""
    rows = await db.all(f"SELECT {THOUGHT_COLUMNS} FROM thought t WHERE id = ANY(:ids)", ids=list(ids))
    found = {row.id: row for row in rows}
    return {each: open_thought(tenant, found[each]) for each in ids if each in found}


async def load_thought(db: Db, tenant: Tenant, thought_id: UUID) -> Thought:
    if thought := (await load_thoughts(db, tenant, [thought_id])).get(thought_id):
        return thought
    raise no_such_thought()


async def lock_thought(db: Db, thought_id: UUID) -> Row:
    """A thought's row and its `space_kind`, held until the transaction ends."""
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


async def get_history(tenant: Tenant, thought_id: UUID) -> History:
    async with tenant.transaction() as db:
        thought = await load_thought(db, tenant, thought_id)
        versions = await load_versions(db, tenant, thought)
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
        return History(versions=versions, chain=list((await load_thoughts(db, tenant, chain)).values()))


async def load_versions(db: Db, tenant: Tenant, thought: Thought) -> list[Version]:
    versions, written_at = [], thought.created_at
    for row in await db.all(
        "SELECT * FROM thought_version WHERE thought_id = :id AND version < :version ORDER BY version",
        id=thought.id,
        version=thought.version,
    ):
        content = tenant.keys.unseal_json(
            row.content, "thought_version.content", f"{thought.id}/{row.version}"
        )
        versions.append(Version(version=row.version, written_at=written_at, **content))
        written_at = tenant.localize(row.replaced_at)
    present = Version(version=thought.version, text=thought.text, title=thought.title, written_at=written_at)
    return [*versions, present]
