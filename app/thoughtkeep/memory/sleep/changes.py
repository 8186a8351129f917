"""What has changed since sleep last looked. Triggers note it, and the steps work from it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple
from uuid import UUID

from thoughtkeep.core.store.database import Db

Reader = Literal["upkeep", "communities"]


class Changes(NamedTuple):
    notes: list[int]
    subjects: list[UUID]
    """Thoughts, entities and communities, of any space. Some may be gone."""


async def load_changes(db: Db, reader: Reader) -> Changes:
    notes, subjects = await db.one(
        "SELECT array_agg(id), array_agg(DISTINCT subject) FROM sleep_change WHERE reader = :reader",
        reader=reader,
    )
    return Changes(notes or [], subjects or [])


async def changed(db: Db) -> list[UUID]:
    """What the upkeep has yet to see, which includes what its earlier steps did."""
    return await db.column("SELECT DISTINCT subject FROM sleep_change WHERE reader = 'upkeep'")


async def note_changes(db: Db, subjects: Sequence[UUID]) -> None:
    """For a change that writes to no row of its subjects."""
    if subjects:
        await db.run("SELECT note_changes(current_tenant(), :subjects)", subjects=subjects)


async def settle_changes(db: Db, reader: Reader, notes: Sequence[int]) -> None:
    """By their ids, since one with a lower id may have been committed after they were read."""
    await db.run(
        "DELETE FROM sleep_change WHERE reader = :reader AND id = ANY(:notes)", reader=reader, notes=notes
    )
