"""One batch of records, from any reader: what is to become of each, and storing that."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from uuid import UUID

from thoughtkeep.core.errors import DatabaseUnavailable, Problem
from thoughtkeep.core.jobs.kinds import NotYet
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.intake import adopt_sections
from thoughtkeep.features.files.chunks import Upload, Uploads
from thoughtkeep.features.files.keep import attach_file
from thoughtkeep.features.transfer.attachments import receive_attachment
from thoughtkeep.features.transfer.drafts import CHAT_SPACE, Incoming
from thoughtkeep.features.transfer.holds import Held, Hold, add_holds
from thoughtkeep.features.transfer.matching import (
    ALREADY_THERE,
    SYNCED,
    Candidates,
    Match,
    find_candidates,
    match,
)
from thoughtkeep.features.transfer.report import ImportOptions, Report
from thoughtkeep.features.transfer.restore import note_former_ids
from thoughtkeep.features.transfer.sync.entries import is_synced
from thoughtkeep.memory.capture.edit import Change, apply_change
from thoughtkeep.memory.capture.prepare import PreparedDraft
from thoughtkeep.memory.capture.store import store
from thoughtkeep.memory.capture.write import prepare_many
from thoughtkeep.memory.spaces.layers import add_layer
from thoughtkeep.memory.spaces.spaces import DEFAULT_SPACE, ensure_space, find_space
from thoughtkeep.memory.thoughts.exported import restore_past
from thoughtkeep.memory.thoughts.labels import client_key, distinct_tags, label_key
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import Thought


class Found(NamedTuple):
    incoming: Incoming
    held: Held
    hold: Hold
    change: Change | None


@dataclass
class Sorted:
    new: list[tuple[Incoming, PreparedDraft]] = field(default_factory=list)
    found: list[Found] = field(default_factory=list)
    files: dict[UUID, Upload] = field(default_factory=dict)


async def sort_batch(
    tenant: Tenant,
    import_id: UUID,
    batch: Sequence[Incoming],
    options: ImportOptions,
    report: Report,
    uploads: Uploads | None,
) -> Sorted:
    """Decide on each record, and pass the new ones through the gates. A preview takes no `uploads`."""
    async with tenant.transaction() as db:
        candidates = await find_candidates(db, tenant, import_id, batch)
    new, found = await tenant.runtime.in_background(_sort, tenant, batch, candidates, options, report)
    result, received = Sorted(found=found), await _received(tenant, new, uploads, report)
    checked = await prepare_many(tenant, [each.draft for each, _ in received])
    for (each, upload), prepared in zip(received, checked, strict=True):
        if isinstance(prepared, Problem):
            report.add_refusal(each.place, prepared.detail)
        else:
            result.new.append((each, prepared))
            result.files |= {prepared.id: upload} if upload else {}
    return result


async def _received(
    tenant: Tenant, new: Sequence[Incoming], uploads: Uploads | None, report: Report
) -> list[tuple[Incoming, Upload | None]]:
    """A record whose file is refused is left out whole, so that another import can still bring both."""
    received = []
    for each in new:
        upload = None
        try:
            if uploads and each.attachment:
                upload = await receive_attachment(tenant, uploads, each.attachment, each.draft)
        except DatabaseUnavailable:
            raise
        except Problem as problem:
            report.add_refusal(each.place, problem.detail)
        else:
            if upload and await is_synced(tenant, each.place.file, upload.sha256):
                report.skipped_because[SYNCED] += 1
            else:
                received.append((each, upload))
    return received


async def preview_batch(db: Db, tenant: Tenant, import_id: UUID, batch: Sorted, report: Report) -> None:
    """Count the new. The holds let the preview's later batches know them, and no other import sees those."""
    for each, _ in batch.new:
        report.add_new(each.draft, dry_run=True)
    holds = [_hold(tenant, import_id, each, None) for each, _ in batch.new if not each.saved]
    await add_holds(db, holds + [each.hold for each in batch.found], set())


async def store_batch(db: Db, tenant: Tenant, import_id: UUID, batch: Sorted, report: Report) -> None:
    """Store the new, change the changed, and hold them all."""
    await _lock_as_read(db, [each.held.thought for each in batch.found])
    spaces = await db.column("SELECT id FROM space")
    for name in {each.draft.space for each, _ in batch.new if each.draft.space and not each.saved}:
        if await find_space(db, tenant, name, "repository"):
            await ensure_space(db, tenant, name, "personal")  # A folder may happen to have that name.
    if any(each.draft.space == CHAT_SPACE and not each.saved for each, _ in batch.new):
        personal = await ensure_space(db, tenant, DEFAULT_SPACE)
        await add_layer(db, personal.id, await ensure_space(db, tenant, CHAT_SPACE))
    arrival = Arrival("import", import_id, use_llm=False)
    outcomes = await store(db, tenant, [prepared for _, prepared in batch.new], arrival)
    created: list[tuple[Incoming, Thought]] = []
    for (each, _), outcome in zip(batch.new, outcomes, strict=True):
        if isinstance(outcome, Problem):
            report.add_refusal(each.place, outcome.detail)
        elif outcome.created:
            created.append((each, outcome.thought))
            report.add_new(each.draft, dry_run=False)
        else:  # Another import has just brought it, and the next reading will find it.
            raise NotYet(0)
    for _, thought in created:
        if thought.file:
            await attach_file(db, tenant, thought.id, batch.files[thought.id], thought.file, bulk=True)
    restored = [(each.saved, thought) for each, thought in created if each.saved]
    await restore_past(db, tenant, {thought.id: saved for saved, thought in restored})
    await adopt_sections(
        db,
        tenant,
        [thought for saved, thought in restored if saved.origin == "intake" and not saved.trashed_at],
    )
    for found in batch.found:
        if found.change:
            await apply_change(db, tenant, found.held.thought.id, found.change)

    both = created + [(each.incoming, each.held.thought) for each in batch.found]
    await note_former_ids(db, {each.saved.id: thought.id for each, thought in both if each.saved})
    holds = [(each, _hold(tenant, import_id, each, thought)) for each, thought in created]
    holds += [(each.incoming, each.hold) for each in batch.found]
    aliases = [replace(hold, record_key=each.alias_key) for each, hold in holds if each.alias_key]
    as_left = {thought.id for _, thought in created} | {
        each.held.thought.id for each in batch.found if each.held.untouched
    }
    await add_holds(db, [hold for _, hold in holds] + aliases, as_left)
    for space_id in {thought.space_id for _, thought in both}:
        report.hold("space", space_id, made=space_id not in spaces)


