"""The user's last word on whether a thought still holds, and the pairs that wait for it."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from thoughtkeep.core.errors import Invalid
from thoughtkeep.core.fields import AnyCase, Input, Output
from thoughtkeep.core.jobs.kinds import Job
from thoughtkeep.core.jobs.queue import enqueue
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.capture.gates import check_writable
from thoughtkeep.memory.facts.judges import Kind
from thoughtkeep.memory.facts.successions import lock_successions
from thoughtkeep.memory.thoughts.read import load_thought, load_thoughts, no_such_thought
from thoughtkeep.memory.thoughts.schemas import Thought

# From this chance, a pair that does not hold is worth asking about.
IN_DOUBT = 0.3
MOST_DOUBTS = 10
_DOUBTS_READ = 4 * MOST_DOUBTS


class Verdict(Input):
    verdict: AnyCase[Literal["still_true", "outdated", "not_done", "done"]]
    by: UUID | None = None
    """For `outdated` and `done`: the later thought that says so."""


class Doubt(Output):
    """The later thought may outdate the earlier one, or report it done."""

    kind: Kind
    chance: float
    earlier: Thought
    later: Thought


class Doubts(Output):
    items: list[Doubt]


async def decide(tenant: Tenant, thought_id: UUID, said: Verdict) -> Thought:
    """Settle whether a thought is outdated, or a task done. No judge undoes it."""
    kind: Kind = "outdates" if said.verdict in ("still_true", "outdated") else "finishes"
    async with tenant.transaction() as db:
        if said.verdict in ("still_true", "not_done"):
            await _affirm(db, thought_id, kind)
        elif said.by:
            await link(db, thought_id, said.by, kind)
        else:
            raise Invalid("by: name the later thought that says so.", code="successor_missing")
        return await load_thought(db, tenant, thought_id)


async def link(db: Db, earlier_id: UUID, later_id: UUID, kind: Kind) -> None:
    """Keep the user's word that the later thought outdates the earlier one, or reports it done."""
    await _hold(db, earlier_id, later_id)
    if not await db.value("SELECT true FROM live_thought WHERE id = :id", id=later_id):
        raise Invalid(
            "That thought is in the trash, replaced or expired. Choose another.", code="bad_successor"
        )
    if not await store_link(db, earlier_id, later_id, kind):
        raise Invalid(
            "Only a later thought of the same space can say so. Choose another, or correct its date.",
            code="bad_successor",
        )
    await enqueue(db, Job.CONCLUDE, [later_id])  # It takes the earlier one's place in the profile.


async def store_link(db: Db, earlier_id: UUID, later_id: UUID, kind: Kind) -> bool:
    """False unless they are in order, which rules out circles, and in one space, as a key may be."""
    return (
        await db.run(
            """
        INSERT INTO succession
            (space_id, earlier_id, later_id, earlier_version, later_version, kind, chance, holds, source)
        SELECT earlier.space_id, earlier.id, later.id, earlier.version, later.version, :kind, 1, true, 'user'
        FROM thought earlier, thought later
        WHERE earlier.id = :earlier_id AND later.id = :later_id AND earlier.space_id = later.space_id
            AND (earlier.captured_at, earlier.seq) < (later.captured_at, later.seq)
        ON CONFLICT (user_id, earlier_id, later_id) DO UPDATE
        SET earlier_version = excluded.earlier_version, later_version = excluded.later_version, kind = :kind,
            chance = 1, holds = true, source = 'user'
        """,
            earlier_id=earlier_id,
            later_id=later_id,
            kind=kind,
        )
        > 0
    )


async def store_affirmation(db: Db, thought_id: UUID, kind: Kind, held_at: datetime) -> None:
    await db.run(
        """
        INSERT INTO affirmation (space_id, thought_id, kind, held_at)
        SELECT space_id, id, :kind, :held_at FROM thought WHERE id = :id
        ON CONFLICT (user_id, thought_id, kind) DO UPDATE
        SET held_at = greatest(affirmation.held_at, :held_at)
        """,
        id=thought_id,
        kind=kind,
        held_at=held_at,
    )


async def _affirm(db: Db, thought_id: UUID, kind: Kind) -> None:
    await _hold(db, thought_id)
    held_at = await db.value(
        "SELECT greatest(now(), max(since)) FROM live_succession WHERE earlier_id = :id AND kind = :kind",
        id=thought_id,
        kind=kind,
    )
    await store_affirmation(db, thought_id, kind, held_at)
    await db.run(
        "DELETE FROM succession WHERE earlier_id = :id AND kind = :kind AND source = 'user'",
        id=thought_id,
        kind=kind,
    )


async def _hold(db: Db, *thought_ids: UUID) -> None:
    """Keep thoughts from being purged or judged until the transaction ends."""
    await lock_successions(db)
    kinds = await db.column(
        "SELECT (SELECT kind FROM space WHERE id = space_id) FROM thought WHERE id = ANY(:ids)"
        " ORDER BY id FOR KEY SHARE",
        ids=thought_ids,
    )
    if len(kinds) < len(set(thought_ids)):
        raise no_such_thought()
    check_writable(kinds[0])


async def list_doubts(tenant: Tenant, thought_id: UUID | None = None) -> Doubts:
    """The likeliest pairs that are not sure, one for each earlier thought; or those of one thought."""
    async with tenant.transaction() as db:
        rows = await db.all(
            f"""
            SELECT earlier_id, later_id, kind, chance FROM live_succession s
            WHERE NOT holds AND chance >= :least {"AND earlier_id = :id" if thought_id else ""}
                AND EXISTS (SELECT FROM live_thought WHERE id = s.earlier_id AND status = 'open' OFFSET 0)
                AND NOT EXISTS (SELECT FROM live_succession WHERE earlier_id = s.earlier_id AND holds
                                OFFSET 0)
            ORDER BY chance DESC LIMIT {_DOUBTS_READ}
            """,
            least=IN_DOUBT,
            id=thought_id,
        )
        likeliest = {row.earlier_id: row for row in reversed(rows)}
        rows = sorted(likeliest.values(), key=lambda row: -row.chance)[:MOST_DOUBTS]
        thoughts = await load_thoughts(
            db, tenant, [end for row in rows for end in (row.earlier_id, row.later_id)]
        )
    return Doubts(
        items=[
            Doubt(
                kind=row.kind,
                chance=row.chance,
                earlier=thoughts[row.earlier_id],
                later=thoughts[row.later_id],
            )
            for row in rows
            if thoughts.keys() >= {row.earlier_id, row.later_id}
        ]
    )
