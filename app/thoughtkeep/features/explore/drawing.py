"""The graph as it is drawn: entities and their relations, or thoughts and their links."""

import math
from typing import Literal
from uuid import UUID

from thoughtkeep.core.fields import Input, Name, Output
from thoughtkeep.core.store.database import Db
from thoughtkeep.core.tenant import Tenant
from thoughtkeep.memory.enrich.one_liner import clipped
from thoughtkeep.memory.graph.neighbourhood import Picture, PictureFilter, picture
from thoughtkeep.memory.spaces.spaces import get_space
from thoughtkeep.memory.thoughts.read import load_thoughts

MOST_NODES = 1_000
CROWD = 40
# Every thought has several neighbours; drawing all of them gives a hairball.
LINKS_OF_A_THOUGHT = 2

_LINKS = """
    SELECT wanted.id AS source, link.* FROM unnest(:ids::uuid[]) wanted (id), LATERAL (
      (SELECT neighbour_id AS target, relation FROM thought_link WHERE thought_id = wanted.id
       ORDER BY relation = 'related', weight DESC LIMIT :most)
      UNION ALL SELECT source_id, 'derived_from' FROM derivation WHERE thought_id = wanted.id) link
"""


class Subject(Input):
    show: Literal["entities", "thoughts"] = "entities"
    space: Name | None = None
    unconnected: bool = False
    """Keep the nodes that have no link, even where they would crowd out the rest."""


class Node(Output):
    id: UUID
    label: str
    type: str | None
    """An entity's type, or a thought's category."""
    importance: float
    confidence: float
    mentions: int | None = None


class Link(Output):
    source: UUID
    target: UUID
    relation: str


class Drawing(Output):
    nodes: list[Node]
    links: list[Link]
    truncated: bool
    unconnected: int = 0
    """How many nodes were left out for having no link."""


async def draw(tenant: Tenant, subject: Subject) -> Drawing:
    drawing = await _everything(tenant, subject)
    linked = {end for link in drawing.links for end in (link.source, link.target)}
    if len(linked) >= CROWD and not subject.unconnected:
        drawing.unconnected = len(drawing.nodes) - len(linked)
        drawing.nodes = [node for node in drawing.nodes if node.id in linked]
    return drawing


async def _everything(tenant: Tenant, subject: Subject) -> Drawing:
    if subject.show == "entities":
        graph = await picture(tenant, PictureFilter(space=subject.space, limit=MOST_NODES))
        async with tenant.transaction() as db:
            return await _entities(db, graph)
    async with tenant.transaction() as db:
        space_id = (await get_space(db, tenant, subject.space)).id if subject.space else None
        return await _thoughts(db, tenant, space_id)


async def _entities(db: Db, graph: Picture) -> Drawing:
    """An entity is as important as it is often mentioned, and as sure as the thoughts that mention it."""
    confidences = await db.column(
        """
        SELECT (SELECT coalesce(avg((SELECT confidence FROM live_thought WHERE id = m.thought_id)), 1)
                FROM mention m WHERE entity_id = wanted.id)
        FROM unnest(:ids::uuid[]) WITH ORDINALITY wanted (id, position) ORDER BY position
        """,
        ids=[each.id for each in graph.nodes],
    )
    most = max((each.mentions for each in graph.nodes), default=0)
    nodes = [
        Node(
            id=each.id,
            label=each.label,
            type=each.type,
            importance=math.sqrt(each.mentions / (most or 1)),
            confidence=confidence,
            mentions=each.mentions,
        )
        for each, confidence in zip(graph.nodes, confidences, strict=True)
    ]
    links = [Link(source=each.source, target=each.target, relation=each.relation) for each in graph.edges]
    return Drawing(nodes=nodes, links=links, truncated=graph.truncated)


async def _thoughts(db: Db, tenant: Tenant, space_id: UUID | None) -> Drawing:
    ids = await latest_thoughts(db, space_id, MOST_NODES + 1)
    thoughts = await load_thoughts(db, tenant, ids[:MOST_NODES])
    nodes = [
        Node(
            id=each.id,
            label=clipped(each.title or each.text),
            type=each.category,
            importance=each.importance,
            confidence=each.confidence,
        )
        for each in thoughts.values()
    ]
    rows = await db.all(_LINKS, ids=list(thoughts), most=LINKS_OF_A_THOUGHT)
    links = {(row.source, row.target): Link(**row._asdict()) for row in rows if row.target in thoughts}
    return Drawing(nodes=nodes, links=list(links.values()), truncated=len(ids) > MOST_NODES)


async def latest_thoughts(db: Db, space_id: UUID | None, limit: int) -> list[UUID]:
    return await db.column(
        "SELECT id FROM live_thought WHERE coalesce(space_id = :space_id, true)"
        " ORDER BY captured_at DESC, seq DESC LIMIT :limit",
        space_id=space_id,
        limit=limit,
    )
