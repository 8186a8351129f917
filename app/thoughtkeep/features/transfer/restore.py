"""Hand the lines of our own export that are no thoughts to their owners."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from thoughtkeep.core.errors import DatabaseUnavailable, Problem
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.features.transfer.readers.records import Saved
from thoughtkeep.features.transfer.report import Report


async def current_ids(db: Db, former_ids: Iterable[UUID | None]) -> dict[UUID | None, UUID]:
    """The ids that exported thoughts have here: new ones, or their own in the account that they left."""
    if not (ids := list(filter(None, former_ids))):
        return {}
    rows = await db.all(
        """
        SELECT id AS former_id, id AS thought_id FROM thought WHERE id = ANY(:ids)
        UNION ALL SELECT former_id, thought_id FROM restored_thought WHERE former_id = ANY(:ids)
        """,
        ids=ids,
    )
    return {row.former_id: row.thought_id for row in rows}


async def note_former_ids(db: Db, ids: Mapping[UUID, UUID]) -> None:
    """Keep what `current_ids` answers."""
    await db.run_many(
        "INSERT INTO restored_thought (former_id, thought_id) VALUES (:former, :id)"
        " ON CONFLICT (user_id, former_id) DO UPDATE SET thought_id = :id",
        [{"former": former, "id": own} for former, own in ids.items() if former != own],
    )


async def restore_lines(
    db: Db, tenant: Tenant, import_id: UUID, lines: Sequence[Saved], report: Report
) -> None:
    """Write lines within the caller's transaction."""
    restoring = _Restoring(db, import_id, report)
    for saved in lines:
        try:
            for part, line in saved.shares:
                await part.restore(db, tenant, line, restoring)
        except DatabaseUnavailable:
            raise
        except Problem as problem:
            report.add_refusal(saved.place, problem.detail)


@dataclass
class _Restoring:
    db: Db
    import_id: UUID
    report: Report

    async def ids(self, former_ids: Iterable[UUID | None]) -> dict[UUID | None, UUID]:
        return await current_ids(self.db, former_ids)

    async def new_ties(
        self, former_id: UUID, others: Iterable[UUID | None]
    ) -> tuple[UUID | None, dict[UUID | None, UUID]]:
        ids = await self.ids(others)
        own = (await self.ids([former_id])).get(former_id) if ids else None
        if own is None:
            return None, {}
        new = await self.db.column(
            "SELECT id FROM thought WHERE id = ANY(:ids) AND import_id = :id",
            ids=[own, *ids.values()],
            id=self.import_id,
        )
        return own, {former: other for former, other in ids.items() if own in new or other in new}

    def hold(self, kind: str, row_id: UUID, *, made: bool) -> None:
        self.report.hold(kind, row_id, made=made)

    def has_made(self, kind: str, row_id: UUID) -> bool:
        return row_id in self.report.made.get(kind, ())
