"""Limits on how often something may happen. Postgres counts, so they hold across processes."""

import hashlib
import math
import time
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from thoughtkeep.core.errors import TooMany
from thoughtkeep.core.runtime import Runtime

# A process takes this share of a user's rate at a time, so that few requests touch the shared row.
SHARES_OF_A_RATE = 100
MINUTE = timedelta(minutes=1)


@dataclass(frozen=True, slots=True)
class Limit:
    what: str
    """A plural that completes "at most 10 …", such as "failed sign-ins"."""
    most: int
    period: timedelta


async def spend(runtime: Runtime, limit: Limit, who: str) -> None:
    """Count one use, or raise TooMany. Spend before an attempt, so that parallel ones count too."""
    granted, seconds_left = await _take(runtime, limit, who, 1)
    if not granted:
        raise _refusal(limit, seconds_left)


async def refund(runtime: Runtime, limit: Limit, who: str) -> None:
    """Take back a use that should not count, such as a sign-in that succeeded."""
    await _take(runtime, limit, who, -1)


@dataclass(slots=True)
class _Share:
    left: int = 0
    last: bool = False
    ends: float = 0


class RequestRate:
    """Each user's requests a minute."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._shares: dict[UUID, _Share] = {}

    async def count(self, user_id: UUID) -> None:
        if not (most := self._runtime.settings.rate_limit):
            return
        limit = Limit("requests", most, MINUTE)
        share = self._shares.setdefault(user_id, _Share())
        if share.ends <= time.monotonic():
            share.left, share.last = 0, False
        if not share.left and not share.last:
            granted, seconds_left = await _take(
                self._runtime, limit, str(user_id), most // SHARES_OF_A_RATE or 1
            )
            share.left += granted
            share.last, share.ends = not granted, time.monotonic() + seconds_left
        if not share.left:
            raise _refusal(limit, share.ends - time.monotonic())
        share.left -= 1


async def _take(runtime: Runtime, limit: Limit, who: str, wanted: int) -> tuple[int, float]:
    async with runtime.database.shared() as db:
        row = await db.one(
            "SELECT * FROM take_allowance(:name, :wanted, :most, :period)",
            name=hashlib.sha256(f"{limit.what}\0{who}".encode(errors="replace")).digest(),
            wanted=wanted,
            most=limit.most,
            period=limit.period,
        )
    return row.granted, row.seconds_left


def _refusal(limit: Limit, seconds_left: float) -> TooMany:
    wait, minutes = max(1, math.ceil(seconds_left)), limit.period // MINUTE
    return TooMany(
        f"The limit is {limit.most:,} {limit.what} in {minutes} min. Try again in {wait} s.",
        code="rate_limited",
        retry_after=wait,
    )
