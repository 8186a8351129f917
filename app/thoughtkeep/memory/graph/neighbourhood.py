"""Views of the graph: what surrounds one entity, and a bounded picture of the whole."""

from collections import Counter
from collections.abc import Iterable
from uuid import UUID

from pydantic import Field

from thoughtkeep.core.fields import Input, Name, Output
from thoughtkeep.core.store.database import Db, Row
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.graph import projection
from thoughtkeep.memory.graph.entities import Entity, load_entities, load_entity
from thoughtkeep.memory.graph.events import Event, load_events
from thoughtkeep.memory.spaces.spaces import get_space

CO_OCCURS = "occurs_with"
MOST_SHOWN = 100
EDGES_FOR_A_NODE = 5


class Related(Output):
    """An entity next to another."""

    entity: Entity
    relation: str
    """A relation type of the ontology, or `occurs_with`."""
    outgoing: bool
    """Whether the relation points to this entity."""
    weight: int
    """How many thoughts support it."""


class Neighbourhood(Output):
    """What surrounds an entity: at most 100 of each, the strongest or the latest first."""

    entity: Entity
    related: list[Related]
    thought_ids: list[UUID]
    events: list[Event]


class Edge(Output):
    """A relation between two entities."""

    source: UUID
    target: UUID
    relation: str
    weight: int


class PictureFilter(Input):
    """How much to draw."""

    space: Name | None = None
    limit: int = Field(150, ge=1, le=1_000)
    """The most entities."""


class Picture(Output):
    """The most mentioned entities, and the strongest relations among them."""

    nodes: list[Entity]
    edges: list[Edge]
    truncated: bool


async def neighbourhood(tenant: Tenant, entity_id: UUID) -> Neighbourhood:
    """Walk the graph one step from an entity."""
    async with tenant.transaction() as db:
        entity = await load_entity(db, tenant, entity_id)
        thought_ids = await db.column(
            "SELECT id FROM live_thought WHERE id = ANY(:ids::uuid[]) ORDER BY captured_at DESC, seq DESC "
            "LIMIT :most",
            ids=await projection.around(db, "mentioned_by", entity_id),
            most=MOST_SHOWN,
        )
        events = await load_events(db, tenant, await projection.around(db, "involved_in", entity_id))
        related = await _related(db, tenant, entity_id)
    latest = list(events.values())[::-1][:MOST_SHOWN]
    return Neighbourhood(entity=entity, related=related, thought_ids=thought_ids, events=latest)


async def picture(tenant: Tenant, wanted: PictureFilter) -> Picture:
    """Return as much of the graph as can be drawn."""
    async with tenant.transaction() as db:
        space = await get_space(db, tenant, wanted.space) if wanted.space else None
        return await _picture(db, tenant, space.id if space else None, wanted.limit)


async def _picture(db: Db, tenant: Tenant, space_id: UUID | None, limit: int) -> Picture:
    ids = await db.column(
        """
        SELECT id FROM entity e, LATERAL (
            SELECT count(*) AS mentions FROM mention m
            WHERE entity_id = e.id AND EXISTS (SELECT FROM live_thought WHERE id = m.thought_id OFFSET 0)
        ) live
        WHERE (pinned OR mentions > 0) AND (:space_id::uuid IS NULL OR space_id = :space_id)
        ORDER BY mentions DESC, id LIMIT :limit + 1
        """,
        space_id=space_id,
        limit=limit,
    )
    rows = await db.all(
        """
        SELECT DISTINCT ON (source_id, target_id, type_key) source_id, target_id, thought_id, type,
               count(*) OVER (PARTITION BY source_id, target_id, type_key) AS weight
        FROM (SELECT * FROM entity_relation WHERE source_id = ANY(:ids) OFFSET 0) r
        WHERE target_id = ANY(:ids) AND EXISTS (SELECT FROM live_thought WHERE id = r.thought_id OFFSET 0)
        """,
        ids=ids[:limit],
    )
    edges = _edges(tenant, rows)
    nodes = await load_entities(db, tenant, ids[:limit])
    most = EDGES_FOR_A_NODE * limit
    return Picture(
        nodes=list(nodes.values()), edges=edges[:most], truncated=len(ids) > limit or len(edges) > most
    )


async def _related(db: Db, tenant: Tenant, entity_id: UUID) -> list[Related]:
    own = str(entity_id)
    steps = [(own, other, thought) for other, thought in await projection.around(db, "relates_to", entity_id)]
    steps += [
        (other, own, thought) for other, thought in await projection.around(db, "related_from", entity_id)
    ]
    # The graph knows neither a relation's type, which is sealed, nor the trash.
    rows = await db.all(
        """
        SELECT r.source_id, r.target_id, r.thought_id, r.type, 1 AS weight
        FROM unnest(:sources::uuid[], :targets::uuid[], :thoughts::uuid[]) step (source, target, thought),
             LATERAL (SELECT * FROM entity_relation
                      WHERE (thought_id, source_id, target_id) = (thought, source, target) OFFSET 0) r
        WHERE EXISTS (SELECT FROM live_thought WHERE id = thought OFFSET 0)
        """,
        sources=[step[0] for step in steps],
        targets=[step[1] for step in steps],
        thoughts=[step[2] for step in steps],
    )
    edges = _edges(tenant, rows)[:MOST_SHOWN]
    others = [edge.target if edge.source == entity_id else edge.source for edge in edges]
    entities = await load_entities(db, tenant, others)
    return [
        Related(
            entity=entities[other], relation=edge.relation, outgoing=other == edge.target, weight=edge.weight
        )
        for edge, other in zip(edges, others, strict=True)
        if other in entities
    ]


def _edges(tenant: Tenant, rows: Iterable[Row]) -> list[Edge]:
    weights: Counter[tuple[UUID, UUID, str]] = Counter()
    for row in rows:
        relation = (
            tenant.keys.unseal(row.type, "entity_relation.type", row.thought_id) if row.type else CO_OCCURS
        )
        weights[row.source_id, row.target_id, relation] += row.weight
    return [
        Edge(source=source, target=target, relation=relation, weight=weight)
        for (source, target, relation), weight in sorted(weights.items(), key=lambda each: (-each[1], each))
    ]
