"""Thoughts with their past, and which replaced which, in an export."""

from collections import defaultdict
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Any
from uuid import UUID

from pydantic import Field, field_validator

from thoughtkeep.core.exports import Count, Line, Part, Restoring
from thoughtkeep.core.fields import Moment, Name, Reason, Share
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.thoughts.labels import label_columns, open_labels
from thoughtkeep.memory.thoughts.read import THOUGHT_COLUMNS, open_thought
from thoughtkeep.memory.thoughts.schemas import Author, FileInfo, Form, LinkInfo, Origin, Status
from thoughtkeep.memory.thoughts.versions import open_past, version_rows

PAGE = 200


class SavedVersion(Line):
    text: str
    title: Name | None = None
    replaced_at: Moment


class SavedUse(Line):
    access_count: Count
    salience: float = Field(ge=0)
    last_used_at: Moment
    echoes: Count
    fizzles: Count


class SavedThought(Line):
    id: UUID
    text: str
    title: Name | None = None
    form: Form = "thought"
    space: Name
    captured_at: Moment
    created_at: Moment
    updated_at: Moment
    category: Name | None = None
    category_given: bool = False
    tags: list[Name] = []
    status: Status = "open"
    author: Author = "user"
    thread: Name | None = None
    speaker: Name | None = None
    importance: Share
    confidence: Share
    client_id: Name | None = None
    forget_after: Moment | None = None
    trashed_at: Moment | None = None
    trash_reason: Reason | None = None
    origin: Origin = "direct"
    written_by: Name | None = None
    provenance: Name | None = None
    source: Name | None = None
    redacted: bool = False
    undated: bool = False
    file: FileInfo | None = None
    link: LinkInfo | None = None
    versions: list[SavedVersion] = []
    use: SavedUse | None = None

    @field_validator("link")
    @classmethod
    def _not_under_way(cls, link: LinkInfo | None) -> LinkInfo | None:
        """An import fetches nothing."""
        if link is None or link.state != "fetching":
            return link
        return link.model_copy(update={"state": "fetched" if link.fetched_at else "unfetched"})


class SavedChain(Line):
    id: UUID
    supersedes: UUID | None = None
    superseded_by: UUID | None = None


async def read_thoughts(tenant: Tenant, form: Form) -> AsyncIterator[list[SavedThought]]:
    """Every thought or note, the trash included, oldest first. No connection is held between pages."""
    async with tenant.transaction() as db:
        # Listed first, so that a change of date cannot move a thought into a page that has been sent.
        pages = await db.column(
            f"""
            SELECT string_agg(uuid_send(id), '') FROM (
                SELECT id, (row_number() OVER (ORDER BY captured_at, seq) - 1) / {PAGE} AS page
                FROM thought WHERE form = :form
            ) numbered GROUP BY page ORDER BY page
            """,
            form=form,
        )
    for page in pages:
        async with tenant.transaction() as db:
            rows = await db.all(
                f"""
                SELECT {THOUGHT_COLUMNS},
                    (SELECT to_jsonb(u) FROM thought_use u WHERE thought_id = t.id) AS use
                FROM thought t WHERE id = ANY(:ids) ORDER BY captured_at, seq
                """,
                ids=[UUID(bytes=page[at : at + 16]) for at in range(0, len(page), 16)],
            )
            versions = await db.all(
                "SELECT * FROM thought_version WHERE thought_id = ANY(:ids) ORDER BY version",
                ids=[row.id for row in rows if row.version > 1],
            )
        yield await tenant.runtime.in_background(_open_page, tenant, rows, versions)


def _open_page(tenant: Tenant, rows: Sequence[Row], versions: Sequence[Row]) -> list[SavedThought]:
    by_thought = defaultdict[UUID, list[Row]](list)
    for row in versions:
        by_thought[row.thought_id].append(row)
    return [
        SavedThought(
            **vars(thought := open_thought(tenant, row)),
            category_given=row.category_given,
            versions=[SavedVersion(**each) for each in open_past(tenant, thought, by_thought[row.id])],
            use=row.use,
        )
        for row in rows
    ]


async def restore_past(db: Db, tenant: Tenant, pasts: Mapping[UUID, SavedThought]) -> None:
    """Give thoughts what a capture cannot say, in the transaction that stored them."""
    if not pasts:
        return
    rows = await db.all("SELECT id, labels FROM thought WHERE id = ANY(:ids)", ids=list(pasts))
    updates, versions = await tenant.runtime.in_background(
        lambda: (
            [_past_columns(tenant, row.id, row.labels, pasts[row.id]) for row in rows],
            [
                row
                for id_, past in pasts.items()
                for row in version_rows(tenant, id_, past.versions, past.text)
            ],
        )
    )
    await db.run_many(
        """
        UPDATE thought SET version = :version, raw_text = :raw_text, origin = :origin, labels = :labels,
            category_key = :category_key, category_given = :category_given,
            created_at = :created_at, updated_at = :updated_at, trashed_at = :trashed_at
        WHERE id = :id
        """,
        updates,
    )
    await db.insert_many("thought_version", versions)
    await db.insert_many(
        "thought_use", [{"thought_id": id_, **vars(past.use)} for id_, past in pasts.items() if past.use]
    )


def _past_columns(
    tenant: Tenant, thought_id: UUID, sealed_labels: bytes, past: SavedThought
) -> dict[str, Any]:
    # The category is not checked, since a thought keeps one that was removed from the ontology.
    kept = past.model_dump(include={"category", "written_by", "trash_reason"})
    labels = open_labels(tenant, thought_id, sealed_labels).model_copy(update=kept)
    first = past.versions[0].text if past.versions else None
    return {
        **vars(past),
        **label_columns(tenant, thought_id, labels),
        "id": thought_id,
        "version": len(past.versions) + 1,
        "raw_text": first and tenant.keys.seal(first, "thought.raw_text", thought_id),
    }


async def _read_chains(db: Db, tenant: Tenant) -> list[SavedChain]:
    rows = await db.all(
        "SELECT id, supersedes, superseded_by FROM thought"
        " WHERE num_nonnulls(supersedes, superseded_by) > 0 ORDER BY seq"
    )
    return [SavedChain(**row._asdict()) for row in rows]


async def _restore_chain(db: Db, tenant: Tenant, line: SavedChain, restoring: Restoring) -> None:
    own, ids = await restoring.new_ties(line.id, {line.supersedes, line.superseded_by} - {line.id})
    if ids:
        await db.run(
            "UPDATE thought SET supersedes = coalesce(supersedes, :older),"
            " superseded_by = coalesce(superseded_by, :newer) WHERE id = :id",
            id=own,
            older=ids.get(line.supersedes),
            newer=ids.get(line.superseded_by),
        )


# The thoughts themselves go out through `read_thoughts`, and come back through capture like any others.
_TABLES = ("thought", "thought_version", "thought_use")
PARTS = [Part("relations", _TABLES, SavedChain, _read_chains, _restore_chain, order=50, key="id")]
LEFT_OUT = {
    "purged": "It names only what was erased.",
}
