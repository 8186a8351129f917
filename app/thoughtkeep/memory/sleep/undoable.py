"""What a run expired or merged, and taking it back."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Output, Page
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import enqueue
from thoughtkeep.core.store.cursors import read_cursor, write_cursor
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.enrich.one_liner import clipped
from thoughtkeep.memory.graph.entities import load_entities
from thoughtkeep.memory.sleep.merge import unmerge
from thoughtkeep.memory.sleep.runs import Paging, get_run
from thoughtkeep.memory.thoughts.browse import page_size
from thoughtkeep.memory.thoughts.read import load_thoughts
from thoughtkeep.memory.thoughts.states import move_expiry, set_successors

_ACTIONS = """
    SELECT id, run_id, kind, thought_id, kept_thought_id, entity_id, kept_entity_id, undone_at,
      coalesce(forget_after, (SELECT started_at FROM sleep_run WHERE id = run_id)) AS expired_at, coalesce(
      (SELECT label FROM entity WHERE id = a.entity_id), (snapshot #>> '{entity,label}')::bytea) AS label
    FROM sleep_action a
"""


class Action(Output):
    id: UUID
    run_id: UUID
    kind: Literal["expired", "folded", "merged_entity"]
    subject_id: UUID
    """The thought or the entity that went."""
    text: str
    """Its first line or its label."""
    kept_id: UUID | None
    """The one that it was folded or merged into."""
    kept_text: str | None
    undone: bool


async def list_actions(tenant: Tenant, run_id: UUID, paging: Paging) -> Page[Action]:
    await get_run(tenant, run_id)
    limit = page_size(tenant.settings, paging.limit)
    after = read_cursor(tenant.keys, "actions", paging.cursor) if paging.cursor else UUID(int=0)
    async with tenant.transaction() as db:
        rows = await db.all(
            f"{_ACTIONS} WHERE run_id = :run_id AND id > :after ORDER BY id LIMIT :limit + 1",
            run_id=run_id,
            after=after,
            limit=limit,
        )
        page = Page[Action](items=await _open(db, tenant, rows[:limit]))
    if len(rows) > limit:
        page.next_cursor = write_cursor(tenant.keys, "actions", str(rows[-2].id))
    return page


async def undo(tenant: Tenant, action_id: UUID) -> Action:
    """Take an action back for good: no later run does it again. Undoing it twice changes nothing."""
    tenant.require(Scope.WRITE)
    async with tenant.transaction() as db:
        action = await db.first(f"{_ACTIONS} WHERE id = :id FOR NO KEY UPDATE", id=action_id)
        if action is None:
            raise NotFound("No run of yours did that, or what it concerned is gone.", code="action_not_found")
        if action.undone_at is None:
            await _take_back(db, action)
            await db.run(
                "UPDATE sleep_action SET undone_at = now(), snapshot = NULL WHERE id = :id", id=action_id
            )
        return (await _open(db, tenant, await db.all(f"{_ACTIONS} WHERE id = :id", id=action_id)))[0]


async def _take_back(db: Db, action: Row) -> None:
    if action.kind == "merged_entity":
        await unmerge(db, action)
        await enqueue(db, Job.PLAN_REFRESH)
    elif action.kind == "expired":
        await move_expiry(db, [action.thought_id], action.expired_at, None)
    else:
        await set_successors(db, {action.thought_id: None})


async def _open(db: Db, tenant: Tenant, rows: Sequence[Row]) -> list[Action]:
    ids = [each for row in rows for each in (row.thought_id, row.kept_thought_id) if each]
    texts = {each.id: clipped(each.text) for each in (await load_thoughts(db, tenant, ids)).values()}
    kept = await load_entities(db, tenant, [row.kept_entity_id for row in rows if row.kept_entity_id])
    texts |= {each.id: each.label for each in kept.values()}
    texts |= {
        row.entity_id: tenant.keys.unseal(row.label, "entity.label", row.entity_id)
        for row in rows
        if row.label
    }
    return [
        Action(
            id=row.id,
            run_id=row.run_id,
            kind=row.kind,
            subject_id=row.thought_id or row.entity_id,
            text=texts.get(row.thought_id or row.entity_id, ""),
            kept_id=row.kept_thought_id or row.kept_entity_id,
            kept_text=texts.get(row.kept_thought_id or row.kept_entity_id),
            undone=row.undone_at is not None,
        )
        for row in rows
    ]
