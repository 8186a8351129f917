"""Start an import, follow it, let the LLM enrich it, or undo it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from thoughtkeep.core.errors import Conflict, Forbidden, NotFound
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import Priority, enqueue
from thoughtkeep.core.llm.ledger import CostEstimate, estimate_enrichment
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.features.transfer.report import Counts, Request, open_report, open_request
from thoughtkeep.features.transfer.upload import require_whole, save_upload
from thoughtkeep.memory.thoughts.progress import allow_llm

LISTED = 50

_IMPORTS = """
    SELECT * FROM import i, LATERAL (
        SELECT count(*) FILTER (WHERE embedded_version >= version) AS searchable,
               count(*) FILTER (WHERE embedded_version < version) AS embedding
        FROM thought WHERE import_id = i.id) thoughts
    WHERE state <> 'uploading'
"""


class Import(Counts):
    id: UUID
    name: str
    state: Literal["running", "done", "failed", "undoing", "undone"]
    """`done` means stored, and found by keyword. `failed` means that the file could not be read."""
    dry_run: bool
    format: str | None
    skipped: int
    """Records that were there already, or were left out on purpose."""
    progress: float
    """The share of the file that has been read."""
    searchable: int
    """Those that are found by meaning so far."""
    embedding: int
    """Those that still wait for that."""
    llm_estimate: CostEstimate | None
    """What enriching it with your LLM would use. None is used until that is accepted."""
    llm_accepted: bool
    created_at: datetime
    finished_at: datetime | None


def require_whole_account(tenant: Tenant) -> None:
    """Imports and exports reach into every space."""
    if tenant.grant.space_ids is not None:
        raise Forbidden("This needs a key that is not limited to some spaces.", code="space_not_allowed")


async def start_import(
    tenant: Tenant, pieces: AsyncIterator[bytes], request: Callable[[], Request]
) -> Import:
    """Store an upload and queue its import. A form may send its options last, so they are asked for then."""
    tenant.require(Scope.WRITE)
    require_whole_account(tenant)
    import_id = uuid4()
    async with tenant.transaction() as db:
        await db.insert("import", id=import_id)
    try:
        size = await save_upload(tenant, import_id, pieces)
        asked = request()
        async with tenant.transaction() as db:
            await require_whole(db, import_id, size)
            await db.run(
                "UPDATE import SET state = 'running', size = :size, request = :request, dry_run = :dry"
                " WHERE id = :id",
                id=import_id,
                size=size,
                request=tenant.keys.seal_json(asked, "import.request", import_id),
                dry=asked.options.dry_run,
            )
            await enqueue(db, Job.IMPORT, [import_id], priority=Priority.BULK)
    except BaseException:
        await asyncio.shield(_discard(tenant, import_id))
        raise
    return await get_import(tenant, import_id)


async def get_import(tenant: Tenant, import_id: UUID) -> Import:
    """An import's progress and report."""
    async with tenant.transaction() as db:
        row = await _load(db, tenant, import_id)
    return await _describe(tenant, row)


async def list_imports(tenant: Tenant) -> list[Import]:
    """The latest imports, without previews."""
    require_whole_account(tenant)
    async with tenant.transaction() as db:
        rows = await db.all(f"{_IMPORTS} AND NOT dry_run ORDER BY created_at DESC LIMIT {LISTED}")
    return [await _describe(tenant, row) for row in rows]


async def accept_llm(tenant: Tenant, import_id: UUID) -> Import:
    """Accept the estimate: enrich the import's thoughts again, now with the LLM."""
    tenant.require(Scope.WRITE)
    if (await get_import(tenant, import_id)).llm_estimate is None:
        raise Conflict("No LLM enriches your thoughts, or this import is not done.", code="no_estimate")
    async with tenant.transaction() as db:
        await db.run("UPDATE import SET llm_accepted = true WHERE id = :id", id=import_id)
        await allow_llm(db, import_id)
    return await get_import(tenant, import_id)


async def undo_import(tenant: Tenant, import_id: UUID) -> Import:
    """Stop an import if it is running, and queue the removal of all that it brought."""
    tenant.require(Scope.WRITE)
    async with tenant.transaction() as db:
        await _load(db, tenant, import_id)
        if await db.run(
            "UPDATE import SET state = 'undoing' WHERE id = :id AND state <> 'undone'", id=import_id
        ):
            await enqueue(db, Job.IMPORT, [import_id], priority=Priority.BULK)
    return await get_import(tenant, import_id)


async def _discard(tenant: Tenant, import_id: UUID) -> None:
    async with tenant.transaction() as db:
        await db.run("DELETE FROM import WHERE id = :id AND state = 'uploading'", id=import_id)


async def _load(db: Db, tenant: Tenant, import_id: UUID) -> Row:
    require_whole_account(tenant)
    row = await db.first(f"{_IMPORTS} AND id = :id", id=import_id)
    if row is None:
        raise NotFound("You have no import with that id.", code="import_not_found")
    return row


async def _describe(tenant: Tenant, row: Row) -> Import:
    report = open_report(tenant, row.id, row.report)
    worth_asking = row.state == "done" and report.imported
    return Import(
        **vars(report),
        id=row.id,
        name=open_request(tenant, row.id, row.request).name,
        state=row.state,
        dry_run=row.dry_run,
        format=next((name for name, _ in report.formats.most_common(1)), None),
        skipped=report.skipped_because.total(),
        progress=round(row.read_bytes / max(row.size, 1), 3) if row.state == "running" else 1,
        searchable=row.searchable,
        embedding=row.embedding,
        llm_estimate=await estimate_enrichment(tenant, report.imported, report.characters)
        if worth_asking
        else None,
        llm_accepted=row.llm_accepted,
        created_at=tenant.localize(row.created_at),
        finished_at=tenant.localize(row.finished_at),
    )
