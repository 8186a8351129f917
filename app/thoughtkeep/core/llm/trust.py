"""Whether an LLM may overrule the local models.

They are right most of the time, so a model that reads well mostly agrees with them. One that guesses, or
always gives the same answer, says yes as often where they say no as where they say yes.
"""

from collections.abc import Iterable
from enum import StrEnum

from thoughtkeep.core.llm.providers import Provider, Purpose
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant

# Halfway between guessing and always agreeing. It is not fitted to any model.
LEAST_AGREEMENT = 0.5
# Cases that count against a model from the start, so that a lucky first reply earns nothing.
HANDICAP = 2
# With fewer of the local models' yeses than this, a model is not weak but untried.
TRIED_FROM = 10


class Matter(StrEnum):
    """What an LLM judges, in the status's words. It may be good at one and bad at another."""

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
        RETURNING yes, confirmed, no, contested
        """,
        model=_key(tenant, provider),
        matter=matter.name,
        yes=sum(local for local, _ in cast),
        confirmed=cast.count((True, True)),
        no=sum(not local for local, _ in cast),
        contested=cast.count((False, True)),
    )
    return _agrees(record)


async def distrusted(db: Db, tenant: Tenant, provider: Provider) -> list[Matter]:
    """The matters in use on which the model has been tried, and is not listened to."""
    records = await db.all(
        "SELECT * FROM llm_record WHERE model = :model AND yes >= :tried ORDER BY matter",
        model=_key(tenant, provider),
        tried=TRIED_FROM,
    )
    failed = (Matter[record.matter] for record in records if not _agrees(record))
    return [
        matter
        for matter in failed
        if (Purpose.RERANK if matter is Matter.ORDER else Purpose.ENRICH) in provider.purposes
    ]


def _agrees(record: Row) -> bool:
    confirms = record.confirmed / (record.yes + HANDICAP)
    contests = (record.contested + HANDICAP / 2) / (record.no + HANDICAP)
    return bool(confirms - contests >= LEAST_AGREEMENT)


def _key(tenant: Tenant, provider: Provider) -> int:
    return tenant.keys.blind("llm", f"{provider.url} {provider.model}")
