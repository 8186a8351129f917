"""Take back exported thoughts through the ordinary capture, and then give each its past."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple
from uuid import UUID

from thoughtkeep.core.errors import Problem
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.coding.intake import adopt_sections
from thoughtkeep.features.transfer.batch import ALREADY_THERE
from thoughtkeep.features.transfer.drafts import clean
from thoughtkeep.features.transfer.readers.records import Place
from thoughtkeep.features.transfer.report import Report
from thoughtkeep.features.transfer.saved import SavedThought
from thoughtkeep.memory.capture.prepare import Prepared
from thoughtkeep.memory.capture.store import store
from thoughtkeep.memory.capture.write import prepare_many
from thoughtkeep.memory.thoughts.past import restore_past
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import FullDraft


class Returning(NamedTuple):
    place: Place
    saved: SavedThought
    prepared: Prepared


async def current_ids(db: Db, former_ids: Iterable[UUID | None]) -> dict[UUID | None, UUID]:
    """The ids that exported thoughts have here: new ones, or their own in the account that they left."""
    rows = await db.all(
        """
        SELECT former_id, thought_id FROM restored_thought WHERE former_id = ANY(:ids)
        UNION ALL SELECT id, id FROM thought WHERE id = ANY(:ids)
        """,
        ids=list(filter(None, former_ids)),
    )
    return {row.former_id: row.thought_id for row in rows}


async def prepare_thoughts(
    tenant: Tenant, lines: Sequence[tuple[Place, SavedThought]], report: Report
) -> list[Returning]:
    """Those that are not here yet, ready to store."""
    async with tenant.transaction() as db:
        present = await current_ids(db, [saved.id for _, saved in lines])
    new = list({saved.id: (place, saved) for place, saved in lines if saved.id not in present}.values())
    if len(new) < len(lines):
        report.skipped_because[ALREADY_THERE] += len(lines) - len(new)
    drafts = await tenant.runtime.in_background(lambda: [_draft(saved) for _, saved in new])
    returning = []
    for (place, saved), prepared in zip(new, await prepare_many(tenant, drafts), strict=True):
        if isinstance(prepared, Problem):
            report.add_refusal(place, prepared.detail)
            continue
        returning.append(Returning(place, saved, prepared))
    return returning


async def store_thoughts(
    db: Db, tenant: Tenant, import_id: UUID, batch: Sequence[Returning], report: Report
) -> None:
    """Store thoughts with their versions, times and counters."""
    outcomes = await store(
        db, tenant, [each.prepared for each in batch], Arrival("import", import_id, use_llm=False)
    )
    mapped, created, sections = [], {}, []
    for (place, saved, prepared), outcome in zip(batch, outcomes, strict=True):
        if isinstance(outcome, Problem):
            report.add_refusal(place, outcome.detail)
            continue
        mapped.append({"former_id": saved.id, "thought_id": outcome.thought.id})
        if outcome.created:
            created[prepared.id] = saved
            if saved.origin == "intake" and not saved.trashed_at:
                sections.append(outcome.thought)
            report.add_new(prepared.draft, dry_run=False)
        else:
            report.skipped_because[ALREADY_THERE] += 1
    await db.insert_many("restored_thought", mapped)
    await adopt_sections(db, tenant, sections)
    await restore_past(db, tenant, created)


def _draft(saved: SavedThought) -> FullDraft:
    saved.text, redacted = clean(saved.text)
    for version in saved.versions:
        version.text = clean(version.text)[0]
    fields = saved.model_dump(include=FullDraft.model_fields.keys() - {"category"})
    return FullDraft(**fields | {"redacted": saved.redacted or redacted})
