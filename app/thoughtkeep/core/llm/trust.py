"""Whether an LLM may overrule the local models.

A model that reads well says yes more often where they say yes than where they say no. One that guesses, or
always gives the same answer, does not. What it quotes is checked against the text instead.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from thoughtkeep.core.llm.providers import Provider, Purpose
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant


class Bar(NamedTuple):
    """What a record must show. Neither bar is fitted to a model."""

    lead: float
    """By how much its share of yeses is higher where the local models say yes."""
    handicap: int
    """Cases that count against it from the start, so that luck earns nothing."""


FOR_READING = Bar(0.5, 2)
# The local first result is right only about half of the time, so even a flawless model leads by little.
FOR_ORDER = Bar(0.2, 6)
# Quoting is easy, so a model starts with some credit, and loses it by making things up.
QUOTES_BORNE_OUT = 2 / 3
QUOTES_CREDITED = 10
# Until either side has said yes this often, little has been at stake, and the user is not told.
TOLD_FROM = 10


class Matter(StrEnum):
    """What an LLM judges, in the status's words. It may be good at one and bad at another."""

    QUOTES = "how a thought is read"
    TASKS = "what is a task"
    FACTS = "what belongs in the profile"
    SUCCESSIONS = "what is outdated or done"
    ORDER = "the order of results"


async def is_trusted(
    db: Db, tenant: Tenant, provider: Provider, matter: Matter, votes: Iterable[tuple[bool, bool]]
) -> bool:
    """Add to the model's record, and say whether to heed it. A vote is the local word, then its own."""
    cast = list(votes)
    record = await db.one(
        """
        INSERT INTO llm_record AS r (model, matter, yes, confirmed, no, contested)
        VALUES (:model, :matter, :yes, :confirmed, :no, :contested)
        ON CONFLICT (user_id, model, matter) DO UPDATE
        SET yes = r.yes + :yes, confirmed = r.confirmed + :confirmed,
            no = r.no + :no, contested = r.contested + :contested
        RETURNING matter, yes, confirmed, no, contested
        """,
        model=_key(tenant, provider),
        matter=matter.name,
        yes=sum(local for local, _ in cast),
        confirmed=cast.count((True, True)),
        no=sum(not local for local, _ in cast),
        contested=cast.count((False, True)),
    )
    return _agrees(record)


async def where_ignored(db: Db, tenant: Tenant, provider: Provider, *matters: Matter) -> list[str]:
    """For `degraded`: on which of these matters, if they are in use, the model is not listened to."""
    records = await db.all(
        "SELECT * FROM llm_record WHERE model = :model AND yes + contested >= :told ORDER BY matter",
        model=_key(tenant, provider),
        told=TOLD_FROM,
    )
    failed = (Matter[record.matter] for record in records if not _agrees(record))
    ignored = " and ".join(
        matter
        for matter in failed
        if matter in matters
        and (Purpose.RERANK if matter is Matter.ORDER else Purpose.ENRICH) in provider.purposes
    )
    if not ignored:
        return []
    return [
        f"The LLM has not shown that it judges well, so the local models decide {ignored}. "
        "If that lasts, try a larger one."
    ]


def _agrees(record: Row) -> bool:
    if record.matter == Matter.QUOTES.name:
        return bool((record.confirmed + QUOTES_CREDITED) / (record.yes + QUOTES_CREDITED) >= QUOTES_BORNE_OUT)
    bar = FOR_ORDER if record.matter == Matter.ORDER.name else FOR_READING
    confirms = record.confirmed / (record.yes + bar.handicap)
    contests = (record.contested + bar.handicap / 2) / (record.no + bar.handicap)
    return bool(confirms - contests >= bar.lead)


def _key(tenant: Tenant, provider: Provider) -> int:
    return tenant.keys.blind("llm", f"{provider.url} {provider.model}")
