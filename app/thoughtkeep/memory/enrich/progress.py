"""Following a thought through its stages."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Literal
from uuid import UUID

from thoughtkeep.core.errors import NotFound
from thoughtkeep.core.fields import Output
from thoughtkeep.core.tenant import Scope, Tenant
from thoughtkeep.memory.enrich.understanding import Understanding, understand
from thoughtkeep.memory.thoughts.read import get_thought
from thoughtkeep.memory.thoughts.schemas import Thought

NDJSON = "application/x-ndjson"

PATIENCE_SECONDS = 120
# Polling holds no connection between looks, and sees the work of a worker on any machine.
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0

StageName = Literal["stored", "embedded", "understood", "done", "failed", "purged", "timeout"]

_STATE = """
SELECT embedded_version >= version AS embedded, enriched_version >= version AS done,
       EXISTS (SELECT FROM interpretation WHERE thought_id = t.id AND version = t.version) AS understood,
       EXISTS (SELECT FROM job WHERE subject = t.id AND dead_at IS NOT NULL) AS failed
FROM thought t WHERE id = :id
"""


class Stage(Output):
    """One line of the stream. The last is `done`, `failed`, `purged` or `timeout`."""

    stage: StageName
    id: UUID
    thought: Thought | None = None
    """With `stored`."""
    understanding: Understanding | None = None
    """With `understood`, the local result, and with `done`. It takes a key that may read."""


async def stages(tenant: Tenant, thought_id: UUID) -> AsyncIterator[Stage]:
    """Yield each stage that a thought has reached, as it reaches it."""
    try:
        yield Stage(stage="stored", id=thought_id, thought=await get_thought(tenant, thought_id))
        async for name in _reached(tenant, thought_id):
            shown = name in ("understood", "done") and tenant.grant.allows(Scope.READ)
            yield Stage(
                stage=name,
                id=thought_id,
                understanding=await understand(tenant, thought_id) if shown else None,
            )
    except NotFound:
        yield Stage(stage="purged", id=thought_id)


async def stage_lines(tenant: Tenant, thought_id: UUID) -> AsyncIterator[str]:
    """Yield the stages as lines of JSON."""
    async for stage in stages(tenant, thought_id):
        yield stage.model_dump_json() + "\n"


async def _reached(tenant: Tenant, thought_id: UUID) -> AsyncIterator[StageName]:
    ahead: list[StageName] = ["embedded", "understood", "done"]
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, _FIRST_PAUSE
    while time.monotonic() < deadline:
        async with tenant.transaction() as db:
            state = await db.first(_STATE, id=thought_id)
        while state and ahead and getattr(state, ahead[0]):
            yield ahead.pop(0)
        if not ahead:
            return
        if state is None or state.failed:
            yield "failed" if state else "purged"
            return
        await asyncio.sleep(pause)
        pause = min(pause * 1.3, _LONGEST_PAUSE)
    yield "timeout"
