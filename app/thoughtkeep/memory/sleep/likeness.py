"""Find what might be a duplicate of a changed thought or entity, without opening all the others.

A release that spells either kind of key otherwise has to note every subject as changed.
"""

from collections.abc import Mapping
from typing import Literal
from uuid import UUID

from thoughtkeep.core.store.database import Db


async def alike(db: Db, kind: Literal["thought", "entity"], keys: Mapping[UUID, int]) -> list[UUID]:
    """Store these keys, and give all that share one of them with another. Hold the entity lock."""
    await db.run(
        """
        INSERT INTO likeness (thought_id, entity_id, key)
        SELECT CASE :kind::text WHEN 'thought' THEN id END, CASE :kind WHEN 'entity' THEN id END, key
        FROM unnest(:ids::uuid[], :keys::bigint[]) given (id, key)
        ON CONFLICT (user_id, subject) DO UPDATE SET key = excluded.key WHERE likeness.key <> excluded.key
        """,
        kind=kind,
        ids=list(keys),
        keys=list(keys.values()),
    )
    return await db.column(
        "SELECT unnest(array_agg(subject)) FROM likeness WHERE key = ANY(:keys)"
        " GROUP BY key HAVING count(*) > 1",
        keys=list(set(keys.values())),
    )
