"""One batch of records from another product: which are new, which have changed, and storing them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from thoughtkeep.core.errors import Problem
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.transfer.drafts import CHAT_SPACE
from thoughtkeep.features.transfer.readers.records import Place
from thoughtkeep.features.transfer.report import Report
from thoughtkeep.memory.capture.edit import Change, apply_change
from thoughtkeep.memory.capture.prepare import Prepared
from thoughtkeep.memory.capture.store import Outcome, store
from thoughtkeep.memory.capture.write import prepare_many
from thoughtkeep.memory.spaces.layers import add_layer
from thoughtkeep.memory.spaces.spaces import DEFAULT_SPACE, ensure_space, find_space
from thoughtkeep.memory.thoughts.labels import client_key, content_key, distinct_tags
from thoughtkeep.memory.thoughts.read import load_thought
from thoughtkeep.memory.thoughts.rows import Arrival
from thoughtkeep.memory.thoughts.schemas import FullDraft

ALREADY_THERE = "imported before"


class Placed(NamedTuple):
    place: Place
    draft: FullDraft


@dataclass
class Sorted:
    new: list[tuple[Place, Prepared]] = field(default_factory=list)
    changed: list[tuple[UUID, FullDraft]] = field(default_factory=list)


async def sort_batch(tenant: Tenant, batch: Sequence[Placed], report: Report) -> Sorted:
    """Leave out what was imported before, even if it has been edited or forgotten here since."""
    async with tenant.transaction() as db:
        known = await _known(db, tenant, [draft for _, draft in batch])
    result = Sorted()
    fresh: dict[str | None, Placed] = {}
    firsts: dict[str | None, FullDraft] = {}
    for place, draft in batch:
        earlier = known.get(draft.client_id)
        first = firsts.setdefault(draft.client_id, draft)
        if first.text != draft.text:
            report.add_refusal(place, "Another record has the same id and a different text.")
        elif first is not draft:
            report.skipped_because[ALREADY_THERE] += 1
        elif not earlier:
            fresh[draft.client_id] = Placed(place, draft)
        elif earlier.live and _last_imported(tenant, earlier) != content_key(tenant, draft.text):
            result.changed.append((earlier.id, draft))
        else:
            report.skipped_because[ALREADY_THERE] += 1
    prepared = await prepare_many(tenant, [draft for _, draft in fresh.values()])
    for (place, _), each in zip(fresh.values(), prepared, strict=True):
        if isinstance(each, Problem):
            report.add_refusal(place, each.detail)
        else:
            result.new.append((place, each))
    report.updated += len(result.changed)
    return result


async def store_batch(
    db: Db, tenant: Tenant, import_id: UUID, batch: Sorted, report: Report
) -> list[Outcome]:
    """Store the new, and make versions of the changed."""
    for name in {each.draft.space for _, each in batch.new if each.draft.space}:
        if await find_space(db, tenant, name, "repository"):
            await ensure_space(db, tenant, name, "personal")  # A folder may happen to have that name.
    if any(each.draft.space == CHAT_SPACE for _, each in batch.new):
        personal = await ensure_space(db, tenant, DEFAULT_SPACE)
        await add_layer(db, personal.id, await ensure_space(db, tenant, CHAT_SPACE))
    outcomes = await store(
        db, tenant, [each for _, each in batch.new], Arrival("import", import_id, use_llm=False)
    )
    for (place, each), outcome in zip(batch.new, outcomes, strict=True):
        if isinstance(outcome, Problem):
            report.add_refusal(place, outcome.detail)
        else:
            report.add_new(each.draft, dry_run=False)
    for thought_id, draft in batch.changed:
        # The file cannot know of the tags that were given here, so its own only join them.
        tags = distinct_tags([*(await load_thought(db, tenant, thought_id)).tags, *draft.tags])
        change = Change(text=draft.text, tags=tags[: tenant.settings.max_tags])
        edited = await apply_change(db, tenant, thought_id, change)
        await db.run(
            """
            INSERT INTO import_edit (thought_id, version, import_id, content_key)
            VALUES (:id, :version, :import_id, :key) ON CONFLICT DO NOTHING
            """,
            id=thought_id,
            version=edited.version,
            import_id=import_id,
            key=content_key(tenant, draft.text),
        )
    return outcomes


async def _known(db: Db, tenant: Tenant, drafts: Sequence[FullDraft]) -> dict[str | None, Row]:
    client_ids = {client_key(tenant, draft.client_id or ""): draft.client_id for draft in drafts}
    rows = await db.all(
        """
        SELECT client_key, id, trashed_at IS NULL AS live, raw_text, content_key, (
            SELECT content_key FROM import_edit WHERE thought_id = t.id ORDER BY version DESC LIMIT 1
        ) AS edit_key
        FROM thought t WHERE client_key = ANY(:keys)
        UNION ALL SELECT client_key, NULL, false, NULL, NULL, NULL FROM purged WHERE client_key = ANY(:keys)
        """,
        keys=list(client_ids),
    )
    return {client_ids[row.client_key]: row for row in rows}


def _last_imported(tenant: Tenant, row: Row) -> bytes:
    """What its source said when it was last read."""
    if row.raw_text and not row.edit_key:
        return content_key(tenant, tenant.keys.unseal(row.raw_text, "thought.raw_text", row.id))
    return bytes(row.edit_key or row.content_key)
