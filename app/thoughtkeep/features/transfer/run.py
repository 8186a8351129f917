"""Work through an upload. Each batch commits with its position, so a restart repeats nothing."""

import io
import logging
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from thoughtkeep.core.errors import DatabaseUnavailable
from thoughtkeep.core.exports import THOUGHTS_ORDER
from thoughtkeep.core.jobs.kinds import Job, NotYet
from thoughtkeep.core.store.database import Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.files.chunks import Uploads
from thoughtkeep.features.transfer.batch import preview_batch, sort_batch, store_batch
from thoughtkeep.features.transfer.drafts import Incoming, incoming_of
from thoughtkeep.features.transfer.readers.detect import KNOWN_FORMATS, read_upload
from thoughtkeep.features.transfer.readers.records import Fault, Item, Place, Reading, Record, Saved, Skipped
from thoughtkeep.features.transfer.readers.walk import Allowance, as_file
from thoughtkeep.features.transfer.report import ImportOptions, Report, open_report, open_request
from thoughtkeep.features.transfer.restore import restore_lines
from thoughtkeep.features.transfer.undo import undo
from thoughtkeep.features.transfer.upload import UploadFile
from thoughtkeep.memory.ontology.kinds import category_names

log = logging.getLogger(__name__)

BATCH_RECORDS = 250
BATCH_ITEMS = 5_000
BATCH_CHARACTERS = 500_000
TURN_SECONDS = 10
# Resuming reads the file again up to its position, so a turn is made long enough to be worth that.
TURN_PER_RESUME = 4


@dataclass
class _Batch:
    drafts: list[Incoming]
    saved: list[Saved]
    items: int = 0


async def run_imports(tenant: Tenant, import_ids: list[UUID]) -> None:
    """Bring each import to its end: done, failed or undone."""
    for import_id in import_ids:
        row = await _load(tenant, import_id)
        if row and row.state == "running":
            await _import(tenant, row)
            row = await _load(tenant, import_id)
        if row and row.state == "undoing":
            await undo(tenant, import_id)


async def _load(tenant: Tenant, import_id: UUID) -> Row | None:
    async with tenant.transaction() as db:
        return await db.first("SELECT * FROM import WHERE id = :id", id=import_id)


async def _import(tenant: Tenant, row: Row) -> None:
    name = open_request(tenant, row.id, row.request).name
    fault = None
    try:
        with UploadFile(tenant, row.id, row.size) as upload:
            await _work_through(tenant, row, upload)
    except (NotYet, DatabaseUnavailable):
        raise
    except Exception as error:  # The same file would fail in the same way, so it is not tried again.
        log.exception("An import failed")
        fault = Fault(Place(name), f"Reading it failed ({type(error).__name__}). What came before is kept.")
    async with tenant.transaction() as db:
        sealed = await db.value("SELECT report FROM import WHERE id = :id FOR NO KEY UPDATE", id=row.id)
        report = open_report(tenant, row.id, sealed)
        understood = report.formats and (report.imported or report.updated or report.skipped_because)
        if not understood and not report.errors:
            fault = fault or Fault(Place(name), f"It holds nothing to import. Import {KNOWN_FORMATS}.")
        if fault:
            report.add_fault(fault)
        await db.run("DELETE FROM import_chunk WHERE import_id = :id", id=row.id)
        if row.dry_run:
            await db.run("DELETE FROM import_hold WHERE import_id = :id", id=row.id)
        await db.run(
            "UPDATE import SET state = :state, report = :report, finished_at = now()"
            " WHERE id = :id AND state = 'running'",
            id=row.id,
            state="done" if understood and not fault else "failed",
            report=tenant.keys.seal_json(report, "import.report", row.id),
        )


async def _work_through(tenant: Tenant, row: Row, upload: UploadFile) -> None:
    request, settings = open_request(tenant, row.id, row.request), tenant.settings
    options = request.options
    reading = Reading(tenant.timezone, tenant.language, options.date_order, options.assistant_replies)
    allowance = Allowance(settings.max_import_unpacked_bytes, settings.max_import_files)
    items = read_upload(as_file(request.name, io.BufferedReader(upload)), reading, allowance)
    report, position = open_report(tenant, row.id, row.report), row.position
    async with tenant.transaction() as db:
        categories = await category_names(db, tenant)

    started = time.monotonic()
    await tenant.runtime.in_background(lambda: deque(islice(items, position), maxlen=0))
    turn = max(TURN_SECONDS, TURN_PER_RESUME * (time.monotonic() - started))
    while True:
        batch = await tenant.runtime.in_background(_next_batch, tenant, items, options, categories, report)
        async with Uploads(tenant) as files:
            if not batch.items or not await _commit(
                tenant, row, batch, files, report, position, upload.position
            ):
                return
        position += batch.items
        if time.monotonic() - started > turn:
            if await _others_wait(tenant):
                raise NotYet(0)
            started = time.monotonic()


def _next_batch(
    tenant: Tenant, items: Iterator[Item], options: ImportOptions, categories: set[str], report: Report
) -> _Batch:
    batch, characters = _Batch([], []), 0
    for item in islice(items, BATCH_ITEMS):
        batch.items += 1
        if isinstance(item, Fault):
            report.add_fault(item)
            continue
        if item.format:
            report.formats[item.format] += 1
        match item:
            case Skipped():
                report.skipped_because[item.reason] += 1
            case Saved():
                batch.saved.append(item)
                characters += item.characters
            case Record():
                batch.drafts += incoming_of(tenant, item, options, categories)
                past = item.saved.versions if item.saved else ()
                characters += len(item.text) + sum(len(version.text) for version in past)
        if len(batch.drafts) + len(batch.saved) >= BATCH_RECORDS or characters >= BATCH_CHARACTERS:
            break
    return batch


async def _commit(
    tenant: Tenant, row: Row, batch: _Batch, files: Uploads, report: Report, position: int, read_bytes: int
) -> bool:
    """Store a batch. False means that the import is being undone."""
    options = open_request(tenant, row.id, row.request).options
    records = await sort_batch(tenant, row.id, batch.drafts, options, report, None if row.dry_run else files)
    before = [line for line in batch.saved if line.shares[0][0].order < THOUGHTS_ORDER]
    after = [line for line in batch.saved if line.shares[0][0].order > THOUGHTS_ORDER]
    async with tenant.transaction() as db:
        now = await db.one("SELECT state, position FROM import WHERE id = :id FOR NO KEY UPDATE", id=row.id)
        if now.state != "running":
            return False
        if now.position != position:  # This worker lost its lease, and another has gone on.
            raise NotYet(0)
        if row.dry_run:
            await preview_batch(db, tenant, row.id, records, report)
        else:
            await restore_lines(db, tenant, row.id, before, report)
            await store_batch(db, tenant, row.id, records, report)
            await restore_lines(db, tenant, row.id, after, report)
        await db.run(
            "UPDATE import SET position = :position, read_bytes = :read, report = :report WHERE id = :id",
            id=row.id,
            position=position + batch.items,
            read=read_bytes,
            report=tenant.keys.seal_json(report, "import.report", row.id),
        )
    return True


async def _others_wait(tenant: Tenant) -> bool:
    async with tenant.runtime.database.shared() as db:
        return bool(
            await db.value(
                "SELECT count(*) FROM queue_overview()"
                f" WHERE kind = '{Job.IMPORT}' AND waiting > 0 AND user_id <> :id",
                id=tenant.id,
            )
        )
