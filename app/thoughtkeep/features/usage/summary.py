"""How an account is used: operations by the hour, a log of them, and what the LLM cost."""

from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import Literal

from pydantic import Field

from thoughtkeep.core.errors import Forbidden
from thoughtkeep.core.fields import Input, Output
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.usage.activity import Kind, flush

LOG_LENGTH = 100
SPEND_DAYS = 30
HOUR = timedelta(hours=1)


class Period(Input):
    days: int = Field(1, ge=1, le=30)


class Hour(Output):
    start: datetime
    calls: dict[Kind, int]


class LogEntry(Output):
    """One credential's calls of one operation within a minute."""

    minute: datetime
    operation: str
    """A route's method and template, or a tool's name."""
    kind: Kind
    credential: Literal["key", "session", "oauth"] | None
    """Null once it has been revoked."""
    credential_name: str | None
    calls: int
    failures: int
    mean_seconds: float


class Spend(Output):
    day: date
    """In UTC."""
    tokens: dict[str, int]
    """By purpose."""
    cost: dict[str, float]


class Usage(Output):
    hours: list[Hour]
    failures: int
    log: list[LogEntry]
    """The latest hundred entries."""
    spend: list[Spend]
    """The last thirty days."""


async def get_usage(tenant: Tenant, period: Period) -> Usage:
    if tenant.grant.space_ids is not None:
        raise Forbidden(
            "Usage covers every space, and this key is limited to some.", code="space_not_allowed"
        )
    await flush(tenant.runtime, tenant.id)
    # Local hours, since not every zone is a whole number of them from UTC.
    this_hour = datetime.now(tenant.timezone).replace(minute=0, second=0, microsecond=0).astimezone(UTC)
    starts = [this_hour - back * HOUR for back in reversed(range(period.days * 24))]
    async with tenant.transaction() as db:
        rows = await db.all(
            """
            SELECT date_bin('1 hour', minute, :since) AS start, kind, sum(calls) AS calls,
                   sum(failures) AS failures
            FROM activity WHERE minute >= :since GROUP BY 1, 2
            """,
            since=starts[0],
        )
        log, spend = await _log(db, tenant, starts[0]), await _spend(db)
    calls: dict[datetime, dict[Kind, int]] = defaultdict(dict)
    for row in rows:
        calls[row.start][row.kind] = row.calls
    hours = [Hour(start=tenant.localize(start), calls=calls[start]) for start in starts]
    return Usage(hours=hours, failures=sum(row.failures for row in rows), log=log, spend=spend)


async def _log(db: Db, tenant: Tenant, since: datetime) -> list[LogEntry]:
    rows = await db.all(
        """
        SELECT a.*, c.kind AS credential, c.name
        FROM activity a LEFT JOIN credential c ON c.id = a.credential_id
        WHERE minute >= :since ORDER BY minute DESC, operation LIMIT :most
        """,
        since=since,
        most=LOG_LENGTH,
    )
    return [
        LogEntry(
            minute=tenant.localize(row.minute),
            operation=row.operation,
            kind=row.kind,
            credential=row.credential,
            credential_name=row.name and tenant.keys.unseal(row.name, "credential.name", row.credential_id),
            calls=row.calls,
            failures=row.failures,
            mean_seconds=row.seconds / row.calls,
        )
        for row in rows
    ]


async def _spend(db: Db) -> list[Spend]:
    today = datetime.now(UTC).date()
    days = [today - timedelta(days=back) for back in reversed(range(SPEND_DAYS))]
    spend = {day: Spend(day=day, tokens={}, cost={}) for day in days}
    for row in await db.all(
        """
        SELECT day, purpose, sum(input_tokens + output_tokens)::bigint AS tokens, sum(cost) AS cost
        FROM llm_usage WHERE day BETWEEN :first AND :last GROUP BY 1, 2
        """,
        first=days[0],
        last=today,
    ):
        spend[row.day].tokens[row.purpose] = row.tokens
        spend[row.day].cost[row.purpose] = row.cost
    return list(spend.values())
