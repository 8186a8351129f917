"""Take an import back. What another import still holds stays, and so does what the user has added."""

from collections import defaultdict
from typing import Any
from uuid import UUID

from thoughtkeep.core.exports import parts
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.intake import drop_sections
from thoughtkeep.features.transfer.holds import Held, load_held
from thoughtkeep.features.transfer.matching import ALREADY_THERE
from thoughtkeep.features.transfer.report import open_report
from thoughtkeep.memory.capture.edit import Change, apply_change
from thoughtkeep.memory.thoughts.labels import label_key
from thoughtkeep.memory.thoughts.states import (
    hand_to_import,
    purge_thoughts,
    release_from_import,
    trash_thoughts,
)
from thoughtkeep.memory.thoughts.versions import sealed_versions

BATCH = 250


async def undo(tenant: Tenant, import_id: UUID) -> None:
    """Works in short transactions, each of which is safe to repeat."""
    async with tenant.transaction() as db:
        erase = not await _may_be_shared(db, tenant, import_id)
    more = True
    while more:
        async with tenant.transaction() as db:
            more = await _let_go(db, tenant, import_id, erase=erase)
    async with tenant.transaction() as db:
        await _take_back_the_rest(db, tenant, import_id)
        await db.run("DELETE FROM import_hold WHERE import_id = :id AND thought_id IS NULL", id=import_id)
        await db.run("DELETE FROM import_chunk WHERE import_id = :id", id=import_id)
        await db.run("UPDATE import SET state = 'undone', finished_at = now() WHERE id = :id", id=import_id)


async def _may_be_shared(db: Db, tenant: Tenant, import_id: UUID) -> bool:
    """Whether a later import found records there without noting which, as those of 0.1.0 did."""
    own = await db.one("SELECT created_at, report FROM import WHERE id = :id", id=import_id)
    formats = open_report(tenant, import_id, own.report).formats
    rows = await db.all(
        """
        SELECT id, report FROM import i WHERE created_at > :at AND state <> 'undone' AND NOT dry_run
        AND NOT EXISTS (SELECT FROM import_hold WHERE import_id = i.id AND NOT wrote)
        """,
        at=own.created_at,
    )
    reports = (open_report(tenant, row.id, row.report) for row in rows)
    return any(each.skipped_because.get(ALREADY_THERE) and each.formats.keys() & formats for each in reports)


async def _let_go(db: Db, tenant: Tenant, import_id: UUID, *, erase: bool) -> bool:
    ids = await db.column(
        f"""
        SELECT id FROM thought WHERE id IN (
            SELECT thought_id FROM import_hold
            WHERE import_id = :id AND NOT undone AND thought_id IS NOT NULL LIMIT {BATCH})
        ORDER BY id FOR NO KEY UPDATE
        """,
        id=import_id,
    )
    await db.run(
        "UPDATE import_hold SET undone = true WHERE import_id = :id AND thought_id = ANY(:ids)",
        id=import_id,
        ids=ids,
    )
    erased, edited, heirs = list[UUID](), list[UUID](), {}
    for thought_id, held in (await load_held(db, tenant, import_id, ids)).items():
        if held.import_id == import_id and not held.standing:
            (erased if erase and held.untouched else edited).append(thought_id)
            continue
        if held.import_id == import_id:
            heirs[thought_id] = held.standing[0].import_id
        await _revert(db, tenant, import_id, held)
    await hand_to_import(db, heirs)
    await db.run("DELETE FROM import_hold WHERE thought_id = ANY(:ids)", ids=erased + edited)
    await db.run("DELETE FROM restored_thought WHERE thought_id = ANY(:ids)", ids=edited)
    await drop_sections(db, erased + edited)
    await trash_thoughts(db, tenant, edited, "Its import was undone.")
    await release_from_import(db, edited)
    await purge_thoughts(db, erased, free_client_ids=True)
    return bool(ids)


async def _revert(db: Db, tenant: Tenant, import_id: UUID, held: Held) -> None:
    """Take from a thought that stays the text, title, tags and date that only this import gave it."""
    thought, own = held.thought, [hold for hold in held.holds if hold.import_id == import_id]
    change: dict[str, Any] = {}
    if held.content_key in held.withdrawn & {hold.content_key for hold in own}:
        held.versions = await sealed_versions(db, thought)
        if earlier := await tenant.runtime.in_background(lambda: next(held.past(tenant), None)):
            change["text"] = earlier[1].text
            if held.untouched or earlier[1].version == thought.version - 1:  # The user has not renamed it.
                change["title"] = earlier[1].title
    gone = {key for hold in own for key in hold.tag_keys} - held.tags
    if (tags := [tag for tag in thought.tags if label_key(tenant, "tag", tag) not in gone]) != thought.tags:
        change["tags"] = tags
    if any(hold.captured_at == thought.captured_at for hold in own) and held.date not in (
        None,
        thought.captured_at,
    ):
        change["captured_at"] = held.date
    if not change or thought.origin == "pack":
        return
    changed = await apply_change(db, tenant, thought.id, Change(**change))
    if held.untouched:
        await db.run(
            "UPDATE import_hold SET left_at = :at WHERE import_id = :id AND thought_id = :thought_id",
            at=changed.updated_at,
            id=import_id,
            thought_id=thought.id,
        )


async def _take_back_the_rest(db: Db, tenant: Tenant, import_id: UUID) -> None:
    """What it made besides thoughts goes too, or passes to an import that found it there."""
    row = await db.one("SELECT created_at, report FROM import WHERE id = :id", id=import_id)
    made = defaultdict(set, open_report(tenant, import_id, row.report).made)
    for other in await db.all(
        "SELECT id, report FROM import WHERE id <> :id AND state <> 'undone' AND NOT dry_run"
        " ORDER BY created_at FOR NO KEY UPDATE",
        id=import_id,
    ):
        report = open_report(tenant, other.id, other.report)
        if shared := {kind: made[kind] & ids for kind, ids in report.found.items() if made[kind] & ids}:
            for kind, ids in shared.items():
                report.made.setdefault(kind, set()).update(ids)
                made[kind] -= ids
            sealed = tenant.keys.seal_json(report, "import.report", other.id)
            await db.run("UPDATE import SET report = :report WHERE id = :id", id=other.id, report=sealed)
    listed = defaultdict(list, {kind: list(ids) for kind, ids in made.items()})
    for part in reversed(parts()):
        if part.take_back:
            await part.take_back(db, tenant, listed, row.created_at)
