"""All that enrichment made of one thought."""

from typing import Literal
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.fields import Output
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.enrich.readings import Part, load_readings
from thoughtkeep.memory.graph.entities import Entity, entities_of
from thoughtkeep.memory.graph.events import Event, events_of
from thoughtkeep.memory.graph.links import Relation
from thoughtkeep.memory.thoughts.read import load_thought

MOST_LINKS_SHOWN = 20


class Link(Output):
    """Another thought that this one is linked to."""

    thought_id: UUID
    one_liner: str | None
    relation: Relation
    outgoing: bool
    """Whether the relation points from this thought to the other."""
    weight: float


class Understanding(Output):
    """The texts are null until the thought's present version has been read."""

    category: str | None
    one_liner: str | None = None
    summary: str | None = None
    hint: str | None = None
    parts: list[Part] = Field(default_factory=list)
    entities: list[Entity]
    events: list[Event]
    links: list[Link]
    source: Literal["local", "llm"] | None
    llm_failed: bool
    """The LLM was asked and failed, so this is the local result."""


async def understand(tenant: Tenant, thought_id: UUID) -> Understanding:
    """Return what is derived from a thought."""
    async with tenant.transaction() as db:
        thought = await load_thought(db, tenant, thought_id)
        state = await db.first(
            "SELECT source, llm_failed FROM interpretation WHERE thought_id = :id AND version = :version",
            id=thought_id,
            version=thought.version,
        )
        reading = (await load_readings(db, tenant, [thought_id])).get(thought_id)
        return Understanding(
            **dict(reading or {}),
            category=thought.category,
            entities=(await entities_of(db, tenant, [thought_id]))[thought_id],
            events=(await events_of(db, tenant, [thought_id]))[thought_id],
            links=await _links(db, tenant, thought_id),
            source=state.source if state else None,
            llm_failed=bool(state and state.llm_failed),
        )


async def _links(db: Db, tenant: Tenant, thought_id: UUID) -> list[Link]:
    rows = await db.all(
        """
        SELECT * FROM (
            SELECT neighbour_id AS thought_id, relation, weight, true AS outgoing
            FROM thought_link WHERE thought_id = :id
            UNION ALL SELECT thought_id, relation, weight, false FROM thought_link WHERE neighbour_id = :id
        ) link WHERE EXISTS (SELECT FROM live_thought WHERE id = link.thought_id OFFSET 0)
        ORDER BY weight DESC LIMIT :most
        """,
        id=thought_id,
        most=MOST_LINKS_SHOWN,
    )
    lines = {
        id_: each.one_liner
        for id_, each in (await load_readings(db, tenant, [row.thought_id for row in rows])).items()
    }
    return [Link(**row._asdict(), one_liner=lines.get(row.thought_id)) for row in rows]
