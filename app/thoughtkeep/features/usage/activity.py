"""Count what each account does. A request pays for a dictionary update; the sums are written later.

A crash loses the last few seconds of counts, and nothing else.
"""

import asyncio
import logging
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Literal
from uuid import UUID
from weakref import WeakKeyDictionary

from asyncpg import IntegrityConstraintViolationError

from thoughtkeep.core.errors import DatabaseUnavailable
from thoughtkeep.core.runtime import Runtime
from thoughtkeep.core.tenant import Tenant

log = logging.getLogger(__name__)

Kind = Literal["capture", "recall", "change", "read"]

FLUSH_SECONDS = 10

_KINDS: dict[str, Kind] = {
    "POST /api/thoughts": "capture",
    "POST /api/thoughts/batch": "capture",
    "POST /capture/{account}": "capture",
    "POST /api/notes": "capture",
    "POST /api/imports": "capture",
    "capture_thought": "capture",
    "eidet_store": "capture",
    "POST /api/recall": "recall",
    "POST /api/chat": "recall",
    "POST /v1/chat/completions": "recall",
    "GET /search/results": "recall",
    "retrieve_thoughts": "recall",
    "get_context": "recall",
    "eidet_recall": "recall",
    "eidet_context": "recall",
}
# Polling says nothing about use, and MCP is counted by the tool.
_UNCOUNTED_ROUTES = {"/api/status", "/api/mcp"}

_ADD = """
    INSERT INTO activity AS a (minute, operation, credential_id, kind, calls, failures, seconds)
    VALUES (:minute, :operation, :credential_id, :kind, :calls, :failures, :seconds)
    ON CONFLICT (user_id, minute, operation, credential_id) DO UPDATE SET calls = a.calls + excluded.calls,
      failures = a.failures + excluded.failures, seconds = a.seconds + excluded.seconds
"""


@dataclass(slots=True)
class _Tally:
    kind: Kind
    calls: int = 0
    failures: int = 0
    seconds: float = 0


@dataclass
class _Unwritten:
    tallies: dict[UUID, dict[tuple[int, str, UUID], _Tally]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    writer: asyncio.Task[None] | None = None


_unwritten: WeakKeyDictionary[Runtime, _Unwritten] = WeakKeyDictionary()


def record_request(tenant: Tenant, method: str, route: str, status: int, seconds: float) -> None:
    """Count a call of the API, or the web app's capture or search. `route` is a template, not a path."""
    operation = f"{method} {route}"
    if operation in _KINDS or (route.startswith("/api/") and route not in _UNCOUNTED_ROUTES):
        record(tenant, operation, writes=method != "GET", failed=status >= 400, seconds=seconds)


def record(tenant: Tenant, operation: str, *, writes: bool, failed: bool, seconds: float) -> None:
    """Count one operation, such as a call of a tool."""
    unwritten = _unwritten.get(tenant.runtime) or _unwritten.setdefault(tenant.runtime, _Unwritten())
    place = (int(time.time()) // 60, operation, tenant.grant.credential_id or tenant.id)
    kind = _KINDS.get(operation, "change" if writes else "read")
    tally = unwritten.tallies[tenant.id].setdefault(place, _Tally(kind))
    tally.calls += 1
    tally.failures += failed
    tally.seconds += seconds
    if unwritten.writer is None or unwritten.writer.done():
        unwritten.writer = asyncio.create_task(_keep_writing(tenant.runtime, unwritten))


async def flush(runtime: Runtime, user_id: UUID | None = None) -> None:
    """Write what has been counted, for one account or for all."""
    tallies = _unwritten.get(runtime, _Unwritten()).tallies
    for each in [user_id] if user_id else list(tallies):
        rows = [
            {
                "minute": datetime.fromtimestamp(minute * 60, UTC),
                "operation": operation,
                "credential_id": credential_id,
                **asdict(tallies[each][minute, operation, credential_id]),
            }
            for minute, operation, credential_id in sorted(tallies[each])
        ]
        del tallies[each]
        with suppress(IntegrityConstraintViolationError):  # The account was deleted meanwhile.
            async with runtime.database.transaction(each) as db:
                await db.run_many(_ADD, rows)


async def close(runtime: Runtime) -> None:
    """Write the rest, as the server stops."""
    if (unwritten := _unwritten.get(runtime)) and unwritten.writer:
        unwritten.writer.cancel()
        with suppress(DatabaseUnavailable):
            await flush(runtime)


async def _keep_writing(runtime: Runtime, unwritten: _Unwritten) -> None:
    while unwritten.tallies:
        await asyncio.sleep(FLUSH_SECONDS)
        try:
            await flush(runtime)
        except DatabaseUnavailable:
            log.warning("The database is unavailable, so some activity went uncounted")