def _sort(
    tenant: Tenant, batch: Sequence[Incoming], candidates: Candidates, options: ImportOptions, report: Report
) -> tuple[list[Incoming], list[Found]]:
    new, found, seen = [], [], set[object]()
    for each in batch:
        identity = each.saved.id if each.saved else each.draft.client_id
        matched = (
            ALREADY_THERE
            if identity in seen
            else match(tenant, each, candidates, any_space=not options.space)
        )
        seen.add(identity)
        if matched is None:
            new.append(_with_free_client_id(tenant, each, candidates))
        elif isinstance(matched, str):
            report.skipped_because[matched] += 1
        else:
            found.append(_merged(tenant, each, matched, candidates))
            candidates.claimed.add(matched.held.thought.id)
            if found[-1].change:
                report.updated += 1
            else:
                report.skipped_because[ALREADY_THERE] += 1
    return new, found


def _with_free_client_id(tenant: Tenant, incoming: Incoming, candidates: Candidates) -> Incoming:
    """Another thought may have it, which is no reason to lose this one."""
    if incoming.draft.client_id:
        if (key := client_key(tenant, incoming.draft.client_id)) in candidates.client_keys:
            incoming.draft.client_id = None
        candidates.client_keys.add(key)
    return incoming


def _merged(tenant: Tenant, incoming: Incoming, matched: Match, candidates: Candidates) -> Found:
    """A record brings what no import has said before, so what the user took away stays away."""
    held, draft, thought = matched.held, incoming.draft, matched.held.thought
    change: dict[str, Any] = {"text": draft.text} if matched.revises else {}
    if matched.revises and (incoming.saved or (draft.title and held.untouched)):
        change["title"] = draft.title
    outdated = incoming.saved and tenant.localize(incoming.saved.updated_at) <= thought.updated_at
    frozen = (
        thought.trashed_at
        or thought.origin == "pack"
        or thought.id in candidates.claimed
        or (outdated and not held.untouched and not matched.revises)
    )
    tags = {label_key(tenant, "tag", tag) or 0: tag for tag in distinct_tags(draft.tags)}
    present, from_imports = {label_key(tenant, "tag", tag) for tag in thought.tags}, held.tags
    room = 0 if frozen else max(0, tenant.settings.max_tags - len(thought.tags))
    added = [key for key in tags if key not in present and key not in from_imports][:room]
    if added:
        change["tags"] = [*thought.tags, *(tags[key] for key in added)]
    is_current = matched.revises or incoming.content_key == held.content_key
    dates_it = incoming.states_date and is_current and not frozen and held.date == thought.captured_at
    if dates_it and draft.captured_at != thought.captured_at:
        change["captured_at"] = draft.captured_at
    hold = replace(
        _hold(tenant, candidates.import_id, incoming, thought),
        wrote=matched.revises,
        tag_keys=[key for key in tags if key in added or key in from_imports],
        captured_at=draft.captured_at if dates_it else None,
    )
    return Found(incoming, held, hold, Change(**change) if change else None)


def _hold(tenant: Tenant, import_id: UUID, incoming: Incoming, thought: Thought | None) -> Hold:
    return Hold(
        import_id=import_id,
        thought_id=thought.id if thought else None,
        record_key=incoming.record_key,
        content_key=incoming.content_key,
        wrote=True,
        tag_keys=[label_key(tenant, "tag", tag) or 0 for tag in incoming.draft.tags],
        captured_at=thought.captured_at if thought and not incoming.saved else None,
    )


async def _lock_as_read(db: Db, thoughts: Sequence[Thought]) -> None:
    """If one was changed or erased since the batch was sorted, the batch is read again."""
    rows = await db.all(
        "SELECT id, updated_at FROM thought WHERE id = ANY(:ids) ORDER BY id FOR NO KEY UPDATE",
        ids=[each.id for each in thoughts],
    )
    now = {row.id: row.updated_at.timestamp() for row in rows}
    if any(now.get(each.id) != each.updated_at.timestamp() for each in thoughts):
        raise NotYet(0)
