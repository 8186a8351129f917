"""The usage ledger: tokens, cost and latency by account and purpose, and the monthly caps."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime

from thoughtkeep.core.fields import Output
from thoughtkeep.core.llm.connection import LlmError
from thoughtkeep.core.llm.providers import Provider, Purpose, provider_for
from thoughtkeep.core.llm.replies import Usage
from thoughtkeep.core.tenant import Tenant

EMBEDDING = "embedding"
CHARACTERS_A_TOKEN = 4
# Enriching one thought takes about this much, besides its own text.
ENRICH_INPUT_TOKENS = 1_100
ENRICH_OUTPUT_TOKENS = 200


class PurposeUsage(Output):
    purpose: str
    own: bool
    """Whether the account's own provider was used, and not the operator's."""
    calls: int
    failures: int
    input_tokens: int
    output_tokens: int
    cost: float
    mean_seconds: float


class MonthUsage(Output):
    month: str
    tokens: int
    cost: float
    items: list[PurposeUsage]


class CostEstimate(Output):
    """A rough guess at what the LLM will use to enrich some thoughts."""

    model: str
    calls: int
    tokens: int
    cost: float


class CapReached(LlmError):
    """The month's allowance is spent, so no call was made."""

    code = "llm_cap_reached"


@dataclass
class Meter:
    """What one call has used so far."""

    provider: Provider
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0

    def add(self, usage: Usage | None, sent: int, received: int) -> None:
        """Count a reply. Where the provider gives no figures, guess from the characters each way."""
        usage = usage or Usage()
        read = usage.prompt_tokens or sent // CHARACTERS_A_TOKEN
        written = usage.completion_tokens or received // CHARACTERS_A_TOKEN
        self.input_tokens += read
        self.output_tokens += written
        self.cost += usage.cost or self.provider.cost(read, written)


@asynccontextmanager
async def metered(tenant: Tenant, provider: Provider, purpose: str) -> AsyncIterator[Meter]:
    """Refuse a call past the cap, and record one that goes ahead, however it ends."""
    if reason := await cap_reached(tenant, provider):
        raise CapReached(reason)
    meter, began, failure = Meter(provider), time.monotonic(), None
    try:
        yield meter
    except LlmError as error:
        failure = error.detail
        raise
    finally:
        # A caller that hangs up has still used the tokens.
        await asyncio.shield(_record(tenant, purpose, meter, time.monotonic() - began, failure))


async def cap_reached(tenant: Tenant, provider: Provider) -> str | None:
    """A sentence that names the monthly cap, if the account has reached it."""
    if provider.monthly_tokens is None and provider.monthly_cost is None:
        return None
    month = await month_usage(tenant)
    used = [item for item in month.items if item.own == provider.own and item.purpose != EMBEDDING]
    tokens = sum(item.input_tokens + item.output_tokens for item in used)
    if provider.monthly_tokens is not None and tokens >= provider.monthly_tokens:
        cap = f"{provider.monthly_tokens:,} tokens"
    elif provider.monthly_cost is not None and sum(item.cost for item in used) >= provider.monthly_cost:
        cap = f"{provider.monthly_cost:g} in cost"
    else:
        return None
    remedy = "Raise it" if provider.own else "Set a provider of your own"
    return f"The LLM's monthly cap of {cap} is reached. {remedy}, or wait for next month."


async def month_usage(tenant: Tenant, month: date | None = None) -> MonthUsage:
    """What the account used in the month (in UTC) of the given day, by default today."""
    first = (month or datetime.now(UTC).date()).replace(day=1)
    async with tenant.transaction() as db:
        rows = await db.all(
            """SELECT purpose, own, sum(calls) AS calls, sum(failures) AS failures, sum(cost) AS cost,
                      sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
                      sum(seconds) / sum(calls) AS mean_seconds
               FROM llm_usage WHERE day >= :first::date AND day < :first::date + interval '1 month'
               GROUP BY purpose, own ORDER BY purpose, own""",
            first=first,
        )
    items = [PurposeUsage.model_validate(row, from_attributes=True) for row in rows]
    return MonthUsage(
        month=f"{first:%Y-%m}",
        tokens=sum(item.input_tokens + item.output_tokens for item in items),
        cost=sum(item.cost for item in items),
        items=items,
    )


async def estimate_enrichment(tenant: Tenant, thoughts: int, characters: int) -> CostEstimate | None:
    """What an import of this size would cost, or None if no LLM enriches the account's thoughts."""
    provider = await provider_for(tenant, Purpose.ENRICH)
    if provider is None:
        return None
    read = thoughts * ENRICH_INPUT_TOKENS + characters // CHARACTERS_A_TOKEN
    written = thoughts * ENRICH_OUTPUT_TOKENS
    cost = provider.cost(read, written)
    return CostEstimate(model=provider.model, calls=thoughts, tokens=read + written, cost=cost)


async def _record(tenant: Tenant, purpose: str, meter: Meter, seconds: float, failure: str | None) -> None:
    async with tenant.transaction() as db:
        await db.run(
            """INSERT INTO llm_usage AS u
                 (day, purpose, own, calls, failures, input_tokens, output_tokens, cost, seconds)
               VALUES (:day, :purpose, :own, 1, :failures, :read, :written, :cost, :seconds)
               ON CONFLICT (user_id, day, purpose, own) DO UPDATE SET
                 calls = u.calls + 1, failures = u.failures + excluded.failures,
                 input_tokens = u.input_tokens + excluded.input_tokens,
                 output_tokens = u.output_tokens + excluded.output_tokens,
                 cost = u.cost + excluded.cost, seconds = u.seconds + excluded.seconds""",
            day=datetime.now(UTC).date(),
            purpose=purpose,
            own=meter.provider.own,
            failures=int(failure is not None),
            read=meter.input_tokens,
            written=meter.output_tokens,
            cost=meter.cost,
            seconds=seconds,
        )
        if failure is None:
            await db.run("DELETE FROM llm_failure WHERE purpose = :purpose", purpose=purpose)
        else:
            await db.run(
                "INSERT INTO llm_failure (purpose, detail) VALUES (:purpose, :detail)"
                " ON CONFLICT (user_id, purpose) DO UPDATE SET detail = excluded.detail, failed_at = now()",
                purpose=purpose,
                detail=failure,
            )
