"""What every step of a run is given."""

from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import wraps
from typing import Any, TypeVar, cast
from uuid import UUID

from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph.projection import lock_entities
from thoughtkeep.memory.sleep.changes import Reader

T = TypeVar("T")

Counts = Counter[str]
"""What a step changed, by name. All are zero when it found nothing to do."""

AGENTS_OWN = (
    "t.author = 'agent' AND t.form = 'thought' AND t.version = 1 AND t.origin IN ('direct', 'import')"
)
"""SQL for a thought `t` that sleep may tidy away. One that was edited may hold a person's words."""

IN_A_REPOSITORY = "t.space_id = ANY (ARRAY(SELECT id FROM space WHERE kind = 'repository'))"


class _Rehearsed(Exception):
    """Rolls back a dry run's transaction."""


@dataclass(frozen=True)
class Night:
    """A run in progress. If it is for one space, the tenant's grant hides the others from every step."""

    tenant: Tenant
    now: datetime
    run_id: UUID | None = None
    dry_run: bool = False
    shared: dict[object, Any] = field(default_factory=dict)
    dealt_with: dict[Reader, list[int]] = field(default_factory=dict)
    """The notes of changes that can go once the run is done."""

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Db]:
        """A dry run does the same work as a real one, and takes it back."""
        with suppress(_Rehearsed):
            async with self.tenant.transaction() as db:
                # The same statement may be given no ids, or all that there are.
                await db.run("SET LOCAL plan_cache_mode = force_custom_plan")
                yield db
                if self.dry_run:
                    raise _Rehearsed

    @asynccontextmanager
    async def linking(self) -> AsyncIterator[Db]:
        """For rows that refer to many thoughts and entities. A purge or a merge would deadlock with them."""
        async with self.transaction() as db:
            await lock_entities(db)
            yield db


def once_a_night(load: Callable[[Night], Awaitable[T]]) -> Callable[[Night], Awaitable[T]]:
    """Let the steps of one run share what `load` gives."""

    @wraps(load)
    async def shared(night: Night) -> T:
        if load not in night.shared:
            night.shared[load] = await load(night)
        return cast(T, night.shared[load])

    return shared


async def previous_night(db: Db) -> datetime | None:
    """The clock of the last run that did the upkeep of all that this one sees."""
    clock: datetime | None = await db.value(
        """
        SELECT max(started_at) FROM sleep_run WHERE state = 'done' AND plan <> 'insights' AND NOT dry_run
          AND (space_id IS NULL OR current_spaces() IS NOT NULL)
        """
    )
    return clock
