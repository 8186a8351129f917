"""What a thought is worth, and how much it is used. The counters lie apart from its wide row."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

from thoughtkeep.core.store.database import Db


class Worth(NamedTuple):
    importance: float
    confidence: float


class Votes(NamedTuple):
    echoes: int
    fizzles: int


async def add_worth(db: Db, thought_id: UUID, importance: float = 0, confidence: float = 0) -> Worth | None:
    """Both stay between 0 and 1. Gives None if the thought is gone, or in the trash."""
    row = await db.first(
        """
        UPDATE thought
        SET importance = round(least(1, greatest(0, importance + :importance))::numeric, 6),
            confidence = round(least(1, greatest(0, confidence + :confidence))::numeric, 6)
        WHERE id = :id AND trashed_at IS NULL RETURNING importance, confidence
        """,
        id=thought_id,
        importance=importance,
        confidence=confidence,
    )
    return None if row is None else Worth(*row)


async def count_vote(db: Db, thought_id: UUID, *, used: bool) -> Votes:
    row = await db.one(
        """
        INSERT INTO thought_use AS u (thought_id, echoes, fizzles) VALUES (:id, :echoes, :fizzles)
        ON CONFLICT (user_id, thought_id) DO UPDATE
        SET echoes = u.echoes + excluded.echoes, fizzles = u.fizzles + excluded.fizzles
        RETURNING echoes, fizzles
        """,
        id=thought_id,
        echoes=int(used),
        fizzles=int(not used),
    )
    return Votes(*row)


async def count_repeat(db: Db, thought_id: UUID) -> None:
    await db.run(
        """
        INSERT INTO thought_use AS u (thought_id, access_count) VALUES (:id, 1)
        ON CONFLICT (user_id, thought_id) DO UPDATE
        SET access_count = u.access_count + 1, last_used_at = now()
        """,
        id=thought_id,
    )


async def count_hits(db: Db, saliences: Mapping[UUID, float]) -> list[UUID]:
    """Count these as recalled, and give those that still exist.

    The transaction's commit will not wait for the disk, so a crash may forget a hit.
    """
    # Rows are locked in one order, so that two recalls cannot deadlock.
    return await db.column(
        """
        WITH hit AS (
            SELECT hit.*, set_config('synchronous_commit', 'off', true)
            FROM unnest(:ids::uuid[], :saliences::float8[]) hit (id, salience),
                LATERAL (SELECT FROM thought WHERE id = hit.id FOR KEY SHARE SKIP LOCKED) kept
            ORDER BY hit.id
        )
        INSERT INTO thought_use AS u (thought_id, access_count, salience) SELECT id, 1, salience FROM hit
        ON CONFLICT (user_id, thought_id) DO UPDATE
        SET access_count = u.access_count + 1, salience = excluded.salience, last_used_at = now()
        RETURNING thought_id
        """,
        ids=list(saliences),
        saliences=list(saliences.values()),
    )


async def inherit_uses(db: Db, folds: Sequence[tuple[UUID, UUID]]) -> None:
    """The second of each pair takes on the uses of its duplicate, so that it does not expire sooner."""
    await db.run_many(
        """
        INSERT INTO thought_use AS kept (thought_id, access_count, last_used_at)
        SELECT :kept, coalesce(u.access_count, 0) + 1,
               greatest(u.last_used_at, t.captured_at, (SELECT captured_at FROM thought WHERE id = :kept))
        FROM thought t LEFT JOIN thought_use u ON u.thought_id = :id WHERE t.id = :id
        ON CONFLICT (user_id, thought_id) DO UPDATE
        SET access_count = kept.access_count + excluded.access_count,
            last_used_at = greatest(kept.last_used_at, excluded.last_used_at)
        """,
        [{"id": duplicate, "kept": kept} for duplicate, kept in folds],
    )
