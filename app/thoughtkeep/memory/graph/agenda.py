"""What is coming up: the events of open thoughts, and the dates of active projects."""

from datetime import UTC, datetime
from uuid import UUID

from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph.entities import load_entities
from thoughtkeep.memory.graph.events import Occasion, times_of

LABEL_LENGTH = 200


class Entry(Occasion):
    """Something to do or attend, at its next time. It belongs to a thought, a project, or both."""

    thought_id: UUID | None
    project_id: UUID | None


async def load_agenda(
    db: Db,
    tenant: Tenant,
    since: datetime,
    limit: int,
    *,
    space_id: UUID | None = None,
    after: tuple[datetime, UUID] | None = None,
    nearest: bool = False,
) -> list[Entry]:
    """The entries that end after `since`: the earliest first, or those `nearest` to the present."""
    start, last_id = after or (datetime.min.replace(tzinfo=UTC), UUID(int=0))
    rows = await db.all(
        f"""
        SELECT *, false AS half_chosen FROM agenda(:since, :zone)
        WHERE space_id = coalesce(:space_id, space_id) AND (starts_at, id) > (:start, :id)
        ORDER BY {"abs(extract(epoch FROM starts_at - now()))" if nearest else "starts_at"}, id LIMIT :limit
        """,
        since=since,
        zone=tenant.timezone.key,
        space_id=space_id,
        start=start,
        id=last_id,
        limit=limit,
    )
    projects = await load_entities(db, tenant, [row.project_id for row in rows if row.project_id])
    names = {project.id: project.label for project in projects.values()}
    return [
        Entry(
            **times_of(row),
            thought_id=row.thought_id,
            project_id=row.project_id,
            label=_label(tenant, row, names.get(row.project_id, "")),
        )
        for row in rows
    ]


def _label(tenant: Tenant, row: Row, project: str) -> str:
    if row.source == "project":
        return project
    column = {"event": "event.label", "milestone": "milestone.label", "task": "thought.text"}[row.source]
    own = tenant.keys.unseal(row.label, column, row.id)
    return f"{project}: {own}" if row.source == "milestone" else own[:LABEL_LENGTH]
